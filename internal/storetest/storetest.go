// Package storetest has what tests of several packages need: a temporary store,
// ways to fill and query it, and the folder of real samples.
package storetest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/intake"
	"github.com/ansdb/ansdb/query"
)

// Open returns a new store, which is closed and deleted when the test ends.
func Open(t testing.TB) *ansdb.DB {
	t.Helper()
	db, err := ansdb.Open(t.Context(), filepath.Join(t.TempDir(), "store"))
	Check(t, err)
	t.Cleanup(func() { Check(t, db.Close()) })
	return db
}

// With returns a new store that holds those events.
func With(t testing.TB, events string) *ansdb.DB {
	t.Helper()
	db := Open(t)
	Append(t, db, events)
	return db
}

// Append adds events written as for "ansdb append --backfill".
func Append(t testing.TB, db *ansdb.DB, events string) {
	t.Helper()
	open := func() (*ansdb.DB, error) { return db, nil }
	_, err := intake.Append(t.Context(), strings.NewReader(events), open, intake.Options{Name: "the test's events", Zone: time.UTC, Backfill: true})
	Check(t, err)
}

// Query returns a statement's rows as text: a line for each, with | between values.
func Query(t testing.TB, db *ansdb.DB, statement string, options ...query.Option) (string, error) {
	t.Helper()
	result, err := db.Query(t.Context(), statement, options...)
	if err != nil {
		return "", err
	}
	var lines []string
	for row, err := range result.Rows() {
		if err != nil {
			return "", err
		}
		cells := make([]string, len(row))
		for i, v := range row {
			cells[i] = text(v)
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "\n"), nil
}

func text(value any) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case time.Time:
		return v.Format(time.RFC3339Nano)
	case bool, int64, float64:
		return fmt.Sprint(v)
	}
	return fmt.Sprintf("%s", value)
}

// Rows is Query for a statement that must succeed.
func Rows(t testing.TB, db *ansdb.DB, statement string, options ...query.Option) string {
	t.Helper()
	rows, err := Query(t, db, statement, options...)
	if err != nil {
		t.Fatalf("%s\nfailed: %v", statement, err)
	}
	return rows
}

// Want checks a statement's rows, each written as Query does.
func Want(t testing.TB, db *ansdb.DB, statement string, rows ...string) {
	t.Helper()
	if got, want := Rows(t, db, statement), strings.Join(rows, "\n"); got != want {
		t.Errorf("%s\ngave:\n%s\nwant:\n%s", statement, got, want)
	}
}

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Samples returns the folder of real logs, which are not ours to distribute, or
// skips the test. It is $ANSDB_SAMPLES, or shared/samples beside the checkout.
func Samples(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("ANSDB_SAMPLES")
	if dir == "" {
		_, file, _, _ := runtime.Caller(0)
		dir = filepath.Join(filepath.Dir(file), "..", "..", "..", "shared", "samples")
	}
	if _, err := os.Stat(filepath.Join(dir, "TRUTH.tsv")); err != nil {
		t.Skip("there are no real samples: set ANSDB_SAMPLES")
	}
	return dir
}
