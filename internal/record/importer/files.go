package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// readerVersion returns the version of a format's reader. For a file of no format it is a
// number that goes up with each new reader or version, any of which may know the file.
func readerVersion(name string) (version int64) {
	for _, f := range formats {
		if name == "" || name == f.Name() {
			version += f.Version()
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
	var names []string
	for _, f := range formats {
		names = append(names, f.Name())
	}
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
	return fmt.Errorf("%w (%s)%s", errUnknownFormat, strings.Join(slices.Sorted(slices.Values(names)), ", "), hint)
}

// file is a file to import.
type file struct {
	path  string
	info  fs.FileInfo
	named bool
	// root is the folder that it was found in, or "" if it was named.
	root string

	// These are set while it is open.
	handle *os.File
	folder *os.Root
	format format.Format
	text   *bufio.Reader
}

// find lists the files under paths. It checks those that were named, so that a
// mistake on the command line changes nothing.
func (j *job) find(report *Report) (files []*file, err error) {
	storeInfo, _ := os.Stat(j.Store)
	for _, path := range j.paths {
		info, err := os.Stat(path)
		switch {
		case err != nil && !j.following:
			return files, err
		case err != nil:
			report.skip(path, err)
			continue
		case j.following && !info.IsDir():
			if info.Mode().IsRegular() {
				files = append(files, &file{path: path, info: info})
			}
			continue
		}
		if info.IsDir() {
			found, err := walk(path, storeInfo, report)
			if files = append(files, found...); err != nil && !j.following {
				return files, err
			}
			continue
		}
		f := &file{path: path, info: info, named: true}
		// A pipe can be read only once, so it stays open.
		if err = f.open(); info.Mode().IsRegular() {
			f.close()
		}
		switch {
		case errors.Is(err, errEmpty), errors.Is(err, errBegun):
			report.skip(path, err)
		case err != nil:
			return files, fmt.Errorf("%s: %w", path, err)
		default:
			files = append(files, f)
		}
	}
	return files, nil
}

// walk lists a folder's files, oldest first, so that a session comes before its forks.
func walk(root string, store fs.FileInfo, report *Report) (files []*file, err error) {
	// The separator makes the walk follow a root that is a link.
	root = filepath.Clean(root) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case err != nil && path == root:
			return err
		case err != nil:
			report.skip(path, err)
		case info.IsDir() && (os.SameFile(info, store) || info.Name() == ".git" && path != root):
			report.skip(path, errors.New("it is a store or a repository, not a folder of logs"))
			return filepath.SkipDir
		case info.Mode().IsRegular():
			files = append(files, &file{path: path, info: info, root: root})
		case !info.IsDir():
			report.skip(path, errors.New("it is a link or a special file: name it to import it"))
		}
		return nil
	})
	slices.SortStableFunc(files, func(a, b *file) int { return a.info.ModTime().Compare(b.info.ModTime()) })
	return files, err
}

// open finds the file's format, and leaves text at its start.
func (f *file) open() (err error) {
	if f.handle != nil {
		return nil
	}
	if f.handle, err = os.Open(f.path); err != nil {
		return err
	}
	if f.text, err = textio.Unpack(f.handle); err != nil {
		return err
	}
	head, readErr := f.text.Peek(headBytes)
	if errors.Is(readErr, io.EOF) {
		readErr = nil
	}
	if f.detect(opening(head)) || f.detect(head) {
		return nil
	}
	// What tells a format may come after a long member, or in the second of two long lines.
	if first, _, whole := rawjson.Cut(head); len(head) == headBytes && !whole && first.Kind() >= rawjson.Array {
		head, readErr = io.ReadAll(io.LimitReader(f.text, ledger.MaxBodyBytes+headBytes))
		if f.text = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(head), f.text), headBytes); f.detect(head) {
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

// isBegun reports whether text is the start of a JSON value, as far as it goes.
func isBegun(text []byte) bool {
	_, err := rawjson.Clean(text, rawjson.MaxDepth)
	return errors.Is(err, rawjson.ErrCut) || text[0] == '{' && bytes.IndexByte(text, '\n') < 0
}

func (f *file) detect(head []byte) bool {
	i := slices.IndexFunc(formats, func(candidate format.Format) bool { return candidate.Detect(head) })
	if i >= 0 {
		f.format = formats[i]
	}
	return i >= 0
}

func (f *file) close() {
	if f.handle != nil {
		_ = f.handle.Close() // It was only read.
	}
	if f.folder != nil {
		_ = f.folder.Close()
	}
	f.handle, f.folder, f.text = nil, nil, nil
}

// position returns how many of the file's bytes have been read.
func (f *file) position() int64 {
	offset, _ := f.handle.Seek(0, io.SeekCurrent)
	return min(offset, f.info.Size())
}

func (f *file) source() format.Source {
	name := filepath.Base(f.path)
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	source := format.Source{Text: f.text, Stem: strings.ToValidUTF8(cmp.Or(stem, name), "\uFFFD"), ModTime: f.info.ModTime(), Size: f.info.Size()}
	root := cmp.Or(f.root, filepath.Dir(f.path))
	inRoot, err := filepath.Rel(root, f.path)
	if err == nil && f.info.Mode().IsRegular() {
		// A folder that can't be opened has no side files to give.
		f.folder, _ = os.OpenRoot(root)
	}
	if f.folder != nil {
		source.Folder, source.Name = f.folder.FS(), filepath.ToSlash(inRoot)
	}
	return source
}
