package install

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// The two programs that can be the hook.
const (
	wholeProgram = "ansdb"
	quickProgram = "ansdb-hook"
)

// Hook is the command line of a hook: the program, and its arguments.
type Hook []string

// NewHook returns the hook of the ansdb at self, which is ansdb-hook if that is beside it.
func NewHook(self string) Hook {
	if quick, err := exec.LookPath(filepath.Join(filepath.Dir(self), quickProgram)); err == nil && programName(self) == wholeProgram {
		return Hook{filepath.ToSlash(quick)}
	}
	return Hook{filepath.ToSlash(self), "hook"}
}

// With returns the hook with one more flag, unless the value is "".
func (h Hook) With(flag, value string) Hook {
	if value == "" {
		return h
	}
	return slices.Concat(h, Hook{flag, value})
}

// Flag returns a flag's value, or "".
func (h Hook) Flag(name string) string {
	for i, arg := range h {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			return value
		}
		if arg == name && i+1 < len(h) {
			return h[i+1]
		}
	}
	return ""
}

// Command returns the hook as a shell command.
func (h Hook) Command() (string, error) {
	quoted := make([]string, len(h))
	for i, arg := range h {
		var err error
		quoted[i], err = syntax.Quote(arg, syntax.LangPOSIX)
		if err != nil {
			return "", fmt.Errorf("%q can't be put in a shell command: %w", arg, err)
		}
	}
	return strings.Join(quoted, " "), nil
}

// Check returns why the hook can't run, or nil. It runs nothing.
func (h Hook) Check() error {
	program, err := exec.LookPath(h[0])
	if err != nil {
		return fmt.Errorf("the hook's program %s is missing, or can't be run", h[0])
	}
	if programName(program) != quickProgram {
		return nil
	}
	if target, err := filepath.EvalSymlinks(program); err == nil {
		program = target
	}
	for _, whole := range []string{filepath.Join(filepath.Dir(program), wholeProgram), wholeProgram} {
		if _, err := exec.LookPath(whole); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s needs ansdb beside it, which is missing", program)
}

func programName(file string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(file, `\`, "/")), ".exe")
}

// commandOf returns the text of an entry's command, by any agent's name for it.
func commandOf(entry rawjson.Value) string { return entry.First("command", "bash", "exec").Text() }

// hookOf returns an entry's command line if it is ansdb's, and otherwise nil. A command that does
// more than run one program, as a pipeline does, is the user's own.
func hookOf(entry rawjson.Value) Hook {
	command := commandOf(entry)
	hook := Hook{command}
	if args := entry.Get("args"); args.Kind() == rawjson.Array {
		for _, arg := range args.Elements() {
			hook = append(hook, arg.Text())
		}
	} else {
		hook, _ = shell.Fields(strings.TrimSuffix(command, neverFail), os.Getenv)
	}
	if !hook.isAnsdb() {
		return nil
	}
	return hook
}

// hookWithin returns ansdb's command line from anywhere in an entry's shell command, or nil.
func hookWithin(entry rawjson.Value) Hook {
	script, err := syntax.NewParser().Parse(strings.NewReader(commandOf(entry)), "")
	if err != nil {
		return nil
	}
	for n := range syntax.Preorder(script) {
		call, ok := n.(*syntax.CallExpr)
		if !ok {
			continue
		}
		// With no way given to run a command or list a folder, expanding does neither.
		words, _ := expand.Fields(&expand.Config{Env: expand.FuncEnviron(os.Getenv)}, call.Args...)
		if Hook(words).isAnsdb() {
			return words
		}
	}
	return nil
}

func (h Hook) isAnsdb() bool {
	if len(h) == 0 {
		return false
	}
	// A release's binary may have kept a longer name, such as ansdb-linux-amd64, or been given another.
	self, _ := os.Executable()
	name := programName(h[0])
	isWhole := strings.HasPrefix(name, wholeProgram) || h[0] == filepath.ToSlash(self)
	return name == quickProgram || isWhole && slices.Contains(h, "hook")
}
