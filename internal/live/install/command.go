package install

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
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

// releaseName is the whole program's, which a download may have kept with its version or system.
var releaseName = regexp.MustCompile(`^ansdb($|[-_]?v?\d|[-_](linux|darwin|windows|freebsd))`)

// launchers run the program that is named among their arguments.
var launchers = []string{"env", "exec", "command", "timeout", "nice", "nohup", "time"}

// wholeFlags are the flags with a value that may stand before or among a command's words.
var wholeFlags = []string{"--dir", "--tz", "--work-root", "--agent", "--rules", "--from", "--event"}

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
	if strings.HasPrefix(h[0], "$") {
		return nil // Only the agent knows where it is.
	}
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
// more than run one program, as a pipeline does, is the user's own. So is one with a variable that
// only the agent sets, since it could not be written again.
func hookOf(entry rawjson.Value) Hook {
	command := commandOf(entry)
	hook := Hook{command}
	if args := entry.Get("args"); args.Kind() == rawjson.Array {
		for _, arg := range args.Elements() {
			hook = append(hook, arg.Text())
		}
	} else {
		command = strings.TrimSuffix(command, neverFail)
		hook, _ = shell.Fields(command, os.Getenv)
		withNames, _ := shell.Fields(command, valueOrName)
		if !slices.Equal(hook, withNames) {
			return nil
		}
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
		words, _ := expand.Fields(&expand.Config{Env: expand.FuncEnviron(valueOrName)}, call.Args...)
		for i := range words {
			if Hook(words[i:]).isAnsdb() {
				return words[i:]
			}
			if !slices.Contains(launchers, programName(words[0])) {
				break
			}
		}
	}
	return nil
}

// valueOrName expands a variable, and leaves one that is not set here as $NAME.
func valueOrName(name string) string {
	// The shell looks up IFS by itself, to split words.
	if os.Getenv(name) == "" && name != "IFS" {
		return "$" + name
	}
	return os.Getenv(name)
}

// isAnsdb must not take a user's own command for the hook, since that would be replaced or removed.
func (h Hook) isAnsdb() bool {
	if len(h) == 0 {
		return false
	}
	name := programName(h[0])
	if name == quickProgram {
		return true
	}
	self, _ := os.Executable()
	isWhole := releaseName.MatchString(name) || h[0] == filepath.ToSlash(self)
	subcommand := h.subcommand()
	return isWhole && (subcommand == "hook" || subcommand == "hook record")
}

// subcommand returns the arguments that are neither flags nor their values.
func (h Hook) subcommand() string {
	var words []string
	for i := 1; i < len(h); i++ {
		if slices.Contains(wholeFlags, h[i]) {
			i++
		} else if !strings.HasPrefix(h[i], "-") {
			words = append(words, h[i])
		}
	}
	return strings.Join(words, " ")
}
