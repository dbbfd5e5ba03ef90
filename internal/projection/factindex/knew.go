package factindex

import (
	"cmp"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/facts"
)

// SourceMCP is the source of the facts that a model stores over MCP.
const SourceMCP = "mcp"

// beliefs follows an agent's facts, and reads each only when it can have changed.
type beliefs struct {
	reader *Reader
	agent  string
	zone   *time.Location
	// held is in the order of subject, predicate and agent.
	held    []facts.Fact
	pending []keyChange
}

// keyChange is a time at which a key's value may change, on one axis or the other.
type keyChange struct {
	time time.Time
	key  facts.Key
}

// knewPart gives the agent's facts as the ledger believed them at the moment, on both axes.
func knewPart(s *knew.Span) (knew.Update, error) {
	reader, err := Open(s.View)
	if err != nil {
		return nil, err
	}
	filter := facts.Filter{Agents: []string{s.Stream.Agent(), ""}}
	at := facts.At{Known: when.Given(s.First)}
	if s.End.Seq != 0 && s.Batched < s.Recorded {
		at = facts.At{Seq: s.Batched, Valid: at.Known}
	}
	state, err := reader.State(filter, at)
	b := &beliefs{reader: reader, agent: s.Stream.Agent(), zone: s.Zone, held: make([]facts.Fact, 0, len(state))}
	for _, f := range state {
		if b.knows(f) {
			b.held = append(b.held, f.In(s.Zone))
		}
	}
	slices.SortFunc(b.held, func(x, y facts.Fact) int { return compareHeld(x, y.Key) })
	if err != nil || s.Instant() {
		return b.update, err
	}
	revisions, err := reader.History(filter)
	for _, r := range revisions {
		for _, t := range knew.InOrder([]time.Time{r.Fact.ValidFrom, r.Fact.ValidTo, r.Fact.RecordFrom}) {
			if t.After(s.First) {
				b.pending = append(b.pending, keyChange{t, r.Fact.Key})
			}
		}
	}
	slices.SortFunc(b.pending, func(x, y keyChange) int { return x.time.Compare(y.time) })
	return b.update, err
}

// knows reports whether a fact is the agent's, or one that a model stored with no agent. A
// model seldom knows the name under which it is recorded, so every agent has those.
func (b *beliefs) knows(f facts.Fact) bool { return f.Agent == b.agent || f.Source == SourceMCP }

func compareHeld(f facts.Fact, key facts.Key) int {
	return cmp.Or(cmp.Compare(f.Subject, key.Subject), cmp.Compare(f.Predicate, key.Predicate), cmp.Compare(f.Agent, key.Agent))
}

func (b *beliefs) update(a *knew.Answer, at time.Time) error {
	for ; len(b.pending) > 0 && !b.pending[0].time.After(at); b.pending = b.pending[1:] {
		if err := b.read(b.pending[0].key, at); err != nil {
			return err
		}
	}
	a.Facts = b.held
	return nil
}

func (b *beliefs) read(key facts.Key, at time.Time) error {
	fact, holds, err := b.reader.Get(key, facts.At{Known: when.Given(at)})
	holds = holds && b.knows(fact)
	i, had := slices.BinarySearchFunc(b.held, key, compareHeld)
	switch {
	case holds && had:
		b.held[i] = fact.In(b.zone)
	case holds:
		b.held = slices.Insert(b.held, i, fact.In(b.zone))
	case had:
		b.held = slices.Delete(b.held, i, i+1)
	}
	return err
}
