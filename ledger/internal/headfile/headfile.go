// Package headfile keeps the last acknowledged head outside Pebble.
//
// A cut WAL or one flipped byte in the MANIFEST makes Pebble open, without a
// word, as it was some time earlier, and that shorter chain verifies. Comparing
// it with this file reveals the loss.
//
// The file has two slots, at offsets 0 and 512, written in turn so that a torn
// write damages only one. Integers are big-endian.
//
//	+-----------+------------+---------+----------+-------------+
//	| "ANSDBHD" | format u32 | seq u64 | hash[32] | CRC-32C u32 |
//	+-----------+------------+---------+----------+-------------+
//
// Every later format keeps this layout, so that any release can name it.
package headfile

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ansdb/ansdb/internal/text/binenc"
)

const (
	magic      = "ANSDBHD"
	slotStride = 512
	slotSize   = len(magic) + 4 + 8 + 32 + 4
)

// ErrUnreadable says that neither slot is whole.
var ErrUnreadable = errors.New("neither of its two slots has a valid checksum")

// Mark is what a slot holds.
type Mark struct {
	Format uint32
	Seq    uint64
	Hash   [32]byte
}

// File is a head file. It is opened for writing at the first Note.
type File struct {
	fs     vfs.FS
	path   string
	file   vfs.File
	exists bool
	older  int // the slot to write next
}

// New names a head file, and touches nothing.
func New(fs vfs.FS, path string) *File { return &File{fs: fs, path: path} }

// Read returns the newer whole slot, and whether the other one is damaged.
func (f *File) Read() (newest Mark, damaged bool, err error) {
	file, err := f.fs.Open(f.path)
	if err != nil {
		return Mark{}, false, err
	}
	data, err := io.ReadAll(io.LimitReader(file, 2*slotStride))
	if err = errors.Join(err, file.Close()); err != nil {
		return Mark{}, false, err
	}
	whole := 0
	for slot := range 2 {
		mark, ok := decode(data[min(slot*slotStride, len(data)):])
		if !ok {
			continue
		}
		whole++
		if whole == 1 || mark.Format > newest.Format || mark.Format == newest.Format && mark.Seq > newest.Seq {
			newest, f.older = mark, 1-slot
		}
	}
	if whole == 0 {
		return Mark{}, true, ErrUnreadable
	}
	f.exists = true
	return newest, whole == 1, nil
}

// Note records a head that is already durable in Pebble. It doesn't sync: a
// head file that a power cut leaves behind the store is harmless.
func (f *File) Note(mark Mark) error {
	if !f.exists {
		return f.create(mark)
	}
	if f.file == nil {
		file, err := f.fs.OpenReadWrite(f.path, vfs.WriteCategoryUnspecified)
		if err != nil {
			return err
		}
		f.file = file
	}
	if _, err := f.file.WriteAt(encode(mark), int64(f.older*slotStride)); err != nil {
		return err
	}
	f.older = 1 - f.older
	return nil
}

// Close syncs what was noted.
func (f *File) Close() error {
	file := f.file
	if file == nil {
		return nil
	}
	f.file = nil
	return errors.Join(file.SyncData(), file.Close())
}

// create writes the file under another name first, so that it never exists in part.
func (f *File) create(mark Mark) error {
	data := make([]byte, slotStride+slotSize)
	copy(data, encode(mark))
	copy(data[slotStride:], encode(mark))
	temporary := f.path + ".new"
	file, err := f.fs.Create(temporary, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	err = Publish(f.fs, temporary, f.path)
	f.exists = err == nil
	return err
}

// Publish renames a file or folder, durably.
func Publish(fs vfs.FS, from, to string) error {
	if err := fs.Rename(from, to); err != nil {
		return err
	}
	dir, err := fs.OpenDir(fs.PathDir(to))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

func encode(mark Mark) []byte {
	b := append(make([]byte, 0, slotSize), magic...)
	b = binary.BigEndian.AppendUint32(b, mark.Format)
	b = binary.BigEndian.AppendUint64(b, mark.Seq)
	b = append(b, mark.Hash[:]...)
	return binary.BigEndian.AppendUint32(b, checksum(b))
}

func decode(b []byte) (Mark, bool) {
	if len(b) < slotSize || string(b[:len(magic)]) != magic || checksum(b[:slotSize-4]) != binary.BigEndian.Uint32(b[slotSize-4:]) {
		return Mark{}, false
	}
	r := binenc.NewReader(b[len(magic):])
	return Mark{
		Format: binary.BigEndian.Uint32(r.Fixed(4)),
		Seq:    binary.BigEndian.Uint64(r.Fixed(8)),
		Hash:   [32]byte(r.Fixed(32)),
	}, true
}
