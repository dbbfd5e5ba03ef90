package cron

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/ansdb/ansdb/internal/text/crontab"
)

// Trace is what a job's own command leaves in a ledger.
type Trace struct {
	// Command is wake, heartbeat, import or run-now.
	Command   string `json:"command"`
	Agent     string `json:"agent,omitempty"`
	Trigger   string `json:"trigger,omitempty"`
	Condition string `json:"condition,omitempty"`
	// Name is the job that run-now runs.
	Name string `json:"name,omitempty"`
	// Dir is the store, or "" if the job names none.
	Dir string `json:"dir,omitempty"`

	// note names the file that an import leaves.
	note string
}

// opaque stands for a word that only running something could settle. No crontab has a NUL.
const opaque = "\x00"

var (
	// wrappers run a command that is among their arguments.
	wrappers = []string{"env", "exec", "command", "nice", "ionice", "nohup", "timeout", "flock", "chronic", "setsid", "time", "systemd-cat", "sh", "bash", "dash", "zsh"}
	// switches are the flags of the traced commands that take no value.
	switches = []string{"--json", "--human", "--send", "--execute", "--dry-run", "--help", "--strict", "--watch"}
)

// traceOf finds the first ansdb command in a job that leaves runs. It runs nothing,
// and returns nil if there is none or it can't tell.
func traceOf(e *crontab.Entry) *Trace {
	r := &reader{env: environment(e)}
	r.changeFolder(nil) // Cron starts a job in the home folder.
	script, _ := e.Script()
	return r.script(script)
}

// reader follows a script's variables and folder.
type reader struct {
	env []string
	cwd string
}

func (r *reader) script(text string) *Trace {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	return r.shell(file)
}

// shell follows a script or a subshell. The variables and the folder that it sets end with it.
func (r *reader) shell(root syntax.Node) (found *Trace) {
	r = &reader{r.env, r.cwd}
	syntax.Walk(root, func(node syntax.Node) bool {
		if found != nil {
			return false
		}
		switch n := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst:
			if node != root {
				found = r.shell(node)
				return false
			}
		case *syntax.DeclClause:
			r.env = r.with(n.Args)
		case *syntax.CallExpr:
			if words := r.expand(n.Args...); len(words) == 0 {
				r.env = r.with(n.Assigns)
			} else if words[0] == "cd" {
				r.changeFolder(words[1:])
			} else {
				found = (&reader{r.with(n.Assigns), r.cwd}).call(words)
			}
		}
		return true
	})
	return found
}

func (r *reader) changeFolder(args []string) {
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "-P" || arg == "-L" || arg == "--" })
	switch {
	case len(args) == 0:
		r.cwd = expand.ListEnviron(r.env...).Get("HOME").String()
	case args[0] == "-":
		r.cwd = opaque
	default:
		r.cwd = r.resolve(args[0])
	}
}

func (r *reader) with(assigns []*syntax.Assign) []string {
	env := slices.Clone(r.env)
	for _, a := range assigns {
		if a.Name != nil && a.Value != nil {
			env = append(env, a.Name.Value+"="+strings.Join(r.expand(a.Value), " "))
		}
	}
	return env
}

func (r *reader) expand(words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		some, err := expand.Fields(&expand.Config{
			Env: expand.ListEnviron(r.env...), NoUnset: true,
			ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", errors.ErrUnsupported },
		}, word)
		if err != nil {
			some = []string{opaque}
			// A flag keeps its name, so that an unknown --dir is not taken for none.
			if start, ok := word.Parts[0].(*syntax.Lit); ok && strings.HasPrefix(start.Value, "--") {
				some[0] = start.Value + opaque
			}
		}
		fields = append(fields, some...)
	}
	return fields
}

func (r *reader) resolve(dir string) string {
	if dir == "" || path.IsAbs(dir) || filepath.IsAbs(dir) {
		return dir
	}
	if strings.Contains(r.cwd+dir, opaque) {
		return opaque
	}
	return filepath.Join(r.cwd, dir)
}

func (r *reader) call(words []string) *Trace {
	for i, word := range words {
		switch {
		case isAnsdb(word):
			// A wrapper's own argument may be called ansdb too, as in "systemd-cat -t ansdb ansdb …".
			if found := r.arguments(words[i+1:]); found != nil || i == 0 {
				return found
			}
		case i == 0 && !slices.Contains(wrappers, path.Base(word)):
			return nil
		case takesScript(word) && i+1 < len(words):
			if found := r.script(words[i+1]); found != nil {
				return found
			}
		case isAssignment(word):
			r.env = append(r.env, word)
		}
	}
	return nil
}

// takesScript reports whether a word is a shell's -c, alone or among other letters, as in -ec.
func takesScript(word string) bool {
	letters, isFlag := strings.CutPrefix(word, "-")
	return word == "--command" || isFlag && !strings.HasPrefix(letters, "-") && strings.Contains(letters, "c")
}

// isAssignment reports whether a word is one of env's NAME=VALUE.
func isAssignment(word string) bool {
	name, _, hasValue := strings.Cut(word, "=")
	return hasValue && syntax.ValidName(name)
}

// isAnsdb also knows this program by the name that it has been given.
func isAnsdb(program string) bool {
	self, err := os.Executable()
	return slices.Contains([]string{"ansdb", "ansdb.exe", "ans"}, path.Base(program)) || err == nil && program == self
}

func (r *reader) arguments(args []string) *Trace {
	var words []string
	flags := map[string]string{}
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		if !strings.HasPrefix(name, "--") {
			words = append(words, args[i])
			continue
		} else if !joined && name != "--" && !slices.Contains(switches, name) && i+1 < len(args) {
			i++
			value = args[i]
		}
		flags[name] = value
	}
	t := &Trace{Dir: r.resolve(r.store(flags["--dir"]))}
	_, executes := flags["--execute"]
	_, watches := flags["--watch"]
	switch {
	case len(words) > 0 && words[0] == importCommand && !watches && !slices.Contains(words, "-w"):
		t.Command, t.note = importCommand, r.importNoteOf(words[1:])
	case len(words) < 2:
		return nil
	case words[0] == "wake":
		t.Command, t.Agent, t.Trigger, t.Condition = words[0], words[1], flags["--trigger"], flags["--if"]
	case words[0] == "heartbeat":
		t.Command, t.Agent = words[0], words[1]
	case words[0] == "cron" && words[1] == "run-now" && executes:
		t.Command, t.Name = words[1], flags["--name"]
	default:
		return nil
	}
	if strings.Contains(t.Agent+t.Trigger+t.Condition+t.Name+t.Dir, opaque) {
		return nil
	}
	return t
}

func (r *reader) store(flag string) string {
	env := expand.ListEnviron(r.env...)
	if flag != "" {
		return flag
	} else if dir := env.Get("ANSDB_DIR").String(); dir != "" {
		return dir
	} else if data := env.Get("XDG_DATA_HOME").String(); path.IsAbs(data) || data == opaque {
		return path.Join(data, "ansdb")
	}
	return ""
}
