package repl

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
)

// HistoryPath returns ansdb/history in $XDG_STATE_HOME, which defaults to
// ~/.local/state, or "" if there is no home.
func HistoryPath() string {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "ansdb", "history")
}

// history is a file with an entry on each line. Each is appended as it is made,
// so that shells side by side, or one that is killed, lose none.
type history struct {
	path   string
	editor interface{ AppendHistory(entry string) }
	last   string
}

// load doesn't use liner's reader, which gives up at a line over 4,096 bytes.
func (h *history) load() {
	data, err := os.ReadFile(h.path)
	if err != nil || len(data) == 0 {
		return
	}
	entries := strings.Split(strings.TrimSpace(string(data)), "\n")
	recent := entries[max(len(entries)-liner.HistoryLimit, 0):]
	for _, entry := range recent {
		h.editor.AppendHistory(render.Safe(entry))
	}
	if len(entries) > 2*liner.HistoryLimit {
		_ = os.WriteFile(h.path, []byte(strings.Join(recent, "\n")+"\n"), 0o600) // A long history does no harm.
	}
}

// add reports only its first failure to save.
func (h *history) add(typed string) error {
	entry := oneLine(typed)
	if entry == "" || entry == h.last {
		return nil
	}
	h.last = entry
	if h.editor.AppendHistory(entry); h.path == "" {
		return nil
	}
	err := appendLine(h.path, entry)
	if err != nil {
		h.path = ""
	}
	return err
}

func appendLine(path, line string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}

// oneLine joins a statement's lines so that it still means the same: comments go,
// and a newline inside a string is spelt out.
func oneLine(typed string) string {
	typed = strings.TrimSpace(typed)
	if !strings.Contains(typed, "\n") {
		return typed
	}
	var line strings.Builder
	end := 0
	for token := range sqltoken.Tokens(typed) {
		if token.Offset > end && line.Len() > 0 {
			line.WriteByte(' ')
		}
		text := token.Text
		if token.Type == sqltoken.String && strings.Contains(text, "\n") {
			text = "(" + strings.ReplaceAll(text, "\n", "' || char(10) || '") + ")"
		}
		line.WriteString(strings.ReplaceAll(text, "\n", " "))
		end = token.End()
	}
	return line.String()
}
