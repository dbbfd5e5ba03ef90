package query_test

import (
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

const birds = `
{"kind":"job","agent":"wren","id":"j1","body":{"cost":5}}
{"kind":"job","agent":"finch","id":"j2","body":{"cost":2}}
{"kind":"job","agent":"wren","id":"j3","body":{"cost":null}}
{"kind":"done","agent":"wren","subject":"j1","body":{"cost":5.0,"job":1}}
{"kind":"done","agent":"kite","subject":"j1","body":{"cost":"free","job":1}}
{"kind":"done","agent":"finch","subject":"j9","body":{"cost":10}}`

// wantBirds checks each line's statement, whose rows are written with a space between them.
func wantBirds(t *testing.T, lines string) {
	t.Helper()
	db := storetest.With(t, birds)
	for statement, rows := range examples(lines) {
		storetest.Want(t, db, statement, strings.Fields(rows)...)
	}
}

func TestOrderingAndLimits(t *testing.T) {
	wantBirds(t, `
		SELECT seq FROM events ORDER BY body.cost                       => 3 2 1 4 6 5
		SELECT seq FROM events ORDER BY body.cost DESC                  => 5 6 1 4 2 3
		SELECT seq FROM events ORDER BY body.cost NULLS LAST            => 2 1 4 6 5 3
		SELECT seq FROM events ORDER BY body.cost DESC NULLS FIRST      => 3 5 6 1 4 2
		SELECT seq, agent FROM events ORDER BY 2, 1 DESC LIMIT 3        => 6|finch 2|finch 5|kite
		SELECT -seq AS seq FROM events ORDER BY seq LIMIT 2             => -6 -5
		SELECT seq FROM events ORDER BY agent DESC LIMIT 1 OFFSET 1     => 3
		SELECT seq FROM events ORDER BY seq DESC LIMIT 2                => 6 5
		SELECT seq FROM events LIMIT 4, 1                               => 5
		SELECT seq FROM events LIMIT -1 OFFSET '4'                      => 5 6
		SELECT seq FROM events LIMIT 0                                  =>
		SELECT seq FROM events ORDER BY id LIMIT 9223372036854775807 OFFSET 5 => 3
		SELECT DISTINCT body.cost FROM events                           => 5 2 NULL free 10
		SELECT DISTINCT agent FROM events ORDER BY agent LIMIT 1 OFFSET 1 => kite
		select 1 where null;;                                           =>
	`)
}

func TestGrouping(t *testing.T) {
	wantBirds(t, `
		SELECT agent, count(*) FROM events GROUP BY agent                          => finch|2 kite|1 wren|3
		SELECT body.cost, count(*) FROM events GROUP BY 1                          => NULL|1 2|1 5|2 10|1 free|1
		SELECT upper(kind) AS k, count(DISTINCT agent) FROM events GROUP BY k      => DONE|3 JOB|2
		SELECT agent, count(*) AS n FROM events GROUP BY agent HAVING n >= 2 ORDER BY n DESC => wren|3 finch|2
		SELECT agent FROM events GROUP BY agent ORDER BY sum(seq), agent DESC      => kite wren finch
		SELECT kind, agent, max(seq) FROM events GROUP BY kind                     => done|finch|6 job|wren|3
		SELECT count(*) FROM events GROUP BY agent, kind HAVING agent = 'wren'     => 1 2
		SELECT DISTINCT count(*) FROM events GROUP BY kind                         => 3
		SELECT count(*), sum(seq), agent FROM events WHERE 0                       => 0|NULL|NULL
		SELECT count(*) FROM events WHERE 0 GROUP BY agent                         =>
		SELECT count(*) FROM events HAVING count(*) > 6                            =>
		SELECT count(*)                                                            => 1
	`)
}

func TestJoins(t *testing.T) {
	wantBirds(t, `
		SELECT j.seq, d.seq FROM events j JOIN events d ON d.subject = j.id AND j.kind = 'job'      => 1|4 1|5
		SELECT d.seq, j.agent FROM events d INNER JOIN events j ON j.seq = d.body.job              => 4|wren 5|wren
		SELECT d.seq, j.seq FROM events d LEFT JOIN events j ON j.id = d.subject WHERE d.seq > 3   => 4|1 5|1 6|NULL
		SELECT j.seq, d.seq FROM events j LEFT JOIN events d ON d.subject = j.id AND d.agent = 'kite' WHERE j.kind = 'job' => 1|5 2|NULL 3|NULL
		SELECT j.seq FROM events j LEFT JOIN events d ON d.subject = j.id WHERE j.kind = 'job' AND d.agent = 'kite' => 1
		SELECT j.seq FROM events j LEFT OUTER JOIN events d ON d.subject = j.id WHERE d.seq IS NULL => 2 3
		SELECT count(*), count(b.seq) FROM events a LEFT JOIN events b ON a.seq = 1                => 11|6
		SELECT a.seq, b.seq FROM events a, events b WHERE a.body.cost = b.body.cost AND a.seq <= b.seq AND a.agent = 'wren' => 1|1 1|4 4|4
		SELECT count(*) FROM events a CROSS JOIN events b JOIN events c ON c.seq > a.seq + b.seq   => 20
		SELECT a.seq, b.seq FROM events a LEFT JOIN events b ON b.body.job = a.seq ORDER BY b.seq DESC, a.seq LIMIT 3 => 1|5 1|4 2|NULL
	`)
}

func TestSubqueries(t *testing.T) {
	wantBirds(t, `
		SELECT seq FROM events WHERE id IN (SELECT subject FROM events WHERE kind = 'done')         => 1
		SELECT seq FROM events WHERE seq NOT IN (SELECT body.job FROM events)                      =>
		SELECT seq FROM events e WHERE seq = (SELECT max(seq) FROM events WHERE agent = e.agent)   => 4 5 6
		SELECT seq FROM events e WHERE NOT EXISTS (SELECT * FROM events WHERE agent = e.agent AND seq < e.seq) => 1 2 5
		SELECT seq FROM events e WHERE 'done' IN (SELECT kind FROM events WHERE seq = e.seq + 2)   => 2 3 4
		SELECT (SELECT seq FROM events WHERE 0), (SELECT agent FROM events ORDER BY agent)         => NULL|finch
		SELECT (SELECT count(*) FROM (SELECT 1 FROM events WHERE seq < e.seq)) FROM events e LIMIT 3 => 0 1 2
		SELECT agent, (SELECT min(seq) FROM events WHERE agent = e.agent) FROM events e GROUP BY 1 => finch|2 kite|5 wren|1
		SELECT seq * 2 AS twice FROM events WHERE EXISTS (SELECT 1 WHERE twice > 8)                => 10 12
		SELECT max(n) FROM (SELECT count(*) AS n FROM events GROUP BY agent)                       => 3
		SELECT e.seq FROM events e JOIN (SELECT agent, count(*) n FROM events GROUP BY 1) c ON c.agent = e.agent WHERE n = 2 => 2 6
		SELECT b.cost FROM (SELECT body AS b FROM events ORDER BY seq DESC LIMIT 2) WHERE b.job    => free
	`)
}

func TestNamesOfResultColumns(t *testing.T) {
	db := storetest.With(t, birds)
	for statement, want := range examples(`
		SELECT SEQ, e.kind, body.a[0], 1  +  2, 3 AS "order", 4 four FROM events e => seq|kind|body.a[0]|1  +  2|order|four
		SELECT a.seq, b.seq, 1 AS x, 2 AS X FROM events a, events b                => seq|b.seq|x|X_2
		SELECT b.*, * FROM (SELECT 1 AS x) a, (SELECT 2 AS y) b                    => y|x|b.y`) {
		result, err := db.Query(t.Context(), statement)
		storetest.Check(t, err)
		if got := strings.Join(result.Columns(), "|"); got != want {
			t.Errorf("%s has the columns %s, want %s", statement, got, want)
		}
	}
}

func TestResultReadsOneSnapshot(t *testing.T) {
	db := storetest.With(t, birds)
	result, err := db.Query(t.Context(), "SELECT (SELECT count(*) FROM events WHERE seq >= e.seq) FROM events e")
	storetest.Check(t, err)
	left := int64(6)
	for row, err := range result.Rows() {
		if err != nil || row[0] != left {
			t.Fatalf("got %v, %v, want %d", row, err, left)
		}
		storetest.Append(t, db, `{"kind":"late"}`)
		left--
	}
	if left != 0 {
		t.Errorf("%d rows are missing", left)
	}
}
