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
	"unicode"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/internal/text/textio"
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
	reading     []string // the files that .read is in
	// pending is the lines of a statement that has not ended yet.
	pending strings.Builder
	place   place
	quit    bool
	failure error
}

// place is how far a script has been read. It is zero at the terminal.
type place struct {
	file string // "" for standard input
	line int
}

// Failed is returned when a script had a statement that failed. That has been
// reported already.
type Failed struct{ Err error }

func (f *Failed) Error() string { return f.Err.Error() }
func (f *Failed) Unwrap() error { return f.Err }

// Script answers each statement of in as it arrives, with no banner or prompt.
// It goes on after one that fails.
func (s *Shell) Script(ctx context.Context, in io.Reader) error {
	if err := errors.Join(s.script(ctx, "", in), s.closeRedirect()); err != nil {
		return err
	} else if s.failure != nil {
		return &Failed{s.failure}
	}
	return nil
}

func (s *Shell) script(ctx context.Context, file string, in io.Reader) error {
	text, err := textio.Decode(in)
	if err != nil {
		return err
	}
	defer func(outer place) {
		s.place = outer
		s.pending.Reset()
	}(s.place)
	s.place = place{file: file}
	var line []byte
	for !s.quit && ctx.Err() == nil {
		piece, more, err := text.ReadLine()
		line = append(line, piece...)
		if len(line)+s.pending.Len() > maxPending {
			return &query.Error{Message: "the statement is over the limit of 1 MiB, so the rest of the input was not run"}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if !more && (err == nil || len(line) > 0) {
			s.place.line++
			s.take(ctx, string(line))
			line = line[:0]
		}
		if err != nil {
			break
		}
	}
	if last := s.pending.String(); !s.quit && ctx.Err() == nil && !sqltoken.Blank(last) {
		s.report(s.locate(s.statement(ctx, last), last))
	}
	return ctx.Err()
}

// take handles one line, and runs each statement that it completes.
func (s *Shell) take(ctx context.Context, line string) {
	if command := strings.TrimSpace(line); s.pending.Len() == 0 && isCommand(command) {
		s.report(s.locate(s.dot(ctx, command), command+"\n"))
		return
	} else if s.pending.Len() == 0 && strings.HasPrefix(command, "ansdb ") {
		// It has no semicolon, so it would otherwise wait for one.
		s.report(s.locate(usage("that command is for your shell: .quit leaves, and .help has examples"), command+"\n"))
		return
	}
	wasEmpty := s.pending.Len() == 0
	s.pending.WriteString(line + "\n")
	rest := s.pending.String()
	for strings.Contains(line, ";") && !s.quit {
		statement, after, ended := sqltoken.Cut(rest)
		if !ended {
			break
		}
		var err error
		if !sqltoken.Blank(statement) {
			err = s.statement(ctx, statement)
			s.report(s.locate(err, rest))
		}
		// Ctrl-C cancels the rest of the line too.
		rest = after
		if errors.Is(err, context.Canceled) {
			rest = ""
		}
	}
	if (wasEmpty || strings.ContainsAny(line, ";/")) && sqltoken.Blank(rest) {
		rest = ""
	}
	if len(rest) < s.pending.Len() {
		s.pending.Reset()
		s.pending.WriteString(rest)
	}
}

// locate gives an error its line in the script. unread is what had been read from
// the start of the statement on.
func (s *Shell) locate(err error, unread string) error {
	if err == nil || s.place.line == 0 || errors.Is(err, context.Canceled) {
		return err
	}
	skipped := s.place.line - strings.Count(strings.TrimLeftFunc(unread, unicode.IsSpace), "\n")
	if mistake, ok := errors.AsType[*query.Error](err); ok && mistake.Statement != "" {
		err = &query.Error{Message: mistake.Message, Statement: strings.Repeat("\n", skipped) + mistake.Statement, Offset: skipped + mistake.Offset}
	} else {
		err = fmt.Errorf("line %d: %w", skipped+1, err)
	}
	if s.place.file != "" {
		return fmt.Errorf("%s: %w", s.place.file, err)
	}
	return err
}

func (s *Shell) report(err error) {
	if err == nil {
		return
	}
	s.failure = err
	if len(s.reading) > 0 && errors.Is(err, context.Canceled) {
		return // .read ends with the same error.
	}
	s.quit = s.quit || errors.Is(err, syscall.EPIPE)
	if !errors.Is(err, syscall.EPIPE) {
		answer.Error(s.Err, "error", err, s.Style(s.Err))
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
	rows, err := answer.Result(s.output(), result, s.Format, s.Style(s.output()))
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
