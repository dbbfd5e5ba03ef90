package trail

import (
	"cmp"
	"iter"
	"math"
	"slices"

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
	// tie, unless it is 0, is the last event that counts of those at the very time Valid.
	tie uint64

	index     kv.Reader
	event     func(seq uint64) (ledger.Event, error)
	responses responses
	*shared
}

// shared is what readers of one view have in common, whatever their points.
type shared struct {
	// view is nil while the index is being built.
	view *ledger.View
	// Scanned counts the steps that were read.
	Scanned   int
	names     map[string]string
	wholes    map[wholeKey]Fold
	revisions revisions
	// sessions has each agent's, once they have been listed.
	sessions map[string][]Info
	// settings has them all, once loaded is set.
	settings []Step
	loaded   bool
}

// Open returns a reader at that point of view.
func Open(view *ledger.View, seq uint64, valid int64) (*Reader, error) {
	// With no version, this gives way to the registered one, which has the snapshots.
	plain := Indexer(SnapshotEvery)
	plain.Version = 0
	index, err := view.Index(plain)
	event := func(seq uint64) (ledger.Event, error) { return view.Event(seq, ledger.Bodies) }
	return &Reader{Seq: min(seq, view.Head().Seq), Valid: valid, index: index, event: event, shared: &shared{view: view, names: map[string]string{}}}, err
}

// At returns a reader at an earlier point.
func (r *Reader) At(seq uint64, valid int64) *Reader {
	earlier := &Reader{Seq: min(seq, r.Seq), Valid: min(valid, r.Valid), index: r.index, event: r.event, shared: r.shared}
	if earlier.Valid == r.Valid {
		earlier.tie = r.tie
	}
	return earlier
}

// Through returns a reader whose point is just after an earlier position.
func (r *Reader) Through(at Position) *Reader {
	earlier := r.At(r.Seq, at.Time)
	if at.Before(earlier.End()) {
		earlier.tie = max(at.Seq, 1)
	}
	return earlier
}

// End returns the last position that counts.
func (r *Reader) End() Position { return Position{r.Valid, cmp.Or(r.tie, math.MaxUint64)} }

// afterEnd returns the key that follows those of a stream's steps which count.
func (r *Reader) afterEnd(family byte, stream Info) kv.Key {
	return stepKey(family, stream.FirstSeq, r.End()).End()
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

// Own yields a stream's own steps after a position.
func (r *Reader) Own(stream Info, after Position) Steps {
	return r.scan(familySteps, stream, after, false)
}

// HasEvents reports whether any event of a stream counts at the reader's seq, at any valid time.
func (r *Reader) HasEvents(stream Info) (bool, error) {
	always := *r
	always.Valid = math.MaxInt64
	for _, err := range always.Own(stream, Start) {
		return err == nil, err
	}
	return false, nil
}

// Backward yields a stream's own steps, newest first.
func (r *Reader) Backward(stream Info) Steps { return r.scan(familySteps, stream, Start, true) }

func (r *Reader) scan(family byte, stream Info, after Position, reverse bool) Steps {
	return func(yield func(*Step, error) bool) {
		if stream.FirstSeq == 0 && family != familyConfigs || stream.FirstSeq > r.Seq || !after.Before(r.End()) {
			return
		}
		keys := kv.Range{
			From: stepKey(family, stream.FirstSeq, after).End(), To: r.afterEnd(family, stream),
			Reverse: reverse,
		}
		var step Step
		for pair, err := range kv.Scan(r.index, keys) {
			if err == nil {
				err = step.decode(pair, r.names)
			}
			if err == nil && !step.countsAt(r.Seq) {
				continue
			}
			r.Scanned++
			if !yield(&step, err) || err != nil {
				return
			}
		}
	}
}

// Settings returns the steps of the settings, in order.
func (r *Reader) Settings() ([]Step, error) {
	if !r.loaded {
		all := &Reader{Seq: math.MaxUint64, Valid: math.MaxInt64, index: r.index, shared: r.shared}
		var settings []Step
		for step, err := range all.scan(familyConfigs, Info{}, Start, false) {
			if err != nil {
				return nil, err
			}
			settings = append(settings, *step)
		}
		r.settings, r.loaded = settings, true
	}
	return slices.DeleteFunc(slices.Clone(r.settings), func(s Step) bool { return s.Seq > r.Seq || r.End().Before(s.Position) }), nil
}

// withSettings merges into steps the settings after a position.
func (r *Reader) withSettings(steps Steps, after Position) Steps {
	return func(yield func(*Step, error) bool) {
		settings, err := r.Settings()
		if err != nil {
			yield(nil, err)
			return
		}
		settings = slices.DeleteFunc(settings, func(s Step) bool { return !after.Before(s.Position) })
		// A setting is also a step of its own stream, and comes first, so that a snapshot there counts it.
		drain := func(limit Position) bool {
			for ; len(settings) > 0 && !limit.Before(settings[0].Position); settings = settings[1:] {
				if !yield(&settings[0], nil) {
					return false
				}
			}
			return true
		}
		for step, err := range steps {
			if err == nil && !drain(step.Position) || !yield(step, err) || err != nil {
				return
			}
		}
		drain(Position{Time: math.MaxInt64})
	}
}

// Lineage yields a stream's own steps after a position, and those that it inherited by forking.
func (r *Reader) Lineage(stream Info, after Position) Steps {
	return func(yield func(*Step, error) bool) {
		parts, err := r.inherited(stream, after)
		if err != nil {
			yield(nil, err)
			return
		}
		steps := r.Own(stream, after)
		for _, part := range parts {
			steps = merge(steps, part)
		}
		steps(yield)
	}
}

// Context yields all that counts in a session after a position: its lineage, the
// steps of its agent that have no session, and the settings.
func (r *Reader) Context(stream Info, after Position) Steps {
	return r.withSettings(func(yield func(*Step, error) bool) {
		switch agent, err := r.Find(stream.Agent, ""); {
		case err != nil:
			yield(nil, err)
		case stream.Session == "" || agent.FirstSeq == 0:
			r.Lineage(stream, after)(yield)
		default:
			merge(r.Lineage(stream, after), func(yield func(*Step, error) bool) {
				for step, err := range r.Lineage(agent, after) {
					if err == nil {
						step.Shared = true
					}
					if !yield(step, err) {
						return
					}
				}
			})(yield)
		}
	}, after)
}

// LastFork returns the position of the stream's latest fork, or Start if it has none.
func (r *Reader) LastFork(stream Info) (Position, error) {
	for fork, err := range r.scan(familyForks, stream, Start, true) {
		return fork.Position, err
	}
	return Start, nil
}

// inherited returns one sequence for each session that the stream forked from.
func (r *Reader) inherited(stream Info, after Position) (parts []Steps, err error) {
	var parents []string
	forks := map[string][]Step{}
	if stream.earliest == math.MinInt64 {
		return nil, nil
	}
	for fork, err := range r.scan(familyForks, stream, Start, false) {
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
			for step, err := range r.Own(parent, after) {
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
	// A transcript may yet replace what the hook saw, which would change the fork without notice.
	if step.Code == Session || step.Code == Fork || step.Live {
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
			for more && (otherErr != nil || limit == nil || other.Before(limit.Position)) {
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
