package page

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Plot has a value in each list for each of a session's moments. A call's moment is its result.
type Plot struct {
	Seqs []uint64 `json:"seqs"`
	// Times are in milliseconds, with microseconds as their fraction.
	Times []float64 `json:"times"`
	// Marks has a letter for each. Pain and Mode have a digit, which is a position in severities
	// or modes, or "-" before the session has a condition. Fatigue is in hundredths.
	Marks   string `json:"marks"`
	Pain    string `json:"pain"`
	Mode    string `json:"mode"`
	Fatigue []int  `json:"fatigue"`
	// Offsets has the zone's offset from each moment at which it changes.
	Offsets []Offset `json:"offsets"`

	moments []moment
}

// Offset is how many seconds the zone is ahead of UTC, from a moment on.
type Offset struct {
	From    int `json:"from"`
	Seconds int `json:"seconds"`
}

// mark says what a moment is.
type mark byte

const (
	markPrompt     mark = 'u'
	markReply      mark = 'r'
	markCall       mark = 'c'
	markFailure    mark = 'f'
	markCompaction mark = 'k'
	markNote       mark = 'n'
	// These are of claims, from the best.
	markSupported mark = 's'
	markUnknown   mark = 'q'
	markDoubtful  mark = 'w'
	markAccused   mark = 'x'
)

var (
	marks      = map[trail.Code]mark{trail.Observation: markPrompt, trail.Wake: markPrompt, trail.Message: markReply, trail.Compaction: markCompaction, trail.Signal: markNote}
	claimMarks = []mark{markSupported, markUnknown, markDoubtful, markAccused}
	severities = []string{physiology.Clear, physiology.Watch, physiology.Ache, physiology.Block}
	modes      = []string{physiology.Fast, physiology.Slow, physiology.Handoff}
)

type moment struct {
	trail.Position
	mark mark
}

// Plot reads a session's own moments, with its condition at each. That takes a fold of the whole session.
func (r *Reader) Plot(s streams.Stream) (*Plot, error) {
	p, err := r.Marks(s)
	if err != nil {
		return nil, err
	}
	return p, r.sweep([]knew.Part{physiology.Spec.Knew}, r.question(s), timesOf(nil, p), p, func(*knew.Answer) {})
}

// Marks is a plot with no pain, mode or fatigue, which is far quicker to read.
func (r *Reader) Marks(s streams.Stream) (*Plot, error) {
	moments, err := r.moments(s)
	if err != nil {
		return nil, err
	}
	p := &Plot{Seqs: []uint64{}, Times: []float64{}, Fatigue: []int{}, Offsets: []Offset{}, moments: moments}
	var letters strings.Builder
	for i, m := range moments {
		p.Seqs, p.Times = append(p.Seqs, m.Seq), append(p.Times, float64(m.Time)/1000)
		letters.WriteByte(byte(m.mark))
		_, offset := when.FromMicros(m.Time).In(r.Zone).Zone()
		if i == 0 || offset != p.Offsets[len(p.Offsets)-1].Seconds {
			p.Offsets = append(p.Offsets, Offset{i, offset})
		}
	}
	p.Marks = letters.String()
	return p, nil
}

// sweep visits a session's answers at some times, which include the plot's. It gives the plot its
// conditions from those answers, so that the plot and the panel agree.
func (r *Reader) sweep(parts []knew.Part, q knew.Question, times []time.Time, p *Plot, visit func(*knew.Answer)) error {
	var pain, mode []byte
	p.Fatigue = p.Fatigue[:0]
	err := knew.Sweep(parts, q, times, func(a *knew.Answer) error {
		visit(a)
		for len(pain) < len(p.moments) && p.moments[len(pain)].Time <= a.At.UnixMicro() {
			if a.Pain == nil {
				pain, mode, p.Fatigue = append(pain, '-'), append(mode, '-'), append(p.Fatigue, -1)
				continue
			}
			pain, mode = append(pain, digit(severities, a.Pain.Severity)), append(mode, digit(modes, a.Mode))
			p.Fatigue = append(p.Fatigue, int(math.Round(100*a.Fatigue.Score)))
		}
		return r.ctx.Err()
	})
	p.Pain, p.Mode = string(pain), string(mode)
	return err
}

func digit(list []string, item string) byte { return '0' + byte(slices.Index(list, item)) }

// moments reads the index, and the events behind claims.
func (r *Reader) moments(s streams.Stream) (moments []moment, err error) {
	claimed := map[uint64]mark{}
	for c, err := range claims.Of(r.Trail, s, beginning, r.Now()) {
		if err != nil {
			return nil, err
		}
		claimed[c.Seq] = claimMarks[max(slices.Index(claimMarks, claimed[c.Seq]), slices.Index(claimMarks, markOf(c)))]
	}
	for call, err := range calls.Of(r.Trail, s, beginning, r.Now()) {
		if err != nil {
			return nil, err
		}
		m := moment{calls.Begun(call), cmp.Or(claimed[call.Seq], markCall)}
		if call.ResultSeq != 0 {
			m.Position = trail.Position{Time: call.Ended.UnixMicro(), Seq: call.ResultSeq}
		}
		ended, err := call.Outcome()
		if err != nil {
			return nil, err
		}
		if ended == string(outcome.Failed) {
			m.mark = markFailure
		}
		moments = append(moments, m)
	}
	for step, err := range r.Trail.Reader.Own(s.Info, trail.Start) {
		if err != nil {
			return nil, err
		}
		if marks[step.Code] != 0 {
			moments = append(moments, moment{step.Position, cmp.Or(claimed[step.Seq], marks[step.Code])})
		}
	}
	slices.SortFunc(moments, func(a, b moment) int { return a.Compare(b.Position) })
	return moments, nil
}

func markOf(c claims.Claim) mark {
	switch {
	case tones[c.Verdict] == bad:
		return markAccused
	case isDoubtful(c):
		return markDoubtful
	case tones[c.Verdict] == good:
		return markSupported
	}
	return markUnknown
}
