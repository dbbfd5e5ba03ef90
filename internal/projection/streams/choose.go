package streams

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/suggest"
)

// ErrNotFound says that no stream has the agent or the session that was asked for.
var ErrNotFound = errors.New("not found")

// maxListed is how many names an error lists.
const maxListed = 5

// Choose returns the stream that a person means. agent may be "" for any. session
// is a prefix, or one for each part of "PARENT/SUBAGENT", and if it is "" the
// session is the one that was last active at the trail's point. If none was, the
// stream has no session.
func (t *Trail) Choose(agent, session string) (Stream, error) {
	top, _, _ := strings.Cut(session, "/")
	streams, err := t.directory(false, top)
	if err != nil {
		return Stream{}, err
	}
	streams = slices.DeleteFunc(streams, func(s Stream) bool {
		return agent != "" && s.Agent() != agent || !startsWith(s.Session(), session)
	})
	switch {
	case len(streams) == 0 && agent+session != "":
		return Stream{}, t.notFound(agent, session)
	case session == "":
		return t.lastActive(agent, streams)
	}
	if len(streams) > 1 {
		if streams, err = t.onRecord(streams); err != nil {
			return Stream{}, err
		}
	}
	// An exact name wins over a longer one, and a session over its subagents.
	rank := func(s Stream) int {
		if s.Session() == session {
			return -1
		}
		return strings.Count(s.Session(), "/")
	}
	best := rank(slices.MinFunc(streams, func(a, b Stream) int { return rank(a) - rank(b) }))
	streams = slices.DeleteFunc(streams, func(s Stream) bool { return rank(s) != best })
	if len(streams) > 1 {
		var names []string
		for _, s := range streams {
			names = append(names, s.Agent()+" "+s.Session())
		}
		return Stream{}, fmt.Errorf("the session %q is ambiguous: it could be %s", session, list(names))
	}
	return streams[0], nil
}

// onRecord leaves out the streams that have no event at the trail's seq, unless all are so.
// A session that was recorded later, or withdrawn, then makes no prefix ambiguous.
func (t *Trail) onRecord(streams []Stream) ([]Stream, error) {
	var kept []Stream
	for _, s := range streams {
		if has, err := t.Reader.HasEvents(s.Info); err != nil {
			return nil, err
		} else if has {
			kept = append(kept, s)
		}
	}
	if kept == nil {
		return streams, nil
	}
	return kept, nil
}

func startsWith(session, prefix string) bool {
	parts := strings.Split(session, "/")
	for i, want := range strings.Split(prefix, "/") {
		if i >= len(parts) || !strings.HasPrefix(parts[i], want) {
			return false
		}
	}
	return true
}

func (t *Trail) notFound(agent, session string) error {
	all, err := t.Streams()
	if err != nil {
		return err
	}
	var agents []string
	for _, s := range all {
		if s.Agent() != "" && !slices.Contains(agents, s.Agent()) {
			agents = append(agents, s.Agent())
		}
	}
	switch {
	case agent == "" || slices.Contains(agents, agent):
		return fmt.Errorf("%w: no session starts with %q: ansdb sessions lists them", ErrNotFound, session)
	case len(agents) == 0:
		return fmt.Errorf("%w: there is no agent %q: no event names an agent yet", ErrNotFound, agent)
	}
	return fmt.Errorf("%w: there is no agent %q%s: the store has %s", ErrNotFound, agent, suggest.Hint(agent, agents), list(agents))
}

func list(names []string) string {
	if more := len(names) - maxListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), more)
	}
	return strings.Join(names, ", ")
}

// lastActive finds the agent that last did something, and then its last session.
// An agent's events without a session count in that session anyway.
func (t *Trail) lastActive(agent string, streams []Stream) (Stream, error) {
	// Events of no agent and no session, such as settings, are no one's activity.
	streams = slices.DeleteFunc(streams, func(s Stream) bool { return s.Agent()+s.Session() == "" })
	latest, found, err := t.newest(streams)
	if err != nil || !found {
		whole, findErr := t.Reader.Find(agent, "")
		return Stream{whole}, cmp.Or(err, findErr)
	}
	if latest.Session() != "" {
		return latest, nil
	}
	session, found, err := t.newest(slices.DeleteFunc(streams, func(s Stream) bool { return s.Agent() != latest.Agent() || s.Session() == "" }))
	if found {
		return session, err
	}
	return latest, err
}

func (t *Trail) newest(streams []Stream) (newest Stream, found bool, err error) {
	slices.SortFunc(streams, func(a, b Stream) int { return cmp.Compare(b.Info.LastTime, a.Info.LastTime) })
	var last trail.Position
	for _, s := range streams {
		if found && s.Info.LastTime < last.Time {
			break
		}
		if s.Info.FirstTime > t.Reader.Valid {
			continue
		}
		active, err := t.lastActivity(s)
		if err != nil {
			return Stream{}, false, err
		}
		if active.Seq != 0 && (!found || last.Before(active)) {
			newest, last, found = s, active, true
		}
	}
	return newest, found, nil
}

// lastActivity returns where a stream was last active. Its Seq is 0 if it never was.
func (t *Trail) lastActivity(s Stream) (at trail.Position, err error) {
	for step, err := range t.Reader.Backward(s.Info) {
		switch {
		case err != nil:
			return at, err
		case step.Code == trail.Other || step.Code == trail.Fork || step.Code == trail.Session:
			// These may bear a file's time, or a parent's, and show no activity.
		case s.Session() != "" && (step.Code == trail.Wake || step.Code == trail.PainClose):
			// These are written from outside, perhaps about an old session, so they count only in one that has nothing else.
			at = cmp.Or(at, step.Position)
		default:
			return step.Position, nil
		}
	}
	return at, nil
}
