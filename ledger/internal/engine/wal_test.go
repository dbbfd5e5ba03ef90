package engine

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestOnlySmallCommitsGetZerosAfterThem(t *testing.T) {
	for size, wantZeros := range map[int]bool{100: true, smallCommit + 1: false} {
		path := filepath.Join(t.TempDir(), "1.log")
		file, err := vfs.Default.Create(path, vfs.WriteCategoryUnspecified)
		if err != nil {
			t.Fatal(err)
		}
		var written []byte
		wal := padded(file)
		for i := range 3 * padAfter {
			commit := bytes.Repeat([]byte{byte(i + 1)}, size)
			_, writeErr := wal.Write(commit)
			written, err = append(written, commit...), errors.Join(err, writeErr, wal.SyncData())
		}
		got, readErr := os.ReadFile(path)
		if err = errors.Join(err, readErr, wal.Close()); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(bytes.TrimRight(got, "\x00"), written) || (len(got) > len(written)) != wantZeros {
			t.Errorf("commits of %d bytes wrote %d, and the file has %d", size, len(written), len(got))
		}
	}
}
