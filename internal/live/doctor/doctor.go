// Package doctor checks that each of a user's agents is being recorded. It runs no agent and no
// hook, and changes no settings.
package doctor

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/live/install"
	"github.com/ansdb/ansdb/internal/record/importer"
)

// State is what has become of an agent's hook.
type State string

// The states. Only Broken is a failure.
const (
	Installed    State = "installed"
	NotInstalled State = "not installed"
	Broken       State = "broken"
	// Unsupported is the state of an agent that ansdb has no hook for.
	Unsupported State = "unsupported"
)

// Report is what Examine found.
type Report struct {
	OK     bool    `json:"ok"`
	Agents []Agent `json:"agents"`
}

// Agent is what was found of one agent.
type Agent struct {
	Name     string `json:"agent"`
	Hook     State  `json:"hook"`
	Settings string `json:"settings,omitzero"`
	Command  string `json:"command,omitzero"`
	// Store is the one that the hook records into, and that LastFired and Import are about.
	Store     string           `json:"store"`
	LastFired time.Time        `json:"last_fired,omitzero"`
	Import    importer.Backlog `json:"import"`
	// Problems are why the hook is broken. Notes are worth knowing, and break nothing.
	Problems []string `json:"problems"`
	Notes    []string `json:"notes"`

	// recordedAs is the agent in the headers of the hook's events.
	recordedAs string
	// approval is what the user may have to do before the hook runs.
	approval string
}

// Options says where to look.
type Options struct {
	Home string
	// Store is for the agents that have no hook, and DefaultStore for a hook that names none.
	Store, DefaultStore string
}

// Examine reports on each agent that has a folder.
func Examine(ctx context.Context, options Options) Report {
	report := Report{OK: true, Agents: []Agent{}}
	for _, agent := range install.Present(options.Home) {
		report.Agents = append(report.Agents, examineSettings(agent, options))
	}
	for _, logs := range importer.Usual(options.Home) {
		if !slices.ContainsFunc(report.Agents, func(a Agent) bool { return a.Name == logs.Agent }) {
			report.Agents = append(report.Agents, newAgent(logs.Agent, Unsupported, options.Store))
		}
	}
	byStore := map[string][]*Agent{}
	for i, a := range report.Agents {
		byStore[a.Store] = append(byStore[a.Store], &report.Agents[i])
	}
	for _, store := range slices.Sorted(maps.Keys(byStore)) {
		examineStore(ctx, store, options.Home, byStore[store])
	}
	report.OK = !slices.ContainsFunc(report.Agents, func(a Agent) bool { return a.Hook == Broken })
	return report
}

func newAgent(name string, hook State, store string) Agent {
	return Agent{Name: name, Hook: hook, Store: store, Problems: []string{}, Notes: []string{}, recordedAs: name}
}

func examineSettings(agent install.Agent, options Options) Agent {
	a := newAgent(agent.Name, NotInstalled, options.Store)
	a.Settings, a.approval = agent.Settings(options.Home), agent.Advice
	f, err := agent.Read(a.Settings)
	if err != nil {
		// Settings that never had the hook are not ansdb's to fail on.
		if text, _ := os.ReadFile(a.Settings); bytes.Contains(text, []byte("ansdb")) {
			a.Hook = Installed
		}
		a.complain(err.Error())
		return a
	}
	all := slices.Concat(f.Hooks, f.Wrapped)
	if len(all) == 0 {
		return a
	}
	first := all[0]
	a.Hook = Installed
	a.Command, _ = first.Command() // It is only shown.
	a.Store = cmp.Or(first.Flag("--dir"), options.DefaultStore)
	a.recordedAs = cmp.Or(first.Flag("--agent"), a.Name)
	for _, hook := range f.Hooks {
		if err := hook.Check(); err != nil {
			a.complain(err.Error() + ": ansdb setup mends that")
		}
	}
	for _, hook := range f.Wrapped {
		if err := hook.Check(); err != nil {
			a.complain(err.Error() + ": mend your own command in " + a.Settings)
		}
	}
	if f.AreHooksOff {
		a.complain(a.Settings + " turns off all hooks")
	}
	if f.Missing != nil {
		a.Notes = append(a.Notes, fmt.Sprintf("the hook is not set for %s: ansdb setup adds it", strings.Join(f.Missing, ", ")))
	}
	return a
}

// complain records trouble, which is only a note where there is no hook to break.
func (a *Agent) complain(trouble string) {
	switch {
	case a.Hook == NotInstalled || a.Hook == Unsupported:
		a.Notes = append(a.Notes, trouble)
	case !slices.Contains(a.Problems, trouble):
		a.Hook, a.Problems = Broken, append(a.Problems, trouble)
	}
}
