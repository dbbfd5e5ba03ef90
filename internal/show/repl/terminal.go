package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/peterh/liner"

	"github.com/ansdb/ansdb/internal/text/render"
)

// Interact runs the shell on the terminal until the user leaves or ctx ends. It
// keeps its history in historyPath, unless that is "".
func (s *Shell) Interact(ctx context.Context, historyPath string) (err error) {
	s.interactive = true
	// A Ctrl-C that falls between a prompt and a statement must not end the shell.
	stray := make(chan os.Signal, 1)
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)

	editor := liner.NewLiner()
	defer func() { err = errors.Join(err, editor.Close(), s.closeRedirect()) }()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	editor.SetWordCompleter(s.complete)
	past := history{path: historyPath, editor: editor}
	past.load()
	for typed := ""; !s.quit; {
		line, err := s.prompt(ctx, editor)
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			s.pending.Reset()
			typed = ""
			continue
		case errors.Is(err, io.EOF) || ctx.Err() != nil:
			fmt.Fprintln(s.Out)
			return nil
		case err != nil:
			return err
		}
		if word := strings.ToLower(strings.Trim(line, " ;")); s.pending.Len() == 0 && (word == "help" || word == "quit" || word == "exit") {
			line = "." + word
		}
		typed += line + "\n"
		if s.take(ctx, line); s.pending.Len() == 0 {
			if err := past.add(typed); err != nil {
				render.Notes(s.Err, []string{"the history can't be saved: " + err.Error()}, s.Style(s.Err))
			}
			typed = ""
		}
	}
	return nil
}

// prompt reads a line, and gives up on it if ctx ends.
func (s *Shell) prompt(ctx context.Context, editor *liner.State) (string, error) {
	prompt := "ansdb> "
	if s.asOf != nil {
		prompt = "ansdb " + s.asOf.label + "> "
	}
	if s.pending.Len() > 0 {
		prompt = strings.Repeat(" ", len(prompt)-len("...> ")) + "...> "
	}
	type answer struct {
		line string
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		line, err := editor.Prompt(prompt)
		answered <- answer{line, err}
	}()
	select {
	case a := <-answered:
		return a.line, a.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
