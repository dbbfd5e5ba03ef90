package grades

import (
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{Indexer: Indexer, Tables: []func() *table.Table{gradesTable}, Knew: knewPart}

// gradeRow counts a skill's uses only if a column needs them.
type gradeRow struct {
	Skill
	withUses func() (Skill, error)
}

var gradesTable = sync.OnceValue(func() *table.Table {
	f := table.Fields[gradeRow]{
		table.Text("skill", "its name", func(r *gradeRow) string { return r.Name }),
		table.Text("grade", "A, B, C or D", func(r *gradeRow) string { return r.Grade }),
		table.Plain("score", value.Int, "the findings' weights, less credit for a passing check or a recovery", func(r *gradeRow) value.Value { return value.OfInt(int64(r.Score)) }),
		table.Text("status", "active, quarantined or trusted", func(r *gradeRow) string { return r.Status }),
		table.Lazy("findings", value.JSON, "each with its rule, weight, detail and evidence", func(r *gradeRow) (value.Value, error) {
			findings, err := rawjson.Marshal(r.Findings)
			return value.OfJSON(findings), err
		}),
		table.Lazy("uses", value.Int, "the sessions that have called it or read its file", func(r *gradeRow) (value.Value, error) {
			s, err := r.withUses()
			return value.OfInt(int64(s.Uses)), err
		}),
		table.Lazy("degraded", value.Bool, "whether enough of those failed", func(r *gradeRow) (value.Value, error) {
			s, err := r.withUses()
			return value.OfBool(s.Degraded), err
		}),
		table.Plain("no_trail", value.Bool, "whether only its text was graded", func(r *gradeRow) value.Value { return value.OfBool(r.NoTrail) }),
		table.Text("path", "its file, where it was written", func(r *gradeRow) string { return r.Path }),
		table.Text("quarantine", "the folder that it has been moved to", func(r *gradeRow) string { return r.Quarantine }),
		table.Text("sha256", "the hash of its text", func(r *gradeRow) string { return r.SHA256 }),
		table.Text("agent", "the agent whose trail it was graded against", func(r *gradeRow) string { return r.Agent }),
		table.Text("session", "that trail's session", func(r *gradeRow) string { return r.Session }),
		table.Plain("time", value.Time, "when its grade or status last changed", func(r *gradeRow) value.Value { return value.OfTime(r.Time) }),
		table.Plain("seq", value.Int, "the grade's event", func(r *gradeRow) value.Value { return value.OfSeq(r.Seq) }),
	}
	return &table.Table{
		Name: "grades", Doc: "Each skill's grade, by the witness.", Columns: f.Columns(), State: true, Key: []string{"path"},
		Compared: []string{"skill", "grade", "score", "status", "uses", "degraded"},
		Kinds:    []string{kind.Grade, kind.WitnessMoved, kind.WitnessTrust, kind.ToolCall, kind.ToolResult, kind.Config},
		Explain:  func(*table.Request) string { return "FOLD the witness's events USING INDEX grades" },
		Scan: func(r *table.Request) table.Rows {
			return func(yield func(table.Row, error) bool) {
				first, last := r.Valid.Times()
				reader, err := Open(r.View, r.Seq, last)
				if err != nil {
					yield(nil, err)
					return
				}
				for _, s := range reader.History(first) {
					withUses := sync.OnceValues(func() (Skill, error) { return reader.WithUses(s, laterOf(first, s.Time)) })
					*r.Read++
					if !yield(f.Row(gradeRow{s, withUses}), nil) {
						return
					}
				}
			}
		},
	}
})

func laterOf(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
