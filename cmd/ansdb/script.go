package main

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/render"
)

// scriptCommands print JSON unless a person is reading. Their callers take the last
// line of standard output for an object with a status, also after an error.
var scriptCommands = []string{"sensor", "compose", "wake", "tool", "pain", "physiology", "checkpoint", "cron", "metrics"}

// The statuses of a script command.
const (
	statusOK     = "ok"
	statusError  = "error"
	statusDryRun = "dry_run"
)

// commandWords returns the arguments that are not flags, up to and including a
// subcommand. It works on a command line that can't be parsed.
func commandWords(args []string) (words []string) {
	for i := 0; i < len(args); i++ {
		if slices.Contains([]string{"--dir", "--tz", "--work-root", "--agent", "--rules", "--settings"}, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			words = append(words, args[i])
		}
	}
	return append(words, "", "")[:2]
}

// forScripts reports whether a command line is to be answered with a status object.
func forScripts(args []string) bool {
	if commandWords(args)[0] == "heartbeat" {
		return slices.Contains(args, "--json")
	}
	return slices.Contains(scriptCommands, commandWords(args)[0]) &&
		(slices.Contains(args, "--json") || !slices.Contains(args, "--human") && !isTerminal(os.Stdout))
}

// respond prints a script command's result, a struct with at least one key, after its status. For
// people it calls show instead.
func (a *app) respond(status string, result any, show func(render.Style) error) error {
	if !a.json {
		return show(styleOf(os.Stdout))
	}
	var object bytes.Buffer
	if err := render.Object(&object, result); err != nil {
		return err
	}
	return render.Object(os.Stdout, json.RawMessage(`{"status":"`+status+`",`+object.String()[1:]))
}

// say is for respond, where people need only a line.
func (a *app) say(format string, args ...any) func(render.Style) error {
	return func(render.Style) error { return a.print(nil, format, args...) }
}

func respondWithError(err error, code int) {
	// If this can't be written, the same message is on standard error.
	_ = render.Object(os.Stdout, struct {
		Status string `json:"status"`
		Error  string `json:"error"`
		Code   int    `json:"exit_code"`
	}{statusError, err.Error(), code})
}
