package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/keep/configure"
	"github.com/ansdb/ansdb/internal/live/install"
	"github.com/ansdb/ansdb/internal/live/setup"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// maxWorthALook is how many sessions setup ends with.
const maxWorthALook = 5

type setupCommand struct {
	DryRun bool `help:"Show the plan, and change nothing."`
	Yes    bool `short:"y" help:"Don't ask. What is only offered stays as it is, unless its flag is given."`
	Remove bool `xor:"gate,redact" help:"Take the hook out of every agent's settings. The store is kept."`
	Gate   bool `xor:"gate" help:"Turn on the gate, which sends back an agent that ends its turn on a false claim."`
	Redact bool `xor:"redact" help:"Mask keys and passwords before they are stored."`
}

func (*setupCommand) Help() string {
	return `It finds agents by their folders, and runs none. It shows its plan and asks, then imports their logs and adds the hook to their settings, after a backup. It is safe to run again, and ansdb doctor checks the result.

Example:

	ansdb setup
	ansdb setup --yes --gate
	ansdb setup --remove`
}

// setupRun is the plan, and then what came of it.
type setupRun struct {
	Store string           `json:"store"`
	Logs  []importer.Found `json:"logs"`
	Hooks []setup.Step     `json:"hooks"`
	// TurnOn has the keys of the offers that were accepted, and were off.
	TurnOn   []string           `json:"turn_on"`
	Applied  bool               `json:"applied"`
	Import   *importer.Report   `json:"import,omitzero"`
	Problems []sessions.Summary `json:"problems"`
	Next     string             `json:"next,omitzero"`

	home      string
	isRemoval bool
	// toOffer has the offers that are off, and that no flag accepted.
	toOffer []setup.Offer
}

func (c *setupCommand) Run(a *app) error {
	run, err := c.plan(a)
	if err != nil {
		return err
	}
	if !a.json {
		run.printPlan()
	}
	agreed, err := c.agree(a, run)
	if agreed {
		err = run.apply(a)
	}
	if a.json {
		err = errors.Join(err, render.Object(os.Stdout, run))
	} else if run.Applied {
		err = errors.Join(err, run.printOutcome())
	}
	return errors.Join(err, run.refusals())
}

func (c *setupCommand) plan(a *app) (*setupRun, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	// An update must not split the user's history between two stores.
	if a.flagDir == "" && os.Getenv("ANSDB_DIR") == "" {
		a.flagDir = setup.StoreInUse(home)
	}
	dir, err := a.dir()
	if err != nil {
		return nil, err
	}
	run := &setupRun{Store: dir, Logs: []importer.Found{}, TurnOn: []string{}, Problems: []sessions.Summary{}, home: home, isRemoval: c.Remove}
	if c.Remove {
		run.Hooks = setup.PlanRemove(home)
		return run, nil
	}
	hookFor, err := a.hookMaker("")
	if err != nil {
		return nil, err
	}
	run.Hooks = setup.PlanInstall(home, hookFor)
	run.Logs = append(run.Logs, importer.Usual(home)...)
	current, err := (&configMoment{}).settings(a)
	if err != nil && !errors.Is(err, ledger.ErrNoStore) {
		return nil, err
	}
	accepted := map[string]bool{"gate": c.Gate, "redact": c.Redact}
	for _, offer := range setup.Offers {
		switch {
		case slices.ContainsFunc(current, func(s settings.Setting) bool { return s.Key == offer.Key && rawjson.Value(s.Value).True() }):
		case accepted[offer.Flag]:
			run.TurnOn = append(run.TurnOn, offer.Key)
		default:
			run.toOffer = append(run.toOffer, offer)
		}
	}
	// Agents' hooks must not wait for the store while the user thinks.
	err = a.close()
	a.db = nil
	return run, err
}

func (r *setupRun) hasWork() bool {
	return len(r.Logs) > 0 || len(r.TurnOn) > 0 || slices.ContainsFunc(r.Hooks, func(s setup.Step) bool { return s.Changes() })
}

