package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/query"
)

type witnessClaimsCommand struct {
	Who     string   `arg:"" optional:"" name:"agent" help:"The agent (default: all)."`
	Agent   string   `placeholder:"NAME" help:"The same as <agent>."`
	Session string   `placeholder:"PREFIX" help:"The start of the session's name (default: all)."`
	Since   string   `placeholder:"TIME" help:"Leave out claims before this time."`
	At      string   `placeholder:"TIME" help:"Leave out claims after this time."`
	Verdict []string `enum:"supported,stale,contradicted,unsupported,unknown" placeholder:"VERDICT" help:"List only these, with commas between."`
	FailOn  []string `enum:"supported,stale,contradicted,unsupported,unknown" placeholder:"VERDICT" help:"Exit 1 if a listed claim has one of these."`
}

func (*witnessClaimsCommand) Help() string {
	return `A claim is supported if the latest check of its sort passed, stale if source files were edited since, contradicted if it failed, unsupported if there was none, and otherwise unknown.

Example:

	ansdb witness claims --since yesterday --verdict contradicted,unsupported`
}

func (c *witnessClaimsCommand) Run(a *app) (err error) {
	q := witness.ClaimsQuestion{Agent: cmp.Or(c.Who, c.Agent), Session: c.Session, Verdicts: c.Verdict}
	if q.First, err = a.moment("--since", c.Since); err != nil {
		return err
	} else if q.Last, err = a.moment("--at", c.At); err != nil {
		return err
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	claims, err := witness.Claims(a.ctx, db, q, query.Zone(a.zone))
	if err == nil && a.json {
		err = render.Object(os.Stdout, claims)
	} else if err == nil {
		err = witness.PrintClaims(os.Stdout, claims, styleOf(os.Stdout))
	}
	if i := slices.IndexFunc(claims, func(claim witness.Claim) bool { return slices.Contains(c.FailOn, claim.Verdict) }); err == nil && i >= 0 {
		return fmt.Errorf("--fail-on: the claim at seq %d is %s", claims[i].Seq, claims[i].Verdict)
	}
	return err
}
