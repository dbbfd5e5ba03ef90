package cron

import (
	"context"
	"errors"
	"time"

	"github.com/ansdb/ansdb/internal/text/crontab"
)

// How a row differs from the canonical crontab.
const (
	InSync  = "none"
	Missing = "missing"
	Extra   = "extra"
	// OtherEnvironment is the right line, under other values than the canonical variables.
	OtherEnvironment = "environment"
)

// Row is a job of the actual crontab, or a canonical one that is missing from it.
type Row struct {
	*crontab.Entry
	// Drift is Unknown without a canonical crontab.
	Drift  string `json:"drift"`
	Health string `json:"health"`
	Reason string `json:"reason,omitempty"`
	// Due is the last time at which it should have run, the grace allowed for.
	Due     time.Time `json:"due,omitzero"`
	Next    time.Time `json:"next_run,omitzero"`
	Since   time.Time `json:"installed,omitzero"`
	LastRun *Run      `json:"last_run"`
	Trace   *Trace    `json:"trace,omitempty"`
}

// Status has health and drift, which say nothing about each other.
type Status struct {
	At time.Time `json:"at"`
	Findings
	// Canonical is "" if there is no such file, and then nothing is missing or extra.
	Canonical string `json:"canonical"`
	// Healthy says that no job is stale or failed.
	Healthy          bool             `json:"healthy"`
	Drifted          bool             `json:"drifted"`
	Rows             []Row            `json:"rows"`
	ActualEntries    []*crontab.Entry `json:"actual_entries"`
	CanonicalEntries []*crontab.Entry `json:"canonical_entries"`
	MissingEntries   []*crontab.Entry `json:"missing_entries"`
	ExtraEntries     []*crontab.Entry `json:"extra_entries"`
}

// Status judges today's crontab by the runs that had happened by at. A job has grace
// in which to leave its run. Times are in at's zone.
func (t Tables) Status(ctx context.Context, stores Stores, at time.Time, grace time.Duration) (_ *Status, err error) {
	h := stores.history(ctx)
	defer func() { err = errors.Join(err, h.close()) }()
	starts, err := h.starts(at)
	if err != nil {
		return nil, err
	}
	d := t.drift()
	s := &Status{
		At: at, Findings: t.Findings(), Healthy: true, Drifted: len(d.missing) > 0, Rows: []Row{},
		ActualEntries: t.Actual.Active(), CanonicalEntries: []*crontab.Entry{}, MissingEntries: d.missing, ExtraEntries: d.extra,
	}
	if t.Canonical != nil {
		s.Canonical, s.CanonicalEntries = t.Canonical.File, t.Canonical.Active()
	}
	shown := map[string]bool{}
	for _, e := range t.Actual.Entries {
		r := Row{Entry: e, Drift: t.driftOf(e, d), Since: starts[fingerprint(e)]}
		h.examine(&r, at, grace)
		s.Rows, shown[e.Key()] = append(s.Rows, r), shown[e.Key()] || r.Drift == Missing
		s.Healthy = s.Healthy && r.Health != Stale && r.Health != Failed
		s.Drifted = s.Drifted || r.Drift == Extra || r.Drift == OtherEnvironment
	}
	for _, e := range d.missing {
		if !shown[e.Key()] {
			s.Rows = append(s.Rows, Row{Entry: e, Drift: Missing, Health: Unknown, Reason: "it is not installed"})
		}
	}
	return s, ctx.Err()
}

func (t Tables) driftOf(e *crontab.Entry, d drift) string {
	switch twin := d.twin[e]; {
	case t.Canonical == nil:
		return Unknown
	case e.Disabled:
		for _, want := range d.missing {
			if want.Name == e.Name && want.Key() == e.Key() {
				return Missing
			}
		}
	case twin == nil:
		return Extra
	case e.Env.Lacks(twin.Env) != nil:
		return OtherEnvironment
	}
	return InSync
}

// Listed is a job with its next run.
type Listed struct {
	*crontab.Entry
	Next time.Time `json:"next_run,omitzero"`
}

// List returns the actual crontab's jobs, the disabled ones too.
func (t Tables) List(at time.Time) []Listed {
	jobs := make([]Listed, len(t.Actual.Entries))
	for i, e := range t.Actual.Entries {
		jobs[i].Entry = e
		if !e.Disabled {
			jobs[i].Next = e.Schedule.Next(at)
		}
	}
	return jobs
}
