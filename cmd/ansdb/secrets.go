package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/ansdb/ansdb/internal/keep/secrets"
	"github.com/ansdb/ansdb/internal/text/render"
)

type secretsCommand struct {
	Allow  []string `xor:"action" placeholder:"FINGERPRINT" help:"Record that this one is a false alarm, which is then neither listed nor erased."`
	Erase  bool     `xor:"action" help:"Erase the bodies that hold them, and keep copies in which they are masked."`
	Yes    bool     `help:"Really erase. Without it, --erase only lists what would go."`
	Reason string   `placeholder:"TEXT" default:"secrets were masked" help:"Why. It is recorded for ever."`
}

func (*secretsCommand) Help() string {
	return `It never prints a secret whole. After --erase, runs, outcomes and claims read as before, and old anchors still verify. It can't be undone. To mask secrets before they are stored, run: ansdb config set ans.redact on

Example:

	ansdb secrets
	ansdb secrets --allow 3f9c01b27a4e
	ansdb secrets --erase --yes`
}

func (c *secretsCommand) Run(a *app) error {
	if c.Yes && !c.Erase {
		return usageError{errors.New("--yes goes with --erase")}
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	if len(c.Allow) > 0 {
		if err := secrets.Allow(a.ctx, db, c.Allow); err != nil {
			return err
		}
	}
	view, err := db.View(a.ctx)
	if err != nil {
		return err
	}
	findings, err := secrets.List(a.ctx, view)
	if err != nil {
		return err
	}
	if !a.json {
		if err := secrets.Write(os.Stdout, findings, styleOf(os.Stdout)); err != nil {
			return err
		}
	}
	switch {
	case c.Erase:
		plan, err := secrets.Plan(view, findings)
		if err != nil {
			return err
		}
		return a.erase(plan, erasing{reason: c.Reason, mask: true, confirmed: c.Yes, toConfirm: "--yes"})
	case a.json:
		return render.Object(os.Stdout, findings)
	case len(findings) > 0:
		fmt.Fprintln(os.Stderr, "Rotate them. Then remove them with --erase, after --allow FINGERPRINT for any false alarm.")
	}
	return nil
}
