package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/ansdb/ansdb/internal/keep/erasure"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

type eraseCommand struct {
	Seqs   []uint64 `arg:"" optional:"" name:"seq" help:"The events whose bodies are to go."`
	Match  *string  `placeholder:"TEXT" help:"Erase every body that holds this text, also escaped. With -, it is read from standard input, and so stays out of your shell's history."`
	Mask   bool     `help:"Keep a copy of each event in which the text of --match is masked, so that runs, outcomes and claims read as before."`
	Reason string   `placeholder:"TEXT" help:"Why. It is recorded for ever, so leave the secret out of it."`
	Yes    bool     `help:"Really erase. Without it, this only lists what would go."`
}

func (*eraseCommand) Help() string {
	return `It appends an erase event, and rewrites the store's files without those bodies. The chain and old anchors still verify. It can't be undone.

Example:

	ansdb erase --match sk-live-4242
	ansdb erase --match sk-live-4242 --mask --reason 'a leaked key' --yes`
}

func (c *eraseCommand) secret() (string, error) {
	if c.Match == nil {
		return "", nil
	}
	text := *c.Match
	if text == "-" {
		// With a byte order mark, or in UTF-16, the text would match nothing, and seem to be gone.
		in, err := textio.Decode(os.Stdin)
		if err != nil {
			return "", err
		}
		read, err := io.ReadAll(io.LimitReader(in, ledger.MaxBodyBytes))
		if err != nil {
			return "", err
		}
		text = strings.TrimRight(string(read), "\r\n")
	}
	if strings.TrimSpace(text) == "" {
		return "", usageError{errors.New("--match is empty, and would match every event")}
	}
	return text, nil
}

func (c *eraseCommand) Run(a *app) error {
	secret, err := c.secret()
	switch {
	case err != nil:
		return err
	case secret == "" && len(c.Seqs) == 0:
		return usageError{errors.New("name the events to erase by seq, or with --match TEXT")}
	case c.Mask && (secret == "" || len(c.Seqs) > 0):
		return usageError{errors.New("--mask needs --match TEXT, and no seq, to know what to mask")}
	case c.Yes && strings.TrimSpace(c.Reason) == "":
		return usageError{errors.New("--yes needs --reason TEXT, which is recorded with the erasure")}
	}
	view, err := a.view()
	if err != nil {
		return err
	}
	plan, err := erasure.Find(view, c.Seqs, secret)
	if err != nil {
		return err
	}
	return a.erase(plan, erasing{reason: c.Reason, mask: c.Mask, confirmed: c.Yes, toConfirm: "--reason TEXT --yes"})
}

// erasing is how a plan is to be carried out.
type erasing struct {
	reason          string
	mask, confirmed bool
	toConfirm       string
}

// erase carries out a plan if that is confirmed, and prints it.
func (a *app) erase(plan *erasure.Plan, how erasing) (err error) {
	outcome := erasure.Outcome{DryRun: true, Plan: plan, Masks: how.mask, ToConfirm: how.toConfirm}
	if how.confirmed {
		outcome, err = erasure.Apply(a.ctx, a.db, plan, how.reason, how.mask)
	}
	if err != nil {
		return err
	}
	if outcome.Erased > 0 {
		// Otherwise the next reader would have to wait for this, or the hook would.
		limitMemory()
		if _, err := a.db.Replay(a.ctx, ledger.ReplayOptions{}); err != nil {
			warn(fmt.Sprintf("the erasure is done, but its indexes will catch up only when they are read: %v", err))
		}
	}
	if a.json {
		return render.Object(os.Stdout, outcome)
	}
	return outcome.Write(os.Stdout, styleOf(os.Stdout))
}
