package conformance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
)

const (
	// defaultSeeds is how many sets of tables each form runs on, unless ANSDB_SEEDS gives a number.
	defaultSeeds   = "5"
	queriesPerSeed = 60
)

// forms are the kinds of statement that are compared.
var forms = []struct {
	name  string
	write func(*generator, int) string
}{
	{"filters", (*generator).filter},
	{"joins", (*generator).join},
	{"using", (*generator).joinUsing},
	{"groups", (*generator).group},
	{"sets", (*generator).setOperation},
	{"windows", (*generator).window},
	{"with", (*generator).with},
	{"recursive", (*generator).recursive},
	{"correlated", (*generator).correlated},
	{"seq", (*generator).bySeq},
	{"json", (*generator).json},
}

// dottedKey matches ansdb's short form of ->>, the only syntax here that SQLite lacks.
var dottedKey = regexp.MustCompile(`((?:\w+\.)?body)\.(\w+)`)

// TestSQLiteRandomQueries gives ansdb and SQLite the same events and the same random queries.
func TestSQLiteRandomQueries(t *testing.T) {
	seeds, err := strconv.ParseUint(cmp.Or(os.Getenv("ANSDB_SEEDS"), defaultSeeds), 10, 64)
	storetest.Check(t, err)
	for number, form := range forms {
		t.Run(form.name, func(t *testing.T) {
			t.Parallel()
			conn, counts := openSQLite(t), tally{T: t}
			for seed := range seeds {
				g := &generator{random: rand.New(rand.NewPCG(seed, uint64(number)))}
				store := fillBoth(t, conn, g)
				for i := range queriesPerSeed {
					sql, ordered := form.write(g, g.random.IntN(3)), g.oneIn(4)
					if ordered {
						sql = "SELECT * FROM (" + sql + ")" + g.orderAndLimit()
					}
					_, want, err := sqliteRows(conn, dottedKey.ReplaceAllString(sql, "($1 ->> '$2')"))
					if err != nil {
						t.Fatalf("SQLite refuses %s\n%v", sql, err)
					}
					counts.check(store, fmt.Sprintf("seed %d, query %d", seed, i), sql, func(got [][]any) string {
						return rowsDifference(got, want, ordered)
					})
				}
			}
			counts.log()
		})
	}
}

// fillBoth gives SQLite and a new store the same table of events. Each kind stands for a
// small table, with the columns a, b, s and m in its bodies. No event has the kind t0.
func fillBoth(t *testing.T, conn *sqlite3.Conn, g *generator) *ansdb.DB {
	// A column converts what it is compared with, so the types must be those that ansdb has.
	storetest.Check(t, conn.Exec("DROP TABLE IF EXISTS events; CREATE TABLE events (seq INTEGER, kind TEXT, agent TEXT, session TEXT, subject TEXT, body)"))
	var entries []ansdb.Entry
	var body string
	for i := range 14 {
		if i == 0 || !g.oneIn(4) {
			body = fmt.Sprintf(`{"a":%s,"b":%s,"s":%s,"m":%s,"list":%s}`, g.literal(integer), g.literal(integer), g.literal(text), g.literal(mixed),
				g.pick("[]", "[1,2,2]", "[0,null,3]", `["a",1.5]`, `{"a":1,"b":"ab"}`))
			body = strings.NewReplacer("'", `"`, "NULL", "null").Replace(body)
		}
		e := ansdb.Entry{Kind: g.pick("t1", "t1", "t2", "t2", "t3"), Agent: g.pick("a", "b"), Session: g.pick("", "a", "ab", "B"), Subject: g.pick("", "a", "b"), Body: []byte(body)}
		entries = append(entries, e)
		storetest.Check(t, conn.Exec(fmt.Sprintf("INSERT INTO events VALUES (%d, '%s', '%s', '%s', '%s', '%s')", i+1, e.Kind, e.Agent, e.Session, e.Subject, body)))
	}
	store := storetest.Open(t)
	_, err := store.Append(t.Context(), entries)
	storetest.Check(t, err)
	return store
}

// rowsDifference says how two results differ, in values or in types, or returns "".
func rowsDifference(gotRows, wantRows [][]any, ordered bool) string {
	got, want := rowLines(gotRows), rowLines(wantRows)
	if !ordered {
		slices.Sort(got)
		slices.Sort(want)
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	if same == len(got) && same == len(want) {
		return ""
	}
	return fmt.Sprintf("got %d rows, want %d; after %d that agree:\ngot  %.300s\nwant %.300s",
		len(got), len(want), same, strings.Join(got[same:], "  "), strings.Join(want[same:], "  "))
}

func rowLines(rows [][]any) (lines []string) {
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, value := range row {
			switch v := value.(type) {
			case nil:
				cells[i] = "NULL"
			case float64:
				cells[i] = fmt.Sprintf("%.9f", v)
			default:
				cells[i] = fmt.Sprintf("%#v", v)
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}
