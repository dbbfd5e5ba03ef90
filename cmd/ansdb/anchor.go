package main

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// signing is the flag of each command that signs a checkpoint.
type signing struct {
	SigningKey string `placeholder:"FILE" env:"ANSDB_SIGNING_KEY" help:"The file of the signing key, which is made on first use (default: signing.key in the store's folder)."`
}

type anchorCommand struct {
	signing
	PublicKey bool `help:"Print the verifier key instead."`
}

func (*anchorCommand) Help() string {
	return `It prints a signed checkpoint of the ledger. Keep that where the agent can't write, and "ansdb verify --anchor" will reveal a cut tail or a rewritten suffix. It refuses to sign a ledger that doesn't extend the last one that it signed.

Example:

	ansdb anchor > today.anchor
	ansdb anchor --public-key`
}

func (c *anchorCommand) Run(a *app) error {
	db, err := a.open()
	if err != nil {
		return err
	}
	key, err := db.VerifierKey(c.SigningKey)
	var checkpoint ledger.Checkpoint
	if !c.PublicKey || errors.Is(err, ledger.ErrNoKey) {
		a.opened = false // A refusal says itself what to do.
		checkpoint, err = db.Anchor(a.ctx, c.SigningKey)
		key = checkpoint.Key
	}
	switch {
	case err != nil:
		return err
	case c.PublicKey:
		return a.print(map[string]string{"key": key}, "%s", key)
	case a.json:
		return render.Object(os.Stdout, struct {
			Origin     string `json:"origin"`
			Size       uint64 `json:"size"`
			Root       string `json:"root"`
			Key        string `json:"key"`
			Checkpoint string `json:"checkpoint"`
		}{checkpoint.Origin, checkpoint.Size, base64.StdEncoding.EncodeToString(checkpoint.Root[:]), key, string(checkpoint.Signed)})
	}
	_, err = os.Stdout.Write(checkpoint.Signed)
	return err
}

type proveCommand struct {
	Seq uint64 `arg:"" help:"The event."`
	signing
	Event string `placeholder:"FILE" help:"Also write the event itself there. The proof alone shows its headers and times, but not its body."`
}

func (*proveCommand) Help() string {
	return `The proof ends with a signed checkpoint, so anyone who has your verifier key can check it, with no store.

Example:

	ansdb prove 42 --event 42.jsonl > 42.tlog-proof
	ansdb verify --proof 42.tlog-proof --event 42.jsonl --key "$(ansdb anchor --public-key)"`
}

func (c *proveCommand) Run(a *app) error {
	if dir, err := a.dir(); err == nil && c.Event != "" && textio.IsInside(c.Event, dir) {
		return usageError{fmt.Errorf("%s is inside the store's folder: name a place outside it", c.Event)}
	}
	db, err := a.open()
	if err != nil {
		return err
	}
	a.opened = false // A refusal says itself what to do.
	proof, err := db.Prove(a.ctx, c.Seq, c.SigningKey)
	if err == nil && c.Event != "" {
		_, err = textio.Save(c.Event, func(w io.Writer) error {
			view, err := db.View(a.ctx)
			if err != nil {
				return err
			}
			return view.Export(w, c.Seq, c.Seq)
		}, func() bool { return true })
	}
	if err != nil {
		return err
	} else if a.json {
		return render.Object(os.Stdout, struct {
			Seq   uint64 `json:"seq"`
			Proof string `json:"proof"`
		}{c.Seq, string(proof)})
	}
	_, err = os.Stdout.Write(proof)
	return err
}
