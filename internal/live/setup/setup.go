// Package setup finds a user's agents by their folders, and plans and makes the changes that
// record them. It runs no agent.
package setup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ansdb/ansdb/internal/live/install"
)

// Offer is a setting that is off unless the user wants it.
type Offer struct {
	// Flag accepts the offer without a question.
	Flag     string
	Key      string
	Question string
}

// Offers are made before the import, so that a setting can apply to it.
var Offers = []Offer{
	{"gate", "ans.stop_gate", "Send an agent back, once, when it ends its turn on a false claim such as \"all tests pass\"?"},
	{"redact", "ans.redact", "Mask keys and passwords before they are stored?"},
}

// Action is what a Step does to a settings file.
type Action string

// The actions.
const (
	Add     Action = "add"
	Update  Action = "update"
	Remove  Action = "remove"
	Nothing Action = "none"
	Refuse  Action = "refuse"
)

// Step is the change to one agent's settings. Its Changed and Backup are set by Apply.
type Step struct {
	Agent  string `json:"agent"`
	Action Action `json:"action"`
	install.Installed
	// Replaces is the command of the hook that an update takes the place of.
	Replaces string `json:"replaces,omitzero"`
	// Caution is what the user should know before agreeing.
	Caution string `json:"caution,omitzero"`
	// Advice is what the user still has to do.
	Advice string `json:"advice,omitzero"`
	Error  string `json:"error,omitzero"`

	agent install.Agent
}

// keptFlags are the user's choices in an earlier hook, which outlast an update.
var keptFlags = []string{"--work-root", "--rules", "--agent"}

// StoreInUse returns the store that every installed hook names, or "" if they don't all name one.
func StoreInUse(home string) string {
	var stores []string
	for _, agent := range install.Present(home) {
		f, err := agent.Read(agent.Settings(home))
		if err != nil {
			continue // The plan refuses the file.
		}
		for _, hook := range slices.Concat(f.Hooks, f.Wrapped) {
			stores = append(stores, hook.Flag("--dir"))
		}
	}
	if len(slices.Compact(stores)) != 1 || !filepath.IsAbs(stores[0]) {
		return ""
	}
	return stores[0]
}

// PlanInstall returns a step for each agent that is present. hookFor gives an agent's hook.
func PlanInstall(home string, hookFor func(agent string) install.Hook) []Step {
	return plan(home, func(s *Step, f *install.File) (err error) {
		hook := hookFor(s.Agent)
		s.Action = Add
		if f.Hooks != nil {
			s.Action = Update
			s.Replaces, _ = f.Hooks[0].Command() // It is only shown.
			for _, flag := range keptFlags {
				if hook.Flag(flag) == "" {
					hook = hook.With(flag, f.Hooks[0].Flag(flag))
				}
			}
		}
		s.Command, err = hook.Command()
		if f.Has(s.Command) {
			s.Action, s.Replaces = Nothing, ""
		} else {
			s.Caution = s.agent.Caution
		}
		return err
	})
}

// PlanRemove returns a step for each agent that is present.
func PlanRemove(home string) []Step {
	return plan(home, func(s *Step, f *install.File) error {
		if f.Hooks != nil {
			s.Action = Remove
		}
		return nil
	})
}

func plan(home string, decide func(*Step, *install.File) error) []Step {
	steps := []Step{}
	for _, agent := range install.Present(home) {
		s := Step{Agent: agent.Name, Action: Nothing, agent: agent}
		s.Settings = agent.Settings(home)
		f, err := agent.Read(s.Settings)
		if err == nil {
			err = decide(&s, f)
		}
		if s.Changes() {
			err = cmp.Or(err, install.CheckWritable(s.Settings))
		}
		s.refuseIf(err)
		steps = append(steps, s)
	}
	return steps
}

func (s *Step) refuseIf(err error) {
	if err != nil {
		s.Action, s.Error = Refuse, err.Error()
	}
}

// Changes reports whether the step is to write a file.
func (s *Step) Changes() bool { return s.Action != Nothing && s.Action != Refuse }

// Apply makes the change, to the file as it is now. A failure turns the step into a refusal.
func (s *Step) Apply() {
	var err error
	switch s.Action {
	case Add, Update:
		s.Installed, err = s.agent.Install(s.Settings, s.Command)
		if s.Changed {
			s.Advice = s.agent.Advice
		}
	case Remove:
		s.Installed, err = s.agent.Remove(s.Settings)
	case Nothing, Refuse:
	}
	if err != nil {
		s.refuseIf(fmt.Errorf("%s could not be changed: %w", s.Settings, err))
	}
}
