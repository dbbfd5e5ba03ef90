package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/evidence"
	"github.com/ansdb/ansdb/internal/evidence/bundle"
	"github.com/ansdb/ansdb/internal/show/integrity"
	"github.com/ansdb/ansdb/internal/sys/git"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/ledger"
)

type evidenceCommand struct {
	Revision string   `arg:"" optional:"" name:"commits" help:"A commit, or a range such as main..HEAD (default: those that the upstream or the main branch lacks)."`
	Format   string   `enum:"text,markdown,json" default:"text" placeholder:"NAME" help:"text, markdown (for a pull request or a job's summary) or json."`
	FailOn   []string `enum:"supported,stale,contradicted,unsupported,unknown,weakened,partial,miscounted" placeholder:"VERDICT" help:"Exit 1 if a claim has one of these verdicts or caveats."`
	Bundle   string   `placeholder:"FILE" help:"Also write the sessions' events there, signed, for ansdb verify --bundle."`
	signing
}

func (*evidenceCommand) Help() string {
	return `In a git checkout, it finds the sessions that made each commit or wrote its lines. It says what they were asked, what they claimed, and what had really been run since the last edit. Secrets are masked.

Example:

	ansdb evidence
	ansdb evidence main..HEAD --format markdown --fail-on contradicted,unsupported
	ansdb evidence HEAD --bundle evidence.json`
}

func (c *evidenceCommand) Run(a *app) error {
	if a.json && c.Format == "markdown" {
		return errTwoFormats
	}
	if dir, err := a.dir(); err == nil && c.Bundle != "" && textio.IsInside(c.Bundle, dir) {
		return usageError{fmt.Errorf("%s is inside the store's folder: name a place outside it", c.Bundle)}
	}
	repo, err := git.Open(a.ctx, ".")
	if err != nil {
		return err
	}
	if c.Revision == "" {
		c.Revision = repo.BranchRange(a.ctx)
	}
	commits, err := repo.Commits(a.ctx, c.Revision)
	if err != nil {
		return err
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	view, err := db.View(a.ctx)
	if err != nil {
		return err
	}
	linked, err := evidence.Attribute(a.ctx, view, repo, commits)
	if err != nil {
		return err
	}
	report, err := evidence.Describe(view, c.Revision, linked)
	if err == nil && c.Bundle != "" {
		err = c.saveBundle(a, db, view, linked, report)
	}
	if err != nil {
		return err
	}
	printErr := printEvidence(a, c.Format, report)
	// A closed pipe alone exits 0, and so must not hide a failure.
	return cmp.Or(failOnClaims(report.Claims(), c.FailOn), printErr)
}

func (c *evidenceCommand) saveBundle(a *app, db *ansdb.DB, view *ledger.View, linked []evidence.Linked, report *evidence.Report) error {
	a.opened = false // A refusal to sign says itself what to do.
	made, verified, err := bundle.Make(a.ctx, db, view, linked, report, c.SigningKey)
	if err != nil {
		return err
	}
	if len(verified.Withheld) > 0 {
		warn("the bundle has " + verified.WithheldNote() + ". To give a masked copy instead, first run ansdb secrets --erase --yes")
	}
	_, err = textio.Save(c.Bundle, made.Write, func() bool { return true })
	return err
}

var errTwoFormats = usageError{errors.New("--json and --format markdown can't go together")}

// evidencePrinter is a report, from a store or from a bundle.
type evidencePrinter interface {
	Print(io.Writer, render.Style) error
	Markdown(io.Writer) error
}

func printEvidence(a *app, format string, report evidencePrinter) error {
	switch {
	case a.json || format == "json":
		return render.Object(os.Stdout, report)
	case format == "markdown":
		return report.Markdown(os.Stdout)
	}
	return report.Print(os.Stdout, styleOf(os.Stdout))
}

// failOnClaims returns an error if any claim has one of the verdicts or caveats.
func failOnClaims(claims []witness.Claim, names []string) error {
	for _, claim := range claims {
		if name := claim.Has(names...); name != "" {
			return fmt.Errorf("--fail-on: the claim at seq %d is %s", claim.Seq, name)
		}
	}
	return nil
}

// bundleFlags are those of verify that check a bundle.
type bundleFlags struct {
	Bundle  string   `placeholder:"FILE" help:"Check a bundle from ansdb evidence instead, judge its claims again, and use no store." xor:"source,evidence"`
	Commits string   `placeholder:"RANGE" help:"With --bundle, exit 1 unless it is for every one of these commits of the checkout."`
	FailOn  []string `enum:"supported,stale,contradicted,unsupported,unknown,weakened,partial,miscounted,withheld" placeholder:"VERDICT" help:"With --bundle, exit 1 if a claim has one of these verdicts or caveats, or for withheld if an event has no body."`
	Format  string   `enum:"text,markdown,json" default:"text" placeholder:"NAME" help:"With --bundle, text, markdown or json."`
}

func (c *verifyCommand) verifyBundle(a *app) error {
	switch {
	case c.Key == "":
		return usageError{errors.New("give the signer's verifier key with --key, from somewhere that the bundle's author can't write")}
	case a.json && c.Format == "markdown":
		return errTwoFormats
	}
	verified, err := c.openBundle()
	if err != nil && (a.json || c.Format == "json") {
		return integrity.PrintJSON(os.Stdout, ledger.Report{}, err)
	} else if err != nil {
		return err
	}
	if err := c.checkCommits(a, verified.Report); err != nil {
		return err
	}
	printErr := printEvidence(a, c.Format, verified)
	if len(verified.Withheld) > 0 && slices.Contains(c.FailOn, "withheld") {
		return fmt.Errorf("--fail-on: the body of seq %d is withheld", verified.Withheld[0])
	}
	for _, admission := range verified.Admitted {
		if slices.ContainsFunc(admission.Findings, func(name string) bool { return slices.Contains(c.FailOn, name) }) {
			return fmt.Errorf("--fail-on: %s", render.Safe(admission.String()))
		}
	}
	return cmp.Or(failOnClaims(verified.Claims(), c.FailOn), printErr)
}

func (c *verifyCommand) openBundle() (*bundle.Verified, error) {
	keys, err := givenKeys(c.Key)
	if err != nil {
		return nil, err
	}
	in, name, err := openInput(c.Bundle)
	if err != nil {
		return nil, err
	}
	var verified *bundle.Verified
	given, err := bundle.Read(in)
	if err = errors.Join(err, in.Close()); err == nil {
		verified, err = given.Verify(keyFor([]byte(given.Checkpoint), keys))
	}
	if err != nil && !errors.Is(err, ledger.ErrBadKey) {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return verified, err
}

// checkCommits keeps a good bundle for other commits from passing for these.
func (c *verifyCommand) checkCommits(a *app, report *evidence.Report) error {
	if c.Commits == "" {
		return nil
	}
	repo, err := git.Open(a.ctx, ".")
	if err != nil {
		return err
	}
	commits, err := repo.Commits(a.ctx, c.Commits)
	for _, commit := range commits {
		if !slices.ContainsFunc(report.Commits, func(given evidence.Commit) bool { return given.Hash == commit.Hash }) {
			return fmt.Errorf("--commits: the bundle is not for the commit %s: make it again after each commit or rebase", commit.Hash)
		}
	}
	return err
}
