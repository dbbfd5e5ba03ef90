package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/fixes"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Trace is a piece of slow thinking, and how it turned out.
type Trace struct {
	Summary  string `json:"summary"`
	TraceID  string `json:"trace_id"`
	BundleID string `json:"bundle_id"`
	Outcome  string `json:"outcome"`
}

// Entry returns the trace's event.
func (t Trace) Entry(agent, session string) ansdb.Entry {
	body := rawjson.Builder{}.Text("summary", t.Summary).Text("trace_id", t.TraceID).Text("bundle_id", t.BundleID).Text("outcome", t.Outcome)
	return ansdb.Entry{Kind: kind.SlowTrace, Agent: agent, Session: session, Body: []byte(body.Done())}
}

var successes = []string{"success", "succeeded", "successful", "ok", "passed"}

// Candidate is slow thinking, or a fix, that has worked often enough to become a habit.
type Candidate struct {
	// Summary is the latest trace's, or says what fixed which error.
	Summary   string   `json:"summary"`
	Successes int      `json:"successes"`
	Evidence  []uint64 `json:"evidence"`
}

// Candidates returns the agent's myelin candidates, over all its sessions, the most
// successful first. Of traces with one trace_id, the last recorded counts.
func (r *Reading) Candidates() ([]Candidate, error) {
	candidates, places, seen := []Candidate{}, map[string]int{}, map[string]bool{}
	for seq, err := range headers.With(r.View, headers.Kind, []string{kind.SlowTrace}, headers.Span{First: 1, Last: r.View.Head().Seq, Reverse: true}) {
		var e ledger.Event
		if err == nil {
			e, err = r.View.Event(seq, ledger.Bodies)
		}
		if err != nil {
			return nil, err
		}
		body := rawjson.Value(e.Body)
		id, summary := cmp.Or(body.Get("trace_id").Text(), fmt.Sprint("\x00", seq)), body.Get("summary").Text()
		if e.Agent != r.Agent || e.ValidFrom.After(r.At) || seen[id] {
			continue
		}
		seen[id] = true
		if !slices.Contains(successes, strings.ToLower(body.Get("outcome").Text())) {
			continue
		}
		folded := strings.TrimRight(outcome.Fold(summary), ".!")
		if _, ok := places[folded]; !ok {
			places[folded], candidates = len(candidates), append(candidates, Candidate{Summary: summary})
		}
		c := &candidates[places[folded]]
		c.Successes, c.Evidence = c.Successes+1, append(c.Evidence, seq)
	}
	candidates = slices.DeleteFunc(candidates, func(c Candidate) bool { return c.Successes < r.Settings.MyelinSuccesses })
	for _, c := range candidates {
		slices.Reverse(c.Evidence)
	}
	habits, err := fixes.Habits(r.View, r.Agent, r.At, r.Settings.MyelinSuccesses)
	if err != nil {
		return nil, err
	}
	for _, h := range habits {
		candidates = append(candidates, Candidate{Summary: h.Summary, Successes: len(h.Proofs), Evidence: h.Proofs})
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return b.Successes - a.Successes })
	return candidates, nil
}
