package main

import (
	"github.com/ansdb/ansdb/internal/witness"
)

type witnessTrustCommand struct{ gradedSkill }

func (*witnessTrustCommand) Help() string {
	return `The gate then leaves it alone until its text changes. It keeps its grade, and no file is moved.

Example:

	ansdb witness trust ship-it`
}

func (c *witnessTrustCommand) Run(a *app) error {
	db, err := a.open()
	if err != nil {
		return err
	}
	s, err := witness.Trust(a.ctx, db, c.Skill)
	if err != nil {
		return err
	} else if s.Quarantine != "" {
		return a.print(s, "trusted %s; it stays in %s until you release it", s.Name, s.Quarantine)
	}
	return a.print(s, "trusted %s, until its text changes", s.Name)
}

type witnessReleaseCommand struct{ gradedSkill }

func (*witnessReleaseCommand) Help() string {
	return `It never overwrites a skill that has been written again since. Of several versions it takes the newest, unless you give another's folder in the quarantine.

Example:

	ansdb witness release ship-it`
}

func (c *witnessReleaseCommand) Run(a *app) error {
	db, err := a.open()
	if err != nil {
		return err
	}
	s, err := witness.Release(a.ctx, db, c.Skill)
	if err != nil {
		return err
	}
	return a.print(s, "put %s back, and trusted it until its text changes", s.Path)
}

type witnessModeCommand struct {
	Mode string `arg:"" optional:"" enum:",gate,observe" default:"" help:"gate, which quarantines a D, or observe, which only labels it."`
}

func (*witnessModeCommand) Help() string {
	return `A change is recorded, and applies to later grades.

Example:

	ansdb witness mode observe`
}

func (c *witnessModeCommand) Run(a *app) error {
	open := a.create
	if c.Mode == "" {
		open = a.openOrEmpty
	}
	db, err := open()
	if err != nil {
		return err
	}
	mode, err := witness.Mode(a.ctx, db, c.Mode)
	if err != nil {
		return err
	}
	return a.print(map[string]string{"mode": mode}, "%s", mode)
}
