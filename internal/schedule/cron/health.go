package cron

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/ansdb/ansdb/internal/text/crontab"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// The states of a job's health.
const (
	OK       = "ok"
	Stale    = "stale"
	Failed   = "failed"
	Pending  = "pending"
	Unknown  = "unknown"
	Disabled = "disabled"
)

// fingerprint stands for a job in the ledger, which then needn't keep its command.
func fingerprint(e *crontab.Entry) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(e.Key())))
}

// starts returns when each job was last installed or enabled by at, by fingerprint.
// For a job that was not yet, it has the first time after.
func (h *history) starts(at time.Time) (map[string]time.Time, error) {
	starts := map[string]time.Time{}
	for e, err := range h.events(h.Dir, kind.CronChange, "") {
		if err != nil {
			return nil, err
		}
		for _, job := range rawjson.Value(e.Body).Get("started").Elements() {
			if known, ok := starts[job.Text()]; !ok || known.After(at) {
				starts[job.Text()] = e.ValidFrom.In(at.Location())
			}
		}
	}
	return starts, nil
}

// examine fills in the health of an installed job.
func (h *history) examine(r *Row, at time.Time, grace time.Duration) {
	r.Trace = traceOf(r.Entry)
	runs, err := h.latest(h.searches(r.Name, r.Trace), at, 1)
	if len(runs) > 0 {
		r.LastRun = &runs[0]
		r.LastRun.Name, r.LastRun.Line = r.Name, r.Line
	}
	if r.Disabled {
		r.Health = Disabled
		return
	}
	r.Due, r.Next = r.Schedule.Previous(at.Add(-grace)), r.Schedule.Next(at)
	if err != nil {
		// One job's store must not hide the health of the others.
		r.Health, r.Reason = Unknown, err.Error()
		return
	}
	r.Health, r.Reason = r.judge(at)
	if r.Health == Stale && r.Trace.note != "" {
		if last, err := lastImport(cmp.Or(r.Trace.Dir, h.Dir), r.Trace.note, at.Location()); err == nil && last.Time.After(at) {
			r.Health, r.Reason = Unknown, "only an import's last run is kept, and that was later"
		}
	}
}

func (r *Row) judge(at time.Time) (health, reason string) {
	ran := r.LastRun != nil && !r.LastRun.Time.Before(r.Due)
	switch {
	case !r.Schedule.Timed():
		return Unknown, "its schedule gives no times"
	case ran && r.LastRun.Error != "":
		return Failed, r.LastRun.Error
	case ran:
		return OK, ""
	case r.Trace == nil:
		return Unknown, "its command leaves no run that can be looked for"
	case r.Due.IsZero():
		return Unknown, "its schedule never comes round"
	// A run from before at shows that the job was there, whatever was done to it later.
	case r.Since.After(r.Due) && (r.LastRun == nil || !r.Since.After(at)):
		return Pending, "it has not been due since it was installed or enabled"
	}
	return Stale, "it was due at " + r.Due.Format("2006-01-02 15:04 MST") + ", and has not run since"
}
