package sessions

import (
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/ledger"
)

// Filter says which sessions to list. Its zero value lists all.
type Filter struct {
	Agent, Branch string
	// Project is a project's name in any case, or a folder that holds the session's.
	Project string
	// File is the ending of a path that the session, or a subagent, read or changed.
	File string
	// Words has words that must all be in the title, in any case.
	Words string
	// Since leaves out the sessions that had ended before it.
	Since time.Time
	// Problems keeps only those that need a look.
	Problems bool
	// Limit is the most to list, or 0 for all.
	Limit int
	Zone  *time.Location
}

// narrow leaves out the families that the indexes alone rule out.
func (f *Filter) narrow(view *ledger.View, t *streams.Trail, families []family) ([]family, error) {
	if f.Agent != "" {
		families = slices.DeleteFunc(families, func(members family) bool { return members[0].Agent != f.Agent })
	}
	if f.Agent != "" && len(families) == 0 {
		// If the name is wrong, this error lists the right ones.
		_, err := t.Choose(f.Agent, "")
		return nil, err
	}
	if f.Project+f.Branch+strings.TrimSpace(f.Words) != "" {
		passing, err := mayPass(view, f)
		if err != nil {
			return nil, err
		}
		families = slices.DeleteFunc(families, func(members family) bool { return !passing[streamName{members[0].Agent, members[0].Session}] })
	}
	if f.File == "" {
		return families, nil
	}
	naming, err := files.StreamsNaming(t.Reader, f.File)
	return slices.DeleteFunc(families, func(members family) bool {
		return !slices.ContainsFunc(members, func(member trail.Info) bool { return naming[member.FirstSeq] })
	}), err
}

// summarise reads a family as far as it passes the filter.
func (f *Filter) summarise(r *trail.Reader, members family) (s Summary, passes bool, err error) {
	if used, err := members.used(r, f.File); !used || err != nil {
		return s, false, err
	}
	state, err := trail.StateOf[*fold](r, snapshots, members[0])
	if err != nil || f.Branch != "" && state.branch != f.Branch || f.Project != "" && !f.hasFolder(state.folder) {
		return s, false, err
	}
	title, err := state.title(r)
	if err != nil || !hasWords(title, strings.Fields(strings.ToLower(f.Words))) {
		return s, false, err
	}
	s, err = members.summarise(r, state, f.Zone)
	return s, !f.Problems || len(s.Problems) > 0, err
}

func (f *Filter) hasFolder(folder string) bool {
	_, isUnder := files.Within(files.Clean(f.Project), files.Clean(folder)+"/")
	return folder != "" && (isUnder || strings.EqualFold(projectOf(folder), f.Project))
}

// hasWords reports whether a title has all of some words, which are in lower case.
func hasWords(title string, words []string) bool {
	title = strings.ToLower(title)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(title, word) })
}

// used reports whether any member read or changed a file. It is true for "".
func (f family) used(r *trail.Reader, file string) (bool, error) {
	if file == "" {
		return true, nil
	}
	for _, member := range f {
		if used, err := files.Open(r, member).Used(file); used || err != nil {
			return used, err
		}
	}
	return false, nil
}
