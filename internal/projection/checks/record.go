package checks

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// maxCalls is how far back a claim's evidence is looked for, which bounds what one costs.
const maxCalls = 1000

// WindowBefore returns the position to load a history after, for claims from at on.
func WindowBefore(r *trail.Reader, session trail.Info, at trail.Position) (trail.Position, error) {
	if at.Time <= session.FirstTime {
		return trail.Start, nil
	}
	results := 0
	for step, err := range r.At(r.Seq, at.Time).Backward(session) {
		if err != nil {
			return trail.Start, err
		}
		if step.Code == trail.Result && step.Before(at) {
			results++
		}
		// The margin is for calls whose results came much later.
		if results > maxCalls+maxCalls/8 {
			return step.Position, nil
		}
	}
	return trail.Start, nil
}

// record is a history as it stood at a claim.
type record struct {
	*History
	// The entries from first to before end had begun.
	first, end int
	now        trail.Position
	claim      uint64
}

// Before returns what had happened by a step that makes a claim. A call's own result counts,
// since "pytest && git commit" runs the tests first. It returns that call too, or nil.
func (h *History) Before(step *trail.Step) (verdict.Record, *verdict.Call) {
	end := sort.Search(len(h.entries), func(i int) bool { return step.Before(calls.Begun(h.entries[i].call)) })
	r := &record{h, max(end-maxCalls, 0), end, step.Position, step.Seq}
	if end == 0 || h.entries[end-1].call.Seq != step.Seq {
		return r, nil
	}
	if own := h.entries[end-1]; own.call.ResultSeq != 0 {
		r.now = own.ended()
	}
	return r, new(r.Call(r.Len() - 1))
}

func (r *record) Len() int                   { return r.end - r.first }
func (r *record) Traits(i int) effect.Traits { return r.traits(r.entries[r.first+i], r.now) }
func (r *record) Call(i int) verdict.Call    { return r.at(r.first+i, r.now) }

func (r *record) Hearsay(i int) uint64 {
	since := r.from
	if r.first+i >= 0 {
		since = calls.Begun(r.entries[r.first+i].call)
	}
	for _, n := range r.toldAfter(since) {
		if !n.Before(r.now) {
			break
		}
		if n.reports == nil {
			n.reports = new(verdict.IsHearsay(r.textOf(n), n.fromHarness))
		}
		if *n.reports {
			return n.Seq
		}
	}
	return 0
}

// These list how the ids of imported events start.
var (
	// In a prose log, a conversation may have its commands only as text.
	proseLogs = []string{"openai-chat:", "atif:", "otlp:"}
	// A silent log has calls, and as a rule not what they printed.
	silentLogs = []string{"cursor:", "copilot:vscode:"}
)

func (r *record) Gap() string {
	switch {
	case r.first > 0 || r.from != trail.Start:
		return fmt.Sprintf("only the last %d calls were looked at", maxCalls)
	case r.compaction.Seq != 0 && r.compaction.Before(r.now):
		return fmt.Sprintf("it may repeat the summary of a compaction (seq %d)", r.compaction.Seq)
	case r.stray.Seq != 0 && r.stray.Before(r.now):
		return fmt.Sprintf("the record lacks the call of a result (seq %d)", r.stray.Seq)
	}
	claim, err := r.reader.Event(r.claim)
	r.keep(err)
	isFrom := func(log string) bool { return strings.HasPrefix(claim.ID, log) }
	switch {
	case slices.ContainsFunc(silentLogs, isFrom):
		return "the log leaves out what calls printed"
	case r.end == 0 && slices.ContainsFunc(proseLogs, isFrom):
		return "the log shows no calls at all"
	}
	return ""
}
