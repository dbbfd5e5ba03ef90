package sessions

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/ledger"
)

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
	families, err = f.narrow(view, t, families)
	if err != nil {
		return nil, err
	}
	list := []Summary{}
	for members, err := range latestFirst(t.Reader, families, f.Since) {
		if err != nil {
			return nil, err
		}
		s, passes, err := f.summarise(t.Reader, members)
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
	var subagents []trail.Info
	heads := map[streamName]int{}
	found := func(info trail.Info) {
		heads[streamName{info.Agent, info.Session}] = len(families)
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
			if head, ok := heads[streamName{info.Agent, info.Session[:i]}]; c == '/' && ok {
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
