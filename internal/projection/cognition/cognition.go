// Package cognition reads what the kernel has recorded. Each of its turns ends with
// a cog_state event that holds the whole result, so nothing is ever decided again,
// and the state at any point is the last such event by then, in seq order.
package cognition

import (
	"encoding/json"
	"iter"
	"math"
	"time"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections"
)

// State is the public type.
type State = projections.CogState

// Reader reads the events in a view. Like its view, it is not safe for concurrent use.
type Reader struct {
	view  *ledger.View
	index kv.Reader
}

// Open returns a reader of view.
func Open(view *ledger.View) (*Reader, error) {
	index, err := view.Index(Indexer())
	if err != nil {
		return nil, err
	}
	return &Reader{view, index}, nil
}

// Agents lists those that have had a state.
func (r *Reader) Agents() (agents []string, err error) {
	for pair, err := range kv.Scan(r.index, kv.Prefix(kv.Tag(familyAgents))) {
		if err != nil {
			return nil, err
		}
		agents = append(agents, string(pair.Key[1:]))
	}
	return agents, nil
}

// State returns an agent's state by the events up to seq that had happened by
// valid. It costs one seek.
func (r *Reader) State(agent string, seq uint64, valid time.Time) (State, error) {
	for state, err := range r.states(agent, seq, kv.Range{From: statesKey(agent), To: stateKey(agent, valid.UnixMicro(), math.MaxUint64), Reverse: true}) {
		return state, err
	}
	return State{}, nil
}

// States yields an agent's state at first, if it had one, and each later one up to last.
func (r *Reader) States(agent string, seq uint64, first, last time.Time) iter.Seq2[State, error] {
	return func(yield func(State, error) bool) {
		if state, err := r.State(agent, seq, first); (state.Seq != 0 || err != nil) && !yield(state, err) || err != nil {
			return
		}
		r.states(agent, seq, kv.Range{From: stateKey(agent, first.UnixMicro()+1, 0), To: stateKey(agent, last.UnixMicro(), math.MaxUint64)})(yield)
	}
}

func (r *Reader) states(agent string, last uint64, keys kv.Range) iter.Seq2[State, error] {
	return func(yield func(State, error) bool) {
		for pair, err := range kv.Scan(r.index, keys) {
			var state State
			if err == nil {
				micros, rest := pair.Key[len(statesKey(agent)):].CutInt()
				seq, _ := rest.CutUint()
				if seq > min(last, r.view.Head().Seq) {
					continue
				}
				// A member of the wrong type, which only a restored log can have, stays zero.
				_ = json.Unmarshal(pair.Value, &state)
				state.Seq, state.Time = seq, when.FromMicros(micros)
			}
			if !yield(state, err) || err != nil {
				return
			}
		}
	}
}

// List is one of an agent's lists of events.
type List byte

// The lists.
const (
	Narratives List = 'n'
	Blocks     List = 'b'
	// Inputs has the turns whose input can be recalled.
	Inputs List = 'i'
)

// Seqs yields the events of a list since the agent's last reset, oldest or newest first.
func (r *Reader) Seqs(agent string, list List, newestFirst bool) iter.Seq2[uint64, error] {
	return r.sinceReset(agent, listKey(byte(list), agent), newestFirst)
}

// WithTerm yields, newest first, the recallable turns since the agent's last reset
// whose input has that term, and a few whose input doesn't.
func (r *Reader) WithTerm(agent, term string) iter.Seq2[uint64, error] {
	return r.sinceReset(agent, termKey(agent, term), true)
}

func (r *Reader) sinceReset(agent string, term kv.Key, reverse bool) iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		var reset uint64
		for seq, err := range index.Seqs(r.index, listKey(familyResets, agent), 1, r.view.Head().Seq, true) {
			reset = seq
			if err != nil {
				yield(0, err)
				return
			}
			break
		}
		index.Seqs(r.index, term, reset+1, r.view.Head().Seq, reverse)(yield)
	}
}

// References returns how many RECALL turns have returned the input of the turn at seq.
func (r *Reader) References(seq uint64) (n int, err error) {
	for _, err := range index.Seqs(r.index, kv.Tag(familyReferences).Uint(seq), 1, r.view.Head().Seq, false) {
		if err != nil {
			return 0, err
		}
		n++
	}
	return n, nil
}
