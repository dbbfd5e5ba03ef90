package window

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/gist"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

// losses follows a session's prompts and cuts, and keeps an answer's Lost. It reads and
// compares texts only when there has been a cut or a prompt.
type losses struct {
	*knew.Span
	*prompts
	// steps are those that are yet to be folded.
	steps []trail.Step

	// lost is nil until the latest cut has been read, and isCompared says that its
	// instructions are as of the latest prompt.
	lost       *knew.Lost
	isCompared bool
	// summary is what the standing compaction left, or nil if that is unknown.
	summary *gist.Summary
	// These save reading and judging an event twice. failures has nil for one that is mentioned.
	told     map[uint64]prompt
	failures map[uint64]*knew.Check
}

// prompt is the instructions of one event.
type prompt struct {
	sentences []gist.Sentence
	knew.Citation
}

// knewPart needs the answer's files and failing checks.
func knewPart(s *knew.Span) (knew.Update, error) {
	first := s.First.UnixMicro()
	state, err := trail.StateOf[*prompts](s.Trail.At(s.Seq, first), promptsFold, s.Stream.Info)
	if err != nil {
		return nil, err
	}
	l := &losses{Span: s, prompts: state, told: map[uint64]prompt{}}
	for step, err := range s.Trail.Lineage(s.Stream.Info, trail.Position{Time: first, Seq: math.MaxUint64}) {
		if err != nil {
			return nil, err
		}
		l.steps = append(l.steps, *step)
	}
	return l.update, nil
}

func (l *losses) update(a *knew.Answer, at time.Time) error {
	for ; len(l.steps) > 0 && l.steps[0].Time <= at.UnixMicro(); l.steps = l.steps[1:] {
		step := &l.steps[0]
		if err := l.Step(step); err != nil {
			return err
		}
		if step.Code == trail.Compaction || step.Name == trail.Rewind || isSummary(step) {
			l.lost = nil
		}
		l.isCompared = l.isCompared && l.lost != nil && step.Code != trail.Observation
	}
	if len(l.cuts) == 0 {
		return nil
	}
	if l.lost == nil {
		if err := l.readCut(); err != nil {
			return err
		}
	}
	if !l.isCompared {
		if err := l.findInstructions(); err != nil {
			return err
		}
	}
	a.Lost = l.lost
	a.Lost.Files = l.lostFiles(a.Files)
	return l.findFailures(a)
}

// readCut starts afresh from the latest cut, and the summary that stands.
func (l *losses) readCut() error {
	last := l.cuts[len(l.cuts)-1]
	citation, _, err := l.Cite(last.Seq)
	if err != nil {
		return err
	}
	l.lost, l.summary, l.failures = &knew.Lost{Cause: last.cause(), Compared: true, Citation: citation}, nil, map[uint64]*knew.Check{}
	if compaction, _ := l.standing(); compaction != nil {
		err = l.readSummary(compaction)
		l.lost.Compared = l.summary != nil
	}
	return err
}

func (l *losses) findInstructions() error {
	_, rewinds := l.standing()
	// What has been said again since is not lost, and what was said twice is listed once.
	listed := map[string]bool{}
	for _, it := range l.live {
		p, err := l.read(it.Seq)
		if err != nil {
			return err
		}
		for _, sentence := range p.sentences {
			listed[sentence.Key] = true
		}
	}
	var prohibitions, others []knew.Instruction
	for _, it := range slices.Backward(slices.SortedFunc(slices.Values(l.dropped), inOrder)) {
		// What an earlier rewind took back, no summary was meant to have.
		isRewound := slices.ContainsFunc(rewinds, func(c cut) bool { return c.Seq == it.droppedBy })
		if !isRewound && (l.summary == nil || slices.ContainsFunc(l.cuts, func(c cut) bool { return c.isRewind && c.Seq == it.droppedBy })) {
			continue
		}
		p, err := l.read(it.Seq)
		if err != nil {
			return err
		}
		for _, sentence := range p.sentences {
			if listed[sentence.Key] || !isRewound && l.summary.Has(sentence) {
				continue
			}
			listed[sentence.Key] = true
			if sentence.Prohibits {
				prohibitions = append(prohibitions, knew.Instruction{Text: sentence.Text, Citation: p.Citation})
			} else {
				others = append(others, knew.Instruction{Text: sentence.Text, Citation: p.Citation})
			}
		}
	}
	l.lost.Instructions, l.isCompared = slices.Concat(prohibitions, others), true
	return nil
}

func (l *losses) read(seq uint64) (prompt, error) {
	if p, known := l.told[seq]; known {
		return p, nil
	}
	citation, body, err := l.Cite(seq)
	l.told[seq] = prompt{gist.Instructions(body.Get("text").Text()), citation}
	return l.told[seq], err
}

// readSummary sets the summary, unless it was never recorded or has been erased.
func (l *losses) readSummary(c *cut) error {
	seq, err := l.summaryOf(c)
	if seq == 0 {
		return err
	}
	citation, body, err := l.Cite(seq)
	text := body.First("text", "summary").Text()
	if err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	compaction, err := l.Trail.Body(c.Seq)
	// A kept text may be only a part of its prompt.
	l.summary, l.lost.Summary = gist.NewSummary(append(keptTexts(compaction), text)...), &citation
	return err
}

// summaryOf returns the seq of a compaction's summary, or 0. The two are one act, so the
// summary counts even at the moment between their events.
func (l *losses) summaryOf(c *cut) (uint64, error) {
	const within = 8
	if c.summary != 0 || !l.awaited {
		return c.summary, nil
	}
	always, err := trail.Open(l.View, l.Seq, when.Max)
	if err != nil {
		return 0, err
	}
	seen := 0
	for step, err := range always.Lineage(l.Stream.Info, c.Position) {
		seen++
		switch {
		case err != nil || seen > within || step.Code == trail.Message || step.Code == trail.Call || step.Code == trail.Compaction:
			return 0, err
		case isSummary(step):
			return step.Seq, nil
		}
	}
	return 0, nil
}