// agree reports whether to carry out the plan, and adds the offers that the user accepts.
func (c *setupCommand) agree(a *app, run *setupRun) (bool, error) {
	switch {
	case !run.hasWork():
		fmt.Fprintln(os.Stderr, "There is nothing to change.")
		return false, nil
	case c.DryRun:
		fmt.Fprintln(os.Stderr, "This was a dry run, and nothing was changed.")
		return false, nil
	case c.Yes:
		return true, nil
	case a.json || !isTerminal(os.Stdin):
		return false, usageError{errors.New("nothing was changed, since setup asks only at a terminal and without --json: add --yes to go ahead")}
	}
	answers := bufio.NewReader(textio.EndingAt(a.ctx.Done(), os.Stdin))
	agreed, err := askYesNo(answers, "Go ahead?")
	for _, offer := range run.toOffer {
		if !agreed || err != nil {
			break
		}
		var accepted bool
		accepted, err = askYesNo(answers, offer.Question)
		if accepted {
			run.TurnOn = append(run.TurnOn, offer.Key)
		}
	}
	if !agreed || err != nil {
		fmt.Fprintln(os.Stderr, "Nothing was changed.")
		return false, a.ctx.Err()
	}
	return true, nil
}

// askYesNo asks until it gets an answer. An empty one is no.
func askYesNo(answers *bufio.Reader, question string) (bool, error) {
	for {
		fmt.Fprint(os.Stderr, question, " [y/N] ")
		line, err := answers.ReadString('\n')
		if err != nil {
			fmt.Fprintln(os.Stderr)
			return false, err
		}
		switch strings.ToLower(strings.TrimSpace(line)) {
		case "y", "yes":
			return true, nil
		case "", "n", "no":
			return false, nil
		}
	}
}

// apply changes no agent's settings unless the store works, since their hooks would fail.
func (r *setupRun) apply(a *app) error {
	if !r.isRemoval {
		if err := r.fillStore(a); err != nil {
			return err
		}
	}
	for i := range r.Hooks {
		r.Hooks[i].Apply()
	}
	r.Applied = true
	if r.isRemoval {
		return nil
	}
	return r.findProblems(a)
}

func (r *setupRun) fillStore(a *app) error {
	if _, err := a.create(); err != nil {
		return err
	}
	for _, key := range r.TurnOn {
		change, err := configure.Check(key, rawjson.Quote("on"))
		if err == nil {
			err = a.applySettings([]configure.Change{change})
		}
		if err != nil {
			return err
		}
	}
	if len(r.Logs) == 0 {
		return nil
	}
	progress, clearBar := importProgress()
	defer clearBar()
	var err error
	r.Import, err = importer.Import(a.ctx, nil, a.create, importer.Options{Store: r.Store, Progress: progress})
	if err != nil {
		return fmt.Errorf("%w; no agent's settings were changed, and running it again carries on", err)
	}
	return nil
}

func (r *setupRun) findProblems(a *app) error {
	view, err := a.view()
	if err != nil {
		return err
	}
	problems, err := sessions.List(view, sessions.Filter{Problems: true, Limit: maxWorthALook, Zone: a.zone})
	r.Problems = append(r.Problems, problems...)
	if err != nil {
		return err
	}
	next := install.Hook{"ansdb", "doctor"}
	if len(problems) > 0 {
		next = install.Hook{"ansdb", "sessions", "--problems"}
	} else if r.Import != nil && r.Import.Files > 0 {
		next = install.Hook{"ansdb", "sessions"}
	}
	r.Next, err = next.With("--dir", a.flagDir).Command()
	return err
}

func (r *setupRun) refusals() error {
	var refusals []error
	for _, step := range r.Hooks {
		if step.Error != "" {
			refusals = append(refusals, errors.New(step.Error))
		}
	}
	return errors.Join(refusals...)
}
