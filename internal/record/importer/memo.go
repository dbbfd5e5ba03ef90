package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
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
	ledgerMark
	Files map[string]*tally `json:"files"`

	path  string
	dirty bool
}

// ledgerMark names an event. What is remembered of an import holds for a ledger that has it,
// and so all that was imported before it.
type ledgerMark struct {
	Seq  uint64 `json:"seq"`
	Hash string `json:"hash"`
}

// markOf returns the ledger's head, or on an error a mark that holds for no ledger.
func markOf(ctx context.Context, db *ansdb.DB) ledgerMark {
	view, err := db.View(ctx)
	if err != nil {
		return ledgerMark{}
	}
	return ledgerMark{view.Head().Seq, view.Head().Hash.String()}
}

func (m ledgerMark) holds(ctx context.Context, db *ansdb.DB) bool {
	view, err := db.View(ctx)
	if err != nil {
		return false
	}
	if head := view.Head(); head.Seq == m.Seq {
		return head.Hash.String() == m.Hash
	}
	event, err := view.Event(m.Seq, ledger.Whole)
	return err == nil && event.Hash.String() == m.Hash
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
	if err != nil || json.Unmarshal(text, m) != nil || m.Version != memoVersion || m.Files == nil || !m.holds(ctx, db) {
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
	if !m.dirty {
		return
	}
	for path := range m.Files {
		if _, err := os.Lstat(path); err != nil {
			delete(m.Files, path)
		}
	}
	m.ledgerMark, m.dirty = markOf(ctx, db), false
	saveJSON(m.path, m)
}

func saveJSON(path string, value any) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_, _ = textio.Save(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) }, func() bool { return true })
}

// stampWithWAL is stampOf for a file that may be a database, which changes through its WAL.
func stampWithWAL(path string) (stamp string, changed time.Time) {
	stamp, changed = stampOf(path)
	if stamp == "" || strings.HasSuffix(path, ".jsonl") {
		return stamp, changed
	}
	real, _ := filepath.EvalSymlinks(path)
	wal, walChanged := stampOf(real + "-wal")
	switch {
	case walChanged.IsZero():
		return stamp, changed
	case wal == "":
		return "", changed
	}
	return stamp + " " + wal, changed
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
