package ansdb_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/keep/fleet"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

// frozen is a ledger that a release wrote, with what must go on being true of it.
type frozen struct {
	dir    string
	events uint64
	head   string
	// anchored is the size of the checkpoint in before-erasure.anchor.
	anchored uint64
	// taken is an entry whose id the ledger has.
	taken   ansdb.Entry
	answers map[string][]string
	// At the question's moment the agent had the instruction of that seq, and its last check had failed.
	question    ansdb.Question
	instruction uint64
}

var format1 = frozen{
	dir: "fixtures/format1", events: 403, head: "c858a638f146d2c8a9f8a12b6d7947317ed4f1c2ad6388488185873c1f73d4dc", anchored: 248,
	taken:    ansdb.Entry{Kind: "example.odd", ID: "odd-1"},
	question: ansdb.Question{Agent: "finch", At: time.Date(2025, 3, 4, 9, 2, 30, 0, time.UTC)}, instruction: 2,
	answers: map[string][]string{
		"SELECT seq, kind, body FROM events WHERE erased OR kind = 'erase'": {"51|message|NULL", `249|erase|{"reason":"a leaked key","targets":[{"seq":51}]}`},
		"SELECT subject, valid_from, valid_to, body FROM events WHERE id = 'odd-1'": {
			`naïve 名前|0001-01-02T00:00:00Z|9999-12-31T00:00:00Z|{"a":1,"a":2.50,"big":123456789012345678901234567890,"lone":"\ud83d","text":"\u00e9é"}`,
		},
		"SELECT value, valid_from, valid_to FROM facts FOR VALID_TIME ALL WHERE subject = 'deploy'":                   {`"us"|2025-03-01T00:00:00Z|2025-03-20T00:00:00Z`},
		"SELECT value FROM facts FOR VALID_TIME AS OF '2025-03-04 09:02:30' FOR RECORD_TIME ALL WHERE subject = 'ci'": {`"green"`, `"red"`},
		"SELECT seq, verdict FROM claims WHERE session = 'retry-fix'":                                                 {"21|contradicted", "31|supported"},
		"SELECT calls, failures FROM sessions WHERE session = 'retry-fix'":                                            {"11|3"},
		"SELECT severity FROM pain FOR VALID_TIME AS OF '2025-03-04 09:02:30' WHERE agent = 'finch'":                  {"watch"},
		"SELECT skill, grade, status FROM grades ORDER BY 1":                                                          {"publish|D|active", "ship|D|trusted"},
		"SELECT iteration, resets FROM cog_state":                                                                     {"12|1"},
		"SELECT agent, status, count(*) FROM stages GROUP BY 1, 2 ORDER BY 1":                                         {"broken|failed|3", "loans|accepted|3"},
		"SELECT title FROM tasks WHERE done":                                                                          {"Write the test"},
		"SELECT count(*) FROM tool_calls":                                                                             {"44"},
		"SELECT count(*) FROM messages":                                                                               {"45"},
		"SELECT count(*) FROM usage":                                                                                  {"11"},
		"SELECT count(*) FROM wakes":                                                                                  {"3"},
		"SELECT count(*) FROM narrative":                                                                              {"14"},
		"SELECT count(*) FROM influence":                                                                              {"56"},
	},
}

func eachFrozen(t *testing.T, test func(*testing.T, frozen)) {
	for _, f := range []frozen{format1, release2} {
		t.Run(filepath.Base(f.dir), func(t *testing.T) { test(t, f) })
	}
}

func (f frozen) file(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	storetest.Check(t, err)
	return data
}

func (f frozen) copy(t *testing.T, name string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	storetest.Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(f.dir, name))))
	return dir
}

func openExisting(t *testing.T, dir string) *ansdb.DB {
	t.Helper()
	db, err := ansdb.Open(t.Context(), dir, ansdb.MustExist(), ansdb.OnWarning(func(warning string) {
		// A deep verify skips the indexes whose versions have risen since the store was frozen.
		if !strings.Contains(warning, "index was written by another release") {
			t.Error(warning)
		}
	}))
	storetest.Check(t, err)
	t.Cleanup(func() { storetest.Check(t, db.Close()) })
	return db
}

