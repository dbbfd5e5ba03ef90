package report

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/show/page"
)

// choose returns the families that the options ask for, with the one to open on first.
func choose(r *page.Reader, o Options) ([]page.Family, error) {
	var chosen []page.Family
	for _, prefix := range o.Sessions {
		stream, err := r.Trail.Choose(o.Agent, prefix)
		if err != nil {
			return nil, err
		}
		family, err := r.FamilyOf(stream)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, family)
	}
	var more []page.Family
	var err error
	switch {
	case !o.Since.IsZero() || o.Project != "":
		more, err = filtered(r, o)
	case len(o.Sessions) == 0:
		more, err = latest(r, o)
	}
	return withoutRepeats(append(chosen, more...)), err
}

func has(f page.Family, s streams.Stream) bool {
	return slices.ContainsFunc(f, func(member streams.Stream) bool { return page.NameOf(member) == page.NameOf(s) })
}

// withoutRepeats drops a family that is in an earlier one, or a part of a later one.
func withoutRepeats(families []page.Family) (kept []page.Family) {
	for _, f := range families {
		if slices.ContainsFunc(kept, func(other page.Family) bool { return has(other, f[0]) }) {
			continue
		}
		kept = append(slices.DeleteFunc(kept, func(other page.Family) bool { return has(f, other[0]) }), f)
	}
	return kept
}

func filtered(r *page.Reader, o Options) (families []page.Family, err error) {
	list, err := sessions.List(r.View, sessions.Filter{Agent: o.Agent, Project: o.Project, Since: o.Since, Zone: r.Zone})
	if err != nil {
		return nil, err
	}
	for _, s := range list {
		stream, err := r.Find(page.Name{Agent: s.Agent, Session: s.Session})
		if err != nil {
			return nil, err
		}
		if stream.Info.FirstTime > r.Trail.Reader.Valid {
			continue
		}
		family, err := r.FamilyOf(stream)
		if err != nil {
			return nil, err
		}
		families = append(families, family)
	}
	return families, nil
}

// latest returns the family that was last active, or that of the moment's event, and then its agent's others.
func latest(r *page.Reader, o Options) ([]page.Family, error) {
	moment := o.Moment
	if moment.Seq == 0 {
		moment.At = r.Now()
	}
	_, last, err := moment.Choose(r.View, o.Agent, "")
	if err != nil || page.NameOf(last) == (page.Name{}) {
		return nil, err
	}
	all, err := r.Families()
	all = slices.DeleteFunc(all, func(f page.Family) bool { return f[0].Agent() != last.Agent() })
	first := page.Family{last}
	if i := slices.IndexFunc(all, func(f page.Family) bool { return has(f, last) }); i >= 0 {
		first = all[i]
	}
	return append([]page.Family{first}, all...), err
}
