package sensor

import (
	"cmp"
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/sys/process"
)

// Where a state's evidence comes from.
const (
	// Live says that the scripts were just run.
	Live = "live"
	// Ledger says that only what was already recorded counts.
	Ledger = "ledger"
)

// Sensors are a work root's scripts, and the store that their signals go to.
type Sensors struct {
	Root Root
	DB   *ansdb.DB
	// Dir is the store's folder, which scripts get as ANSDB_DIR.
	Dir string
}

// Run is how one script fared.
type Run struct {
	File      string  `json:"file"`
	Signals   int     `json:"signals"`
	LatencyMS float64 `json:"latency_ms"`
	// Error is "" if it worked.
	Error string `json:"error"`

	signals []signal
}

// Refresh runs the scripts, records their signals, and then answers the question.
// A question about another moment than now runs none.
func (s Sensors) Refresh(ctx context.Context, q diagnosis.Question) (*diagnosis.Reading, []Run, error) {
	r, err := diagnosis.Read(ctx, s.DB, q)
	if err != nil || s.Root == "" || !q.At.IsZero() {
		return r, nil, err
	}
	runs, err := s.runAll(ctx, r.Agent, r.Settings.SensorTimeout)
	if err != nil {
		return nil, nil, err
	}
	entries := entriesOf(r, runs)
	if len(entries) == 0 {
		return r, runs, nil
	} else if _, err := s.DB.Append(ctx, entries); err != nil {
		return nil, nil, err
	}
	r, err = diagnosis.Read(ctx, s.DB, q.Again(r))
	return r, runs, err
}

// Environment is what the operator's programs are told.
func (s Sensors) Environment(agent string) ([]string, error) {
	// Scripts run in the work root, where a relative path would mean something else.
	dir, err := filepath.Abs(s.Dir)
	return []string{"ANSDB_AGENT=" + agent, "ANSDB_DIR=" + dir}, err
}

func (s Sensors) runAll(ctx context.Context, agent string, timeout time.Duration) ([]Run, error) {
	names, err := s.Root.scripts()
	if err != nil {
		return nil, err
	}
	env, err := s.Environment(agent)
	if err != nil {
		return nil, err
	}
	runs := make([]Run, len(names))
	var running sync.WaitGroup
	for i, name := range names {
		running.Go(func() {
			cmd, started := exec.Command(filepath.Join(string(s.Root), "sensors", name)), time.Now()
			cmd.Dir = string(s.Root)
			output, runErr := process.Job{Command: cmd, Env: env, Timeout: timeout}.Run(ctx)
			signals, parseErr := parseSignals(output)
			runs[i] = Run{File: name, Signals: len(signals), LatencyMS: float64(time.Since(started).Microseconds()) / 1000, signals: signals}
			if err := cmp.Or(runErr, parseErr); err != nil {
				runs[i].Error = err.Error()
			}
		})
	}
	running.Wait()
	// An interruption is no fault of the scripts, so it is not recorded as one.
	return runs, ctx.Err()
}

func entriesOf(before *diagnosis.Reading, runs []Run) (entries []ansdb.Entry) {
	for _, run := range runs {
		for _, s := range run.signals {
			entries = append(entries, s.entry(before.Agent, run.File))
		}
		if run.Error != "" {
			entries = append(entries, signal{name: healthPrefix + run.File, level: "warn", detail: run.Error}.entry(before.Agent, run.File))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before.Signals)) {
		file, isHealth := strings.CutPrefix(name, healthPrefix)
		if !isHealth || before.Signals[name].Level == "ok" {
			continue
		}
		if i := slices.IndexFunc(runs, func(run Run) bool { return run.File == file }); i < 0 {
			entries = append(entries, signal{name: name, level: "ok", detail: "the script is gone"}.entry(before.Agent, file))
		} else if runs[i].Error == "" {
			entries = append(entries, signal{name: name, level: "ok", detail: "the script works again"}.entry(before.Agent, file))
		}
	}
	return entries
}

// Evidence says what a reading that followed these runs rests on.
func Evidence(runs []Run) string {
	if len(runs) > 0 {
		return Live
	}
	return Ledger
}
