package codex

// In code mode the model calls one tool, with JavaScript that calls the others. Codex records
// most of those inner calls as items, and they are what counts. Whether it has done so is
// known only when the script ends, and a file may be imported before then. So a script is
// first kept as "other", and becomes a call too if its items don't account for it.

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

const scriptTool = "exec"

// maxScripts is how many unfinished scripts are followed at once.
const maxScripts = 64

// work is a set of the sorts of inner call that have items.
type work uint8

const (
	commands work = 1 << iota
	patches
	mcpCalls
)

func workOf(tool string) work {
	switch {
	case tool == "apply_patch":
		return patches
	case strings.HasPrefix(tool, "mcp__"):
		return mcpCalls
	case slices.Contains([]string{"exec_command", "write_stdin", "shell", "shell_command"}, tool):
		return commands
	}
	return 0
}

type codeMode struct {
	// HidesCommands says that this release has no items for a script's commands.
	HidesCommands bool
	Scripts       []*script
}

func hidesCommands(version string) bool {
	const firstWithItems = 147
	var minor int
	_, err := fmt.Sscanf(version, "0.%d", &minor)
	return err == nil && 0 < minor && minor < firstWithItems
}

type script struct {
	place
	CallID, EventID string
	Code            rawjson.Value
	// Cell is set once the script has outlived its call. The tool "wait" then reads it.
	Cell string
	// Untold is the work that its code names and no item has told of.
	Untold work
	// ItemFailed says that an item has told of a failure, which may be what ended it.
	ItemFailed bool
}

var (
	innerCall     = pattern.Lazy(`\btools(?:\.|\[["'])(\w+)`)
	stillRunning  = pattern.Lazy(`^Script running with cell ID (\S+)`)
	leftRunning   = pattern.Lazy(`"session_id": ?\d+`)
	reportsAnExit = pattern.Lazy(`"exit_code": ?-?\d+`)
)

func scriptInput(code rawjson.Value) rawjson.Value { return rawjson.Builder{}.Raw("code", code).Done() }

// holdScript follows a script whose inner calls should have items, and reports whether it is one.
func (r *reader) holdScript(rec *record, callID string, code rawjson.Value) bool {
	var named work
	for _, match := range innerCall().FindAllStringSubmatch(code.Text(), -1) {
		named |= workOf(match[1])
	}
	if named == 0 || named&commands != 0 && r.HidesCommands || len(r.Scripts) == maxScripts {
		return false
	}
	r.Scripts = append(r.Scripts, &script{place: r.here(), CallID: callID, EventID: rec.id, Code: bytes.Clone(code), Untold: named})
	r.Other("script", rec.id, rec.raw)
	return true
}

// creditScripts notes an item. It doesn't name its script, so it counts for each that is running.
func (r *reader) creditScripts(end ending) {
	for _, s := range r.Scripts {
		s.Untold &^= workOf(end.tool)
		s.ItemFailed = s.ItemFailed || end.Flag == outcome.FlagError || end.Stop != "" || end.ExitCode != nil && *end.ExitCode != 0
	}
}

// scriptOutput reads a call's output, and reports whether the call is a script that is being followed.
func (r *reader) scriptOutput(rec *record, callID string, result format.Result) bool {
	s := last(r.Scripts, func(s *script) bool { return s.CallID == callID && s.Cell == "" })
	if s == nil {
		return false
	}
	text, _ := format.SplitContent(result.Content)
	if cell := stillRunning().FindStringSubmatch(text.Text()); cell != nil {
		s.Cell = strings.Clone(cell[1])
	} else if r.endScript(s, &result) {
		return true
	}
	r.Other("script_output", s.EventID+":result", rec.raw)
	return true
}

// awaited reads what "wait" returned of a script. A failure is that call's, and counts once.
func (r *reader) awaited(cell string, result format.Result) {
	s := last(r.Scripts, func(s *script) bool { return s.Cell == cell })
	text, _ := format.SplitContent(result.Content)
	if s != nil && !stillRunning().MatchString(text.Text()) {
		r.endScript(s, &format.Result{Content: result.Content})
	}
}

// abandonScripts ends the scripts of a turn that is over.
func (r *reader) abandonScripts() {
	for len(r.Scripts) > 0 {
		r.endScript(r.Scripts[0], nil)
	}
}

// endScript adds a script as a call unless its items account for it, and reports whether it did.
func (r *reader) endScript(s *script, result *format.Result) bool {
	r.Scripts = slices.DeleteFunc(r.Scripts, func(other *script) bool { return other == s })
	if s.isAccountedFor(result) {
		return false
	}
	c := &call{EventID: s.EventID + ":call"}
	r.at(s.place, func() { c.Call = r.Call(c.EventID, s.CallID, scriptTool, scriptInput(s.Code)) })
	if result != nil {
		r.answer(c, r.tell(*result, false))
	}
	return true
}

func (s *script) isAccountedFor(result *format.Result) bool {
	switch {
	case result == nil:
	case result.Flag == outcome.FlagError:
		return s.ItemFailed
	case s.Untold == commands:
		// A command that is still running has its item when it ends.
		content, _ := format.SplitContent(result.Content)
		text := content.Text()
		return leftRunning().MatchString(text) && !reportsAnExit().MatchString(text)
	}
	return s.Untold == 0
}
