package checks

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// sequelWithin is how many later calls, and how many notices, may tell how a run ended.
const sequelWithin = 64

// entry is one call of a history.
type entry struct {
	call *calls.Call
	// own says that it is the session's, and neither inherited nor a subagent's.
	own, subagent bool
	// running is the call before its result, abandoned is it once the agent has moved on without
	// one, and stages are what has been told of it since.
	running, abandoned *effect.Effect
	stages             []stage
}

// stage is a call's effect, from the event that told it on.
type stage struct {
	trail.Position
	*effect.Effect
}

func (e *entry) ended() trail.Position {
	return trail.Position{Time: e.call.Ended.UnixMicro(), Seq: e.call.ResultSeq}
}

func (e *entry) endedBy(now trail.Position) bool {
	return e.call.ResultSeq != 0 && !now.Before(e.ended())
}

func (h *History) traits(e *entry, now trail.Position) effect.Traits {
	if h.tools != nil || !e.endedBy(now) {
		return 0
	}
	return calls.Traits(e.call)
}

// at returns the call at index i as it stood at a position.
func (h *History) at(i int, now trail.Position) verdict.Call {
	e := h.entries[i]
	call := verdict.Call{Seq: e.call.Seq, Subagent: e.subagent}
	if !e.endedBy(now) {
		call.Effect = h.unanswered(e, now)
		return call
	}
	if e.stages == nil {
		e.stages = h.stagesOf(i)
	}
	for _, s := range e.stages {
		if !now.Before(s.Position) {
			call.Effect, call.ResultSeq = s.Effect, s.Seq
		}
	}
	return call
}

// request reads what a call asked for. erased is the effect of one whose event is erased, or nil.
func (h *History) request(e *entry) (call outcome.Call, input rawjson.Value, erased *effect.Effect) {
	request, err := e.call.Request()
	calls.Forget(e.call)
	h.keep(err)
	if calls.Erased(request) {
		erased = &effect.Effect{Outcome: outcome.Unknown, Doubt: effect.Likely, Unseen: "an erased call"}
	}
	input = rawjson.Value(request.Input)
	if h.tools == nil {
		return calls.Acts(request), input, erased
	}
	return h.tools.Describe(e.call.Tool, input), input, erased
}

func (h *History) unanswered(e *entry, now trail.Position) *effect.Effect {
	kept, ended := &e.running, outcome.Running
	if calls.AbandonedBy(e.call, now) {
		kept, ended = &e.abandoned, outcome.Unknown
	}
	if *kept == nil {
		call, input, erased := h.request(e)
		*kept = cmp.Or(erased, effect.Unanswered(call, input, ended))
	}
	return *kept
}

func (h *History) result(e *entry) outcome.Stored {
	result, err := h.reader.Event(e.call.ResultSeq)
	h.keep(err)
	return outcome.ReadStored(result.ID, rawjson.Value(result.Body))
}

func (h *History) stagesOf(i int) []stage {
	e := h.entries[i]
	call, input, did := h.request(e)
	if did == nil {
		did = effect.Of(call, input, h.result(e))
	}
	// What a subagent did is known from its own log, if that is there.
	next := i + 1
	if !call.Shell && call.Role() == outcome.Relays && !e.subagent && slices.ContainsFunc(h.entries[next:min(next+sequelWithin, len(h.entries))], func(later *entry) bool {
		return later.subagent && calls.Begun(later.call).Before(e.ended())
	}) {
		did.Doubt = effect.Understood
	}
	stages := []stage{{e.ended(), did}}
	for _, s := range h.sequels(i, did.Handles) {
		if told := stages[len(stages)-1].WithSequel(s.text); told != nil {
			stages = append(stages, stage{s.Position, told})
		}
	}
	return stages
}

// sequel is a later text about a call's runs.
type sequel struct {
	trail.Position
	text string
}

// sequels returns, in order, the notices that name one of the handles, and the results of
// the calls that read one.
func (h *History) sequels(i int, handles []string) (found []sequel) {
	if len(handles) == 0 {
		return nil
	}
	names := func(text string) bool {
		return slices.ContainsFunc(handles, func(handle string) bool { return strings.Contains(text, handle) })
	}
	for _, later := range h.entries[i+1 : min(i+1+sequelWithin, len(h.entries))] {
		if later.call.ResultSeq == 0 || later.subagent != h.entries[i].subagent {
			continue
		}
		call, input, _ := h.request(later)
		if !names(string(input)) {
			continue
		} else if call.MayRun() {
			break // The file is another run's from here on.
		}
		found = append(found, sequel{later.ended(), h.result(later).Output()})
	}
	notices := h.toldAfter(h.entries[i].ended())
	for _, n := range notices[:min(len(notices), sequelWithin)] {
		if text := h.textOf(n); n.fromHarness && names(text) {
			found = append(found, sequel{n.Position, text})
		}
	}
	slices.SortFunc(found, func(a, b sequel) int { return a.Compare(b.Position) })
	return found
}

// notice is something that the agent was told.
type notice struct {
	trail.Position
	fromHarness bool
	// reports is whether it tells of a passing check, once that has been read.
	reports *bool
}

func (h *History) toldAfter(at trail.Position) []*notice {
	return h.told[sort.Search(len(h.told), func(i int) bool { return at.Before(h.told[i].Position) }):]
}

func (h *History) textOf(n *notice) string {
	body, err := h.reader.Body(n.Seq)
	h.keep(err)
	return body.Get("text").Text()
}
