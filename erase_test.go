package ansdb_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/wal"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/fixtures"
	"github.com/ansdb/ansdb/internal/keep/erasure"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query"
)

const secret = "tok_7f3a9c1e5b8d2046"

// inLZ4Section looks in whatever part of data reads as a page's section in LZ4.
func inLZ4Section(data []byte) bool {
	const codecLZ4 = 3
	plain := make([]byte, 1<<17)
	for i, b := range data {
		size, n := binary.Uvarint(data[i+1:])
		if b != codecLZ4 || n <= 0 || size > uint64(len(data[i+1+n:])) {
			continue
		}
		length, err := lz4.UncompressBlock(data[i+1+n:][:size], plain)
		if err == nil && bytes.Contains(plain[:length], []byte(secret)) {
			return true
		}
	}
	return false
}

// hasSecret looks in data, and in each zstd frame and LZ4 section that is anywhere in it.
func hasSecret(t *testing.T, data []byte) bool {
	for rest := data; ; rest = rest[1:] {
		i := bytes.Index(rest, []byte("\x28\xb5\x2f\xfd"))
		if i < 0 {
			return bytes.Contains(data, []byte(secret)) || inLZ4Section(data)
		}
		rest = rest[i:]
		frame, err := zstd.NewReader(bytes.NewReader(rest), zstd.WithDecoderConcurrency(1))
		storetest.Check(t, err)
		plain, _ := io.ReadAll(frame) // What follows the frame is no frame.
		if frame.Close(); bytes.Contains(plain, []byte(secret)) {
			return true
		}
	}
}

// decodeTable returns every key and value of a table, also those that are overwritten or deleted.
func decodeTable(t *testing.T, path string) (all []byte) {
	file, err := vfs.Default.Open(path)
	storetest.Check(t, err)
	readable, err := sstable.NewSimpleReadable(file)
	storetest.Check(t, err)
	options := &pebble.Options{}
	options.EnsureDefaults()
	table, err := sstable.NewReader(t.Context(), readable, options.MakeReaderOptions())
	storetest.Check(t, err)
	it, err := table.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles)
	storetest.Check(t, err)
	for pair := it.First(); pair != nil; pair = it.Next() {
		value, _, err := pair.Value(nil)
		storetest.Check(t, err)
		all = append(append(all, pair.K.UserKey...), value...)
	}
	storetest.Check(t, errors.Join(it.Close(), table.Close()))
	return all
}

func decodeWAL(t *testing.T, path string) (all []byte) {
	logs, err := wal.Scan(wal.Dir{FS: vfs.Default, Dirname: filepath.Dir(path)})
	storetest.Check(t, err)
	records := logs[slices.IndexFunc(logs, func(log wal.LogicalLog) bool { return fmt.Sprint(log.Num, ".log") == filepath.Base(path) })].OpenForRead()
	for record, _, err := records.NextRecord(); err == nil; record, _, err = records.NextRecord() {
		batch, _ := io.ReadAll(record)
		all = append(all, batch...)
	}
	storetest.Check(t, records.Close())
	return all
}

// holders returns the endings of the names of the store's files that have the secret.
func holders(t *testing.T, dir string) (endings []string) {
	storetest.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || entry.Name() == "LOCK" {
			return err
		}
		data, err := os.ReadFile(path)
		switch filepath.Ext(path) {
		case ".sst":
			data = append(data, decodeTable(t, path)...)
		case ".log":
			data = append(data, decodeWAL(t, path)...)
		}
		if hasSecret(t, data) {
			endings = append(endings, filepath.Ext(path))
		}
		return err
	}))
	return slices.Compact(slices.Sorted(slices.Values(endings)))
}

func eraseSeqs(t *testing.T, db *ansdb.DB, seqs ...uint64) {
	t.Helper()
	_, err := db.Erase(t.Context(), ledger.Erasure{Seqs: seqs, Reason: "a leak", Secret: secret})
	storetest.Check(t, err)
}

func TestAnErasedSecretIsInNoFile(t *testing.T) {
	t.Run("whole", func(t *testing.T) { testErasedSecretIsInNoFile(t, false) })
	t.Run("masked", func(t *testing.T) { testErasedSecretIsInNoFile(t, true) })
}

