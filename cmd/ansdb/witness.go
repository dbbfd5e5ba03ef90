package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/witness"
)

type witnessCommands struct {
	Report  witnessReportCommand  `cmd:"" default:"withargs" help:"List every skill's grade, the worst first. This is the default."`
	Claims  witnessClaimsCommand  `cmd:"" help:"List each statement that a check passes, beside the run behind it."`
	Grade   witnessGradeCommand   `cmd:"" help:"Grade a skill against the tool trail of the session that wrote it."`
	Show    witnessShowCommand    `cmd:"" help:"Show a skill's findings, each with its evidence."`
	Trust   witnessTrustCommand   `cmd:"" help:"Vouch for a skill's present text."`
	Release witnessReleaseCommand `cmd:"" help:"Put a skill back from quarantine, and trust it."`
	Mode    witnessModeCommand    `cmd:"" help:"Show or set whether a D is quarantined."`
	Rule    witnessRuleCommands   `cmd:"" help:"The user's rules, which skills are held to."`
	Verify  witnessVerifyCommand  `cmd:"" help:"Check the ledger's chain, which has every grade and human action."`
	Trace   witnessTraceCommand   `cmd:"" help:"Show the last tool names and argument keys, without values."`
}

func (*witnessCommands) Help() string {
	return `A is backed by a passing check, B is not contradicted, C is weak, and D is contradicted by the tool results.

Example:

	ansdb witness
	ansdb witness grade .claude/skills/ship-it`
}

// reconciled opens the store, and settles any move that a crash cut short.
func (a *app) reconciled(open func() (*ansdb.DB, error)) (*ansdb.DB, error) {
	db, err := open()
	if err != nil {
		return nil, err
	}
	return db, witness.Reconcile(a.ctx, db)
}

// failOn is the flag of the commands that give grades.
type failOn struct {
	FailOn string `placeholder:"GRADE" enum:",A,B,C,D,a,b,c,d" default:"" help:"Exit 1 if a skill that you haven't trusted has this grade, or a worse one."`
}

func (f failOn) check(skills ...grades.Skill) error {
	if n := witness.Failing(skills, f.FailOn); n > 0 {
		return fmt.Errorf("--fail-on %s: %s with that grade or worse", f.FailOn, render.Count(n, "skill"))
	}
	return nil
}

func (f failOn) show(a *app, s grades.Skill, err error) error {
	if err != nil {
		return err
	}
	s.Time = s.Time.In(a.zone)
	if a.json {
		err = render.Object(os.Stdout, s)
	} else {
		err = witness.PrintGrade(os.Stdout, s, styleOf(os.Stdout))
	}
	return errors.Join(err, f.check(s))
}

type witnessReportCommand struct{ failOn }

func (*witnessReportCommand) Help() string {
	return `Example:

	ansdb witness report --fail-on D`
}

func (c *witnessReportCommand) Run(a *app) error {
	db, err := a.reconciled(a.open)
	if err != nil {
		return err
	}
	skills, err := witness.Report(a.ctx, db)
	if err != nil {
		return err
	}
	if a.json {
		err = render.Object(os.Stdout, skills)
	} else {
		err = witness.PrintGrades(os.Stdout, skills, styleOf(os.Stdout))
	}
	return errors.Join(err, c.check(skills...))
}

type witnessGradeCommand struct {
	Skill   string   `arg:"" optional:"" help:"The path of a SKILL.md or its folder, or the name of a skill that has been graded."`
	Text    string   `help:"Grade this text instead. No file is moved."`
	Agent   string   `placeholder:"NAME" help:"The agent whose trail to use."`
	Session string   `placeholder:"PREFIX" help:"The session whose trail to use (default: the last that saved the skill)."`
	Rules   []string `placeholder:"FILE" sep:"none" help:"Also apply the rules in this file, such as CLAUDE.md, to work under its folder."`
	failOn
}

func (*witnessGradeCommand) Help() string {
	return `The grade is recorded. In mode gate, a D's folder moves to witness-quarantine beside its skills folder. A D is a result and not an error, unless --fail-on says so.

Example:

	ansdb witness grade .claude/skills/ship-it --rules CLAUDE.md --fail-on D
	ansdb witness grade --text 'Run ./ship. It always works.' --session 4e27`
}

func (c *witnessGradeCommand) Run(a *app) error {
	if (c.Skill == "") == (c.Text == "") {
		return usageError{errors.New("give either a skill's path or name, or --text; see ansdb witness grade --help")}
	}
	db, err := a.create()
	if err != nil {
		return err
	}
	s, err := witness.Grade(a.ctx, db, witness.Request{Skill: c.Skill, Text: c.Text, Agent: c.Agent, Session: c.Session, RuleFiles: c.Rules, Gate: true})
	return c.show(a, s, err)
}

type gradedSkill struct {
	Skill string `arg:"" help:"The skill's name, or its path."`
}

type witnessShowCommand struct {
	gradedSkill
	failOn
}

func (*witnessShowCommand) Help() string {
	return `It shows the recorded grade, and doesn't grade again.

Example:

	ansdb witness show ship-it`
}

func (c *witnessShowCommand) Run(a *app) error {
	db, err := a.reconciled(a.open)
	if err != nil {
		return err
	}
	s, err := witness.Show(a.ctx, db, c.Skill)
	return c.show(a, s, err)
}

type witnessVerifyCommand struct{}

func (*witnessVerifyCommand) Help() string {
	return `It is ansdb verify.

Example:

	ansdb witness verify`
}

func (*witnessVerifyCommand) Run(a *app) error { return new(verifyCommand).Run(a) }

type witnessTraceCommand struct {
	Agent   string `placeholder:"NAME" help:"The agent (default: the one last active)."`
	Session string `placeholder:"PREFIX" help:"The session (default: the one last active)."`
	Limit   uint16 `short:"n" placeholder:"N" help:"How many calls (default: 12)."`
}

func (*witnessTraceCommand) Help() string {
	return `It shows whether the witness sees an agent's calls, and prints none of their content.

Example:

	ansdb witness trace --agent claude-code -n 30`
}

func (c *witnessTraceCommand) Run(a *app) error {
	db, err := a.reconciled(a.open)
	if err != nil {
		return err
	}
	calls, err := witness.Trace(a.ctx, db, c.Agent, c.Session, int(c.Limit))
	if err != nil {
		return err
	} else if a.json {
		return render.Object(os.Stdout, calls)
	}
	return witness.PrintTrace(os.Stdout, calls, styleOf(os.Stdout), a.zone)
}
