package sessions

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Summary is a session with its subagents folded in. A text that the record doesn't give is "".
type Summary struct {
	// ID is a short start of Session that no other session has.
	ID      string `json:"id"`
	Agent   string `json:"agent"`
	Session string `json:"session"`
	// Parent is the session that started this subagent, or that this one forked from.
	Parent  string `json:"parent"`
	Title   string `json:"title"`
	Project string `json:"project"`
	Folder  string `json:"folder"`
	Branch  string `json:"branch"`
	Model   string `json:"model"`
	// Started and Ended are the times of the first and the last thing that was said or done.
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended"`
	// Prompts counts its own. Calls and Failures count its subagents' too.
	Prompts   int `json:"prompts"`
	Calls     int `json:"calls"`
	Failures  int `json:"failures"`
	Subagents int `json:"subagents"`
	// Problems has what needs a look, the worst first.
	Problems []Problem `json:"problems"`
	// Unjudged counts the earlier events of a very long session whose claims Problems leaves out.
	Unjudged int `json:"unjudged"`
}

// family is a session, and then its subagents at any depth.
type family []trail.Info

// Summarise returns the summary of one session.
func Summarise(r *trail.Reader, session trail.Info, zone *time.Location) (Summary, error) {
	members := family{session}
	var names []string
	top, _, _ := strings.Cut(session.Session, "/")
	for info, err := range r.Directory(top[:min(len(top), shortestID)], false) {
		if err != nil {
			return Summary{}, err
		}
		names = append(names, info.Session)
		if info.Agent == session.Agent && strings.HasPrefix(info.Session, session.Session+"/") {
			members = append(members, info)
		}
	}
	state, err := trail.StateOf[*fold](r, snapshots, session)
	if err != nil {
		return Summary{}, err
	}
	s, err := members.summarise(r, state, zone)
	s.ID = shortID(s.Session, names)
	return s, err
}

// summarise leaves out the ID. state is that of the family's first.
func (f family) summarise(r *trail.Reader, state *fold, zone *time.Location) (Summary, error) {
	title, titleErr := state.title(r)
	started, _, startErr := firstActivity(r.Own(f[0], trail.Start))
	ended, active, endErr := f.lastActive(r)
	problems, err := failedCheck(state)
	if err := cmp.Or(titleErr, startErr, endErr, err); err != nil {
		return Summary{}, err
	}
	s := Summary{
		Agent: f[0].Agent, Session: f[0].Session, Parent: state.Parent, Title: title, Branch: state.branch, Model: state.model,
		Project: projectOf(state.folder), Started: state.Started, Ended: state.Ended, Prompts: state.prompts, Problems: problems,
	}
	if state.folder != "" {
		s.Folder = files.Clean(state.folder)
	}
	if started.Seq != 0 {
		s.Started = when.FromMicros(started.Time)
	}
	if active {
		s.Ended = when.FromMicros(ended.Time)
	}
	s.Started, s.Ended = when.In(s.Started, zone), when.In(s.Ended, zone)
	if err := s.add(r, f[0], state); err != nil {
		return s, err
	}
	for _, subagent := range f[1:] {
		state, err := trail.StateOf[*fold](r, snapshots, subagent)
		if err == nil && state.begun {
			s.Subagents++
			err = s.add(r, subagent, state)
		}
		if err != nil {
			return s, err
		}
	}
	slices.SortStableFunc(s.Problems, worstFirst)
	return s, nil
}

// add counts the calls and the claims of the session itself, or of a subagent.
func (s *Summary) add(r *trail.Reader, member trail.Info, state *fold) error {
	problems, unjudged, err := doubtfulClaims(r, member, state.claims)
	s.Calls += state.Calls
	s.Failures += state.Failures
	s.Unjudged += unjudged
	s.Problems = append(s.Problems, problems...)
	return err
}

// lastActive returns the last thing that any member said or did, or false if there is none.
func (f family) lastActive(r *trail.Reader) (last trail.Position, active bool, err error) {
	last = trail.Start
	for _, member := range f {
		if member.LastTime < last.Time {
			continue
		}
		at, found, err := firstActivity(r.Backward(member))
		if err != nil {
			return last, false, err
		}
		if found && last.Before(at) {
			last, active = at, true
		}
	}
	return last, active, nil
}

func firstActivity(steps trail.Steps) (trail.Position, bool, error) {
	for step, err := range steps {
		if err != nil {
			return trail.Position{}, false, err
		}
		// The others may bear a file's time, or a parent's.
		if step.Code != trail.Other && step.Code != trail.Fork && step.Code != trail.Session {
			return step.Position, true, nil
		}
	}
	return trail.Position{}, false, nil
}
