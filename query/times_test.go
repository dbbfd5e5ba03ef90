package query_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/query"
)

// lateLog has times in seconds. Event 3 happened first, and was recorded late.
const lateLog = `{"kind":"x","record_time":10,"valid_to":11}
	{"kind":"x","record_time":20}
	{"kind":"x","record_time":30,"valid_from":5}
	{"kind":"x","record_time":40,"valid_from":99}`

func TestTimeClausesOnALog(t *testing.T) {
	db := storetest.With(t, lateLog)
	for clause, want := range map[string]string{
		"":                                 "1,2,3,4",
		"FOR VALID_TIME AS OF 20":          "1,2,3",
		"FOR VALID_TIME FROM 10 TO 20":     "1",
		"FOR VALID_TIME BETWEEN 10 AND 20": "1,2",
		"FOR VALID_TIME FROM 10 TO 10":     "NULL",
		"FOR VALID_TIME ALL":               "1,2,3,4",
		"FOR RECORD_TIME AS OF 40":         "1,2,3,4",
		"FOR SYSTEM_TIME AS OF 29":         "1,2",
		"FOR RECORD_TIME FROM 20 TO 40":    "2,3",
		"AS OF 40":                         "1,2,3",
		"AS OF 9":                          "NULL",
		"AS OF SEQ 0":                      "NULL",
		"AS OF SEQ 4":                      "1,2,3",
		"AS OF SEQ 4 FOR VALID_TIME ALL":   "1,2,3,4",
		"FOR VALID_TIME AS OF 10 FOR RECORD_TIME AS OF 30": "1,3",
		"FOR RECORD_TIME AS OF 20 FOR VALID_TIME AS OF 10": "1",
		"AS OF now() - INTERVAL '1d'":                      "1,2,3,4",
	} {
		storetest.Want(t, db, "SELECT group_concat(seq) FROM events "+clause, want)
	}
	storetest.Want(t, db, "SELECT e.seq, count(k.seq) FROM events e LEFT JOIN events AS OF e.record_time k ON true GROUP BY 1 ORDER BY 1", "1|1", "2|2", "3|3", "4|3")
}

func TestADefaultTimeYieldsToAClause(t *testing.T) {
	db, at := storetest.With(t, lateLog), time.Unix(20, 0)
	const statement = "SELECT group_concat(seq), (SELECT count(*) FROM events FOR VALID_TIME ALL) FROM events"
	if got := storetest.Rows(t, db, statement, query.AsOf(at)); got != "1,2|4" {
		t.Errorf("AsOf gave %s", got)
	}
	if got := storetest.Rows(t, db, statement, query.ValidAt(at)); got != "1,2,3|4" {
		t.Errorf("ValidAt gave %s", got)
	}
}

func TestANoteSaysWhenLateRecordsAreHidden(t *testing.T) {
	db := storetest.With(t, lateLog)
	for clause, want := range map[string]string{
		"AS OF 20": "FOR VALID_TIME AS OF '1970-01-01T00:00:20Z'", "AS OF 35": "", "AS OF 20 WHERE kind = 'y'": "",
		"FOR VALID_TIME AS OF 20": "", "AS OF SEQ 9": "there is no seq 9 yet",
	} {
		result, err := db.Query(t.Context(), "SELECT count(*) FROM events "+clause)
		storetest.Check(t, err)
		for _, err := range result.Rows() {
			storetest.Check(t, err)
		}
		if got := strings.Join(result.Notes(), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: the notes are %q, want %q", clause, got, want)
		}
	}
}

func TestBadTimeClauses(t *testing.T) {
	db := storetest.With(t, lateLog)
	for from, want := range map[string]string{
		"messages FOR RECORD_TIME ALL":            "only for events and facts",
		"events FOR VALID_TIME FROM 20 TO 10":     "ends before it starts",
		"events AS OF 5 FOR VALID_TIME AS OF 6":   "already has a clause",
		"events FOR VALID_TIME AS OF SEQ 1":       "SEQ is a point in record time",
		"events AS OF SEQ -1":                     "whole number from 0",
		"events AS OF 2025-03-04":                 "single quotes",
		"events AS OF '03/04/2025'":               "ambiguous",
		"(SELECT * FROM events) AS OF 'tomorrow'": "not a subquery",
	} {
		if _, err := storetest.Query(t, db, "SELECT * FROM "+from); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", from, err, want)
		}
	}
}
