package ledger

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/ledger/internal/headfile"
)

func TestAStoreOfFormat1BecomesOneOfFormat2AtItsFirstCommit(t *testing.T) {
	dir := newDir(t)
	check(t, os.CopyFS(dir, os.DirFS("../fixtures/format1/store")))
	l := openAt(t, dir, Options{})
	wantFormat := func(want byte) {
		t.Helper()
		mark, _, err := headfile.New(vfs.Default, filepath.Join(dir, headName)).Read()
		check(t, err)
		key := must(l.backend.(*owner).engine.Get(kv.Tag(familyFormat)))
		if mark.Format != uint32(want) || !slices.Equal(key, []byte{want}) {
			t.Errorf("HEAD has format %d and the database %v, want %d", mark.Format, key, want)
		}
	}
	frozen := must(os.ReadFile("../fixtures/format1/export.jsonl"))
	if exported(t, l) != string(frozen) {
		t.Error("the export differs from the frozen one")
	}
	wantFormat(1)

	add(t, l, mixed(300))
	wantFormat(2)
	report := must(l.Verify(t.Context()))
	if int(report.Head.Seq) != bytes.Count(frozen, []byte("\n"))+300 || !strings.HasPrefix(exported(t, l), string(frozen)) {
		t.Errorf("afterwards the head is %d, or the export no longer starts with the frozen one", report.Head.Seq)
	}
}

// The frozen store is what holds later releases to store format 2, so it must use all that this adds.
func TestTheSecondFrozenStoreHasSeveralBlocksInLZ4(t *testing.T) {
	dir := newDir(t)
	check(t, os.CopyFS(dir, os.DirFS("../fixtures/release2/store")))
	p := must(must(openAt(t, dir, Options{}).View(t.Context())).page(1))
	if len(p.blocks) < 2 || p.blocks[0].codec != codecLZ4 {
		t.Errorf("its first page has %d blocks, and the first has the codec %d", len(p.blocks), p.blocks[0].codec)
	}
}
