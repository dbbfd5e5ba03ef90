package importer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/record/importer/sqlite"
	"github.com/ansdb/ansdb/internal/text/textio"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// file is a file to import.
type file struct {
	path  string
	info  fs.FileInfo
	named bool
	// root is the folder that it was found in, or "" if it was named.
	root string

	// stop ends a pipe early, as if that were all of it.
	stop <-chan struct{}

	// These are set while it is open. It has either text or a database.
	handle   *os.File
	folder   *os.Root
	format   versioned
	text     *bufio.Reader
	database *sqlite.DB
	// meter is nil unless the text is the file's own bytes, which a bookmark needs.
	meter *meter
}

func (f *file) isRegular() bool { return f.info.Mode().IsRegular() && f.path != Stdin }

// open finds the file's format, and makes it ready to read from its start.
func (f *file) open(ctx context.Context) (err error) {
	if f.handle != nil {
		return nil
	}
	f.handle = os.Stdin
	if f.path != Stdin {
		f.handle, err = os.Open(f.path)
	}
	if err != nil {
		return err
	}
	var raw io.Reader = f.handle
	if f.isRegular() {
		const headerBytes = 100
		header := make([]byte, headerBytes)
		n, _ := f.handle.ReadAt(header, 0) // Reading the text meets any error again.
		if sqlite.IsDatabase(header[:n]) {
			return f.openDatabase(ctx, header[:n])
		}
		if header[0] == '{' {
			f.meter = &meter{in: f.handle}
			raw = f.meter
		}
	} else {
		raw = textio.EndingAt(f.stop, f.handle)
	}
	text, err := textio.Unpack(raw)
	if err != nil {
		return err
	}
	f.text = textio.Until(ctx, text)
	if head, _ := f.text.Peek(headBytes); sqlite.IsDatabase(head) {
		return errors.New("it is a SQLite database, which can be read only from a plain file")
	}
	return f.identify()
}

func (f *file) openDatabase(ctx context.Context, header []byte) (err error) {
	f.database, err = sqlite.Open(ctx, f.path, header)
	if err != nil {
		return err
	}
	return f.identifyDatabase()
}

func (f *file) close() {
	// They were only read.
	if f.handle != nil && f.path != Stdin {
		_ = f.handle.Close()
	}
	if f.folder != nil {
		_ = f.folder.Close()
	}
	if f.database != nil {
		f.database.Close()
	}
	f.handle, f.folder, f.text, f.database, f.meter = nil, nil, nil, nil, nil
}

// position returns how many of the file's bytes have been read.
func (f *file) position() int64 {
	offset, _ := f.handle.Seek(0, io.SeekCurrent)
	return min(offset, f.info.Size())
}

// read gives the sink the events of the open file.
func (f *file) read(mark *format.Bookmark, sink format.Sink) error {
	source := f.source()
	source.Bookmark = mark
	if f.database != nil {
		return f.format.(sqlite.Format).ReadDatabase(f.database, source, sink)
	}
	return f.format.(format.Format).Read(source, sink)
}

func (f *file) source() format.Source {
	if f.path == Stdin {
		return format.Source{Text: f.text, Stem: "stdin", ModTime: time.Now()}
	}
	name := filepath.Base(f.path)
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	source := format.Source{Text: f.text, Stem: strings.ToValidUTF8(cmp.Or(stem, name), "\uFFFD"), ModTime: f.info.ModTime(), Size: f.info.Size()}
	source.Dir, _ = filepath.Abs(filepath.Dir(f.path))
	root := cmp.Or(f.root, filepath.Dir(f.path))
	inRoot, err := filepath.Rel(root, f.path)
	if err == nil && f.isRegular() {
		// A folder that can't be opened has no side files to give.
		f.folder, _ = os.OpenRoot(root)
	}
	if f.folder != nil {
		source.Folder, source.Name = f.folder.FS(), filepath.ToSlash(inRoot)
	}
	return source
}
