package format

import (
	"cmp"
	"slices"
)

// maxPending is how many unanswered calls are remembered.
const maxPending = 1024

// Pending pairs results with calls, in sources whose call ids repeat or are missing.
type Pending struct {
	open []pendingCall
	turn int
}

type pendingCall struct {
	Call
	given string
	turn  int
}

// NextTurn says that the model has spoken again. Results go to its new calls first.
func (p *Pending) NextTurn() { p.turn++ }

// Name returns the call_id for a call that the source gives that id, at that place.
// The ledger pairs a result with the oldest open call of its id, so one that was left
// unanswered must not share it.
func (p *Pending) Name(given, place string) string {
	if given != "" && slices.ContainsFunc(p.open, func(c pendingCall) bool { return c.ID == given }) {
		return given + "#" + place
	}
	return cmp.Or(given, "#"+place)
}

// Hold remembers a call, which the source gives that id.
func (p *Pending) Hold(given string, call Call) {
	p.open = append(p.open[max(len(p.open)-maxPending+1, 0):], pendingCall{call, given, p.turn})
}

// Take returns the call that a result answers: by its id, or if either has none, by
// its tool or else in order.
func (p *Pending) Take(given, tool string) (call Call, found bool) {
	best := -1
	for i, c := range p.open {
		if given != "" && c.given == given && (best < 0 || c.turn > p.open[best].turn) {
			best = i
		}
	}
	if best < 0 {
		best = slices.IndexFunc(p.open, func(c pendingCall) bool {
			return c.turn == p.open[len(p.open)-1].turn && (given == "" || c.given == "") && (tool == "" || c.Tool == tool)
		})
	}
	if best < 0 {
		return Call{}, false
	}
	call = p.open[best].Call
	p.open = slices.Delete(p.open, best, best+1)
	return call, true
}
