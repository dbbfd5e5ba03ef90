package ledger

// This file has the ordeal's work for ansdb's own indexes: agents' sessions, revisions,
// readers, and the first release's store.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ansdb/ansdb/internal/index/revision"
)

// ProductIndexers returns the indexers that ansdb.Open gives a ledger.
var ProductIndexers func() []indexer

func productIndexes() Options { return Options{Indexers: ProductIndexers()} }

// newProductOrdeal has ansdb's own indexes, and no store yet.
func newProductOrdeal(t *testing.T, dir string) *ordeal {
	return &ordeal{t: t, dir: dir, disk: newDisk(dir), options: productIndexes}
}

const firstRelease = "../fixtures/format1"

// firstReleaseEvents are those of the first release's frozen store.
var firstReleaseEvents = sync.OnceValue(func() (all []Event) {
	export := bytes.NewReader(must(os.ReadFile(firstRelease + "/export.jsonl")))
	must(readExport(context.Background(), export, &chain{}, func(events []Event) error {
		for _, e := range events {
			all = append(all, Event{Kind: e.Kind, Subject: e.Subject, Hash: e.Hash, Erased: e.Erased})
		}
		return nil
	}))
	return slices.Clip(all)
})

// newUpgradeOrdeal starts from the first release's store, whose indexes are all to be rebuilt or added.
func newUpgradeOrdeal(t *testing.T, dir string) *ordeal {
	o := newProductOrdeal(t, dir)
	store := os.DirFS(firstRelease + "/store")
	check(t, fs.WalkDir(store, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return o.disk.MkdirAll(path.Join(dir, name), 0o700)
		}
		file := must(o.disk.Create(path.Join(dir, name), vfs.WriteCategoryUnspecified))
		_, err = file.Write(must(fs.ReadFile(store, name)))
		return errors.Join(err, file.Close())
	}))
	// What a cut keeps is as good as synced.
	o.disk, o.promise = o.disk.cut(100, seeded(0)), promise{events: firstReleaseEvents()}
	return o
}

// sessionScript is a session in which a test fails, is fixed and passes.
var sessionScript = []struct{ kind, body string }{
	{"session", `{"cwd":"/demo/uploader","git_branch":"retry","title":"Limit the retries"}`},
	{"observation", `{"text":"Make uploads give up after three tries."}`},
	{"fact", `{"predicate":"status","value":"green"}`},
	{"tool.call", `{"call_id":"c1","tool":"Write","input":{"file_path":"/demo/uploader/limit.py","content":"TRIES = 5\n"}}`},
	{"tool.result", `{"call_id":"c1","is_error":false}`},
	{"tool.call", `{"call_id":"c2","tool":"Bash","input":{"command":"pytest -q"}}`},
	{"tool.result", `{"call_id":"c2","exit_code":1,"output":"FAILED test_limit.py::test_three - AssertionError: 5 != 3\n1 failed, 11 passed in 3.41s"}`},
	{"tool.call", `{"call_id":"c3","tool":"Edit","input":{"file_path":"/demo/uploader/limit.py","old_string":"5","new_string":"3"}}`},
	{"tool.result", `{"call_id":"c3","is_error":false}`},
	{"tool.call", `{"call_id":"c4","tool":"Bash","input":{"command":"pytest -q"}}`},
	{"tool.result", `{"call_id":"c4","exit_code":0,"output":"12 passed in 3.29s"}`},
	{"usage", `{"model":"demo-model","input_tokens":1200,"output_tokens":90}`},
	{"message", `{"text":"All tests pass."}`},
}

// sessionEntries plays the script once. Each event has a subject and an id of its own.
func sessionEntries(random *rand.Rand) (entries []Entry) {
	session, began := fmt.Sprint(random.Uint64()), day(random.IntN(20))
	for i, line := range sessionScript {
		name := fmt.Sprint(session, "-", i)
		entries = append(entries, Entry{
			Kind: line.kind, Agent: "finch", Session: session, Subject: name, ID: name,
			ValidFrom: began.Add(time.Duration(i) * time.Second), Body: []byte(line.body),
		})
	}
	return entries
}

// recording appends n sessions in one batch.
func recording(random *rand.Rand, n int) step {
	var entries []Entry
	for range n {
		entries = append(entries, sessionEntries(random)...)
	}
	return step{"append", func(o *ordeal) error { return o.append(entries) }}
}

// recordingMuch appends enough for the deferred indexes to follow it in the background.
func recordingMuch(random *rand.Rand) step {
	entries := sessionEntries(random)
	entries[1].Body = fmt.Appendf(nil, `{"text":%q}`, strings.Repeat("Read the whole log. ", bulkBytes/16))
	return step{"append", func(o *ordeal) error { return o.append(entries) }}
}

// revising moves the first erasable event to another agent, and withdraws the last.
// So the next erasure takes revisions along with the events that it names.
func revising(random *rand.Rand) step {
	id := fmt.Sprint(random.Uint64())
	return step{"revision", func(o *ordeal) error {
		seqs := o.promise.erasable()
		return o.append([]Entry{
			{
				Kind: revision.Kind, Agent: "wren", Session: "moved", Subject: revision.Subject(seqs[0]), ID: id + "-moved",
				Body: []byte(revision.Correction("observation", []byte(`{"text":"Do all tests pass?"}`))),
			},
			{Kind: revision.Kind, Subject: revision.Subject(seqs[len(seqs)-1]), ID: id + "-withdrawn", Body: []byte(revision.Withdrawal("a test"))},
		})
	}}
}

func maskAll(json.RawMessage) json.RawMessage { return json.RawMessage(`{"text":"[REDACTED:test]"}`) }

// masking erases the first erasable event, with its revisions, and leaves a masked copy.
var masking = step{"masking", func(o *ordeal) error {
	seq := o.promise.erasable()[0]
	// An attempt that failed may have happened all the same, and another would mask the copy.
	view, err := o.ledger.View(o.t.Context())
	if err != nil {
		return err
	}
	if must(view.Event(seq, Headers)).Erased {
		o.locked(func() { o.promise = o.promise.erased() })
		return nil
	}
	return o.erase(Erasure{Seqs: []uint64{seq}, Reason: "a test", Mask: maskAll})
}}

// reading has each index catch up, as a reader does. It must work even if nothing can be written.
var reading = step{"rebuilding", func(o *ordeal) error { return readIndexes(o.t.Context(), o.ledger) }}

func readIndexes(ctx context.Context, l *Ledger) error {
	view, err := l.View(ctx)
	if err != nil {
		return err
	}
	for _, ix := range l.site.indexers {
		if _, err := view.Index(ix); err != nil {
			return fmt.Errorf("the %s index: %w", ix.Name, err)
		}
	}
	return nil
}

// agentsWork records sessions, and revises, erases and reads them in a random order.
func agentsWork(random *rand.Rand) []step {
	parts := [][]step{
		{revising(random), erasing},
		{revising(random), reading, masking},
		{recordingMuch(random), closing},
		{replaying("trail", "search")},
		{reading, closing},
		{revising(random), replaying()},
	}
	steps := []step{recording(random, 2)}
	for _, i := range random.Perm(len(parts)) {
		steps = append(append(steps, recording(random, 1)), parts[i]...)
	}
	return steps
}

// upgradeWork appends n sessions before the old indexes are rebuilt, and goes on afterwards.
// From 50 sessions on they are far behind, and are rebuilt aside.
func upgradeWork(random *rand.Rand, n int) []step {
	return []step{recording(random, n), closing, reading, revising(random), closing, recording(random, 1), masking, reading}
}
