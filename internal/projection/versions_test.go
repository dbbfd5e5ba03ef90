package projection_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/golden"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/ledger"
)

// corpus returns batches with every kind of event, with revisions, and with the judge's own examples.
func corpus(t *testing.T) (batches [][]ansdb.Entry) {
	frozen, err := os.Open("../../fixtures/format1/export.jsonl")
	storetest.Check(t, err)
	defer func() { storetest.Check(t, frozen.Close()) }()
	s := &story{Rand: rand.New(rand.NewPCG(1, 1))}
	for len(s.entries) < 300 {
		s.step()
	}
	_, batches = revisedHistory(s)
	for lines := json.NewDecoder(frozen); lines.More(); {
		var e struct {
			ansdb.Entry
			From time.Time `json:"valid_from"`
		}
		storetest.Check(t, lines.Decode(&e))
		if e.ValidFrom = e.From; e.Kind != "erase" {
			batches = append(batches, []ansdb.Entry{e.Entry})
		}
	}
	examples, err := filepath.Glob("../judge/*/testdata/*.jsonl")
	if storetest.Check(t, err); len(examples) == 0 {
		t.Fatal("the judge has no examples")
	}
	for _, path := range examples {
		text, err := os.ReadFile(path)
		storetest.Check(t, err)
		var batch []ansdb.Entry
		for line := range strings.Lines(string(text)) {
			batch = append(batch, ansdb.Entry{Kind: "tool.result", Agent: "examples", Session: filepath.Base(path), ValidFrom: time.Unix(1, 0), Body: []byte(line)})
		}
		batches = append(batches, batch)
	}
	return batches
}

func digest(h hash.Hash) string { return fmt.Sprintf("%.8x", h.Sum(nil)) }

// A store rebuilds an index only when its version changes. So if the same events give
// other bytes, as after a change to a rule, users would keep the old judgement.
func TestEachIndexIsAsRecordedForItsVersion(t *testing.T) {
	const recorded = "testdata/indexes.txt"
	often := trail.Indexer(5, projection.Folds...)
	l, events := open(t, often), sha256.New()
	for _, batch := range corpus(t) {
		load(t, l, batch)
		for _, e := range batch {
			fmt.Fprintln(events, e.Kind, e.Agent, e.Session, e.ID, e.ValidFrom.UnixMicro(), string(e.Body))
		}
	}
	view, err := l.View(t.Context())
	storetest.Check(t, err)
	before, _ := os.ReadFile(recorded)
	var lines []string
	for _, ix := range projection.Indexers() {
		if ix.Name == often.Name {
			ix = often
		}
		lines = append(lines, fmt.Sprintf("%s version %d, corpus %s: %s", ix.Name, ix.Version, digest(events), indexDigest(t, view, ix.Name, ix.Version)))
		subject, _, _ := strings.Cut(lines[len(lines)-1], ":")
		if strings.Contains(string(before), subject+":") && !slices.Contains(strings.Split(string(before), "\n"), lines[len(lines)-1]) {
			t.Fatalf("the %s index has other bytes for the same events: raise its version, or that of the fold that changed", ix.Name)
		}
	}
	golden.Lines(t, recorded, lines)
}

func indexDigest(t *testing.T, view *ledger.View, name string, version uint64) string {
	reader, err := view.Index(index.Indexer[*ledger.Event]{Name: name, Version: version})
	storetest.Check(t, err)
	sum, keys := sha256.New(), 0
	for pair, err := range kv.Scan(reader, kv.Range{}) {
		storetest.Check(t, err)
		sum.Write(binenc.Writer{}.Bytes(pair.Key).Bytes(pair.Value))
		keys++
	}
	if keys == 0 {
		t.Errorf("the corpus has nothing for the %s index", name)
	}
	return digest(sum)
}
