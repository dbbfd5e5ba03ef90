// Package reflex matches rules against an agent's condition. A rule's condition is
// an expression of the query language, and what it says is plain text.
package reflex

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ansdb/ansdb/ledger"
)

// The events that a rule can apply to. All but Wake are the hook's.
const (
	Wake               = "wake"
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	PreCompact         = "PreCompact"
	SessionStart       = "SessionStart"
	UserPromptSubmit   = "UserPromptSubmit"
)

var events = []string{Wake, PreToolUse, PostToolUse, PostToolUseFailure, PreCompact, SessionStart, UserPromptSubmit}

// Rule is something to say when a condition holds.
type Rule struct {
	Name, When, Say string
	Priority        int
	// On lists the events that it applies to. Without any, it applies to all.
	On []string
}

func (r Rule) appliesTo(event string) bool { return len(r.On) == 0 || slices.Contains(r.On, event) }

// Rules is a set of rules. The zero value has none.
type Rules struct {
	file string
	list []placed
}

// placed is a rule with the line on which its When starts.
type placed struct {
	Rule
	line int
	// verbatim says that When's lines are the file's, which folded YAML's are not.
	verbatim bool
}

// For reports whether any rule applies to the event, without evaluating one.
func (rs Rules) For(event string) bool {
	return slices.ContainsFunc(rs.list, func(r placed) bool { return r.appliesTo(event) })
}

// Match returns the rules that apply to the event and hold, the highest priority
// first and otherwise in the file's order. It costs a query for each that applies.
func (rs Rules) Match(ctx context.Context, view *ledger.View, event string, vars Variables) ([]Rule, error) {
	if !slices.Contains(events, event) {
		return nil, fmt.Errorf("no reflex can apply to the event %.60q", event)
	}
	var matched []Rule
	bound := vars.bind(event)
	for _, r := range rs.list {
		if !r.appliesTo(event) {
			continue
		}
		ok, err := holds(ctx, view, r.When, bound)
		if err != nil {
			return nil, rs.locate(r, err)
		} else if ok {
			matched = append(matched, r.Rule)
		}
	}
	slices.SortStableFunc(matched, func(a, b Rule) int { return cmp.Compare(b.Priority, a.Priority) })
	return matched, nil
}

// Names returns the rules' names. It is never nil, so that it is a list in JSON.
func Names(rules []Rule) []string {
	names := make([]string, len(rules))
	for i, r := range rules {
		names[i] = r.Name
	}
	return names
}
