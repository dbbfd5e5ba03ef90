// Package cron says whether a crontab's jobs are the intended ones and whether they
// run, and plans changes to it.
package cron

import (
	"context"
	"fmt"
	"slices"

	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/text/crontab"
	"github.com/ansdb/ansdb/internal/text/suggest"
)

// Tables is the crontab that cron has, and the one that it should have.
type Tables struct {
	Actual *crontab.Table
	// Canonical is the work root's config/crontab, or nil if there is none.
	Canonical *crontab.Table

	source crontab.Source
	root   sensor.Root
}

// Load reads both crontabs.
func Load(ctx context.Context, source crontab.Source, workRoot string) (t Tables, err error) {
	t.source = source
	if t.root, err = sensor.OpenRoot(workRoot); err != nil {
		return t, err
	} else if t.Actual, err = source.Read(ctx); err != nil {
		return t, err
	}
	if path := t.root.Config("crontab"); path != "" {
		t.Canonical, err = crontab.Source{File: path}.Read(ctx)
	}
	return t, err
}

// Findings heads each answer: which crontab was read, and what is wrong in either.
type Findings struct {
	Crontab  string            `json:"crontab"`
	Problems []crontab.Problem `json:"problems"`
}

// Findings leaves out the canonical crontab's hazards, since cron never reads that.
func (t Tables) Findings() Findings {
	problems := append(append([]crontab.Problem{}, t.Actual.Problems...), t.Actual.Hazards...)
	if t.Canonical != nil {
		problems = append(problems, t.Canonical.Problems...)
	}
	return Findings{t.Actual.File, problems}
}

// Find returns the one job of that name in the actual crontab.
func (t Tables) Find(name string) (*crontab.Entry, error) {
	switch found := t.Actual.Named(name); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf("%s, lines %d and %d: both jobs are named %s: rename one", t.Actual.File, found[0].Line, found[1].Line, name)
	case t.Canonical != nil && len(t.Canonical.Named(name)) > 0:
		return nil, fmt.Errorf("the job %s is in %s, but is not installed: see ansdb cron install", name, t.Canonical.File)
	}
	var names []string
	entries := t.Actual.Entries
	if t.Canonical != nil {
		entries = slices.Concat(entries, t.Canonical.Entries)
	}
	for _, e := range entries {
		if e.Name != "" {
			names = append(names, e.Name)
		}
	}
	return nil, fmt.Errorf(`%s has no job named %.60q%s: a trailing "# ans:NAME" names one`, t.Actual.File, name, suggest.Hint(name, names))
}

// Select returns the job of that name, or all that are installed and active if it is
// "". A job that is only in the canonical crontab can be named, to try it beforehand.
func (t Tables) Select(name string) ([]*crontab.Entry, error) {
	if name == "" {
		return t.Actual.Active(), nil
	} else if len(t.Actual.Named(name)) == 0 && t.Canonical != nil && len(t.Canonical.Named(name)) > 0 {
		t.Actual = t.Canonical
	}
	e, err := t.Find(name)
	if err != nil {
		return nil, err
	}
	return []*crontab.Entry{e}, nil
}

// drift pairs the active entries of the two crontabs, one to one.
type drift struct {
	// twin has the canonical entry of each actual one that has one.
	twin           map[*crontab.Entry]*crontab.Entry
	missing, extra []*crontab.Entry
}

func (t Tables) drift() drift {
	d := drift{twin: map[*crontab.Entry]*crontab.Entry{}, missing: []*crontab.Entry{}, extra: []*crontab.Entry{}}
	if t.Canonical == nil {
		return d
	}
	unpaired := map[string][]*crontab.Entry{}
	for _, e := range t.Actual.Active() {
		unpaired[e.Key()] = append(unpaired[e.Key()], e)
	}
	d.missing = t.Canonical.Active()
	// The same line may stand twice under different variables, so those pair first.
	for _, anyEnvironment := range []bool{false, true} {
		d.missing = slices.DeleteFunc(d.missing, func(want *crontab.Entry) bool {
			key := want.Key()
			i := slices.IndexFunc(unpaired[key], func(e *crontab.Entry) bool { return anyEnvironment || e.Env.Lacks(want.Env) == nil })
			if i >= 0 {
				d.twin[unpaired[key][i]] = want
				unpaired[key] = slices.Delete(unpaired[key], i, i+1)
			}
			return i >= 0
		})
	}
	d.extra = slices.DeleteFunc(t.Actual.Active(), func(e *crontab.Entry) bool { return d.twin[e] != nil })
	return d
}
