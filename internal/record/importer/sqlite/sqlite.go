// Package sqlite reads an agent's SQLite database, also while the agent has it open. It
// never writes to the database or its WAL, and makes no file beside them.
package sqlite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format reads one tool's database. An event's Line is the rowid of its row.
type Format interface {
	// Name and Version are as in format.Format.
	Name() string
	Version() int64
	// Knows reports whether the database has the tables and columns that it needs.
	Knows(db *DB) bool
	// ReadDatabase is format.Format's Read. The source has no Text.
	ReadDatabase(db *DB, source format.Source, sink format.Sink) error
}

// lockWait is how long a writer's lock is waited for.
const lockWait = 3 * time.Second

// ErrUnreadable marks a database that is locked, half written or damaged.
var ErrUnreadable = errors.New("the database can't be read")

// IsDatabase reports whether a file that starts with head is one of SQLite's.
func IsDatabase(head []byte) bool { return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) }

// DB is one snapshot of a database.
type DB struct {
	conn *sqlite3.Conn
	// columns has the names of each table's columns.
	columns map[string][]string
	// scratch is the folder of a copy, or "".
	scratch string
}

// Open opens the database at path, which starts with head.
func Open(ctx context.Context, path string, head []byte) (*DB, error) {
	// SQLite looks for the WAL beside the file that a link leads to.
	path, err := filepath.EvalSymlinks(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	db := &DB{columns: map[string][]string{}}
	err = db.connect(path, head)
	if err == nil {
		db.conn.SetInterrupt(ctx)
		err = db.begin()
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// connect keeps SQLite from making the -wal and -shm files, as even a reader otherwise does.
// Where one is missing, no program has the database open.
func (db *DB) connect(path string, head []byte) (err error) {
	const readVersionAt, walVersion = 19, 2
	exists := func(suffix string) bool {
		_, err := os.Stat(path + suffix)
		return err == nil
	}
	options := ""
	switch {
	case len(head) <= readVersionAt || head[readVersionAt] != walVersion:
	case !exists("-wal"):
		options = "?immutable=1"
	case !exists("-shm"):
		path, err = db.copyAside(path)
	}
	if err != nil {
		return err
	}
	address := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + options
	db.conn, err = sqlite3.OpenFlags(address, sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return unreadable(err)
	}
	return nil
}

// copyAside copies a database and its WAL to a private folder, and returns the copy's path.
func (db *DB) copyAside(path string) (copied string, err error) {
	db.scratch, err = os.MkdirTemp("", "ansdb-import-")
	if err != nil {
		return "", err
	}
	copied = filepath.Join(db.scratch, "copy.db")
	return copied, errors.Join(copyFile(path, copied), copyFile(path+"-wal", copied+"-wal"))
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	out, err := os.Create(to)
	if err != nil {
		return errors.Join(err, in.Close())
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, in.Close(), out.Close())
}

func (db *DB) begin() error {
	err := db.conn.BusyTimeout(lockWait)
	if err == nil {
		err = db.conn.Exec("BEGIN")
	}
	if err != nil {
		return unreadable(err)
	}
	const list = `SELECT t.name AS "table", c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.rootpage > 0`
	for row, err := range db.Rows(list) {
		if err != nil {
			return err
		}
		table := row.Get("table").Text()
		db.columns[table] = append(db.columns[table], row.Get("name").Text())
	}
	return nil
}

// Close ends the snapshot.
func (db *DB) Close() {
	_ = db.conn.Close() // It was only read.
	if db.scratch != "" {
		_ = os.RemoveAll(db.scratch)
	}
}

// Has reports whether there is a table with those columns.
func (db *DB) Has(table string, columns ...string) bool {
	has := db.columns[table]
	return has != nil && !slices.ContainsFunc(columns, func(name string) bool { return !slices.Contains(has, name) })
}

// Rows yields each row of a query as a JSON object, without its nulls. So a reader needn't
// know which columns a version of its tool has.
func (db *DB) Rows(query string, args ...string) iter.Seq2[rawjson.Value, error] {
	return func(yield func(rawjson.Value, error) bool) {
		statement, _, err := db.conn.Prepare(query)
		if err != nil {
			yield(nil, unreadable(err))
			return
		}
		defer func() { _ = statement.Close() }() // It repeats the error of the last step.
		for i, arg := range args {
			err = errors.Join(err, statement.BindText(i+1, arg))
		}
		for err == nil && statement.Step() {
			if !yield(rowOf(statement), nil) {
				return
			}
		}
		if err := errors.Join(err, statement.Err()); err != nil {
			yield(nil, unreadable(err))
		}
	}
}

// All returns the rows of a query that has few.
func (db *DB) All(query string, args ...string) (rows []rawjson.Value, err error) {
	for row, err := range db.Rows(query, args...) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func rowOf(statement *sqlite3.Stmt) rawjson.Value {
	var row rawjson.Builder
	for i := range statement.ColumnCount() {
		name := statement.ColumnName(i)
		switch statement.ColumnType(i) {
		case sqlite3.INTEGER:
			row = row.Int(name, statement.ColumnInt64(i))
		case sqlite3.FLOAT:
			// JSON has no infinity.
			number := max(min(statement.ColumnFloat(i), math.MaxFloat64), -math.MaxFloat64)
			row = row.Raw(name, strconv.AppendFloat(nil, number, 'f', -1, 64))
		case sqlite3.TEXT, sqlite3.BLOB:
			row = row.Raw(name, rawjson.Quote(statement.ColumnText(i)))
		default:
		}
	}
	return row.Done()
}

func unreadable(err error) error {
	why := strings.TrimPrefix(err.Error(), "sqlite3: ")
	switch {
	case errors.Is(err, sqlite3.INTERRUPT):
		return context.Canceled
	case errors.Is(err, sqlite3.BUSY):
		why = "another program has it locked, so try again later"
	case errors.Is(err, sqlite3.READONLY):
		why = "a write to it was cut short, which its own program mends on opening it"
	}
	return fmt.Errorf("%w: %s", ErrUnreadable, why)
}

// RowID returns the rowid that a query has named "rowid".
func RowID(row rawjson.Value) int {
	id, _ := row.Get("rowid").Int()
	return int(id)
}
