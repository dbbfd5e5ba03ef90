package query_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/query"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

func addStatements(f *testing.F) {
	for list := range examples(scalarExamples + strings.TrimPrefix(aggregateExamples, "\n")) {
		f.Add("SELECT " + list + " FROM events")
	}
	for call := range examples(windowExamples) {
		f.Add("SELECT " + call + " FROM events")
	}
	for statement := range examples(composedExamples) {
		f.Add(statement)
	}
	for _, statement := range []string{
		"SHOW TABLES", "DESCRIBE events",
		"SELECT s.seq, ~s.seq << 2 & 7 | 1, extract(dow FROM time) FROM search('go') AS OF SEQ 9 s WHERE kind GLOB 't*' AND agent !~* '^x'",
		"WITH t AS MATERIALIZED (SELECT * FROM events) SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY seq), group_concat(ALL kind ORDER BY seq) FROM t",
		"KNEW 'finch' SESSION '0' AT '2025-07-14 23:17' AS RECORDED;",
		"DIFF sessions FOR VALID_TIME FROM '2025-03-04' TO now WHERE agent = 'finch' LIMIT 1",
		"SELECT * FROM events FOR VALID_TIME FROM 0 TO '2h ago' FOR RECORD_TIME AS OF SEQ 3 e ORDER BY 2 DESC NULLS LAST LIMIT 1, 2",
		"EXPLAIN ANALYZE SELECT DISTINCT a.*, b.body.list[-1] FROM events a LEFT JOIN events b ON b.id = a.subject WHERE a.session LIKE '0%' ESCAPE '!'",
		"SELECT agent, count(*) n FROM (SELECT * FROM tool_calls AS OF now) WHERE time > now() - INTERVAL '7d' GROUP BY 1 HAVING n IN (1, :p)",
		`SELECT CASE kind WHEN 'job' THEN -seq ELSE CAST("id" AS real) END x FROM events e WHERE NOT EXISTS (SELECT 1 FROM usage WHERE seq BETWEEN x AND e.seq) -- end`,
	} {
		f.Add(statement)
	}
}

func FuzzParse(f *testing.F) {
	addStatements(f)
	f.Fuzz(func(t *testing.T, text string) {
		statement, err := syntax.Parse(text)
		if mistake, ok := errors.AsType[*syntax.Error](err); ok {
			if mistake.Offset < 0 || mistake.Offset > len(text) || mistake.Message == "" {
				t.Errorf("the error %q is at %d, in %d bytes", mistake.Message, mistake.Offset, len(text))
			}
		} else if err != nil || statement.Query == nil && statement.Knew == nil && statement.Describe == nil && !statement.ShowTables {
			t.Errorf("got %+v, %v", statement, err)
		}
	})
}

func FuzzRun(f *testing.F) {
	addStatements(f)
	db := storetest.With(f, oneNote+birds+`
		{"kind":"tool.call","agent":"finch","session":"007","body":{"call_id":"c","tool":"Bash","input":{"command":"go test"}}}
		{"kind":"tool.result","agent":"finch","session":"007","body":{"call_id":"c","exit_code":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		result, err := db.Query(ctx, text, query.MaxMemory(1<<20), query.Param("p", 1))
		if err == nil {
			for row, rowErr := range result.Rows() {
				if err = rowErr; err == nil && len(row) != len(result.Columns()) {
					t.Fatalf("the row %v doesn't fit the columns %q", row, result.Columns())
				}
			}
		}
		if mistake, ok := errors.AsType[*query.Error](err); ok && (mistake.Offset < 0 || mistake.Offset > len(text)) {
			t.Errorf("the error %q is at %d, in %d bytes", mistake.Message, mistake.Offset, len(text))
		}
	})
}
