package stream

import (
	"iter"
	"math"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/ledger"
)

// Steps is a sequence in fold order. An error is the last thing that it yields,
// and a Step is valid only until the next.
type Steps = iter.Seq2[*Step, error]

// Reader reads streams at one point: the events up to Seq that had happened by Valid.
type Reader struct {
	Seq   uint64
	Valid int64
	// Scanned counts the steps that were read.
	Scanned int

	index     kv.Reader
	names     map[string]string
	responses responses
}

// Open returns a reader at that point of view.
func Open(view *ledger.View, seq uint64, valid int64) (*Reader, error) {
	index, err := view.Index(Indexer())
	return &Reader{Seq: min(seq, view.Head().Seq), Valid: valid, index: index, names: map[string]string{}}, err
}

// Directory yields the streams whose session starts with prefix, or equals it if
// exact. It includes those that begin after the reader's point.
func (r *Reader) Directory(prefix string, exact bool) iter.Seq2[Info, error] {
	key := kv.Tag(familyDirectory).Bytes([]byte(prefix))
	if exact {
		key = kv.Tag(familyDirectory).Text(prefix)
	}
	return func(yield func(Info, error) bool) {
		for pair, err := range kv.Scan(r.index, kv.Prefix(key)) {
			var info Info
			if err == nil {
				session, rest := pair.Key[1:].CutText()
				info.Session = session
				info.Agent, _ = rest.CutText()
				err = info.decode(pair.Value)
			}
			if !yield(info, err) || err != nil {
				return
			}
		}
	}
}

// Find returns one stream's entry. Its FirstSeq is 0 if it has no events.
func (r *Reader) Find(agent, session string) (Info, error) {
	info := Info{Agent: agent, Session: session}
	value, err := kv.Get(r.index, directoryKey(agent, session))
	if value != nil {
		err = info.decode(value)
	}
	return info, err
}

// Own yields a stream's own steps, from the valid time since on.
func (r *Reader) Own(stream Info, since int64) Steps {
	return r.scan(familySteps, stream, since, false)
}

// Backward yields a stream's own steps, newest first.
func (r *Reader) Backward(stream Info) Steps {
	return r.scan(familySteps, stream, math.MinInt64, true)
}

func (r *Reader) scan(family byte, stream Info, since int64, reverse bool) Steps {
	return func(yield func(*Step, error) bool) {
		if stream.FirstSeq == 0 || stream.FirstSeq > r.Seq {
			return
		}
		keys := kv.Range{
			From: stepKey(family, stream.FirstSeq, since, 0), To: stepKey(family, stream.FirstSeq, r.Valid, math.MaxUint64),
			Reverse: reverse,
		}
		var step Step
		for pair, err := range kv.Scan(r.index, keys) {
			if err == nil {
				_, rest := pair.Key[1:].CutUint()
				step = Step{}
				step.Time, rest = rest.CutInt()
				if step.Seq, _ = rest.CutUint(); step.Seq > r.Seq {
					continue
				}
				r.Scanned++
				err = step.decode(pair.Value, r.names)
			}
			if !yield(&step, err) || err != nil {
				return
			}
		}
	}
}

// Lineage yields a stream's own steps, and those that it inherited by forking.
func (r *Reader) Lineage(stream Info) Steps {
	return func(yield func(*Step, error) bool) {
		parts, err := r.inherited(stream)
		if err != nil {
			yield(nil, err)
			return
		}
		steps := r.Own(stream, math.MinInt64)
		for _, part := range parts {
			steps = merge(steps, part)
		}
		steps(yield)
	}
}

// Context yields all that counts in a session: its lineage, and the steps of its
// agent that have no session.
func (r *Reader) Context(stream Info) Steps {
	return func(yield func(*Step, error) bool) {
		switch agent, err := r.Find(stream.Agent, ""); {
		case err != nil:
			yield(nil, err)
		case stream.Session == "" || agent.FirstSeq == 0:
			r.Lineage(stream)(yield)
		default:
			merge(r.Lineage(stream), r.Own(agent, math.MinInt64))(yield)
		}
	}
}

// inherited returns one sequence for each session that the stream forked from.
func (r *Reader) inherited(stream Info) (parts []Steps, err error) {
	var parents []string
	forks := map[string][]Step{}
	for fork, err := range r.scan(familyForks, stream, math.MinInt64, false) {
		if err != nil {
			return nil, err
		}
		if forks[fork.Name] == nil && fork.Name != "" && fork.Name != stream.Session {
			parents = append(parents, fork.Name)
		}
		forks[fork.Name] = append(forks[fork.Name], *fork)
	}
	for _, name := range parents {
		parent, err := r.Find(stream.Agent, name)
		if err != nil {
			return nil, err
		}
		parts = append(parts, func(yield func(*Step, error) bool) {
			for step, err := range r.Own(parent, math.MinInt64) {
				if err == nil {
					step.Inherited = inherits(forks[name], step)
				}
				if (err != nil || step.Inherited) && !yield(step, err) {
					return
				}
			}
		})
	}
	return parts, nil
}

func inherits(forks []Step, step *Step) bool {
	if step.Code == Session || step.Code == Fork {
		return false
	}
	for _, fork := range forks {
		first, last := fork.Numbers[firstSeq], fork.Numbers[lastSeq]
		if seq := int64(step.Seq); seq >= first && (seq <= last || last == Missing && step.Time <= fork.Time) {
			return true
		}
	}
	return false
}

func merge(a, b Steps) Steps {
	return func(yield func(*Step, error) bool) {
		next, stop := iter.Pull2(b)
		defer stop()
		other, otherErr, more := next()
		// drain yields b's steps before limit, or all of them if that is nil.
		drain := func(limit *Step) bool {
			for more && (otherErr != nil || limit == nil || other.Before(limit)) {
				if !yield(other, otherErr) || otherErr != nil {
					return false
				}
				other, otherErr, more = next()
			}
			return true
		}
		for step, err := range a {
			if err == nil && !drain(step) || !yield(step, err) || err != nil {
				return
			}
		}
		drain(nil)
	}
}
