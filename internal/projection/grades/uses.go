package grades

import (
	"cmp"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// fewestCalls is how many calls a session needs before their share can fail it.
const fewestCalls = 4

type session struct {
	agent, name string
	// by is the valid time, in microseconds, at which it is judged.
	by int64
}

// calls returns the events of the calls that save a skill, or else of those that use it.
func (r *Reader) calls(name, path string, saves bool) (events []ledger.Event, err error) {
	for _, term := range slices.Compact([]string{name, skillfile.Folder(path)}) {
		posted, err := r.posted(callsKey(term))
		if err == nil {
			posted, err = r.revised(posted)
		}
		if err != nil {
			return nil, err
		}
		events = append(events, slices.DeleteFunc(posted, func(e ledger.Event) bool {
			return !slices.ContainsFunc(touchesIn(e.Body), func(t skillfile.Touch) bool { return t.Saves == saves && t.Is(name, path) })
		})...)
	}
	return events, nil
}

// revised returns the calls that posted events stand for, as their revisions have them.
func (r *Reader) revised(posted []ledger.Event) (calls []ledger.Event, err error) {
	if len(posted) == 0 {
		return nil, nil
	}
	events, err := trail.Open(r.view, r.seq, r.valid.UnixMicro())
	if err != nil {
		return nil, err
	}
	for _, e := range posted {
		call, err := events.Event(cmp.Or(revision.Target(e.Seq, e.Kind, e.Subject), e.Seq))
		if err != nil {
			return nil, err
		}
		if call.Kind == kind.ToolCall || call.Kind == kind.ToolResult {
			calls = append(calls, call)
		}
	}
	slices.SortFunc(calls, func(a, b ledger.Event) int {
		return cmp.Or(a.ValidFrom.Compare(b.ValidFrom), cmp.Compare(a.Seq, b.Seq))
	})
	return slices.CompactFunc(calls, func(a, b ledger.Event) bool { return a.Seq == b.Seq }), nil
}

// Saves returns the events of the calls that set out to write a skill's file, the oldest first.
func (r *Reader) Saves(path string) ([]ledger.Event, error) {
	return r.calls(skillfile.Folder(path), path, true)
}

// WithUses returns a skill with its Uses and Degraded as of a time, which is at most
// the reader's. Once there are enough uses, it reads the calls of their sessions.
func (r *Reader) WithUses(s Skill, at time.Time) (Skill, error) {
	uses, err := r.calls(s.Name, s.Path, false)
	if err != nil || len(uses) == 0 {
		return s, err
	}
	sessions := map[session]bool{}
	for _, e := range uses {
		if !e.ValidFrom.After(at) {
			sessions[session{e.Agent, e.Session, at.UnixMicro()}] = true
		}
	}
	settings, _, err := settings.Read(r.view, r.seq, at)
	s.Uses = len(sessions)
	if err != nil || s.Uses < settings.Witness.MinUses {
		return s, err
	}
	failures := 0
	for used := range sessions {
		if _, known := r.failed[used]; !known {
			if r.failed[used], err = r.didFail(used); err != nil {
				return s, err
			}
		}
		if r.failed[used] {
			failures++
		}
	}
	s.Degraded = 100*failures >= settings.Witness.DegradedPercent*s.Uses
	return s, nil
}

func (r *Reader) didFail(used session) (bool, error) {
	by := when.FromMicros(used.by)
	t, err := streams.Open(r.view, r.seq, by)
	if err != nil {
		return false, err
	}
	all, err := t.Streams(used.name)
	i := slices.IndexFunc(all, func(s streams.Stream) bool { return s.Agent() == used.agent })
	if i < 0 {
		return false, err
	}
	made, failures, lastFailed := 0, 0, false
	for call, err := range calls.Of(t, all[i], when.FromMicros(when.Min), by) {
		if err != nil {
			return false, err
		}
		ended, err := call.Outcome()
		if err != nil {
			return false, err
		}
		made++
		lastFailed = ended == string(outcome.Failed)
		if lastFailed {
			failures++
		}
	}
	return lastFailed || made >= fewestCalls && 2*failures >= made, nil
}
