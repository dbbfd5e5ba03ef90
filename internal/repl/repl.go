// Package repl is the interactive shell for queries, and its piped form.
package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/render"
	"github.com/ansdb/ansdb/internal/sqltoken"
	"github.com/ansdb/ansdb/internal/textio"
	"github.com/ansdb/ansdb/query"
)

// maxPending is a little over the limit of a query, so that the parser names that limit.
const maxPending = 2 << 20

// Shell runs statements and dot commands against one store.
type Shell struct {
	DB       *ansdb.DB
	Out, Err io.Writer
	// Style is asked before each result, since a terminal can be resized.
	Style  func(io.Writer) render.Style
	Format render.Format
	Zone   *time.Location
	// Options apply to every statement.
	Options []query.Option

	interactive bool
	timer       bool
	asOf        *preset
	redirect    *os.File
	reading     int // how deep in .read
	pending     string
	quit        bool
	failure     error
}

// Failed is returned when a script had a statement that failed. That has been
// reported already.
type Failed struct{ Err error }

func (f *Failed) Error() string { return f.Err.Error() }
func (f *Failed) Unwrap() error { return f.Err }

// Script answers each statement of in as it arrives, with no banner or prompt.
// It goes on after one that fails.
func (s *Shell) Script(ctx context.Context, in io.Reader) error {
	if err := errors.Join(s.script(ctx, in), s.closeRedirect()); err != nil {
		return err
	} else if s.failure != nil {
		return &Failed{s.failure}
	}
	return nil
}

func (s *Shell) script(ctx context.Context, in io.Reader) error {
	text, err := textio.Decode(in)
	if err != nil {
		return err
	}
	var line []byte
	for !s.quit && ctx.Err() == nil {
		piece, more, err := text.ReadLine()
		if line = append(line, piece...); len(line)+len(s.pending) > maxPending {
			s.pending = ""
			return &query.Error{Message: "the statement is over the limit of 1 MiB, so the rest of the input was not run"}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if !more {
			s.take(ctx, string(line))
			line = line[:0]
		}
		if err != nil {
			break
		}
	}
	if last := s.pending; !s.quit && ctx.Err() == nil && !sqltoken.Blank(last) {
		s.pending = ""
		s.report(s.statement(ctx, last))
	}
	return ctx.Err()
}

// take handles one line, and runs each statement that it completes.
func (s *Shell) take(ctx context.Context, line string) {
	if command := strings.TrimSpace(line); s.pending == "" && strings.HasPrefix(command, ".") {
		s.report(s.dot(ctx, command))
		return
	}
	wasEmpty := s.pending == ""
	s.pending += line + "\n"
	for ended := strings.Contains(line, ";"); ended && !s.quit; {
		var statement string
		if statement, s.pending, ended = sqltoken.Cut(s.pending); ended && !sqltoken.Blank(statement) {
			s.report(s.statement(ctx, statement))
		}
	}
	if (wasEmpty || strings.ContainsAny(line, ";/")) && sqltoken.Blank(s.pending) {
		s.pending = ""
	}
}

func (s *Shell) report(err error) {
	if err == nil {
		return
	}
	s.failure = err
	if s.quit = s.quit || errors.Is(err, syscall.EPIPE); !errors.Is(err, syscall.EPIPE) {
		render.Error(s.Err, "error", err, s.Style(s.Err))
	}
}

func (s *Shell) output() io.Writer {
	if s.redirect != nil {
		return s.redirect
	}
	return s.Out
}

// cancellable lets Ctrl-C end one command rather than the shell.
func (s *Shell) cancellable(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.interactive {
		return signal.NotifyContext(ctx, os.Interrupt)
	}
	return context.WithCancel(ctx)
}

func (s *Shell) statement(ctx context.Context, text string) error {
	ctx, stop := s.cancellable(ctx)
	defer stop()
	options := append(slices.Clip(s.Options), query.Zone(s.Zone))
	if s.asOf != nil {
		options = append(options, s.asOf.option)
	}
	started := time.Now()
	result, err := s.DB.Query(ctx, strings.TrimSpace(text), options...)
	if err != nil {
		return err
	}
	rows, err := render.Result(s.output(), result, s.Format, s.Style(s.output()))
	var remarks []string
	if s.interactive && result.Knowledge() == nil && err == nil {
		remarks = append(remarks, render.Count(rows, "row"))
	}
	if s.timer {
		remarks = append(remarks, fmt.Sprintf("%.1f ms", float64(time.Since(started).Microseconds())/1000))
	}
	if remarks != nil {
		fmt.Fprintln(s.Err, s.Style(s.Err).Dim("("+strings.Join(remarks, ", ")+")"))
	}
	render.Notes(s.Err, result.Notes(), s.Style(s.Err))
	return cmp.Or(err, ctx.Err())
}
