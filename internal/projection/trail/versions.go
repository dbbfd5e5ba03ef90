package trail

import (
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// A step is never deleted or changed in place, so that every earlier answer stays as it
// was. It has a lifetime in seq instead, from since to until. A later event that knows
// better, be it a revision or a transcript's copy of what the hook saw, ends the step
// and may begin another at the same position. Both go through put and end, which also
// keep the snapshots and the lists of forks and responses right.

// countsAt reports whether the step is in force for a reader at seq.
func (s *Step) countsAt(seq uint64) bool {
	return s.Version() <= seq && (s.until == 0 || seq < s.until)
}

// Version returns the seq from which the step has been what it is.
func (s *Step) Version() uint64 { return max(s.Seq, s.since) }

func (s *Step) key(family byte, stream uint64) kv.Key {
	return s.withSince(stepKey(family, stream, s.Position))
}

func (s *Step) withSince(key kv.Key) kv.Key {
	if s.since == 0 {
		return key
	}
	return kv.AppendUint(key, s.since)
}

// sinceIn reads what withSince added.
func sinceIn(rest kv.Key) (since uint64) {
	if len(rest) > 0 {
		since, _ = rest.CutUint()
	}
	return since
}

// put stores a step, and invalidates the snapshots that lack it.
func (b *builder) put(s *entry, step *Step) error {
	b.Set(step.key(familySteps, s.FirstSeq), step.encode())
	switch {
	case step.Code == Fork:
		b.Set(step.key(familyForks, s.FirstSeq), step.encode())
		b.Set(childrenKey(s.Agent, step.Name).Uint(s.FirstSeq), []byte(s.Session))
		return b.noteFork(s, step)
	case step.Code == Usage && step.Key != 0:
		key := step.withSince(responsesKey(s.Agent).Uint(step.Key).Uint(step.Seq))
		b.Set(key, binenc.Writer{}.Int(step.Time).Int(step.Numbers[OutputTokens]).Uint(step.until))
	}
	if step.since == 0 && step.until == 0 {
		// A new event comes after all others of its time.
		return b.invalidateSnapshots(s, step.Time)
	}
	err := b.invalidateSnapshots(s, step.Time-1)
	if err != nil || step.Live {
		return err
	}
	return b.invalidateForks(s)
}

// end makes a step stop counting from the current event on.
func (b *builder) end(s *entry, step *Step) error {
	step.until = b.seq
	return b.put(s, step)
}

// latest returns the last version of the step at a position, whether or not it has ended, or nil.
func (b *builder) latest(s *entry, at Position) (*Step, error) {
	versions := kv.Prefix(stepKey(familySteps, s.FirstSeq, at))
	versions.Reverse = true
	pair, found, err := kv.First(b.Writer, versions)
	if err != nil || !found {
		return nil, err
	}
	step := &Step{}
	return step, step.decode(pair, map[string]string{})
}

// childrenKey lists the sessions that have forked from one.
func childrenKey(agent, parent string) kv.Key {
	return kv.Tag(familyChildren).Text(agent).Uint(Hash(parent))
}

// invalidateForks is for a change to a stream's past, which its forks may have inherited.
func (b *builder) invalidateForks(parent *entry) error {
	if parent.forksInvalidated {
		return nil
	}
	parent.forksInvalidated = true
	for pair, err := range kv.Scan(b.Writer, kv.Prefix(childrenKey(parent.Agent, parent.Session))) {
		if err != nil {
			return err
		}
		child, err := b.entry(parent.Agent, string(pair.Value))
		if err != nil {
			return err
		}
		if err := b.invalidateSnapshots(child, Start.Time); err != nil {
			return err
		}
	}
	return nil
}
