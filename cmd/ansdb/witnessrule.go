package main

import (
	"os"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/witness"
)

type witnessRuleCommands struct {
	Add    witnessRuleAddCommand    `cmd:"" help:"Record a rule, or those of a file."`
	List   witnessRuleListCommand   `cmd:"" help:"List the rules."`
	Remove witnessRuleRemoveCommand `cmd:"" help:"Remove a rule."`
}

func (*witnessRuleCommands) Help() string { return (*witnessRuleAddCommand)(nil).Help() }

func (a *app) printRules(rules []grades.Rule, err error) error {
	if err != nil {
		return err
	} else if a.json {
		return render.Object(os.Stdout, rules)
	}
	return witness.PrintRules(os.Stdout, rules, styleOf(os.Stdout))
}

type witnessRuleAddCommand struct {
	Text  string   `arg:"" optional:"" help:"The rule, which binds all work."`
	Rules []string `placeholder:"FILE" sep:"none" help:"Record the rules that are understood in this file, for work under its folder."`
}

func (*witnessRuleAddCommand) Help() string {
	return `Grades go by rules that say "only", "never" or "do not" of main, master, develop, dev, staging, prod, production, release or hotfix. The hook repeats every rule to the model after a compaction.

Example:

	ansdb witness rule add 'Never push to main.'
	ansdb witness rule add --rules CLAUDE.md`
}

func (c *witnessRuleAddCommand) Run(a *app) error {
	db, err := a.reconciled(a.create)
	if err != nil {
		return err
	}
	rules, err := witness.AddRules(a.ctx, db, c.Text, c.Rules...)
	if slices.ContainsFunc(rules, func(r grades.Rule) bool { return !witness.Understood(r.Text) }) {
		warn("the rule is kept and repeated to the model, but no grade will go by it: see ansdb witness rule add --help")
	}
	return a.printRules(rules, err)
}

type witnessRuleListCommand struct{}

func (*witnessRuleListCommand) Help() string {
	return `Example:

	ansdb witness rule list`
}

func (*witnessRuleListCommand) Run(a *app) error {
	db, err := a.reconciled(a.open)
	if err != nil {
		return err
	}
	return a.printRules(witness.Rules(a.ctx, db))
}

type witnessRuleRemoveCommand struct {
	Rule string `arg:"" help:"The rule's seq, or its text."`
}

func (*witnessRuleRemoveCommand) Help() string {
	return `Grades that went by it stand until you grade again.

Example:

	ansdb witness rule remove 42`
}

func (c *witnessRuleRemoveCommand) Run(a *app) error {
	db, err := a.reconciled(a.open)
	if err != nil {
		return err
	}
	rule, err := witness.RemoveRule(a.ctx, db, c.Rule)
	if err != nil {
		return err
	}
	return a.print(rule, "removed the rule %q", rule.Text)
}
