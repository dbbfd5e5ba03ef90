// Package install puts the hook into agents' settings.
package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"github.com/ansdb/ansdb/internal/live/adapter"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/internal/text/yamlfile"
)

var installed = []string{
	adapter.SessionStart, adapter.UserPromptSubmit, adapter.PreToolUse, adapter.PostToolUse,
	adapter.PostToolUseFailure, adapter.Stop, adapter.SubagentStop, adapter.PostCompact,
}

// timeoutSeconds is Claude Code's own limit for the hook, far above its patience.
const timeoutSeconds = 10

// Command returns the shell command that runs a program with those arguments.
func Command(args ...string) (string, error) {
	quoted := make([]string, len(args))
	for i, arg := range args {
		var err error
		if quoted[i], err = syntax.Quote(arg, syntax.LangPOSIX); err != nil {
			return "", fmt.Errorf("%q can't be put in a shell command: %w", arg, err)
		}
	}
	return strings.Join(quoted, " "), nil
}

// Merge returns Claude Code's settings with the command as a hook of each event, in
// place of any earlier "ansdb hook". All else keeps its order and its values.
func Merge(settings []byte, command string) ([]byte, error) {
	if len(bytes.TrimSpace(settings)) == 0 {
		settings = []byte("{}")
	}
	root, err := rawjson.Document(settings)
	if err != nil {
		return nil, err
	}
	hooks := root.Get("hooks")
	if root.Kind() != rawjson.Object || hooks.Given() && hooks.Kind() != rawjson.Object {
		return nil, errors.New(`the settings, and their "hooks", must be JSON objects`)
	}
	for _, event := range installed {
		groups := hooks.Get(event)
		if groups.Given() && groups.Kind() != rawjson.Array {
			return nil, fmt.Errorf("hooks.%s must be a list, not %s", event, groups.Kind())
		}
		hooks = with(hooks, event, withHook(groups, command))
	}
	var text bytes.Buffer
	err = json.Indent(&text, with(root, "hooks", hooks), "", "  ")
	return append(text.Bytes(), '\n'), err
}

// with returns an object with one member replaced or added.
func with(object rawjson.Value, name string, value rawjson.Value) rawjson.Value {
	var out rawjson.Builder
	for key, member := range object.Members() {
		if string(key) == name {
			member = value
		}
		out = out.Raw(string(key), member)
	}
	if object.Get(name) == nil {
		out = out.Raw(name, value)
	}
	return out.Done()
}

// withHook leaves a list alone if it has the command, and otherwise swaps that in.
func withHook(groups rawjson.Value, command string) rawjson.Value {
	var kept []rawjson.Value
	for _, group := range groups.Elements() {
		var others []rawjson.Value
		stale := false
		for _, hook := range group.Get("hooks").Elements() {
			switch existing := hook.Get("command").Text(); {
			case existing == command:
				return groups
			case isOurs(existing):
				stale = true
			default:
				others = append(others, hook)
			}
		}
		if !stale {
			kept = append(kept, group)
		} else if others != nil {
			kept = append(kept, with(group, "hooks", rawjson.NewArray(others)))
		}
	}
	hook := rawjson.Builder{}.Text("type", "command").Text("command", command).Int("timeout", timeoutSeconds).Done()
	return rawjson.NewArray(append(kept, rawjson.Builder{}.Raw("hooks", rawjson.NewArray([]rawjson.Value{hook})).Done()))
}

func isOurs(command string) bool {
	args, _ := shell.Fields(command, func(string) string { return "" })
	return slices.Contains(args, "hook") && strings.TrimSuffix(path.Base(strings.ReplaceAll(args[0], `\`, "/")), ".exe") == "ansdb"
}

// Installed is what Install did.
type Installed struct {
	Settings string `json:"settings"`
	Command  string `json:"command"`
	Changed  bool   `json:"changed"`
	// Backup is the copy of the settings as they were, or "".
	Backup string `json:"backup"`
}

// Install merges the command into a settings file, which it first backs up.
func Install(file, command string) (Installed, error) {
	done := Installed{Settings: file, Command: command}
	before, err := yamlfile.ReadText(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return done, err
	}
	after, err := Merge(before, command)
	if err != nil {
		return done, fmt.Errorf("%s: %w; it was left as it is", file, err)
	}
	was, _ := rawjson.Clean(before, rawjson.MaxDepth)
	if is, _ := rawjson.Clean(after, rawjson.MaxDepth); bytes.Equal(was, is) {
		return done, nil
	} else if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return done, err
	}
	done.Backup, err = textio.Replace(file, after)
	done.Changed = err == nil
	return done, err
}
