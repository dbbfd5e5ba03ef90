package otlp_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// receive gives exports to a receiver, which is replaced after every few as a restart would.
func receive(t *testing.T, db *ansdb.DB, restartEvery int, exports ...string) {
	t.Helper()
	for run := range slices.Chunk(exports, restartEvery) {
		receiver := importer.NewReceiver(db)
		for _, export := range run {
			clean, err := rawjson.Clean([]byte(export), rawjson.MaxDepth)
			storetest.Check(t, err)
			receipt, err := receiver.Receive(t.Context(), clean)
			if err != nil || receipt != (importer.Receipt{}) {
				t.Fatalf("got %+v and %v", receipt, err)
			}
		}
	}
}

// oneByOne returns an export for each record of some exports.
func oneByOne(exports []string) (parts []string) {
	for _, export := range exports {
		clean, _ := rawjson.Clean([]byte(export), rawjson.MaxDepth)
		if clean.Kind() == rawjson.Array {
			for _, inside := range clean.Elements() {
				parts = append(parts, oneByOne([]string{string(inside)})...)
			}
		}
		for _, names := range [][3]string{{"resourceSpans", "scopeSpans", "spans"}, {"resourceLogs", "scopeLogs", "logRecords"}} {
			for _, resource := range clean.First(names[0], "batches").Elements() {
				for _, scope := range resource.First(names[1], "instrumentationLibrarySpans").Elements() {
					for _, record := range scope.Get(names[2]).Elements() {
						wrapper := rawjson.Builder{}.Raw("resource", resource.Get("resource")).Raw(names[1], fmt.Appendf(nil, `[{%q:[%s]}]`, names[2], record))
						parts = append(parts, fmt.Sprintf(`{%q:[%s]}`, names[0], wrapper.Done()))
					}
				}
			}
		}
	}
	return parts
}

func shuffled(seed uint64, exports []string) []string {
	exports = slices.Clone(exports)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(exports), func(i, j int) { exports[i], exports[j] = exports[j], exports[i] })
	return exports
}

var firstTime = regexp.MustCompile(`imeUnixNano":"\d+`)

// latestFirst keeps the order of exports with the same time, which is the order that they are read in.
func latestFirst(exports []string) []string {
	return slices.SortedStableFunc(slices.Values(exports), func(a, b string) int {
		return strings.Compare(firstTime.FindString(b), firstTime.FindString(a))
	})
}

// wantReceivedAsImported receives some exports in several orders.
func wantReceivedAsImported(t *testing.T, exports []string) {
	const never, count = 1 << 30, "SELECT count(*) FROM events"
	imported := storetest.Open(t)
	importtest.Text(t, imported, exports...)
	if storetest.Rows(t, imported, "SELECT count(*) FROM sessions") == "0" {
		t.Fatal("there is nothing to compare")
	}
	for _, c := range []struct {
		name         string
		exports      []string
		restartEvery int
	}{
		{"in order", exports, never},
		{"shuffled, with restarts", shuffled(1, exports), 1},
		{"shuffled records", shuffled(2, oneByOne(exports)), never},
		{"shuffled records, with restarts", shuffled(3, oneByOne(exports)), 7},
	} {
		t.Run(c.name, func(t *testing.T) {
			db := storetest.Open(t)
			receive(t, db, c.restartEvery, c.exports...)
			importtest.WantSameRows(t, db, imported)
			before := storetest.Rows(t, db, count)
			receive(t, db, never, exports...)
			importtest.Text(t, db, exports...)
			storetest.Want(t, db, count, before)
		})
	}
	before := storetest.Rows(t, imported, count)
	receive(t, imported, never, exports...)
	storetest.Want(t, imported, count, before)
}

func linesOf(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	storetest.Check(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestTheFixtureIsReceivedAsItIsImported(t *testing.T) {
	wantReceivedAsImported(t, linesOf(t, "../../../../fixtures/logs/otlp.jsonl"))
}

func TestRealAgentsAreReceivedAsTheyAreImported(t *testing.T) {
	for _, names := range []string{
		"claude-code/otlp-logs", "claude-code/otlp-traces", "claude-code/otlp-logs claude-code/otlp-traces", "codex/otlp-logs",
		"copilot/otlp-traces", "gemini/otlp-logs", "gemini/otlp-traces", "gemini/otlp-logs gemini/otlp-traces",
	} {
		t.Run(names, func(t *testing.T) {
			var exports []string
			for name := range strings.FieldsSeq(names) {
				exports = append(exports, linesOf(t, importtest.Capture(t, name+".jsonl"))...)
			}
			wantReceivedAsImported(t, exports)
		})
	}
}

func TestRealTracesAreReceivedAsTheyAreImported(t *testing.T) {
	for _, name := range []string{"rag_earnings_agent.json", "tempo_export_with_batches.json"} {
		t.Run(name, func(t *testing.T) {
			wantReceivedAsImported(t, []string{strings.Join(linesOf(t, filepath.Join(storetest.Samples(t), "otlp", name)), "")})
		})
	}
}

func TestALateParentDoesNotBringErasedTextBack(t *testing.T) {
	const secret = "hunter2-hunter2"
	db := storetest.Open(t)
	receiver := importer.NewReceiver(db)
	_, err := receiver.Receive(t.Context(), []byte(span(2, "b", "a", "chat", attrs{
		"gen_ai.output.messages": said("assistant", secret), "gen_ai.system_instructions": strings.Repeat(secret, 30),
	})))
	storetest.Check(t, err)
	storetest.Want(t, db, messages, "agent|"+secret)
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	erasure := ledger.Erasure{Reason: "a leak"}
	for seq := range view.Head().Seq {
		erasure.Seqs = append(erasure.Seqs, seq+1)
	}
	_, err = db.Erase(t.Context(), erasure)
	storetest.Check(t, err)

	// The parent moves its child to another session, where a long value would be stored anew.
	_, err = receiver.Receive(t.Context(), []byte(span(1, "a", "", "invoke_agent", attrs{"session.id": "s"})))
	storetest.Check(t, err)
	if bodies := storetest.Rows(t, db, "SELECT body FROM events"); strings.Contains(bodies, secret) || !strings.Contains(bodies, "invoke_agent") {
		t.Errorf("the events are:\n%s", bodies)
	}
}
