package cron

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/crontab"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Plan is a change to the actual crontab.
type Plan struct {
	Operation string `json:"operation"`
	Findings
	// Job is the one that is orchestrated, enabled or disabled, as it is meant to be.
	Job     *crontab.Entry   `json:"job,omitempty"`
	Changed bool             `json:"changed"`
	Changes []crontab.Change `json:"changes"`
	Notes   []string         `json:"notes"`
	// Delegate is the shell command that applies exactly this change.
	Delegate string `json:"delegate_command"`
	Applied  bool   `json:"applied"`
	Backup   string `json:"backup,omitempty"`

	tables Tables
	edit   *crontab.Edit
	// args are the operation's own flags.
	args []string
	// started has the fingerprints of the jobs that cron will now begin to run.
	started []string
}

func (t Tables) plan(operation string, args ...string) *Plan {
	return &Plan{Operation: operation, Findings: t.Findings(), Notes: []string{}, tables: t, edit: t.Actual.Edit(), args: args}
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// put installs a job in place of old, which may be nil.
func (p *Plan) put(old, e *crontab.Entry) {
	if old != nil && old.Disabled {
		p.note("%s is disabled, and stays so: see ansdb cron enable", old.Name)
		if old.Key() != e.Key() {
			p.edit.Replace(old, e)
		}
		return
	}
	switch {
	case old == nil:
		p.edit.Append(e)
	case old.Env.Lacks(e.Env) != nil:
		// Setting its variables where it stands would set them for the jobs below it too.
		p.edit.Remove(old)
		p.edit.Append(e)
	case old.Key() != e.Key():
		p.edit.Replace(old, e)
	default:
		return
	}
	p.started = append(p.started, fingerprint(e))
}

// Install plans to add the canonical jobs, each in place of any of its name. With prune
// it also removes the named jobs that are extra. A job with no name is never removed.
func (t Tables) Install(prune bool) (*Plan, error) {
	switch {
	case t.Canonical == nil && t.root != "":
		return nil, fmt.Errorf("there is nothing to install: write the jobs in %s", filepath.Join(string(t.root), "config", "crontab"))
	case t.Canonical == nil:
		return nil, errors.New("there is nothing to install: name a folder that has config/crontab with --work-root")
	case prune && len(t.Canonical.Problems) > 0:
		return nil, fmt.Errorf("%s; mend that first, or --prune would remove its job", t.Canonical.Problems[0])
	}
	p, d := t.plan("install"), t.drift()
	if prune {
		p.args = []string{"--prune"}
	}
	installed := map[*crontab.Entry]*crontab.Entry{}
	for actual, want := range d.twin {
		installed[want] = actual
	}
	spare := slices.DeleteFunc(slices.Clone(t.Actual.Entries), func(e *crontab.Entry) bool { return e.Name == "" || d.twin[e] != nil })
	for _, want := range t.Canonical.Active() {
		if named := t.Canonical.Named(want.Name); len(named) > 1 {
			return nil, fmt.Errorf("%s, lines %d and %d: both jobs are named %s: rename one", t.Canonical.File, named[0].Line, named[1].Line, want.Name)
		}
		old := installed[want]
		if named := t.Actual.Named(want.Name); old == nil && len(named) > 0 {
			old = named[0]
			spare = slices.DeleteFunc(spare, func(e *crontab.Entry) bool { return e == old })
		}
		p.put(old, want)
	}
	for _, e := range spare {
		if !e.Disabled && prune {
			p.edit.Remove(e)
		} else if !e.Disabled {
			p.note("%s, on line %d, is extra, and stays: --prune removes it", e.Name, e.Line)
		}
	}
	return p, nil
}

// SetEnabled plans to enable or disable a job.
func (t Tables) SetEnabled(name string, enabled bool) (*Plan, error) {
	e, err := t.Find(name)
	if err != nil {
		return nil, err
	}
	p, job := t.plan("disable", "--name="+name), *e
	if enabled {
		p.Operation, p.started = "enable", []string{fingerprint(e)}
	}
	p.edit.SetDisabled(e, !enabled)
	p.Job, job.Disabled = &job, !enabled
	return p, nil
}

// Finish works out the plan's changes, and with apply writes them. Unless expect is "",
// the crontab must still be the one of that digest.
func (p *Plan) Finish(ctx context.Context, stores Stores, apply bool, expect string) (err error) {
	p.Changes = p.edit.Changes()
	p.Changed = len(p.Changes) > 0
	p.Delegate, err = p.delegate(stores.Dir)
	if err != nil || !p.Changed {
		return err
	}
	if expect != "" && expect != p.tables.Actual.Digest() {
		return crontab.ErrChanged
	}
	// A dry run also fails if the edit could not be written.
	if _, err := p.edit.Bytes(); err != nil || !apply {
		return err
	}
	p.Backup, err = p.tables.source.Write(ctx, p.edit)
	if err != nil {
		return err
	}
	p.Applied = true
	body := rawjson.Builder{}.Text("operation", p.Operation).Text("crontab", p.Crontab).Text("backup", p.Backup).Raw("started", rawjson.Texts(p.started))
	if _, err := stores.record(ctx, ansdb.Entry{Kind: kind.CronChange, Body: []byte(body.Done())}); err != nil {
		p.note("the crontab was written, but that is not recorded, so a new job may look stale until it runs: %v", err)
	}
	return nil
}

func (p *Plan) delegate(store string) (string, error) {
	words, err := p.tables.invocation(store, append([]string{"cron", p.Operation}, p.args...)...)
	if file := p.tables.source.File; err == nil && file != "" {
		file, err = filepath.Abs(file)
		words = append(words, "--crontab="+file)
	}
	return crontab.ShellLine(append(words, "--expect="+p.tables.Actual.Digest(), "--apply")...), err
}

// invocation returns a command of this program that depends on no PATH, folder or variable.
func (t Tables) invocation(store string, args ...string) ([]string, error) {
	self, err := program()
	if err != nil {
		return nil, err
	} else if store, err = filepath.Abs(store); err != nil {
		return nil, err
	}
	words := slices.Concat([]string{self}, args, []string{"--dir=" + store})
	if t.root != "" {
		words = append(words, "--work-root="+string(t.root))
	}
	return words, nil
}

// program prefers the path by which it was started, since a package manager's link
// outlasts the version that it points to.
func program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	link, _ := exec.LookPath(os.Args[0])
	link, _ = filepath.Abs(link)
	a, errA := os.Stat(self)
	b, errB := os.Stat(link)
	if errA == nil && errB == nil && os.SameFile(a, b) && isAnsdb(link) {
		return link, nil
	}
	return self, nil
}
