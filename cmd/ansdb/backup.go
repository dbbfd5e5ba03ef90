package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// copied is the result of export and of restore.
type copied struct {
	Events uint64      `json:"events"`
	Head   ledger.Head `json:"head"`
}

type exportCommand struct {
	File   string `arg:"" optional:"" help:"Where to write (default: standard output). A name that ends in .zst or .gz is compressed."`
	Output string `short:"o" placeholder:"FILE" help:"The same as <file>."`
}

func (*exportCommand) Help() string {
	return `The export has every hash, so "ansdb verify --file" can check it anywhere. From a damaged store it writes what is whole, and exits 3.

Example:

	ansdb export backup.jsonl.zst`
}

func (c *exportCommand) Run(a *app) error {
	if c.File != "" && c.Output != "" {
		return usageError{errors.New("name the file once, with or without --output")}
	}
	path := cmp.Or(c.File, c.Output, "-")
	if dir, err := a.dir(); err == nil && path != "-" && textio.IsInside(path, dir) {
		return usageError{fmt.Errorf("%s is inside the store's folder, where an export could replace the store's own files: name a place outside it", path)}
	}
	db, damage := a.open()
	if is[*ledger.IntegrityError](damage) {
		var err error
		if db, err = a.openWith(ansdb.Salvage()); err != nil {
			a.opened = false
			return fmt.Errorf("%w; nothing could be read, so restore a backup", damage)
		}
	} else if damage != nil {
		return damage
	}
	var head ledger.Head
	write := func(w io.Writer) (err error) {
		if head, err = db.Export(a.ctx, w); is[*ledger.IntegrityError](err) {
			damage, err = err, nil
		}
		return err
	}
	saved := "standard output"
	var err error
	if path == "-" {
		err = write(os.Stdout)
	} else {
		// What is left of a damaged store must not replace a whole backup.
		saved, err = textio.Save(path, write, func() bool { return damage == nil })
	}
	switch {
	case err != nil:
		return err
	case damage != nil:
		a.opened = false
		return fmt.Errorf("%w\nThe %s before the damage went to %s, which \"ansdb restore\" accepts", damage, render.Count(head.Seq, "event"), saved)
	case path == "-":
		return nil
	}
	return a.print(copied{head.Seq, head}, "exported %s to %s; the head is %d %s", render.Count(head.Seq, "event"), saved, head.Seq, head.Hash)
}

type restoreCommand struct {
	File string `arg:"" help:"An export, or - for standard input."`
}

func (*restoreCommand) Help() string {
	return `The store's folder must be missing or empty. The new store has the same hashes, and if the export doesn't verify there is none.

Example:

	ansdb restore backup.jsonl.zst --dir ./restored`
}

func (c *restoreCommand) Run(a *app) error {
	dir, err := a.dir()
	if err != nil {
		return err
	}
	in, name, err := openInput(c.File)
	if err != nil {
		return err
	}
	report, err := ansdb.Restore(a.ctx, dir, in, ansdb.OnWarning(warn))
	if err = errors.Join(err, in.Close()); is[*ledger.IntegrityError](err) {
		return fmt.Errorf("%s: %w; nothing was restored", name, err)
	} else if err != nil {
		return err
	}
	head := report.Head
	return a.print(copied{head.Seq, head}, "restored %s to %s; the head is %d %s", render.Count(head.Seq, "event"), dir, head.Seq, head.Hash)
}
