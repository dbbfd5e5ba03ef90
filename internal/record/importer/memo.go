package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// memoName is the file, in the store's folder, that spares an import from reading
// what has not changed. Deleting it, as an erasure does, costs only time.
const memoName = "cache/imported.json"

// memoVersion is that of the memo's own layout.
const memoVersion = 1

// memo is what earlier imports found in each file, by its absolute path.
type memo struct {
	Version int `json:"version"`
	// The memo holds for a ledger that has this event, and so all that was imported before it.
	Seq   uint64            `json:"seq"`
	Hash  string            `json:"hash"`
	Files map[string]*tally `json:"files"`

	path  string
	dirty bool
}

// loadMemo returns an empty memo unless the store has one that holds.
func loadMemo(ctx context.Context, db *ansdb.DB, store string) *memo {
	empty := &memo{Version: memoVersion, Files: map[string]*tally{}}
	if store == "" {
		return empty
	}
	empty.path = filepath.Join(store, memoName)
	m := &memo{path: empty.path}
	text, err := os.ReadFile(m.path)
	if err != nil || json.Unmarshal(text, m) != nil || m.Version != memoVersion || m.Files == nil {
		return empty
	}
	view, err := db.View(ctx)
	if err != nil {
		return empty
	}
	if head := view.Head(); head.Seq == m.Seq && head.Hash.String() == m.Hash {
		return m
	} else if event, err := view.Event(m.Seq, ledger.Whole); err != nil || event.Hash.String() != m.Hash {
		return empty
	}
	return m
}

// note remembers the files of an import that has finished.
func (m *memo) note(inputs []*input) {
	for _, in := range inputs {
		// A file with more damage than a tally lists is read again, to list it.
		if in.Stamp != "" && in.DamagedLines == len(in.Damaged) {
			m.Files[in.absolute], m.dirty = &in.tally, true
		}
	}
}

// save writes the memo, less the files that are gone. That may fail: it is only a cache.
func (m *memo) save(ctx context.Context, db *ansdb.DB) {
	view, err := db.View(ctx)
	if err != nil || !m.dirty || m.path == "" {
		return
	}
	for path := range m.Files {
		if _, err := os.Lstat(path); err != nil {
			delete(m.Files, path)
		}
	}
	m.Seq, m.Hash, m.dirty = view.Head().Seq, view.Head().Hash.String(), false
	_ = os.Mkdir(filepath.Dir(m.path), 0o700)
	_, _ = textio.Save(m.path, func(w io.Writer) error { return json.NewEncoder(w).Encode(m) }, func() bool { return true })
}

// stampOf returns what changes whenever a regular file does. It is "" for a file that
// changed so lately that its clock might not show a further change. changed is a moment by
// which its last change had surely been made.
func stampOf(path string) (stamp string, changed time.Time) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", changed
	}
	changed = changedAt(path, info)
	tick := 20 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if time.Since(changed).Abs() < tick {
		return "", changed.Add(tick)
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano(), " ", changed.UnixNano()), changed.Add(tick)
}
