package format

import (
	"cmp"
	"slices"
)

// maxPending is how many unanswered calls are remembered.
const maxPending = 1024

// Pending pairs results with calls, in sources whose call ids repeat or are missing.
type Pending struct {
	Open []pendingCall
	Turn int
}

type pendingCall struct {
	Call
	Given string
	Turn  int
}

// NextTurn says that the model has spoken again. Results go to its new calls first.
func (p *Pending) NextTurn() { p.Turn++ }

// Name returns the call_id for a call that the source gives that id, at that place.
// The ledger pairs a result with the oldest open call of its id, so one that was left
// unanswered must not share it.
func (p *Pending) Name(given, place string) string {
	if given != "" && slices.ContainsFunc(p.Open, func(c pendingCall) bool { return c.ID == given }) {
		return given + "#" + place
	}
	return cmp.Or(given, "#"+place)
}

// Hold remembers a call, which the source gives that id.
func (p *Pending) Hold(given string, call Call) {
	p.Open = append(p.Open[max(len(p.Open)-maxPending+1, 0):], pendingCall{call, given, p.Turn})
}

// Take returns the call that a result answers: by its id, or if either has none, by
// its tool or else in order.
func (p *Pending) Take(given, tool string) (call Call, found bool) {
	best := -1
	for i, c := range p.Open {
		if given != "" && c.Given == given && (best < 0 || c.Turn > p.Open[best].Turn) {
			best = i
		}
	}
	if best < 0 {
		best = slices.IndexFunc(p.Open, func(c pendingCall) bool {
			return c.Turn == p.Open[len(p.Open)-1].Turn && (given == "" || c.Given == "") && (tool == "" || c.Tool == tool)
		})
	}
	if best < 0 {
		return Call{}, false
	}
	call = p.Open[best].Call
	p.Open = slices.Delete(p.Open, best, best+1)
	return call, true
}
