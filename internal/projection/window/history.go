// Package window follows what is in an agent's context: the table context, the command of that
// name, and the part of KNEW that says what a compaction or a rewind lost. It is not named for
// its table, since that is the name of a standard package.
package window

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// item is something that went into the context.
type item struct {
	trail.Position
	code      trail.Code
	isSummary bool
	size      int
	// call is a result's, or 0.
	call uint64
	// droppedBy is the seq of the cut that removed it, or 0.
	droppedBy uint64
}

// cut is a compaction or a rewind.
type cut struct {
	trail.Position
	isRewind bool
	// from is the time from which a compaction kept the conversation, or a rewind dropped it.
	from int64
	// summary is the seq of the event that has a compaction's summary, or 0.
	summary uint64
	// undone says that a rewind has gone back to before it.
	undone bool
}

func (c *cut) cause() string {
	if c.isRewind {
		return trail.Rewind
	}
	return kind.Compaction
}

// covers reports whether a cut drops what is at a position, unless it kept that by its text.
func (c *cut) covers(at trail.Position) bool {
	return at.Before(c.Position) && c.isRewind == (at.Time >= c.from)
}

// history applies cuts to items. The table gives it every item, and KNEW's fold only prompts.
type history struct {
	reader *trail.Reader
	// live is in order, and dropped in the order of dropping.
	live, dropped []item
	cuts          []cut
	// A summary is beside its compaction, on either side. Of the two, awaited says that the
	// compaction has just come, and early is the seq of a summary that has.
	awaited bool
	early   uint64
}

// step follows the cuts and their summaries. It adds no item.
func (h *history) step(step *trail.Step) error {
	switch {
	case step.Code == trail.Compaction:
		return h.compact(step)
	case step.Code == trail.Other && step.Name == trail.Rewind:
		return h.rewind(step)
	case isSummary(step) && h.awaited:
		h.cuts[len(h.cuts)-1].summary, h.awaited = step.Seq, false
	case isSummary(step):
		h.early = step.Seq
	case step.Code == trail.Message || step.Code == trail.Call:
		h.awaited, h.early = false, 0
	case step.Code == trail.Observation || step.Code == trail.Result:
		h.early = 0
	}
	return nil
}

func isSummary(step *trail.Step) bool { return step.Code == trail.System && step.Name == trail.Summary }

func timeIn(body rawjson.Value, key string) (micros int64, given bool) {
	t, err := time.Parse(time.RFC3339Nano, body.Get(key).Text())
	return t.UnixMicro(), err == nil
}

// keptTexts returns the messages that a compaction left word for word.
func keptTexts(compaction rawjson.Value) (texts []string) {
	for _, text := range compaction.Get("kept").Elements() {
		texts = append(texts, strings.TrimSpace(text.Text()))
	}
	return texts
}

func (h *history) compact(step *trail.Step) error {
	body, err := h.reader.Body(step.Seq)
	if err != nil {
		return err
	}
	c := cut{Position: step.Position, from: math.MaxInt64, summary: h.early}
	if from, given := timeIn(body, "kept_from"); given {
		c.from = from
	}
	if c.summary == 0 && step.Size > 0 {
		c.summary = step.Seq
	}
	h.awaited, h.early = h.early == 0, 0
	return h.apply(c, keptTexts(body))
}

func (h *history) rewind(step *trail.Step) error {
	body, err := h.reader.Body(step.Seq)
	from, given := timeIn(body, "dropped_from")
	if !given {
		return err
	}
	h.awaited, h.early = false, 0
	for i := range h.cuts {
		if c := &h.cuts[i]; !c.isRewind && !c.undone && c.Time >= from {
			h.undo(c)
		}
	}
	return h.apply(cut{Position: step.Position, isRewind: true, from: from}, nil)
}

// undo brings back what a compaction dropped.
func (h *history) undo(c *cut) {
	c.undone = true
	for _, it := range h.dropped {
		if it.droppedBy == c.Seq {
			it.droppedBy = 0
			h.live = append(h.live, it)
		}
	}
	h.dropped = slices.DeleteFunc(h.dropped, func(it item) bool { return it.droppedBy == c.Seq })
	slices.SortFunc(h.live, inOrder)
}

func inOrder(a, b item) int { return a.Compare(b.Position) }

func (h *history) apply(c cut, kept []string) error {
	h.cuts = append(h.cuts, c)
	left := h.live[:0]
	for _, it := range h.live {
		isKept, err := h.isAmong(it, kept)
		if err != nil {
			return err
		}
		// A compaction's summary replaces the last one, wherever that is.
		isReplaced := it.isSummary && !c.isRewind
		if isKept || it.Seq == c.summary || !isReplaced && !c.covers(it.Position) {
			left = append(left, it)
			continue
		}
		it.droppedBy = c.Seq
		h.dropped = append(h.dropped, it)
	}
	h.live = left
	return nil
}

// isAmong reports whether a prompt's or a message's text is one of some.
func (h *history) isAmong(it item, texts []string) (bool, error) {
	// An escape makes a size up to six times the text's length, and trimming a little more.
	mayBe := func(text string) bool { return it.size >= len(text) && it.size <= 6*len(text)+64 }
	if it.code != trail.Observation && it.code != trail.Message || !slices.ContainsFunc(texts, mayBe) {
		return false, nil
	}
	body, err := h.reader.Body(it.Seq)
	return slices.Contains(texts, strings.TrimSpace(body.Get("text").Text())), err
}

// standing returns the last compaction that no rewind has undone, or nil, and the rewinds since.
func (h *history) standing() (compaction *cut, rewinds []cut) {
	for i, c := range slices.Backward(h.cuts) {
		if c.isRewind {
			rewinds = append(rewinds, c)
		} else if !c.undone {
			return &h.cuts[i], rewinds
		}
	}
	return nil, rewinds
}