// wantIn checks that db holds the frozen events, and answers as it did.
func (f frozen) wantIn(t *testing.T, db *ansdb.DB) {
	t.Helper()
	anchor, err := ledger.OpenCheckpoint(f.file(t, "before-erasure.anchor"), string(f.file(t, "ledger.vkey")))
	storetest.Check(t, err)
	report, err := db.Verify(t.Context(), ledger.Deep(), ledger.Anchored(anchor))
	storetest.Check(t, err)
	if report.Head.Seq != f.events || report.Head.Hash.String() != f.head || report.Anchored != f.anchored {
		t.Errorf("verify reports %+v", report)
	}
	var export bytes.Buffer
	_, err = db.Export(t.Context(), &export)
	if storetest.Check(t, err); !bytes.Equal(export.Bytes(), f.file(t, "export.jsonl")) {
		t.Error("the export differs from the frozen one")
	}
	for statement, rows := range f.answers {
		storetest.Want(t, db, statement, rows...)
	}
	knew, err := db.Knew(t.Context(), f.question)
	if storetest.Check(t, err); knew.Instruction.Seq != f.instruction || knew.LastCheck.Outcome != "failed" {
		t.Errorf("the agent knew of the instruction %+v and the check %+v", knew.Instruction, knew.LastCheck)
	}
}

func TestTheFrozenStoreOpensWhole(t *testing.T) {
	eachFrozen(t, func(t *testing.T, f frozen) {
		db := openExisting(t, f.copy(t, "store"))
		f.wantIn(t, db)
		_, err := db.Replay(t.Context(), ledger.ReplayOptions{})
		storetest.Check(t, err)
		f.wantIn(t, db)
	})
}

func TestTheFrozenStoreTakesMoreEvents(t *testing.T) {
	eachFrozen(t, func(t *testing.T, f frozen) {
		dir := f.copy(t, "store")
		db, err := ansdb.Open(t.Context(), dir)
		storetest.Check(t, err)
		result, err := db.Append(t.Context(), []ansdb.Entry{f.taken, {Kind: "note"}})
		if storetest.Check(t, errors.Join(err, db.Close())); result.Duplicates != 1 || result.Head.Seq != f.events+1 {
			t.Errorf("an old id and a new event gave %+v", result)
		}
		report, err := openExisting(t, dir).Verify(t.Context(), ledger.Deep())
		if storetest.Check(t, err); report.Head != result.Head {
			t.Errorf("after reopening, the head is %+v", report.Head)
		}
	})
}

func TestTheFrozenExportRestoresWhole(t *testing.T) {
	eachFrozen(t, func(t *testing.T, f frozen) {
		dir := filepath.Join(t.TempDir(), "store")
		_, err := ansdb.Restore(t.Context(), dir, bytes.NewReader(f.file(t, "export.jsonl")))
		storetest.Check(t, err)
		f.wantIn(t, openExisting(t, dir))
	})
}

func TestTheFrozenBucketPullsWhole(t *testing.T) {
	eachFrozen(t, func(t *testing.T, f frozen) {
		storage, err := fleet.Open("file:///"+strings.TrimPrefix(filepath.ToSlash(f.copy(t, "bucket")), "/"), "")
		storetest.Check(t, err)
		db := storetest.Open(t)
		_, err = fleet.Pull(t.Context(), db, storage, fleet.PullOptions{Keys: string(f.file(t, "ledger.vkey"))})
		storetest.Check(t, err)
		f.wantIn(t, db)
	})
}

func TestTheFrozenProofHolds(t *testing.T) {
	e, checkpoint, err := ledger.VerifyProof(format1.file(t, "event.tlog-proof"), string(format1.file(t, "ledger.vkey")), format1.file(t, "event.jsonl"))
	if storetest.Check(t, err); e.Seq != 15 || !bytes.Contains(e.Body, []byte("1 failed, 11 passed")) || checkpoint.Size != format1.events {
		t.Errorf("it proves %+v in %+v", e, checkpoint)
	}
}

// The kinds of format 1 are in its store. Those that were added later start with "ans.".
func TestTheFrozenStoresHaveEveryKind(t *testing.T) {
	format, err := os.ReadFile("FORMAT.md")
	storetest.Check(t, err)
	_, table, _ := strings.Cut(string(format), "\n## Kinds\n")
	table, _, _ = strings.Cut(table, "\n#")
	listed := regexp.MustCompile("(?m)^\\| `([a-z_.]+)` \\|").FindAllStringSubmatch(table, -1)
	kindsOf := func(f frozen) []string {
		return strings.Fields(storetest.Rows(t, openExisting(t, f.copy(t, "store")), "SELECT DISTINCT kind FROM events"))
	}
	first, second, added := kindsOf(format1), kindsOf(release2), 0
	for _, match := range listed {
		kind, stored := match[1], first
		if strings.HasPrefix(kind, "ans.") {
			stored = second
			added++
		}
		if !slices.Contains(stored, kind) {
			t.Errorf("no frozen store has an event of the kind %s", kind)
		}
	}
	if len(listed) < 40 || added == 0 {
		t.Errorf("only %d kinds were found in FORMAT.md, of which %d start with ans.", len(listed), added)
	}
}
