package sessions

import (
	"strings"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/ledger"
)

// Name is [Summarise] for a caller that needs only the names, ID, title and project. It is far cheaper.
func Name(r *trail.Reader, session trail.Info) (Summary, error) {
	var names []string
	top, _, _ := strings.Cut(session.Session, "/")
	for info, err := range r.Directory(top[:min(len(top), shortestID)], false) {
		if err != nil {
			return Summary{}, err
		}
		names = append(names, info.Session)
	}
	state, err := trail.StateOf[*fold](r, snapshots, session)
	if err != nil {
		return Summary{}, err
	}
	title, err := state.title(r)
	return Summary{
		ID: shortID(session.Session, names), Agent: session.Agent, Session: session.Session, Title: title, Project: projectOf(state.folder),
	}, err
}

// InProject returns those of the streams that are in a project, as [Filter.Project] names one.
// A subagent is also in its parent's.
func InProject(view *ledger.View, r *trail.Reader, all []trail.Info, project string) (kept []trail.Info, err error) {
	f := &Filter{Project: project}
	passing, err := mayPass(view, f)
	if err != nil {
		return nil, err
	}
	for name := range passing {
		info, err := r.Find(name.agent, name.session)
		if err != nil {
			return nil, err
		}
		state, err := trail.StateOf[*fold](r, snapshots, info)
		if err != nil {
			return nil, err
		}
		passing[name] = f.hasFolder(state.folder)
	}
	for _, info := range all {
		top, _, _ := strings.Cut(info.Session, "/")
		if passing[streamName{info.Agent, info.Session}] || passing[streamName{info.Agent, top}] {
			kept = append(kept, info)
		}
	}
	return kept, nil
}
