package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/ansdb/ansdb/internal/record/intake"
	"github.com/ansdb/ansdb/internal/text/render"
)

type appendCommand struct {
	File      string  `arg:"" optional:"" help:"JSON Lines, or one JSON array (default: standard input)."`
	Stream    bool    `help:"Commit whenever the input pauses."`
	ExpectSeq *uint64 `placeholder:"N" help:"Append only if the head is N."`
	Backfill  bool    `help:"Let events give their own record_time, to migrate history."`
}

func (*appendCommand) Help() string {
	return `An event has a kind, and may have agent, session, subject, id, valid_from, valid_to and body. Up to 10,000 events and 256 MiB are one atomic batch. Success means that they are synced to disk.

Example:

	echo '{"kind":"observation","agent":"finch","body":{"text":"Fix the build"}}' | ansdb append`
}

func (c *appendCommand) Run(a *app) error {
	in, name, err := openInput(c.File)
	if err != nil {
		return err
	}
	summary, err := intake.Append(a.ctx, in, a.create, intake.Options{
		Name: name, Zone: a.zone, Backfill: c.Backfill, Stream: c.Stream, ExpectSeq: c.ExpectSeq,
		Warn: func(warning string) { fmt.Fprintln(os.Stderr, "warning:", render.Safe(warning)) },
	})
	if err := errors.Join(err, in.Close()); err != nil {
		return err
	}
	return a.print(summary, "appended %s, %s; the head is %d %s",
		render.Count(summary.Appended, "event"), render.Count(summary.Duplicates, "duplicate"), summary.Head.Seq, summary.Head.Hash)
}
