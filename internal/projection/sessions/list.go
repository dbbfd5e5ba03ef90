package sessions

import (
	"iter"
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

// List returns the sessions that pass a filter, the last to be active first. It reads the
// directory of streams, and then sessions in turn until it has enough.
func List(view *ledger.View, f Filter) ([]Summary, error) {
	t, _, err := streams.Moment{}.Open(view)
	if err != nil {
		return nil, err
	}
	families, names, err := directory(t.Reader)
	if err != nil {
		return nil, err
	}
	l := lister{Filter: f, reader: t.Reader}
	families, err = l.narrow(t, families)
	if err != nil {
		return nil, err
	}
	list := []Summary{}
	for members, err := range latestFirst(t.Reader, families, f.Since) {
		if err != nil {
			return nil, err
		}
		s, passes, err := l.summarise(members)
		if err != nil {
			return nil, err
		}
		if !passes {
			continue
		}
		s.ID = shortID(s.Session, names)
		list = append(list, s)
		if len(list) == f.Limit {
			break
		}
	}
	return list, nil
}

// directory groups the streams. A subagent whose parent is not on record heads a family itself.
func directory(r *trail.Reader) (families []family, names []string, err error) {
	type name struct{ agent, session string }
	var subagents []trail.Info
	heads := map[name]int{}
	found := func(info trail.Info) {
		heads[name{info.Agent, info.Session}] = len(families)
		families = append(families, family{info})
	}
	for info, err := range r.Directory("", false) {
		if err != nil {
			return nil, nil, err
		}
		names = append(names, info.Session)
		if strings.Contains(info.Session, "/") {
			subagents = append(subagents, info)
		} else if info.Session != "" {
			found(info)
		}
	}
	headOf := func(info trail.Info) (int, bool) {
		for i, c := range info.Session {
			if head, ok := heads[name{info.Agent, info.Session[:i]}]; c == '/' && ok {
				return head, true
			}
		}
		return 0, false
	}
	// A parent's name is shorter than those of its subagents.
	slices.SortStableFunc(subagents, func(a, b trail.Info) int { return len(a.Session) - len(b.Session) })
	for _, info := range subagents {
		if head, ok := headOf(info); ok {
			families[head] = append(families[head], info)
		} else {
			found(info)
		}
	}
	return families, names, nil
}

// latestFirst yields the families that were active since a time. The directory gives only a
// bound on when each last was, so it looks at the next until none that is left could be later.
func latestFirst(r *trail.Reader, families []family, since time.Time) iter.Seq2[family, error] {
	type timed struct {
		family
		at trail.Position
	}
	laterFirst := func(a, b timed) int { return b.at.Compare(a.at) }
	var waiting, ready []timed
	for _, f := range families {
		bound := trail.Start
		for _, member := range f {
			bound = trail.Position{Time: max(bound.Time, member.LastTime), Seq: max(bound.Seq, member.LastSeq)}
		}
		waiting = append(waiting, timed{f, bound})
	}
	slices.SortFunc(waiting, laterFirst)
	isRecent := func(at trail.Position) bool { return since.IsZero() || at.Time >= since.UnixMicro() }
	waiting = slices.DeleteFunc(waiting, func(t timed) bool { return !isRecent(t.at) })
	return func(yield func(family, error) bool) {
		for i, next := range waiting {
			at, active, err := next.lastActive(r)
			if err != nil {
				yield(nil, err)
				return
			}
			if active && isRecent(at) {
				next.at = at
				place, _ := slices.BinarySearchFunc(ready, next, laterFirst)
				ready = slices.Insert(ready, place, next)
			}
			for len(ready) > 0 && (i+1 == len(waiting) || !ready[0].at.Before(waiting[i+1].at)) {
				if !yield(ready[0].family, nil) {
					return
				}
				ready = ready[1:]
			}
		}
	}
}

// lister applies a filter, the cheapest tests first.
type lister struct {
	Filter
	reader *trail.Reader
}

// narrow applies the tests that need only an index.
func (l *lister) narrow(t *streams.Trail, families []family) ([]family, error) {
	if l.Agent != "" {
		families = slices.DeleteFunc(families, func(f family) bool { return f[0].Agent != l.Agent })
	}
	if l.Agent != "" && len(families) == 0 {
		// If the name is wrong, this error lists the right ones.
		_, err := t.Choose(l.Agent, "")
		return nil, err
	}
	if l.File == "" {
		return families, nil
	}
	naming, err := files.StreamsNaming(l.reader, l.File)
	return slices.DeleteFunc(families, func(f family) bool {
		return !slices.ContainsFunc(f, func(member trail.Info) bool { return naming[member.FirstSeq] })
	}), err
}

func (l *lister) summarise(f family) (s Summary, passes bool, err error) {
	for _, test := range []func(family) (bool, error){l.isInProject, l.usedFile} {
		if passes, err := test(f); !passes || err != nil {
			return s, false, err
		}
	}
	state, err := trail.StateOf[*fold](l.reader, snapshots, f[0])
	if err != nil || l.Branch != "" && state.branch != l.Branch {
		return s, false, err
	}
	if passes, err := l.hasWords(state); !passes || err != nil {
		return s, false, err
	}
	s, err = f.summarise(l.reader, state, l.Zone)
	return s, !l.Problems || len(s.Problems) > 0, err
}

func (l *lister) isInProject(f family) (bool, error) {
	if l.Project == "" {
		return true, nil
	}
	folder, err := files.Open(l.reader, f[0]).Folder()
	_, isUnder := files.Within(files.Clean(l.Project), folder+"/")
	return folder != "" && (isUnder || strings.EqualFold(projectOf(folder), l.Project)), err
}

func (l *lister) usedFile(f family) (bool, error) {
	if l.File == "" {
		return true, nil
	}
	for _, member := range f {
		if used, err := files.Open(l.reader, member).Used(l.File); used || err != nil {
			return used, err
		}
	}
	return false, nil
}

func (l *lister) hasWords(state *fold) (bool, error) {
	if l.Words == "" {
		return true, nil
	}
	title, err := state.title(l.reader)
	isMissing := func(word string) bool { return !strings.Contains(strings.ToLower(title), word) }
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(l.Words)), isMissing), err
}
