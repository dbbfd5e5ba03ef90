// Package sensor runs an operator's sensor scripts, records their signals, and
// gathers the state that reflexes and wake prompts are made from.
package sensor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/sys/process"
)

// Root is the operator's folder, or "" if none was named.
type Root string

// OpenRoot checks that a folder exists, so that a misspelt one isn't taken for one
// in which all is well.
func OpenRoot(dir string) (Root, error) {
	if dir == "" {
		return "", nil
	}
	if info, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("the work root: %w", err)
	} else if !info.IsDir() {
		return "", fmt.Errorf("the work root, %s, is not a folder", dir)
	}
	dir, err := filepath.Abs(dir)
	return Root(dir), err
}

// Config returns the path of a file in config/, or "" if there is none.
func (root Root) Config(name string) string {
	path := filepath.Join(string(root), "config", name)
	if _, err := os.Lstat(path); root == "" || errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return path
}

// files lists the visible regular files directly in a folder, by name, following links.
func (root Root) files(folder ...string) (files []fs.FileInfo, err error) {
	if root == "" {
		return nil, nil
	}
	dir := filepath.Join(string(root), filepath.Join(folder...))
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(dir, entry.Name()))
		if err == nil && info.Mode().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, info)
		}
	}
	return files, err
}

func (root Root) scripts() (names []string, err error) {
	files, err := root.files("sensors")
	for _, info := range files {
		if process.Executable(info) {
			names = append(names, info.Name())
		}
	}
	return names, err
}

// maxInboxFiles is how many of an inbox's files are named. All are counted.
const maxInboxFiles = 20

// Inbox is an agent's unread mail.
type Inbox struct {
	Unread int      `json:"unread"`
	Files  []string `json:"files"`
	Path   string   `json:"path"`
}

// Inbox reads inbox/AGENT. Unless at is zero, it leaves out files written later.
func (root Root) Inbox(agent string, at time.Time) (Inbox, error) {
	inbox := Inbox{Files: []string{}}
	if root == "" {
		return inbox, nil
	} else if !filepath.IsLocal(agent) || agent == "." || filepath.Clean(agent) != filepath.FromSlash(agent) {
		return inbox, fmt.Errorf("the agent's name, %.60q, names no folder inside the inbox", agent)
	}
	inbox.Path = filepath.Join(string(root), "inbox", agent)
	files, err := root.files("inbox", agent)
	for _, info := range files {
		if !at.IsZero() && info.ModTime().After(at) {
			continue
		}
		inbox.Unread++
		if inbox.Unread <= maxInboxFiles {
			inbox.Files = append(inbox.Files, info.Name())
		}
	}
	return inbox, err
}
