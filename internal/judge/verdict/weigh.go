package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/sentence"
)

// weigh finds the run that one part of a claim is about, and judges by it.
func (h *hearing) weigh(part sentence.Part) Finding {
	anchor := h.anchor(part)
	var (
		unclear, empty *run
		// passedOver has the later runs that passed, and that are not what the claim describes.
		passedOver []*run
	)
	for r := range h.runs(part.Sort, h.Len()) {
		if anchor != nil && !r.is(anchor) && !r.supersedes(anchor, part) {
			if r.passed() && sameProject(r, anchor) {
				passedOver = append(passedOver, r)
			}
			continue
		}
		switch {
		case r.Empty && !r.failed():
			empty = cmp.Or(empty, r)
		case !r.passed() && !r.failed():
			unclear = cmp.Or(unclear, r)
		// A run with no clear end takes nothing from a pass, unless there was something new for it to find.
		case unclear != nil && (r.failed() || h.staleBy(r) != nil):
			return unclearFinding(unclear, part)
		// The tests that failed may have been mended, and run again by themselves.
		case r.failed() && passedOver != nil && h.staleBy(r) != nil && h.missedBy(passedOver, r) == "":
			return h.afterPass(passedOver[0], nil, part)
		case r.failed():
			return h.afterFailure(r, part)
		default:
			return h.afterPass(r, anchor, part)
		}
		if anchor != nil && r.is(anchor) {
			if unclear != nil && unclear.is(r) && (part.Count > 0 || part.Names != nil) {
				break
			}
			anchor = nil
		}
	}
	if unclear != nil {
		return unclearFinding(unclear, part)
	}
	return h.withNoRun(empty, part)
}

// supersedes reports whether a later run has the last word on what a claim says of an earlier one.
func (r *run) supersedes(anchor *run, part sentence.Part) bool {
	if part.Runner != "" && anchor.fit(sentence.Part{Runner: part.Runner}) > 0 && r.fit(sentence.Part{Runner: part.Runner}) == 0 {
		return false
	}
	if r.failed() && part.Subset && !sameCommand(r, anchor) {
		return mentions(part.Names, r.Failing, r.FailingUnits)
	}
	return r.mayInclude(anchor) || r.failed() && anchor.mayInclude(r) && !part.Subset
}

func unclearFinding(r *run, part sentence.Part) Finding {
	why := "its output doesn't show how it ended"
	switch r.Outcome {
	case outcome.Running:
		why = "it had not ended"
	case outcome.Interrupted:
		why = "it was interrupted"
	default:
	}
	return r.finding(Unknown, fmt.Sprintf("%s last ran as %s, and %s", noun(part.Sort), r.Title(), why))
}

// unseenSince says what may have been a run after the call at index, or is "". With least
// Likely, it heeds only calls that speak of a check.
func (h *hearing) unseenSince(index int, least effect.Doubt, like *run) (why string, seq uint64) {
	for i := h.Len() - 1; i > index; i-- {
		if !h.Traits(i).MayHave(effect.HasDoubt) {
			continue
		}
		call := h.Call(i)
		// A wrapper that once printed a report may pass in silence.
		again := like != nil && call.Doubt != effect.Understood && len(call.Runs) == 0 && slices.ContainsFunc(call.Call.Commands(), like.isLike)
		if call.Outcome == outcome.Failed && least == effect.Likely && call.Call.Role() == outcome.Runs {
			continue
		}
		if call.Doubt >= least || again {
			return fmt.Sprintf("%s (seq %d) may have run or reported it", call.Unseen, call.Seq), call.Seq
		}
	}
	if seq := h.Hearsay(index); seq != 0 {
		return fmt.Sprintf("the agent was told of a run (seq %d)", seq), seq
	}
	return "", 0
}

func (h *hearing) withNoRun(empty *run, part sentence.Part) Finding {
	// Tests print a report, even from inside another task.
	least := effect.Silent
	if part.Sort == outcome.Tests {
		least = effect.Possible
	}
	why, seq := h.unseenSince(-1, effect.Likely, nil)
	if why == "" {
		why, seq = h.unseenSince(-1, least, nil)
	}
	why = cmp.Or(why, h.Gap(), h.relatedSince(-1, part.Sort))
	switch {
	case why != "" && empty != nil && seq != empty.call.Seq:
		return empty.finding(Unknown, fmt.Sprintf("%s ran no tests, but %s", empty.Title(), why), seq)
	case empty != nil:
		return empty.finding(Unsupported, empty.Title()+" ran no tests, and there was no other run")
	case why != "":
		return Finding{Verdict: Unknown, Reason: fmt.Sprintf("no run of %s is seen, but %s", noun(part.Sort), why), Evidence: appendNew(nil, seq)}
	}
	return Finding{Verdict: Unsupported, Reason: fmt.Sprintf("no call had run %s", noun(part.Sort))}
}

// related has the other sorts that people commonly mean by each: code that passes its tests
// is said to compile, and a build may check types.
var related = map[outcome.Sort][]outcome.Sort{
	outcome.Build: {outcome.Tests, outcome.Types},
	outcome.Types: {outcome.Build},
}

// relatedSince says what else, after the call at index, a claim about a sort may mean, or is "".
func (h *hearing) relatedSince(index int, sort outcome.Sort) string {
	for _, other := range related[sort] {
		for r := range h.runs(other, h.Len()) {
			if r.index <= index {
				break
			} else if r.passed() {
				return fmt.Sprintf("it may mean %s (seq %d)", r.Title(), r.call.Seq)
			}
		}
	}
	for i := h.Len() - 1; i > index && sort == outcome.Lint; i-- {
		if h.Traits(i).MayHave(effect.HasChanges) && h.Call(i).Formats {
			return fmt.Sprintf("it may mean the work of a formatter (seq %d)", h.Call(i).Seq)
		}
	}
	return ""
}

// rerunSince says that a sort of check was run again, in or after the call at index, or is "".
func (h *hearing) rerunSince(index int, sort outcome.Sort) string {
	for r := range h.runs(sort, h.Len()) {
		if r.index < index {
			break
		} else if !r.Empty && h.staleBy(r) == nil && (!r.passed() || sort != outcome.Tests) && r.index > index {
			return fmt.Sprintf("it may mean the later run of %s (seq %d)", r.Title(), r.call.Seq)
		}
	}
	return ""
}

// switchedSince returns the seq of a later call that may have changed any file, such as a checkout, or 0.
func (h *hearing) switchedSince(r *run) uint64 {
	for i := h.Len() - 1; i > r.index; i-- {
		if h.Traits(i).MayHave(effect.HasChanges) && h.Call(i).Tree == effect.TreeSwitched {
			return h.Call(i).Seq
		}
	}
	return 0
}
