package fixes

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Filter says which fixes to list.
type Filter struct {
	// Words must all be in a fix's error, action or steps, in any case.
	Words string
	// Project is a project's name in any case, or a folder that holds the session's.
	Project string
	// All keeps the passes that came after no step, and those of tools other than a shell.
	All bool
	// Limit is the most to list, or 0 for all.
	Limit int
	Zone  *time.Location
}

// List returns the fixes that pass a filter, the latest first.
func List(ctx context.Context, view *ledger.View, f Filter) ([]Fix, error) {
	first, last := when.FromMicros(when.Min), when.FromMicros(when.Max)
	t, err := streams.Open(view, view.Head().Seq, last)
	if err != nil {
		return nil, err
	}
	all, err := f.streams(view, t.Reader)
	if err != nil {
		return nil, err
	}
	found := []Fix{}
	for _, info := range all {
		if f.Limit > 0 && len(found) == f.Limit && info.LastTime < found[f.Limit-1].Time.UnixMicro() {
			break
		}
		for fix, err := range Of(t, streams.Stream{Info: info}, first, last) {
			if err != nil {
				return nil, err
			}
			if f.passes(&fix) {
				fix.Time = fix.Time.In(cmp.Or(f.Zone, time.UTC))
				found = append(found, fix)
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		slices.SortStableFunc(found, func(a, b Fix) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Seq, a.Seq)) })
		if f.Limit > 0 {
			found = found[:min(len(found), f.Limit)]
		}
	}
	return found, nil
}

// streams returns those of the filter's project, with the last to end first.
func (f *Filter) streams(view *ledger.View, r *trail.Reader) (all []trail.Info, err error) {
	for info, err := range r.Directory("", false) {
		if err != nil {
			return nil, err
		}
		all = append(all, info)
	}
	slices.SortStableFunc(all, func(a, b trail.Info) int { return cmp.Compare(b.LastTime, a.LastTime) })
	if f.Project == "" {
		return all, nil
	}
	return sessions.InProject(view, r, all, f.Project)
}

func (f *Filter) passes(fix *Fix) bool {
	if !f.All && (!fix.isOfCommand || fix.TotalSteps == 0) {
		return false
	}
	texts := []string{fix.Error, fix.Action}
	for _, step := range fix.Steps {
		texts = append(texts, step.Command, step.Path, step.Old, step.New)
	}
	text := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(f.Words)), func(word string) bool { return !strings.Contains(text, word) })
}
