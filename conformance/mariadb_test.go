package conformance

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
)

// Times are seconds after epoch. MariaDB has no open periods, so never stands for one.
const (
	epoch = 1_700_000_000
	never = 2_000_000_000

	histories = 12
	events    = 150
	probes    = 1000
	validSpan = 60
)

const schema = `CREATE OR REPLACE TABLE facts (
	subject VARCHAR(8), value INT, valid_from DATETIME, valid_to DATETIME,
	PERIOD FOR valid (valid_from, valid_to), UNIQUE (subject, valid WITHOUT OVERLAPS)
) WITH SYSTEM VERSIONING`

// rivals are a system-versioned table with an application period, and a store.
type rivals struct {
	*testing.T
	maria *sql.Conn
	store *ansdb.DB
}

func (r rivals) exec(format string, args ...any) {
	r.Helper()
	_, err := r.maria.ExecContext(r.Context(), fmt.Sprintf(format, args...))
	storetest.Check(r, err)
}

func stamp(second int) string {
	return time.Unix(int64(second), 0).UTC().Format("'" + time.DateTime + "'")
}

// record gives both one event. In SQL:2011 that is a deletion, and then perhaps an insertion.
func (r rivals) record(recorded int, subject string, value, from, to int, retract bool) {
	r.exec("SET timestamp = %d", recorded)
	r.exec("DELETE FROM facts FOR PORTION OF valid FROM %s TO %s WHERE subject = '%s'", stamp(from), stamp(to), subject)
	s := facts.Statement{Key: facts.Key{Subject: subject, Predicate: "p"}, Value: value, ValidFrom: time.Unix(int64(from), 0)}
	if to != never {
		s.ValidTo = time.Unix(int64(to), 0)
	}
	event := s.Retraction
	if !retract {
		event = s.Assertion
		r.exec("INSERT INTO facts VALUES ('%s', %d, %s, %s)", subject, value, stamp(from), stamp(to))
	}
	entry, err := event()
	storetest.Check(r, err)
	entry.RecordTime = time.Unix(int64(recorded), 0)
	_, err = r.store.Append(r.Context(), []ansdb.Entry{entry}, ledger.Backfill())
	storetest.Check(r, err)
}

// axis is one time clause in both dialects, and its last instant.
type axis struct {
	clause, overlap string
	last            int
}

func randomAxis(random *rand.Rand, span int) axis {
	a := epoch + random.IntN(span+4) - 2
	b := a + 1 + random.IntN(span/2)
	switch random.IntN(8) {
	case 0:
		return axis{"ALL", "true", never - 1}
	case 1:
		return axis{"FROM " + stamp(a) + " TO " + stamp(b), "valid_from < " + stamp(b) + " AND valid_to > " + stamp(a), b - 1}
	case 2:
		return axis{"BETWEEN " + stamp(a) + " AND " + stamp(b), "valid_from <= " + stamp(b) + " AND valid_to > " + stamp(a), b}
	}
	return axis{"AS OF " + stamp(a), "valid_from <= " + stamp(a) + " AND valid_to > " + stamp(a), a}
}

// probe asks both one question, and returns how many rows they agreed on. MariaDB
// shows when a row was closed even if that was later than the question, which
// ansdb never does, and keeps rows that were opened and closed at one instant.
func (r rivals) probe(valid, known axis, condition string) int {
	rows, err := r.maria.QueryContext(r.Context(), fmt.Sprintf(`SELECT concat_ws('|', subject, value, unix_timestamp(valid_from), unix_timestamp(valid_to),
		floor(unix_timestamp(row_start)), if(row_end > %s, %d, floor(unix_timestamp(row_end))))
		FROM facts FOR SYSTEM_TIME %s WHERE %s AND %s AND row_start < row_end`, stamp(known.last), never, known.clause, valid.overlap, condition))
	storetest.Check(r, err)
	var want []string
	for rows.Next() {
		want = append(want, "")
		storetest.Check(r, rows.Scan(&want[len(want)-1]))
	}
	storetest.Check(r, rows.Err())
	statement := fmt.Sprintf(`SELECT subject, value, unixepoch(valid_from), coalesce(unixepoch(valid_to), %d), unixepoch(record_from), coalesce(unixepoch(record_to), %[1]d)
		FROM facts FOR VALID_TIME %s FOR SYSTEM_TIME %s WHERE %s`, never, valid.clause, known.clause, condition)
	got := strings.Fields(storetest.Rows(r, r.store, statement))
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		r.Fatalf("%s\nansdb:   %v\nMariaDB: %v", statement, got, want)
	}
	return len(want)
}

func TestFactsAgreeWithMariaDB(t *testing.T) {
	socket := os.Getenv("ANSDB_MARIADB_SOCKET")
	if socket == "" {
		t.Skip("there is no server: run this under .ci/with-mariadb")
	}
	pool, err := sql.Open("mysql", "root@unix("+socket+")/")
	storetest.Check(t, err)
	defer func() { storetest.Check(t, pool.Close()) }()
	r := rivals{T: t}
	r.maria, err = pool.Conn(t.Context())
	storetest.Check(t, err)
	r.exec("SET time_zone = '+00:00'")
	r.exec("CREATE OR REPLACE DATABASE conformance")
	r.exec("USE conformance")

	rows := 0
	for seed := range uint64(histories) {
		random, recorded := rand.New(rand.NewPCG(seed, 2011)), epoch
		subject := func() string { return fmt.Sprint("s", random.Uint64N(1+seed%4)) }
		r.store = storetest.Open(t)
		r.exec(schema)
		for value := range events {
			from, to := epoch+random.IntN(validSpan), never
			if random.Uint64N(3+4*seed) > 0 {
				to = from + 1 + random.IntN(1+random.IntN(12))
			}
			recorded += min(random.IntN(4), 1)
			r.record(recorded, subject(), value, from, to, random.IntN(5) == 0)
		}
		for range probes {
			condition := [...]string{"true", "subject = '" + subject() + "'"}[random.IntN(2)]
			rows += r.probe(randomAxis(random, validSpan), randomAxis(random, recorded-epoch), condition)
		}
	}
	if t.Logf("%d probes agreed, on %d rows", histories*probes, rows); rows < histories*probes {
		t.Error("too few rows to mean much")
	}
}
