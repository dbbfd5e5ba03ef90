package conformance

import (
	"cmp"
	"compress/gzip"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
)

// sampledQueries is how many queries of each file run, unless ANSDB_SQLLOGICTEST is "all".
const sampledQueries = 150

// TestSQLiteLogicTest runs the queries of sqllogictest files, and checks the results that the files give.
func TestSQLiteLogicTest(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(storetest.Samples(t), "sqllogictest", "*.gz"))
	storetest.Check(t, err)
	if len(paths) == 0 {
		t.Skip("the samples have no sqllogictest files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			statements, queries := parseLogicTest(t, readGzip(t, path))
			conn := openSQLite(t)
			for _, statement := range statements {
				storetest.Check(t, conn.Exec(statement))
			}
			store, subqueries := storeTables(t, conn)
			if os.Getenv("ANSDB_SQLLOGICTEST") != "all" {
				rand.New(rand.NewPCG(1, 1)).Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
				queries = queries[:min(sampledQueries, len(queries))]
			}
			counts := tally{T: t}
			for _, q := range queries {
				counts.check(store, q.sql, readFromEvents(q.sql, subqueries), q.difference)
			}
			counts.log()
		})
	}
}

func readGzip(t *testing.T, path string) string {
	file, err := os.Open(path)
	storetest.Check(t, err)
	defer func() { storetest.Check(t, file.Close()) }()
	reader, err := gzip.NewReader(file)
	storetest.Check(t, err)
	text, err := io.ReadAll(reader)
	storetest.Check(t, err)
	return string(text)
}

// logicQuery is a "query" record.
type logicQuery struct {
	sql   string
	types string // I, R or T for each column
	order string // nosort, rowsort or valuesort
	// want has a line for each value, or one line with their count and hash.
	want []string
}

// parseLogicTest returns the records that apply to SQLite.
func parseLogicTest(t *testing.T, text string) (statements []string, queries []logicQuery) {
	for record := range strings.SplitSeq(text, "\n\n") {
		lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(record), "\n"), func(line string) bool {
			return line == "" || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "hash-threshold")
		})
		applies := true
		for len(lines) > 0 && (strings.HasPrefix(lines[0], "skipif ") || strings.HasPrefix(lines[0], "onlyif ")) {
			words := strings.Fields(lines[0])
			applies = applies && (words[0] == "onlyif") == (words[1] == "sqlite")
			lines = lines[1:]
		}
		if !applies || len(lines) == 0 {
			continue
		}
		words := strings.Fields(lines[0])
		sql, result, _ := strings.Cut(strings.Join(lines[1:], "\n"), "\n----")
		switch {
		case lines[0] == "statement ok":
			statements = append(statements, sql)
		case words[0] == "query" && len(words) >= 3:
			queries = append(queries, logicQuery{sql: sql, types: words[1], order: words[2], want: strings.Split(result, "\n")[1:]})
		default:
			t.Fatalf("an unknown record: %s", lines[0])
		}
	}
	return statements, queries
}

// storeTables stores each row as an event whose kind is its table's name. It returns,
// for each table, a subquery that reads it back.
func storeTables(t *testing.T, conn *sqlite3.Conn) (*ansdb.DB, map[string]string) {
	_, tables, err := sqliteRows(conn, "SELECT name FROM sqlite_master WHERE type = 'table'")
	storetest.Check(t, err)
	var entries []ansdb.Entry
	subqueries := map[string]string{}
	for _, table := range tables {
		name := table[0].(string)
		columns, rows, err := sqliteRows(conn, "SELECT * FROM "+name)
		storetest.Check(t, err)
		for _, row := range rows {
			members := map[string]any{}
			for i, column := range columns {
				members[column] = row[i]
			}
			body, err := json.Marshal(members)
			storetest.Check(t, err)
			entries = append(entries, ansdb.Entry{Kind: name, Body: body})
		}
		for i, column := range columns {
			columns[i] = "body." + column + " AS " + column
		}
		subqueries[name] = fmt.Sprintf("(SELECT %s FROM events WHERE kind = '%s')", strings.Join(columns, ", "), name)
	}
	store := storetest.Open(t)
	_, err = store.Append(t.Context(), entries)
	storetest.Check(t, err)
	return store, subqueries
}

// tableName matches a table's name, and the dot or the start of the alias that follows it.
var tableName = regexp.MustCompile(`\b(t\d+|tab\d)\b(\.|\s+AS\b|\s+cor\d)?`)

// readFromEvents puts each table's subquery in its place.
func readFromEvents(sql string, subqueries map[string]string) string {
	return tableName.ReplaceAllStringFunc(sql, func(match string) string {
		parts := tableName.FindStringSubmatch(match)
		name, after := parts[1], parts[2]
		if after == "." {
			return match
		}
		return subqueries[name] + cmp.Or(after, " AS "+name)
	})
}

func (q logicQuery) difference(rows [][]any) string {
	cells := make([][]string, len(rows))
	for i, row := range rows {
		if len(row) != len(q.types) {
			return fmt.Sprintf("got %d columns, want %d", len(row), len(q.types))
		}
		for j, value := range row {
			cells[i] = append(cells[i], logicCell(value, q.types[j]))
		}
	}
	if q.order == "rowsort" {
		slices.SortFunc(cells, slices.Compare)
	}
	values := slices.Concat(cells...)
	if q.order == "valuesort" {
		slices.Sort(values)
	}
	hashed := fmt.Sprintf("%d values hashing to %x", len(values), md5.Sum([]byte(strings.Join(values, "\n")+"\n")))
	if slices.Equal(q.want, values) || slices.Equal(q.want, []string{hashed}) {
		return ""
	}
	return fmt.Sprintf("want %q\ngot %s: %q", q.want, hashed, values)
}

// logicCell writes a value as sqllogictest does in a column of that type.
func logicCell(value any, columnType byte) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case int64:
		if columnType == 'R' {
			return fmt.Sprintf("%d.000", v)
		}
	case float64:
		if columnType == 'I' {
			return fmt.Sprint(int64(v))
		}
		return fmt.Sprintf("%.3f", v)
	}
	return cmp.Or(fmt.Sprint(value), "(empty)")
}
