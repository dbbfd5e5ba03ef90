package importer

import (
	"bytes"
	"context"
	"encoding/json"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/internal/text/textio"
)

// A bookmark lets an import go on from where the last one ended, in a log that has grown or
// a database that has changed. It is a file in the store's cache, and holds if the ledger
// has all that it had then, the reader is the same, and the text before it is unchanged.
// Without one the file is read from its start, which gives the same events.

const (
	bookmarkFolder = "cache/bookmarks"
	// A small log is as quickly read again, and one that has long been still is unlikely to grow.
	minBookmarkedBytes = 256 << 10
	bookmarkLife       = 30 * 24 * time.Hour
)

type bookmark struct {
	ledgerMark
	// Prefix is the text that has been read. It is zero for a database.
	Prefix prefix `json:"prefix"`
	// Tally is what was found in that, and Called says whether it had a call.
	Tally  tally           `json:"tally"`
	Called bool            `json:"called"`
	State  json.RawMessage `json:"state"`
}

// prefix is the start of a file, up to the end of a line.
type prefix struct {
	Bytes int64  `json:"bytes"`
	Lines int    `json:"lines"`
	CRC   uint32 `json:"crc32c"`
}

// meter keeps track of what has been read of a file.
type meter struct {
	in io.Reader
	// read is all of it, and whole is that up to the last newline.
	read, whole prefix
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.in.Read(p)
	end := bytes.LastIndexByte(p[:n], '\n') + 1
	if end > 0 {
		m.read.extend(p[:end])
		m.whole = m.read
	}
	m.read.extend(p[end:n])
	return n, err
}

func (p *prefix) extend(text []byte) {
	p.Bytes += int64(len(text))
	p.Lines += bytes.Count(text, []byte("\n"))
	p.CRC = crc32.Update(p.CRC, crc32.MakeTable(crc32.Castagnoli), text)
}

func (j *job) bookmarkPath(absolute string) string {
	return filepath.Join(j.Store, bookmarkFolder, format.Digest(absolute)+".json")
}

// loadBookmark returns a file's bookmark, or nil if it has none that holds for this ledger and reader.
func (j *job) loadBookmark(ctx context.Context, absolute string) *bookmark {
	if j.Store == "" {
		return nil
	}
	var mark bookmark
	text, err := os.ReadFile(j.bookmarkPath(absolute))
	if err != nil || json.Unmarshal(text, &mark) != nil || mark.Tally.isOutdated() || !mark.holds(ctx, j.db) {
		return nil
	}
	return &mark
}

// openAt opens a log just after a bookmark's prefix, and reports whether it still starts with that.
func (f *file) openAt(ctx context.Context, mark *bookmark) bool {
	i := slices.IndexFunc(formats, func(candidate format.Format) bool { return candidate.Name() == mark.Tally.Format })
	if i < 0 || mark.Prefix.Bytes == 0 {
		return false
	}
	handle, err := os.Open(f.path)
	if err != nil {
		return false
	}
	f.handle, f.format, f.meter = handle, formats[i], &meter{in: handle}
	_, err = textio.Until(ctx, io.LimitReader(f.meter, mark.Prefix.Bytes)).WriteTo(discard{})
	if err != nil || f.meter.read != mark.Prefix {
		f.close()
		return false
	}
	f.text = textio.Until(ctx, f.meter)
	return true
}

// discard is io.Discard without its ReadFrom, whose buffer is small.
type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }

// bookmarkAfter returns the bookmark of a file that has just been read, or nil if it gets none.
func (r *reader) bookmarkAfter(state any) *bookmark {
	f, in := r.file, r.input
	if state == nil || r.Store == "" {
		return nil
	}
	mark := &bookmark{Called: r.uncalled.called}
	if f.database == nil {
		mark.Prefix = f.meter.whole
		// The reader's state must owe nothing to a last line that has no end yet.
		halfLine := f.meter.read != f.meter.whole
		if halfLine && (in.UnfinishedLine == 0 || in.lastLine > mark.Prefix.Lines) || mark.Prefix.Bytes < minBookmarkedBytes || time.Since(f.info.ModTime()) > bookmarkLife {
			return nil
		}
	}
	saved, err := json.Marshal(state)
	// The state has some of the log's text, such as an open call's command. A secret there may be
	// one that the ledger masks or has erased, so it isn't saved. Any earlier bookmark still holds.
	if err != nil || secret.FindBytes(saved) != nil {
		return nil
	}
	mark.State = saved
	return mark
}

// saveBookmarks writes those of an import that has finished. That may fail: they are only a cache.
func (j *job) saveBookmarks(ctx context.Context, inputs []*input) {
	for _, in := range inputs {
		if in.bookmark == nil || in.DamagedLines != len(in.Damaged) {
			continue
		}
		in.bookmark.Tally, in.bookmark.ledgerMark = in.tally, markOf(ctx, j.db)
		in.bookmark.Tally.UnfinishedLine = 0
		saveJSON(j.bookmarkPath(in.absolute), in.bookmark)
	}
}

// pruneBookmarks deletes those of files that have long been still.
func (j *job) pruneBookmarks() {
	folder := filepath.Join(j.Store, bookmarkFolder)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > bookmarkLife {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
