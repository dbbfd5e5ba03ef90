package headfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const path = "HEAD"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func markAt(seq uint64) Mark { return Mark{Format: 1, Seq: seq, Hash: [32]byte{byte(seq), 31: 0xee}} }

// noted returns the bytes of a head file in which those marks were noted, in order.
func noted(t *testing.T, marks ...Mark) []byte {
	t.Helper()
	disk := vfs.NewMem()
	f := New(disk, path)
	for _, mark := range marks {
		check(t, f.Note(mark))
	}
	check(t, f.Close())
	return contents(t, disk)
}

func contents(t *testing.T, disk vfs.FS) []byte {
	t.Helper()
	file, err := disk.Open(path)
	check(t, err)
	data, err := io.ReadAll(file)
	check(t, errors.Join(err, file.Close()))
	return data
}

func diskWith(t *testing.T, data []byte) vfs.FS {
	t.Helper()
	disk := vfs.NewMem()
	file, err := disk.Create(path, vfs.WriteCategoryUnspecified)
	check(t, err)
	_, err = file.Write(bytes.Clone(data))
	check(t, errors.Join(err, file.Close()))
	return disk
}

func wantRead(t *testing.T, what string, f *File, want Mark, wantDamaged bool) {
	t.Helper()
	if got, damaged, err := f.Read(); got != want || damaged != wantDamaged || err != nil {
		t.Errorf("%s: read seq %d of format %d, damaged %t, %v; want seq %d, damaged %t", what, got.Seq, got.Format, damaged, err, want.Seq, wantDamaged)
	}
}

func TestTheLayoutIsThatOfTheFormat(t *testing.T) {
	mark := markAt(0x0102)
	slot := append([]byte("ANSDBHD\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x01\x02"), mark.Hash[:]...)
	slot = binary.BigEndian.AppendUint32(slot, crc32.Checksum(slot, crc32.MakeTable(crc32.Castagnoli)))
	if data := noted(t, mark); !bytes.HasPrefix(data, slot) || !bytes.Equal(data[512:], slot) {
		t.Errorf("the file is %x, want %x at 0 and at 512", data, slot)
	}
}

func TestTheNewestSlotCounts(t *testing.T) {
	laterFormat := Mark{Format: 2, Seq: 1}
	for name, c := range map[string]struct {
		marks []Mark
		want  Mark
	}{
		"in the first slot":             {[]Mark{markAt(1), markAt(2)}, markAt(2)},
		"in the second":                 {[]Mark{markAt(1), markAt(2), markAt(3)}, markAt(3)},
		"a later format, in the first":  {[]Mark{markAt(9), laterFormat}, laterFormat},
		"a later format, in the second": {[]Mark{markAt(8), markAt(9), laterFormat}, laterFormat},
	} {
		wantRead(t, name, New(diskWith(t, noted(t, c.marks...)), path), c.want, false)
	}
}

func TestAnyDamagedByteLeavesTheOtherSlot(t *testing.T) {
	whole := noted(t, markAt(1), markAt(2), markAt(3))
	for start, other := range map[int]Mark{0: markAt(3), slotStride: markAt(2)} {
		for i := range slotSize {
			data := bytes.Clone(whole)
			data[start+i] ^= 1
			f := New(diskWith(t, data), path)
			wantRead(t, "with a flipped bit", f, other, true)
			check(t, f.Note(markAt(4)))
			wantRead(t, "after the next note, which mends it", f, markAt(4), false)
		}
	}
}

func TestACutFile(t *testing.T) {
	whole := noted(t, markAt(1), markAt(2), markAt(3))
	for size := range whole {
		f := New(diskWith(t, whole[:size]), path)
		if size >= slotSize {
			wantRead(t, "with one whole slot", f, markAt(2), true)
		} else if _, _, err := f.Read(); !errors.Is(err, ErrUnreadable) {
			t.Errorf("with %d bytes, the error is %v", size, err)
		}
	}
	if _, _, err := New(vfs.NewMem(), path).Read(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no file, the error is %v", err)
	}
}

// If it did, a torn write could lose two heads and not one.
func TestANoteNeverOverwritesTheNewestSlot(t *testing.T) {
	disk := diskWith(t, noted(t, markAt(0)))
	for seq := uint64(1); seq < 5; seq++ {
		f := New(disk, path)
		wantRead(t, "on opening", f, markAt(seq-1), false)
		check(t, errors.Join(f.Note(markAt(seq)), f.Close()))
		if !bytes.Contains(contents(t, disk), encode(markAt(seq-1))) {
			t.Errorf("seq %d took the place of the one before", seq)
		}
	}
}

func TestWhatOutlastsAPowerCut(t *testing.T) {
	disk := vfs.NewCrashableMem()
	afterCut := func() *File { return New(disk.CrashClone(vfs.CrashCloneCfg{}), path) }
	f := New(disk, path)
	check(t, f.Note(markAt(1)))
	wantRead(t, "a new file", afterCut(), markAt(1), false)
	check(t, errors.Join(f.Note(markAt(2)), f.Close()))
	wantRead(t, "a closed file", afterCut(), markAt(2), false)
}
