package query_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/query"
)

const changingFacts = `{"kind":"fact","agent":"finch","subject":"same","record_time":10,"body":{"predicate":"p","value":1}}
	{"kind":"fact","agent":"finch","subject":"gone","record_time":10,"body":{"predicate":"p","value":[1]}}
	{"kind":"fact","agent":"finch","subject":"late","record_time":10,"body":{"predicate":"p","value":"old"}}
	{"kind":"fact","agent":"finch","subject":"same","record_time":30,"body":{"predicate":"p","value":1,"confidence":0.5}}
	{"kind":"fact.retract","agent":"finch","subject":"gone","record_time":30,"body":{"predicate":"p"}}
	{"kind":"fact","agent":"finch","subject":"late","record_time":30,"valid_from":15,"body":{"predicate":"p","value":"new","source":"audit"}}
	{"kind":"fact","agent":"wren","subject":"new","record_time":30,"body":{"predicate":"p","value":null}}`

func TestDiffOfFacts(t *testing.T) {
	db := storetest.With(t, changingFacts)
	storetest.Want(t, db, "DIFF facts FROM 20 TO 40 ORDER BY subject",
		"finch|gone|p|removed|[1]|NULL", `finch|late|p|changed|"old"|"new"`, "wren|new|p|added|NULL|null")
	storetest.Want(t, db, "DIFF facts FROM 40 TO 20 WHERE agent = 'wren'", "wren|new|p|removed|null|NULL")
	storetest.Want(t, db, "DIFF facts FOR VALID_TIME FROM 20 TO 40 WHERE subject = 'late'")
	storetest.Want(t, db, "DIFF facts FROM SEQ 3 TO SEQ 6 WHERE after = 'new' AND source = 'audit'", `finch|late|p|changed|"old"|"new"`)
	storetest.Want(t, db, "DIFF facts FROM 5 TO 20 WHERE change = 'added' ORDER BY 2 DESC LIMIT 1", "finch|same|p|added|NULL|1")
	storetest.Want(t, db, "EXPLAIN DIFF facts FROM 5 TO 20 WHERE subject = 'x'", "COMPARE at two times: SEARCH facts USING INDEX facts (subject = 'x')")
	if _, err := storetest.Query(t, db, "DIFF facts FROM 20 TO 40", query.MaxMemory(500)); err == nil || !strings.Contains(err.Error(), "--max-memory") {
		t.Errorf("with little memory: got %v", err)
	}
}

func TestDiffOfOtherTables(t *testing.T) {
	db := storetest.With(t, ran(10, "s", "Read", "{}", "ok", "")+ran(20, "s", "Bash", "{}", "failed", "")+ran(30, "t", "Edit", "{}", "ok", ""))
	for statement, want := range map[string]string{
		"DIFF tool_calls FOR VALID_TIME FROM 20 TO 40":                                  "3|changed|{ 5|added|NULL",
		"DIFF tool_calls FOR VALID_TIME FROM 20 TO 40 WHERE before.outcome = 'running'": "3|changed|{",
		"DIFF tool_calls FOR VALID_TIME FROM 20 TO 40 WHERE session = 't'":              "5|added|NULL",
		"DIFF sessions FOR VALID_TIME FROM 15 TO 25 WHERE after.failures = 1":           "finch|s|changed|{",
		"DIFF events FROM SEQ 6 TO SEQ 5":                                               "6|removed|{",
	} {
		rows, starts := strings.Split(storetest.Rows(t, db, statement), "\n"), strings.Fields(want)
		for i := range rows {
			if len(rows) != len(starts) || !strings.HasPrefix(rows[i], starts[i]) {
				t.Errorf("%s\ngave %q, want rows that start with %q", statement, rows, starts)
			}
		}
	}
	result, err := db.Query(t.Context(), "DIFF tool_calls FROM 20 TO now")
	storetest.Check(t, err)
	for _, err := range result.Rows() {
		storetest.Check(t, err)
	}
	if notes := strings.Join(result.Notes(), ""); !strings.Contains(notes, "DIFF tool_calls FOR VALID_TIME") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestFactsTable(t *testing.T) {
	db := storetest.With(t, changingFacts)
	storetest.Want(t, db, "SELECT subject, value, confidence, tags FROM facts WHERE value = 1 OR value = 'new' ORDER BY 1", `late|"new"|NULL|[]`, "same|1|0.5|[]")
	storetest.Want(t, db, "SELECT value, unixepoch(valid_from), unixepoch(valid_to), unixepoch(record_from), unixepoch(record_to) "+
		"FROM facts FOR VALID_TIME ALL FOR RECORD_TIME ALL WHERE subject = 'late' ORDER BY record_from, valid_from",
		`"old"|10|NULL|10|30`, `"old"|10|15|30|NULL`, `"new"|15|NULL|30|NULL`)
	storetest.Want(t, db, "SELECT count(*) FROM facts WHERE subject = NULL", "0")
	storetest.Want(t, db, "SELECT e.seq, f.value FROM events e JOIN facts AS OF e.record_time f ON f.subject = e.subject WHERE e.subject = 'late'", `3|"old"`, `6|"new"`)
}

func TestKnewHasTheFactsAsBelievedThen(t *testing.T) {
	db := storetest.With(t, changingFacts)
	for second, want := range map[int64]string{5: "", 20: `gone=[1] late="old" same=1 `, 30: `late="new" same=1 `} {
		k, err := db.Knew(t.Context(), query.Question{Agent: "finch", At: time.Unix(second, 0)})
		storetest.Check(t, err)
		got := ""
		for _, f := range k.Facts {
			got += f.Subject + "=" + string(f.Value) + " "
		}
		if got != want || k.Facts == nil {
			t.Errorf("at %d: got %q, want %q", second, got, want)
		}
	}
}
