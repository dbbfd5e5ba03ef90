// Package install puts the hook into agents' settings, finds it there, and takes it out again.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/internal/text/yamlfile"
)

// File is an agent's settings as they were read. One that doesn't exist is empty.
type File struct {
	Path string
	// Hooks are ansdb's, in the file's order.
	Hooks []Hook
	// Wrapped are those inside the user's own commands, such as "ansdb hook 2>>log". They are left alone.
	Wrapped []Hook
	// Missing lists the events that should have a hook of ansdb's, and have none.
	Missing []string
	// AreHooksOff says that the settings turn off all hooks.
	AreHooksOff bool

	agent Agent
	text  []byte
}

// Read reads a file of the agent's settings. An error names the file.
func (a Agent) Read(path string) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	d, err := a.parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; it was left as it is", path, err)
	}
	f := &File{Path: path, agent: a, text: text, AreHooksOff: areHooksOff(d.root.value)}
	for _, n := range d.all() {
		if isOurs(n) {
			f.Hooks = append(f.Hooks, hookOf(n.value))
		} else if isWrapped(n) {
			f.Wrapped = append(f.Wrapped, hookWithin(n.value))
		}
	}
	for _, event := range a.events {
		if !slices.ContainsFunc(entries(d.root.get("hooks").get(event)), func(n *node) bool { return isOurs(n) || isWrapped(n) }) {
			f.Missing = append(f.Missing, event)
		}
	}
	return f, nil
}

// areHooksOff knows the switch of Claude Code and Copilot, and that of Gemini CLI.
func areHooksOff(settings rawjson.Value) bool {
	return settings.Get("disableAllHooks").True() || string(settings.Get("hooksConfig").Get("enabled")) == "false"
}

// readText returns a file's own bytes, unless they are UTF-16, which no agent reads.
func readText(path string) ([]byte, error) {
	decoded, err := yamlfile.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		if target, err := os.Readlink(path); err == nil {
			return nil, fmt.Errorf("%s is a link to %s, which doesn't exist", path, target)
		}
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		return decoded, err
	}
	return text, err
}

// Has reports whether Install would leave the file as it is.
func (f *File) Has(command string) bool {
	after, err := f.agent.Merge(f.text, command)
	return err == nil && bytes.Equal(after, f.text)
}

// CheckWritable respects a file's mode, which replacing the file would get round.
func CheckWritable(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only; it was left as it is", path)
	}
	return nil
}

// Installed is what Install or Remove did.
type Installed struct {
	Settings string `json:"settings"`
	Command  string `json:"command"`
	Changed  bool   `json:"changed"`
	// Backup is the copy of the settings as they were, or "".
	Backup string `json:"backup"`
}

// Install merges the command into a settings file, which it first backs up.
func (a Agent) Install(path, command string) (Installed, error) {
	done := Installed{Settings: path, Command: command}
	f, err := a.Read(path)
	if err != nil {
		return done, err
	}
	after, err := a.Merge(f.text, command)
	if err != nil || bytes.Equal(after, f.text) {
		return done, err
	}
	if err := CheckWritable(path); err != nil {
		return done, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return done, err
	}
	done.Backup, err = textio.Replace(path, after)
	done.Changed = err == nil
	return done, err
}

// Remove takes ansdb's hooks out of a settings file, which it first backs up. It deletes a file
// that Install made, if nothing has been added to it.
func (a Agent) Remove(path string) (Installed, error) {
	done := Installed{Settings: path}
	f, err := a.Read(path)
	if err != nil || f.Hooks == nil {
		return done, err
	}
	after, isEmpty, err := a.strip(f.text)
	if err != nil {
		return done, err
	}
	original := f.original()
	if original != nil && f.cameFrom(original) {
		after = original.text
	}
	_, notLink := os.Readlink(path)
	if notLink != nil && isEmpty && original == nil {
		err := os.Remove(path)
		done.Changed = err == nil
		if filepath.Dir(a.settings) != "." {
			_ = os.Remove(filepath.Dir(path)) // It stays if it holds anything.
		}
		return done, err
	}
	done.Backup, err = textio.Replace(path, after)
	done.Changed = err == nil
	return done, err
}

// original returns the latest backup that has no hook of ansdb's, or nil if there is none, as for
// a file that Install made.
func (f *File) original() (latest *File) {
	path, err := filepath.EvalSymlinks(f.Path)
	if err != nil {
		return nil
	}
	for n, name := 2, path+".bak"; ; n, name = n+1, fmt.Sprint(path, ".bak", n) {
		if _, err := os.Lstat(name); err != nil {
			return latest
		}
		backup, err := f.agent.Read(name)
		if err == nil && backup.Hooks == nil {
			latest = backup
		}
	}
}

// cameFrom reports whether installing is all that has happened since a backup. Only the backup
// knows what the text alone can't say: that "hooks" was there and empty, or the file on one line.
func (f *File) cameFrom(backup *File) bool {
	d := parse(f.text, f.agent.hasComments)
	first := d.ours()[0]
	command := strings.TrimSuffix(commandOf(first.value), f.agent.commandFor("", first.parent.key))
	again, err := f.agent.Merge(backup.text, command)
	return err == nil && bytes.Equal(again, f.text)
}
