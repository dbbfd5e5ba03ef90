package main

import (
	"cmp"
	"os"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/query"
)

type witnessClaimsCommand struct {
	Who     string   `arg:"" optional:"" name:"agent" help:"The agent (default: all)."`
	Agent   string   `placeholder:"NAME" help:"The same as <agent>."`
	Session string   `placeholder:"PREFIX" help:"The start of the session's name (default: all)."`
	Since   string   `placeholder:"TIME" help:"Leave out claims before this time, such as 'yesterday' or '7d'."`
	At      string   `placeholder:"TIME" xor:"moment" help:"Leave out claims after this time."`
	AtSeq   *uint64  `placeholder:"N" xor:"moment" help:"Leave out claims after that event, and by default those of other sessions."`
	Verdict []string `enum:"supported,stale,contradicted,unsupported,unknown,weakened,partial,miscounted" placeholder:"VERDICT" help:"List only claims with one of these verdicts or caveats, with commas between."`
	FailOn  []string `enum:"supported,stale,contradicted,unsupported,unknown,weakened,partial,miscounted" placeholder:"VERDICT" help:"Exit 1 if a listed claim has one of these verdicts or caveats."`
}

func (*witnessClaimsCommand) Help() string {
	return `A claim is supported if the run that it is about passed, stale if a file that the run depends on changed since, contradicted if it failed, and unsupported if there was none. In doubt it is unknown. One that passed may have a caveat: weakened, partial or miscounted.

Example:

	ansdb witness claims --since yesterday --verdict contradicted,unsupported`
}

func (c *witnessClaimsCommand) Run(a *app) (err error) {
	q := witness.ClaimsQuestion{Agent: cmp.Or(c.Who, c.Agent), Session: c.Session, Verdicts: c.Verdict}
	if q.First, err = a.pastMoment("--since", c.Since); err != nil {
		return err
	}
	last, err := momentFlags{c.At, c.AtSeq}.moment(a)
	if err != nil {
		return err
	}
	q.Last, q.LastSeq = last.At, last.Seq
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
	return cmp.Or(failOnClaims(claims, c.FailOn), err)
}
