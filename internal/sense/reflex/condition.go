package reflex

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/ledger"
)

// Check finds the mistakes in a wake's condition that stands outside any rule.
func Check(when string) error {
	if sqltoken.Blank(when) {
		return errors.New("the condition is empty")
	}
	return check(when, Variables{}.bind(Wake))
}

// Holds tests such a condition. NULL doesn't hold.
func Holds(ctx context.Context, view *ledger.View, when string, vars Variables) (bool, error) {
	return holds(ctx, view, when, vars.bind(Wake))
}

// Inboxes returns the agents whose unread mail a condition names, each as an
// [Identifier], and whether it reads an inbox at all.
func Inboxes(when string) (owners []string, reads bool) {
	for _, name := range mentioned(when, Variables{}.bind(Wake)) {
		owner, owned := strings.CutSuffix(name, unreadSuffix)
		if owner = identifier(owner); owned && owner != "agent" && !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
		reads = reads || owned || name == "inbox" || name == "inbox_unread"
	}
	return owners, reads
}

// Identifier spells an agent's name as it is in a variable's.
func Identifier(agent string) string { return identifier(agent) }

// Named returns the rule of that name.
func (rs Rules) Named(name string) (Rule, bool) {
	if i := slices.IndexFunc(rs.list, func(r placed) bool { return r.Name == name }); i >= 0 {
		return rs.list[i].Rule, true
	}
	return Rule{}, false
}
