package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
)

const (
	// queryTimeout is far more than any query here needs, unless its plan is a bad one.
	queryTimeout = 10 * time.Second
	// failuresShown is how many of a test's failures are printed in full.
	failuresShown = 5
)

func openSQLite(t *testing.T) *sqlite3.Conn {
	t.Helper()
	conn, err := sqlite3.Open(":memory:")
	storetest.Check(t, err)
	t.Cleanup(func() { storetest.Check(t, conn.Close()) })
	return conn
}

// sqliteRows returns a statement's columns and rows. A value is nil, an int64, a float64 or a string.
func sqliteRows(conn *sqlite3.Conn, sql string) (columns []string, rows [][]any, err error) {
	statement, _, err := conn.Prepare(sql)
	if err != nil {
		return nil, nil, err
	}
	for i := range statement.ColumnCount() {
		columns = append(columns, statement.ColumnName(i))
	}
	for err == nil && statement.Step() {
		row := make([]any, len(columns))
		err = statement.Columns(row...)
		rows = append(rows, row)
	}
	return columns, rows, errors.Join(err, statement.Err(), statement.Close())
}

// storeRows returns a statement's rows, with the types that SQLite has.
func storeRows(ctx context.Context, store *ansdb.DB, sql string) (rows [][]any, err error) {
	defer func() {
		// One crash must not hide the other failures, nor which query caused it.
		if crash := recover(); crash != nil {
			err = fmt.Errorf("panic: %v", crash)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	result, err := store.Query(ctx, sql)
	if err != nil {
		return nil, err
	}
	for row, err := range result.Rows() {
		if err != nil {
			return nil, err
		}
		plain := make([]any, len(row))
		for i, value := range row {
			plain[i] = asInSQLite(value)
		}
		rows = append(rows, plain)
	}
	return rows, nil
}

// asInSQLite makes a boolean 0 or 1, a JSON scalar its plain value, and other JSON text.
func asInSQLite(value any) any {
	switch v := value.(type) {
	case bool:
		if v {
			return int64(1)
		}
		return int64(0)
	case json.RawMessage:
		var decoded any
		if strings.IndexAny(string(v), "[{") == 0 || json.Unmarshal(v, &decoded) != nil {
			return string(v)
		}
		if whole, err := json.Number(v).Int64(); err == nil {
			return whole
		}
		return asInSQLite(decoded)
	}
	return value
}

// tally counts how a test's queries ended.
type tally struct {
	*testing.T
	agreed, refused, differed int
	spent, slowest            time.Duration
}

// check runs a query in the store. difference says how the rows are wrong, or is "".
func (t *tally) check(store *ansdb.DB, label, sql string, difference func(rows [][]any) string) {
	t.Helper()
	started := time.Now()
	rows, err := storeRows(t.Context(), store, sql)
	took := time.Since(started)
	t.spent += took
	t.slowest = max(t.slowest, took)
	if err != nil {
		t.refused++
		t.fail(label, sql, err.Error())
	} else if problem := difference(rows); problem != "" {
		t.differed++
		t.fail(label, sql, problem)
	} else {
		t.agreed++
	}
}

func (t *tally) fail(label, sql, problem string) {
	t.Helper()
	if t.refused+t.differed <= failuresShown {
		t.Errorf("%s\n%s\n%.1500s", label, sql, problem)
	}
}

func (t *tally) log() {
	t.Helper()
	t.Logf("%d queries: %d agree, %d differ, %d refused or timed out; %s in ansdb, the slowest %s",
		t.agreed+t.differed+t.refused, t.agreed, t.differed, t.refused, t.spent.Round(time.Millisecond), t.slowest.Round(time.Millisecond))
}
