package cron

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/sense/reflex"
	"github.com/ansdb/ansdb/internal/sense/wake"
	"github.com/ansdb/ansdb/internal/text/crontab"
)

// Orchestration is a wake that happens on a schedule, if a condition holds.
type Orchestration struct {
	Condition, Action, Schedule, Trigger string
	// Agent may be "" if the condition names one, and Name to have one made up.
	Agent, Name string
	Send        bool
}

// Mistake is an orchestration that could never work as it was asked for.
type Mistake struct{ error }

func (m Mistake) Unwrap() error { return m.error }

// Orchestrate plans a job that runs "ansdb wake --if --inject" on the store. It checks
// now whatever would otherwise fail where only cron sees it.
func (t Tables) Orchestrate(o Orchestration, store string) (*Plan, error) {
	if _, err := wake.NewComposer(t.root, "", ""); err != nil {
		return nil, err
	}
	e, err := t.orchestrated(&o, store)
	if err != nil {
		return nil, Mistake{err}
	}
	p := t.plan("orchestrate", "--condition="+o.Condition, "--action="+o.Action, "--agent="+o.Agent, "--name="+o.Name, "--schedule="+o.Schedule, "--trigger="+o.Trigger)
	if !o.Send {
		p.args = append(p.args, "--no-send")
	}
	var old *crontab.Entry
	if len(t.Actual.Named(o.Name)) > 0 {
		if old, err = t.Find(o.Name); err != nil {
			return nil, err
		}
	}
	p.put(old, e)
	p.Job = e
	if t.Canonical != nil && len(t.Canonical.Named(o.Name)) == 0 {
		p.note("%s counts as extra until its line is in %s too", o.Name, t.Canonical.File)
	}
	if self, err := program(); err == nil && strings.Contains(self, "go-build") {
		p.note("this program is in Go's build cache, and may soon be gone: go install it, and run that")
	}
	return p, nil
}

func (t Tables) orchestrated(o *Orchestration, store string) (*crontab.Entry, error) {
	text, ok := strings.CutPrefix(o.Action, wake.InjectPrefix)
	if !ok || strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("the action must be %s and then a reflex rule's name or a text, which %.60q is not", wake.InjectPrefix, o.Action)
	} else if strings.TrimSpace(o.Trigger) == "" {
		return nil, errors.New("the trigger is empty")
	} else if err := reflex.Check(o.Condition); err != nil {
		return nil, err
	} else if err := t.settleAgent(o); err != nil {
		return nil, err
	}
	if o.Name == "" {
		o.Name = nameFor(o.Agent + "-" + text)
	}
	words, err := t.invocation(store, "wake", o.Agent, "--trigger="+o.Trigger, "--if="+o.Condition, "--inject="+o.Action)
	if err != nil {
		return nil, err
	} else if o.Send {
		words = append(words, "--send")
	}
	command, err := crontab.Command(words...)
	if err != nil {
		return nil, err
	}
	// Cron mails whatever is printed, which should be only trouble.
	e, err := crontab.NewEntry(o.Schedule, command+" >/dev/null", o.Name)
	if err == nil && e.Schedule.Timed() && e.Schedule.Next(time.Now()).IsZero() {
		return nil, fmt.Errorf("the schedule %s never comes round", e.Schedule)
	}
	return e, err
}

func (t Tables) settleAgent(o *Orchestration) (err error) {
	owners, readsInbox := reflex.Inboxes(o.Condition)
	switch {
	case readsInbox && t.root == "":
		return errors.New("the condition is about an inbox, so name the folder that has inbox/ with --work-root")
	case o.Agent == "" && len(owners) != 1:
		return errors.New("the condition names no one agent, as hermes_inbox_unread>0 does: give --agent")
	case o.Agent == "":
		if o.Agent, err = t.agentSpelt(owners[0]); err != nil {
			return err
		}
	case len(owners) > 0 && !slices.Contains(owners, reflex.Identifier(o.Agent)):
		return fmt.Errorf("%s_inbox_unread is NULL in a wake of %.60q, which sees only its own inbox", owners[0], o.Agent)
	}
	if strings.TrimSpace(o.Agent) == "" || strings.HasPrefix(o.Agent, "-") {
		return fmt.Errorf("%.60q can't be an agent's name on a command line", o.Agent)
	}
	_, err = t.root.Inbox(o.Agent, time.Time{})
	return err
}

// agentSpelt undoes a variable's spelling, in which claude-code is claude_code, by
// the inbox's folders.
func (t Tables) agentSpelt(owner string) (string, error) {
	// With no inbox yet, there are no folders to go by.
	folders, _ := os.ReadDir(filepath.Join(string(t.root), "inbox"))
	folders = slices.DeleteFunc(folders, func(f os.DirEntry) bool { return reflex.Identifier(f.Name()) != owner })
	if len(folders) == 1 {
		return folders[0].Name(), nil
	} else if len(folders) > 1 || strings.Contains(owner, "_") {
		return "", fmt.Errorf("%s could be the spelling of more than one agent's name: give --agent", owner)
	}
	return owner, nil
}

// nameFor keeps a text that is a fit name. Any other is shortened, with a hash so
// that different texts never replace each other's jobs.
func nameFor(text string) string {
	if crontab.CheckName(text) == nil {
		return text
	}
	words := strings.FieldsFunc(reflex.Identifier(text), func(r rune) bool { return r == '_' })
	short := strings.TrimRight(fmt.Sprintf("%.32s", strings.Join(words, "-")), "-")
	return fmt.Sprintf("%s-%.3x", short, sha256.Sum256([]byte(text)))
}