func testErasedSecretIsInNoFile(t *testing.T, mask bool) {
	dir := filepath.Join(t.TempDir(), "store")
	leaks := strings.ReplaceAll(`{"kind":"observation","agent":"a","body":{"text":"use SECRET"}}
{"kind":"fact","agent":"a","subject":"api","body":{"predicate":"key","value":"SECRET"}}
{"kind":"fact","agent":"a","subject":"api","body":{"predicate":"SECRET","value":1}}
{"kind":"tool.call","agent":"a","body":{"call_id":"SECRET","tool":"SECRET"}}
{"kind":"signal","agent":"a","body":{"name":"SECRET","level":"warn"}}
{"kind":"turn","agent":"a","body":{"input":"SECRET","strategy":"SPEAK"}}
{"kind":"cog_state","agent":"a","subject":"cog_state","body":{"goal":"SECRET"}}
`, "SECRET", secret)
	var filler strings.Builder
	for i := range 9000 {
		fmt.Fprintf(&filler, `{"kind":"message","agent":"a","body":{"text":"this is message number %d, of no interest"}}`+"\n", i)
	}
	// The first lot is flushed to a table on closing, and the second stays in a WAL.
	for _, events := range []string{leaks + filler.String(), leaks} {
		db, err := ansdb.Open(t.Context(), dir)
		storetest.Check(t, err)
		storetest.Append(t, db, events)
		storetest.Check(t, db.Close())
	}
	kept := `{"kind":"x","id":"kept"}` + "\n"
	for name, text := range map[string]string{"spool/1.jsonl.bad": "{" + secret + "\n" + kept, "cache/imported.json": secret} {
		storetest.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		storetest.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if got := holders(t, dir); !slices.Equal(got, []string{".bad", ".json", ".log", ".sst"}) {
		t.Fatalf("beforehand the secret is found only in %v", got)
	}

	db, err := ansdb.Open(t.Context(), dir)
	storetest.Check(t, err)
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	plan, err := erasure.Find(view, nil, secret)
	storetest.Check(t, err)
	_, err = erasure.Apply(t.Context(), db, plan, "a leak", mask)
	storetest.Check(t, err)
	if got := holders(t, dir); got != nil || len(plan.Targets) != 14 {
		t.Errorf("after erasing %d events, the open store has the secret in %v", len(plan.Targets), got)
	}
	_, err = db.Replay(t.Context(), ledger.ReplayOptions{})
	storetest.Check(t, err)
	_, err = db.Verify(t.Context(), ledger.Deep())
	storetest.Check(t, errors.Join(err, db.Close()))
	left, err := os.ReadFile(filepath.Join(dir, "spool/1.jsonl.bad"))
	if got := holders(t, dir); got != nil || string(left) != kept {
		t.Errorf("the secret is in %v, and the spool has %q, %v", got, left, err)
	}
}

func TestErasureFalsifiesNoHistory(t *testing.T) {
	const events = `{"kind":"fact","agent":"a","subject":"s","valid_from":"2025-01-01","body":{"predicate":"p","value":"old"}}
{"kind":"fact","agent":"a","subject":"s","valid_from":"2025-02-01","valid_to":"2025-03-01","body":{"predicate":"p","value":"leak"}}
{"kind":"tool.result","agent":"a","body":{"call_id":"1","tool":"Bash","input":{"command":"pytest"},"outcome":"failed"}}
{"kind":"tool.call","agent":"a","body":{"call_id":"2","tool":"Bash","input":{"command":"KEY=leak pytest"}}}
{"kind":"tool.result","agent":"a","body":{"call_id":"2","outcome":"ok"}}
{"kind":"message","agent":"a","body":{"text":"All tests pass."}}`
	for seq, want := range map[uint64][]string{
		2: {"failed\nok", "supported"}, 3: {"unknown\nok", "supported"}, 4: {"failed\nok", "unknown"}, 5: {"failed\nunknown", "unknown"},
	} {
		db := storetest.With(t, events)
		eraseSeqs(t, db, seq)
		storetest.Want(t, db, "SELECT outcome FROM tool_calls ORDER BY seq", want[0])
		storetest.Want(t, db, "SELECT verdict FROM claims", want[1])
		if seq == 2 {
			storetest.Want(t, db, "SELECT count(*) FROM facts FOR VALID_TIME AS OF '2025-02-15'", "0")
			storetest.Want(t, db, "SELECT value FROM facts FOR VALID_TIME AS OF '2025-03-15'", `"old"`)
		}
	}
}

func TestEveryTableAnswersWhateverIsErased(t *testing.T) {
	story, err := fixtures.Files.ReadFile("story.jsonl")
	storetest.Check(t, err)
	db := storetest.With(t, string(story))
	total := uint64(bytes.Count(story, []byte("\n")))
	for first := range uint64(3) {
		var seqs []uint64
		for seq := first + 1; seq <= total; seq += 3 {
			seqs = append(seqs, seq)
		}
		eraseSeqs(t, db, seqs...)
		for _, table := range query.Tables() {
			storetest.Rows(t, db, "SELECT * FROM "+table.Name+" FOR VALID_TIME ALL")
		}
		storetest.Rows(t, db, "SELECT * FROM search('upload')")
		storetest.Rows(t, db, "KNEW 'finch'")
		_, err := db.Verify(t.Context(), ledger.Deep())
		storetest.Check(t, err)
	}
	storetest.Want(t, db, "SELECT DISTINCT outcome FROM tool_calls", "unknown")
}
