package page

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Knew is what a session knew at one moment.
type Knew struct {
	At time.Time `json:"at"`
	// Arguments name the session on a command line.
	Arguments string `json:"arguments"`
	Parts     []Part `json:"parts"`
}

// Part is what an agent knew of one thing.
type Part struct {
	Label string `json:"label"`
	Lines []Line `json:"lines"`
}

// These are how many of a list the panel has, before it says how many more there are.
const (
	liveItems     = 200
	recordedItems = 12
)

// through returns the trail just after an event, or with 0 at the page's end.
func (r *Reader) through(seq uint64) (*trail.Reader, error) {
	if seq == 0 {
		return r.Trail.Reader, nil
	}
	t, _, err := streams.Moment{Seq: seq}.Open(r.View)
	if err != nil {
		return nil, err
	}
	return t.Reader, nil
}

// Knew answers for the moment just after an event, or with 0 for the page's end.
func (r *Reader) Knew(s streams.Stream, seq uint64) (Knew, error) {
	then, err := r.through(seq)
	if err != nil {
		return Knew{}, err
	}
	q := r.question(s)
	if seq != 0 {
		q.End = then.End()
	}
	answer, err := knew.At(projection.KnewParts(), q, when.FromMicros(then.Valid), q.Seq)
	if err != nil {
		return Knew{}, err
	}
	k := Knew{At: when.In(answer.At, r.Zone), Arguments: arguments(NameOf(s)), Parts: []Part{}}
	for _, part := range parts {
		if lines := part.lines(panel{Answer: answer, most: liveItems}); len(lines) > 0 {
			k.Parts = append(k.Parts, Part{part.label, lines})
		}
	}
	return k, nil
}

func (r *Reader) question(s streams.Stream) knew.Question {
	q := knew.Question{View: r.View, Seq: r.View.Head().Seq, Stream: s, Zone: r.Zone}
	if r.moment.Seq != 0 {
		q.End = r.Trail.Reader.End()
	}
	return q
}

// Recording is what a session knew at all of its moments. It keeps only what changes.
type Recording struct {
	Arguments string `json:"arguments"`
	// Times are those at which anything changed, in milliseconds.
	Times []float64 `json:"times"`
	// Tracks has one for each part, and Lines what they refer to.
	Tracks []Track `json:"tracks"`
	Lines  []Line  `json:"lines"`
}

// Track has a part's lines from each time at which they changed.
type Track struct {
	Label string `json:"label"`
	// From has positions in the recording's times, and Lines in its lines.
	From  []int   `json:"from"`
	Lines [][]int `json:"lines"`

	last []Line
}

// Record folds a session once, for a page that can't ask. It answers at the time of each item, and of
// each result. mayQuote says which sessions' facts may be shown. The plot may be one of
// [Reader.Marks], and gains its conditions from the same fold.
func (r *Reader) Record(s streams.Stream, items []Item, plot *Plot, mayQuote func(session string) bool) (*Recording, error) {
	rec := &Recording{Arguments: arguments(NameOf(s)), Times: []float64{}, Tracks: make([]Track, len(parts)), Lines: []Line{}}
	positions := map[Line]int{}
	q := r.question(s)
	q.Lesions = recordedItems
	err := r.sweep(projection.KnewParts(), q, timesOf(items, plot), plot, func(answer *knew.Answer) {
		rec.add(panel{answer, recordedItems, mayQuote}, positions)
	})
	rec.Tracks = slices.DeleteFunc(rec.Tracks, func(t Track) bool { return len(t.From) == 0 })
	return rec, err
}

func timesOf(items []Item, plot *Plot) (times []time.Time) {
	for _, item := range items {
		if !item.Inherited {
			times = append(times, item.Time)
		}
	}
	for _, m := range plot.moments {
		times = append(times, when.FromMicros(m.Time))
	}
	return knew.InOrder(times)
}

func (rec *Recording) add(p panel, positions map[Line]int) {
	hasChanged := false
	for i, part := range parts {
		track, lines := &rec.Tracks[i], part.lines(p)
		if slices.Equal(lines, track.last) {
			continue
		}
		shown := make([]int, len(lines))
		for j, line := range lines {
			if _, known := positions[line]; !known {
				positions[line] = len(rec.Lines)
				rec.Lines = append(rec.Lines, line)
			}
			shown[j] = positions[line]
		}
		track.Label, track.last, hasChanged = part.label, lines, true
		track.From, track.Lines = append(track.From, len(rec.Times)), append(track.Lines, shown)
	}
	if hasChanged {
		rec.Times = append(rec.Times, float64(p.At.UnixMicro())/1000)
	}
}
