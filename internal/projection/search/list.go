package search

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Filter says which hits to list. Its zero value lists all.
type Filter struct {
	Agent string
	// Session is the start of a session's name. Its subagents count too.
	Session string
	// Project is a project's name in any case, or a folder that holds the session's.
	Project string
	Kinds   []string
	Since   time.Time
	// Limit is the most to list, or 0 for all.
	Limit int
	Zone  *time.Location
	// Masks hides secrets in the snippets. That can't be done afterwards, since a snippet may
	// cut a secret short, or part it from the name that gives it away.
	Masks bool
}

// List returns the hits that pass a filter, the latest first.
func List(ctx context.Context, view *ledger.View, q *Query, f Filter) ([]Hit, error) {
	reader, err := trail.Open(view, view.Head().Seq, when.Max)
	if err != nil {
		return nil, err
	}
	s := scope{reader: reader, times: table.Always, masks: f.Masks, onBlock: func(int64) error { return ctx.Err() }}
	if !f.Since.IsZero() {
		s.times.First = f.Since.UnixMicro()
	}
	if err := f.narrow(view, &s); err != nil {
		return nil, err
	}
	hits := []Hit{}
	for hit, err := range find(view, q, s) {
		if err != nil {
			return nil, err
		}
		hit.Time = when.In(hit.Time, cmp.Or(f.Zone, time.UTC))
		hits = append(hits, hit)
		if len(hits) == f.Limit {
			break
		}
	}
	return hits, nil
}

type streamName struct{ agent, session string }

// narrow keeps a scope to the filter's kinds and streams, and to the times of those streams.
func (f *Filter) narrow(view *ledger.View, s *scope) error {
	var chosen map[streamName]bool
	s.allows = func(e *ledger.Event) bool {
		isOfKind := len(f.Kinds) == 0 || slices.Contains(f.Kinds, e.Kind)
		return isOfKind && (chosen == nil || chosen[streamName{e.Agent, e.Session}])
	}
	if f.Agent+f.Session+f.Project == "" {
		return nil
	}
	all, err := f.streams(view, s.reader)
	chosen = map[streamName]bool{}
	times := table.Span{First: when.Max, Last: when.Min}
	for _, info := range all {
		chosen[streamName{info.Agent, info.Session}] = true
		times = table.Span{First: min(times.First, info.FirstTime), Last: max(times.Last, info.LastTime)}
	}
	s.times = s.times.Within(times)
	return err
}

// streams returns those of the filter's agent, session and project.
func (f *Filter) streams(view *ledger.View, r *trail.Reader) (all []trail.Info, err error) {
	agent, session := f.Agent, ""
	if f.Agent+f.Session != "" {
		// If a name is wrong or ambiguous, this error lists the right ones.
		stream, err := (&streams.Trail{Reader: r}).Choose(f.Agent, f.Session)
		if err != nil {
			return nil, err
		}
		if f.Session != "" {
			agent, session = stream.Agent(), stream.Session()
		}
	}
	for info, err := range r.Directory(session, false) {
		if err != nil {
			return nil, err
		}
		isMember := session == "" || info.Session == session || strings.HasPrefix(info.Session, session+"/")
		if isMember && (agent == "" || info.Agent == agent) {
			all = append(all, info)
		}
	}
	if f.Project == "" {
		return all, nil
	}
	return sessions.InProject(view, r, all, f.Project)
}
