package cron

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/text/crontab"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Run is an event which shows that a job ran, or an import's note, whose Seq is 0.
type Run struct {
	Time time.Time `json:"time"`
	Name string    `json:"name"`
	// Line is the job's, or 0 if it is not in the actual crontab.
	Line  int    `json:"line,omitempty"`
	Kind  string `json:"kind"`
	Agent string `json:"agent,omitempty"`
	Dir   string `json:"dir"`
	Seq   uint64 `json:"seq"`
	// Error is "" unless the run failed. ExitCode and Output are run-now's.
	Error     string  `json:"error,omitempty"`
	ExitCode  *int64  `json:"exit_code,omitempty"`
	Output    string  `json:"output,omitempty"`
	LatencyMS float64 `json:"latency_ms,omitempty"`
}

// search picks the events of one kind in one store that are a job's runs.
type search struct {
	dir, kind, agent string
	// keys is what the body must have.
	keys map[string]string
	// note, if it is not "", names an import's note, which is read in place of events.
	note string
}

func (h *history) searches(name string, t *Trace) (all []search) {
	if name != "" {
		all = append(all, search{dir: h.Dir, kind: kind.CronRun, keys: map[string]string{"name": name}})
	}
	if t == nil {
		return all
	}
	dir := cmp.Or(t.Dir, h.Dir)
	switch keys := map[string]string{"trigger": t.Trigger, "condition": t.Condition}; t.Command {
	case "wake":
		return append(all, search{dir: dir, kind: kind.Wake, agent: t.Agent, keys: keys}, search{dir: dir, kind: kind.WakeSkipped, agent: t.Agent, keys: keys})
	case "heartbeat":
		return append(all, search{dir: dir, kind: kind.Heartbeat, agent: t.Agent})
	case importCommand:
		return append(all, search{dir: dir, note: t.note})
	}
	return append(all, search{dir: dir, kind: kind.CronRun, keys: map[string]string{"name": t.Name}})
}

func (s search) matches(e ledger.Event) bool {
	for key, want := range s.keys {
		if rawjson.Value(e.Body).Get(key).Text() != want {
			return false
		}
	}
	return true
}

// latest returns up to limit runs that had happened by at, the newest first.
func (h *history) latest(searches []search, at time.Time, limit int) (runs []Run, err error) {
	keep := func(run Run) {
		i, _ := slices.BinarySearchFunc(runs, run, newestFirst)
		runs = slices.Insert(runs, i, run)
		runs = runs[:min(len(runs), limit)]
	}
	for _, s := range searches {
		if s.note != "" {
			run, err := lastImport(s.dir, s.note, at.Location())
			if err != nil {
				return nil, err
			} else if !run.Time.IsZero() && !run.Time.After(at) {
				keep(run)
			}
			continue
		}
		for e, err := range h.events(s.dir, s.kind, s.agent) {
			if err != nil {
				return nil, err
			}
			if len(runs) == limit && e.RecordTime.Before(runs[limit-1].Time) {
				// An event may be recorded late, but these were recorded before the runs in hand happened.
				break
			} else if !e.ValidFrom.After(at) && s.matches(e) {
				keep(runOf(e, s.dir, at.Location()))
			}
		}
	}
	return runs, h.markUnsent(runs)
}

// markUnsent fails the wakes and beats whose prompt or alert was not delivered.
func (h *history) markUnsent(runs []Run) error {
	waiting := map[string]map[uint64]*Run{}
	for i, run := range runs {
		if run.Kind == kind.Wake || run.Kind == kind.Heartbeat {
			if waiting[run.Dir] == nil {
				waiting[run.Dir] = map[uint64]*Run{}
			}
			waiting[run.Dir][run.Seq] = &runs[i]
		}
	}
	for dir, bySeq := range waiting {
		oldest := slices.Min(slices.Collect(maps.Keys(bySeq)))
		for e, err := range h.events(dir, kind.SendFailed, "") {
			if err != nil {
				return err
			} else if e.Seq < oldest {
				break
			}
			body := rawjson.Value(e.Body)
			if seq, _ := body.Get("run").Int(); bySeq[uint64(seq)] != nil {
				bySeq[uint64(seq)].Error = cmp.Or(body.Get("error").Text(), "sending failed")
			}
		}
	}
	return nil
}

func newestFirst(a, b Run) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Seq, a.Seq)) }

func runOf(e ledger.Event, dir string, zone *time.Location) Run {
	body := rawjson.Value(e.Body)
	run := Run{Time: e.ValidFrom.In(zone), Kind: e.Kind, Agent: e.Agent, Dir: dir, Seq: e.Seq}
	run.LatencyMS, _ = body.Get("latency_ms").Float()
	if e.Kind == kind.CronRun {
		run.Name, run.Error, run.Output = body.Get("name").Text(), body.Get("error").Text(), body.Get("output").Text()
		if code, ok := body.Get("exit_code").Int(); ok {
			run.ExitCode = &code
		}
	}
	return run
}

// Logs returns the last tail runs by at, the oldest first: those of one job, or of
// all if name is "". What run-now ran is listed also once the job is gone.
func (t Tables) Logs(ctx context.Context, stores Stores, name string, at time.Time, tail int) (_ []Run, err error) {
	h := stores.history(ctx)
	defer func() { err = errors.Join(err, h.close()) }()
	entries, manual := t.Actual.Entries, []search{{dir: h.Dir, kind: kind.CronRun}}
	if name != "" {
		entries, manual = t.Actual.Named(name), h.searches(name, nil)
	}
	runs, err := h.latest(manual, at, tail)
	if err != nil {
		return nil, err
	} else if name != "" && len(entries)+len(runs) == 0 {
		if _, err := t.Select(name); err != nil {
			return nil, err
		}
	}
	for i, run := range runs {
		if found := t.Actual.Named(run.Name); len(found) > 0 {
			runs[i].Line = found[0].Line
		}
	}
	for _, e := range entries {
		own, err := h.ownRuns(e, at, tail)
		if err != nil {
			return nil, err
		}
		runs = append(runs, own...)
	}
	slices.SortStableFunc(runs, newestFirst)
	// Two lines with one command both claim its events.
	runs = slices.CompactFunc(runs, func(a, b Run) bool { return a.Dir == b.Dir && a.Seq == b.Seq && a.Time.Equal(b.Time) })
	runs = append([]Run{}, runs[:min(len(runs), tail)]...)
	slices.Reverse(runs)
	return runs, nil
}

func (h *history) ownRuns(e *crontab.Entry, at time.Time, limit int) ([]Run, error) {
	runs, err := h.latest(h.searches("", traceOf(e)), at, limit)
	for i := range runs {
		runs[i].Name, runs[i].Line = e.Name, e.Line
	}
	return runs, err
}
