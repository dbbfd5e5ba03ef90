package fixes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// These bound the work of a recall, however long the history is.
const (
	// maxFailures is how many of an error's latest occurrences are listed, and maxSessions how
	// many of their sessions are asked for their project.
	maxFailures, maxSessions = 512, 48
	// maxFollowed is how many occurrences in the project are followed, at most perSession of one session.
	maxFollowed, perSession = 8, 3
	// passWithin is how many events an occurrence is followed for.
	passWithin = 256
)

// Recurrence is a call that has just failed.
type Recurrence struct {
	Agent, Session string
	// Seq is its result. It is 0 if that is not on record, and the session's earlier failures then don't count.
	Seq uint64
	// Folder stands in for that of a session which has none on record.
	Folder string
	Call   outcome.Call
	Output string
}

// Recall returns the latest fix of the same error in another session of the same project that
// has steps to tell, or nil. It is nil, too, if the session has had the error before.
func Recall(r *trail.Reader, now Recurrence) (*Fix, error) {
	key := outcome.ErrorKey(now.Output)
	if key == "" || !now.Call.Shell {
		return nil, nil
	}
	own, err := r.Find(now.Agent, now.Session)
	if err != nil {
		return nil, err
	}
	earlier, err := elsewhere(r, own, key, now.Seq)
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	project, err := sessions.ProjectOf(r, own)
	if err != nil {
		return nil, err
	}
	project.Folder = cmp.Or(project.Folder, now.Folder)
	opened, followed, total := sessionCache{}, map[*session]int{}, 0
	for _, failure := range earlier {
		s, err := opened.of(r, failure)
		if err != nil || len(opened) > maxSessions || total == maxFollowed {
			return nil, err
		}
		if !s.project.Is(project) || followed[s] == perSession {
			continue
		}
		followed[s]++
		total++
		fix, err := s.fixAfter(failure)
		if err != nil {
			return nil, err
		}
		if fix != nil && now.isHelpedBy(fix.Telling()) {
			return fix, nil
		}
	}
	return nil, nil
}

// isHelpedBy reports whether some steps are news, and are not about other files. A linter's
// summary is the same whichever file it blames.
func (now Recurrence) isHelpedBy(steps []Step) bool {
	isBlamed := func(name string) bool { return strings.Contains(now.Output, name) }
	isOfOtherFiles := func(s Step) bool { return len(s.blamed) > 0 && !slices.ContainsFunc(s.blamed, isBlamed) }
	return slices.ContainsFunc(steps, now.hasNotTried) && !slices.ContainsFunc(steps, isOfOtherFiles)
}

// hasNotTried is false for a step that is the very command that has just failed.
func (now Recurrence) hasNotTried(step Step) bool {
	return step.Kind == Edit || plain(step.Command) != plain(cut(now.Call.Target))
}

// elsewhere returns an error's latest failures in other sessions, or none if the session's own
// result at seq is not known to be its first with that error.
func elsewhere(r *trail.Reader, own trail.Info, key string, seq uint64) (failures []trail.Failure, err error) {
	listed := 0
	for f, err := range r.FailuresWith(key) {
		isOwn := f.Agent == own.Agent && f.Session == own.Session
		listed++
		switch {
		case err != nil, isOwn && f.Seq < seq:
			return nil, err
		case listed > maxFailures && seq != 0 && f.Time >= own.FirstTime:
			return nil, nil
		case listed > maxFailures:
			return failures, nil
		case !isOwn:
			failures = append(failures, f)
		}
	}
	return failures, nil
}

// sessionCache has the sessions that were opened, by their agent and name.
type sessionCache map[[2]string]*session

func (c sessionCache) of(r *trail.Reader, f trail.Failure) (*session, error) {
	name := [2]string{f.Agent, f.Session}
	if c[name] != nil {
		return c[name], nil
	}
	info, err := r.Find(f.Agent, f.Session)
	if err != nil {
		return nil, err
	}
	c[name], err = openSession(r, info)
	return c[name], err
}
