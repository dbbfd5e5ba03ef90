package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/record/importer/sqlite"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// versioned is a format of either sort.
type versioned interface {
	Name() string
	Version() int64
}

// readerVersions has the version of each format's reader, by its name.
func readerVersions() map[string]int64 {
	versions := map[string]int64{}
	for _, f := range formats {
		versions[f.Name()] = f.Version()
	}
	for _, f := range databases {
		versions[f.Name()] = f.Version()
	}
	return versions
}

// readerVersion returns the version of a format's reader. For a file of no format it is a
// number that goes up with each new reader or version, any of which may know the file.
func readerVersion(name string) (version int64) {
	for other, v := range readerVersions() {
		if name == "" || name == other {
			version += v
		}
	}
	return version
}

// headBytes is how much of a file decides its format, unless its first line is longer.
const headBytes = 256 << 10

// A file that has only just been created has no format yet, and is no mistake.
var (
	errEmpty = errors.New("it is empty")
	errBegun = errors.New("it is half written, and waits for the next run")
)

var errUnknownFormat = errors.New("it is of no known format")

func unknownFormat(head []byte) error {
	hint, isTranscript := "", bytes.Contains(head, []byte(`"sessionId"`)) || bytes.Contains(head, []byte(`"session_meta"`))
	switch first, _, _ := bytes.Cut(head, []byte("\n")); {
	case bytes.HasPrefix(first, []byte(`{"v":`)):
		hint = ": an export is loaded with ansdb restore"
	case bytes.Contains(first, []byte(`"kind"`)):
		hint = ": ansdb's own events are added with ansdb append"
	case bytes.HasPrefix(first, []byte("[")) && isTranscript:
		hint = ": a transcript has one record on each line, as jq -c '.[]' writes them"
	case string(bytes.TrimSpace(first)) == "{" && isTranscript:
		hint = ": a transcript has one record on each line, as jq -c . writes them"
	}
	return fmt.Errorf("%w (%s)%s", errUnknownFormat, strings.Join(slices.Sorted(maps.Keys(readerVersions())), ", "), hint)
}

// identify finds the format of an open file's text, and leaves that at its start.
func (f *file) identify() error {
	head, readErr := f.text.Peek(headBytes)
	if errors.Is(readErr, io.EOF) {
		readErr = nil
	}
	if f.detect(opening(head)) || f.detect(firstLines(head)) || f.detect(head) {
		return nil
	}
	// What tells a format may come after a long member, or in the second of two long lines.
	if first, _, whole := rawjson.Cut(head); len(head) == headBytes && !whole && first.Kind() >= rawjson.Array {
		head, readErr = io.ReadAll(io.LimitReader(f.text, ledger.MaxBodyBytes+headBytes))
		f.text = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(head), f.text), headBytes)
		if f.detect(head) {
			return nil
		}
	}
	switch first, _, whole := rawjson.Cut(head); {
	case readErr != nil:
		return readErr
	case len(head) >= headBytes:
	case first.Kind() == rawjson.Absent:
		return errEmpty
	case first.Kind() >= rawjson.Array && !whole && isBegun(head):
		return errBegun
	}
	return unknownFormat(head)
}

// opening returns the start of a long first value, which as a rule tells the format
// without each one reading all of it. As one line, none of its parts passes for a record.
func opening(head []byte) []byte {
	const size = 2 << 10
	first, _, whole := rawjson.Cut(head[:min(len(head), size)])
	if whole || len(head) <= size {
		return nil
	}
	return bytes.ReplaceAll(first, []byte("\n"), []byte(" "))
}

// firstLines returns the first few records of JSON Lines, for the same reason.
func firstLines(head []byte) []byte {
	const size = 16 << 10
	lines := head[:bytes.LastIndexByte(head[:min(len(head), size)], '\n')+1]
	if _, _, whole := rawjson.Cut(lines); !whole || len(head) <= size {
		return nil
	}
	return lines
}

// isBegun reports whether text is the start of a JSON value, as far as it goes.
func isBegun(text []byte) bool {
	_, err := rawjson.Clean(text, rawjson.MaxDepth)
	return errors.Is(err, rawjson.ErrCut) || text[0] == '{' && bytes.IndexByte(text, '\n') < 0
}

func (f *file) detect(head []byte) bool {
	if len(head) == 0 {
		return false
	}
	i := slices.IndexFunc(formats, func(candidate format.Format) bool { return candidate.Detect(head) })
	if i >= 0 {
		f.format = formats[i]
	}
	return i >= 0
}

// identifyDatabase finds the format of an open database.
func (f *file) identifyDatabase() error {
	i := slices.IndexFunc(databases, func(candidate sqlite.Format) bool { return candidate.Knows(f.database) })
	if i < 0 {
		return fmt.Errorf("%w: it is a SQLite database, but lacks the tables or columns of OpenCode's and Hermes's", errUnknownFormat)
	}
	f.format = databases[i]
	return nil
}
