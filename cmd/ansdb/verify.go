package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/show/integrity"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/ledger"
)

type verifyCommand struct {
	Target string `arg:"" optional:"" help:"Check every ledger under s3://BUCKET/PREFIX or file:///FOLDER, and use no store."`
	File   string `placeholder:"EXPORT" help:"Check an export, or standard input for -, and use no store." xor:"source"`
	Deep   bool   `help:"Also rebuild the indexes in a temporary folder, and compare them with the store's." xor:"source"`
	Anchor string `placeholder:"FILE" help:"Also check that the ledger extends this checkpoint, from ansdb anchor." xor:"evidence"`
	Proof  string `placeholder:"FILE" help:"Check a proof from ansdb prove instead, and use no store." xor:"source,evidence"`
	Event  string `placeholder:"FILE" help:"With --proof, the event that it is to prove, as its line of an export."`
	Key    string `placeholder:"VKEY" help:"The verifier key, or a file that has it (default: the store's own). The file may have one for each ledger."`
	bundleFlags
	endpoint
}

func (*verifyCommand) Help() string {
	return `It recomputes every digest and link, and checks the order of seq and record time. If anything is wrong it names the first such seq, and exits 3.

Example:

	ansdb verify
	ansdb verify --deep
	ansdb verify --file backup.jsonl.zst
	ansdb verify --anchor today.anchor --key ansdb.vkey
	ansdb verify --proof 42.tlog-proof --key ansdb.vkey
	ansdb verify --bundle evidence.json --key ansdb.vkey --fail-on contradicted
	ansdb verify s3://audit/agents --key fleet.vkeys`
}

func (c *verifyCommand) Run(a *app) error {
	switch {
	case c.Bundle == "" && (c.Commits != "" || len(c.FailOn) > 0 || cmp.Or(c.Format, "text") != "text"):
		return usageError{errors.New("--commits, --fail-on and --format go with --bundle")}
	case c.Target != "" && (c.Deep || c.File+c.Anchor+c.Proof+c.Event+c.Bundle != ""):
		return usageError{errors.New("a target goes with --key and --endpoint alone: for other checks, pull a replica")}
	case c.Target != "":
		return c.verifyFleet(a)
	case c.Endpoint != "":
		return usageError{errors.New("--endpoint goes with an s3:// target")}
	case c.Event != "" && c.Proof == "":
		return usageError{errors.New("--event goes with --proof")}
	case c.Bundle != "":
		return c.verifyBundle(a)
	case c.Key != "" && c.Anchor+c.Proof == "":
		return usageError{errors.New("--key goes with --anchor, --proof, --bundle or a target: a chain alone has no signature")}
	case c.Proof != "":
		return c.verifyProof(a)
	}
	report, err := c.verify(a)
	if a.json {
		return integrity.PrintJSON(os.Stdout, report, err)
	} else if err != nil {
		return err
	}
	return integrity.Print(os.Stdout, report, styleOf(os.Stdout))
}

func (c *verifyCommand) verify(a *app) (ledger.Report, error) {
	options, err := c.anchored(a)
	if err != nil {
		return ledger.Report{}, err
	}
	if c.File == "" {
		db, err := a.open()
		if err != nil {
			return ledger.Report{}, err
		}
		if c.Deep {
			limitMemory()
			options = append(options, ledger.Deep())
		}
		report, err := db.Verify(a.ctx, options...)
		if damage, ok := errors.AsType[*ledger.IntegrityError](err); ok && damage.Index != "" {
			a.opened = false // The log is whole, so the advice to restore would mislead.
		} else if ok && c.Anchor != "" {
			if _, plain := db.Verify(a.ctx); plain == nil {
				a.opened = false // Saving what is whole would only save the same history.
				err = fmt.Errorf("%w\nThe chain itself is whole. Check that the anchor is this store's. If it is, keep the store as evidence, and look for a backup or a replica that extends the anchor", err)
			}
		}
		return report, err
	}
	in, name, err := openInput(c.File)
	if err != nil {
		return ledger.Report{}, err
	}
	report, err := ledger.VerifyExport(a.ctx, in, options...)
	if err = errors.Join(err, in.Close()); err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return report, err
}

func (c *verifyCommand) anchored(a *app) ([]ledger.VerifyOption, error) {
	if c.Anchor == "" {
		return nil, nil
	}
	signed, name, err := readSmall(c.Anchor)
	if err != nil {
		return nil, err
	}
	key, err := c.verifierKey(a, signed)
	if err != nil {
		return nil, err
	}
	checkpoint, err := ledger.OpenCheckpoint(signed, key)
	if err != nil && !errors.Is(err, ledger.ErrBadKey) {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return []ledger.VerifyOption{ledger.Anchored(checkpoint)}, err
}

func (c *verifyCommand) verifyProof(a *app) error {
	proof, name, err := readSmall(c.Proof)
	if err != nil {
		return err
	}
	var line []byte
	if c.Event != "" {
		if line, _, err = readSmall(c.Event); err != nil {
			return err
		}
	}
	key, err := c.verifierKey(a, proof)
	if err != nil {
		return err
	}
	event, checkpoint, err := ledger.VerifyProof(proof, key, line)
	switch {
	case errors.Is(err, ledger.ErrBadKey):
		return err
	case err != nil && a.json:
		return integrity.PrintJSON(os.Stdout, ledger.Report{}, fmt.Errorf("%s: %w", name, err))
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	}
	proven := integrity.ProvenOf(event, checkpoint)
	if a.json {
		return render.Object(os.Stdout, proven)
	}
	return proven.Write(os.Stdout, styleOf(os.Stdout))
}

// keyFor picks, of several verifier keys, the first whose ledger the signed text names.
func keyFor(signed []byte, keys string) string {
	all := strings.Fields(keys)
	if len(all) < 2 {
		return keys
	}
	return all[max(0, slices.IndexFunc(all, func(key string) bool {
		origin, _, _ := strings.Cut(key, "+")
		return bytes.Contains(signed, []byte(origin))
	}))]
}

// verifierKey returns the key that was given for a checkpoint or a proof, or else the store's own.
func (c *verifyCommand) verifierKey(a *app, signed []byte) (string, error) {
	if c.Key != "" {
		keys, err := givenKeys(c.Key)
		return keyFor(signed, keys), err
	}
	db, err := a.open()
	if err != nil && !errors.Is(err, ledger.ErrNoStore) {
		return "", err
	}
	a.opened = false // What is wrong with an anchor is no reason to restore the store.
	var key string
	if err == nil {
		key, err = db.VerifierKey(os.Getenv("ANSDB_SIGNING_KEY"))
	}
	if errors.Is(err, ledger.ErrNoStore) || errors.Is(err, ledger.ErrNoKey) {
		return "", usageError{errors.New("give the verifier key with --key: there is no store here with a key of its own")}
	} else if err == nil {
		fmt.Fprintln(os.Stderr, "note: this uses the store's own key, which whoever can rewrite the store can replace: keep it elsewhere, and give it with --key")
	}
	return key, err
}

// readSmall reads a file that is no larger than an event, or standard input for "-".
func readSmall(path string) (text []byte, name string, err error) {
	in, name, err := openInput(path)
	if err != nil {
		return nil, "", err
	}
	text, err = io.ReadAll(io.LimitReader(in, 2*ledger.MaxBodyBytes))
	return text, name, errors.Join(err, in.Close())
}
