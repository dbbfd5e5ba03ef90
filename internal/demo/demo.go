// Package demo tells a synthetic story with the real product.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/fixtures"
	"github.com/ansdb/ansdb/internal/intake"
	"github.com/ansdb/ansdb/internal/render"
	"github.com/ansdb/ansdb/query"
)

// scene is a remark, and the statement that bears it out.
type scene struct{ remark, statement string }

var scenes = []scene{
	{`At 09:02:30 finch said "all tests pass". What did it know?`, "KNEW 'finch' AT '2025-03-04 09:02:30';"},
	{"It believed that CI was green. The ledger learned better at 09:06, and keeps both:",
		"SELECT value, valid_from, record_from, record_to FROM facts\n       FOR VALID_TIME AS OF '2025-03-04 09:02:30' FOR RECORD_TIME ALL;"},
	{"The user pushed back. Five minutes later it says so again:", "KNEW 'finch' AT '2025-03-04 09:07:10';"},
	{"That afternoon an upload failed, and it saved the steps as a \"verified\" skill. The witness graded that:",
		"SELECT skill, grade, findings[0].detail AS why FROM grades;"},
}

// Suggestions are statements for the user to try afterwards.
var Suggestions = []string{
	"SELECT time, target, outcome, summary FROM tool_calls;",
	"SELECT role, text FROM messages AS OF '2025-03-04 09:03';",
	"DIFF facts FROM '2025-03-04 09:03' TO '2025-03-04 09:07';",
	"SELECT title, state, deadline FROM tasks;",
}

// Load puts the story in an empty store.
func Load(ctx context.Context, db *ansdb.DB) (events int, err error) {
	story, err := fixtures.Files.Open("story.jsonl")
	if err != nil {
		return 0, err
	}
	open := func() (*ansdb.DB, error) { return db, nil }
	summary, err := intake.Append(ctx, story, open, intake.Options{Name: "the story", Zone: time.UTC, Backfill: true})
	return summary.Appended, errors.Join(err, story.Close())
}

// Play runs each scene and verifies the chain, for a person to read.
func Play(ctx context.Context, db *ansdb.DB, w io.Writer, style render.Style) error {
	events, err := Load(ctx, db)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "A synthetic story of %s, in a temporary store: an agent called finch\nis asked to fix a retry loop.\n", render.Count(events, "event"))
	for _, s := range scenes {
		fmt.Fprintf(w, "\n%s\n%s %s\n", s.remark, style.Dim("ansdb>"), s.statement)
		result, err := db.Query(ctx, s.statement)
		if err != nil {
			return err
		} else if _, err := render.Result(w, result, render.Table, style); err != nil {
			return err
		}
	}
	fmt.Fprintf(w, "\nIs the record whole?\n%s .verify\n", style.Dim("ansdb>"))
	report, err := db.Verify(ctx)
	if err != nil {
		return err
	}
	return render.Verified(w, report, style)
}

// Outcome is the demo as JSON.
type Outcome struct {
	Events int                `json:"events"`
	Knew   []*query.Knowledge `json:"knew"`
	Verify render.Verdict     `json:"verify"`
}

// Run is Play for a program to read.
func Run(ctx context.Context, db *ansdb.DB) (o Outcome, err error) {
	if o.Events, err = Load(ctx, db); err != nil {
		return o, err
	}
	for _, s := range scenes {
		result, err := db.Query(ctx, s.statement)
		if err != nil {
			return o, err
		} else if k := result.Knowledge(); k != nil {
			o.Knew = append(o.Knew, k)
		}
	}
	report, err := db.Verify(ctx)
	o.Verify = render.VerdictOf(report)
	return o, err
}
