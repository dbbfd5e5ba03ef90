// Package query runs ansdb's query language: a read-only subset of SQL with
// SQL:2011's time clauses, and KNEW. docs/query.md is its reference.
package query

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query/internal/exec"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// DefaultMaxMemory is what a query may hold for sorting, grouping and joining.
const DefaultMaxMemory = 1 << 30

// Option changes how a statement is run.
type Option func(*settings)

type settings struct {
	params    map[string]any
	zone      *time.Location
	maxMemory int64
	times     syntax.Times
}

// Param binds ":name". The value is nil, a bool, an int, an int64, a uint64, a
// float64, a string, a time.Time, a time.Duration or a json.RawMessage.
func Param(name string, value any) Option { return func(s *settings) { s.params[name] = value } }

// Zone sets the time zone for reading, grouping and returning times. The default is UTC.
func Zone(zone *time.Location) Option { return func(s *settings) { s.zone = zone } }

// MaxMemory sets the bytes that a query may hold, in place of [DefaultMaxMemory].
func MaxMemory(bytes int64) Option { return func(s *settings) { s.maxMemory = bytes } }

// AsOf reads each table that has no time clause AS OF t, and makes t the time of
// a KNEW that names none.
func AsOf(t time.Time) Option {
	return func(s *settings) {
		ValidAt(t)(s)
		s.times.Record = s.times.Valid
	}
}

// ValidAt is like [AsOf], but stands for FOR VALID_TIME AS OF t.
func ValidAt(t time.Time) Option {
	at := &syntax.Clause{Form: syntax.AsOf, From: &syntax.Expr{Op: syntax.String, Text: when.Format(t)}}
	return func(s *settings) { s.times = syntax.Times{Valid: at} }
}

// Result is a statement that is ready to give its rows. It is not safe for
// concurrent use, and needs no closing.
type Result struct {
	text      string
	run       *exec.Run
	columns   []string
	each      func(emit func([]value.Value) bool)
	knowledge *Knowledge
}

// Run plans one statement over view. A mistake in it is reported as an [*Error].
func Run(ctx context.Context, view *ledger.View, statement string, options ...Option) (*Result, error) {
	r, err := start(ctx, view, statement, options)
	if err != nil {
		return nil, locate(statement, err)
	}
	return r, nil
}

func start(ctx context.Context, view *ledger.View, text string, options []Option) (*Result, error) {
	statement, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	run, err := newRun(ctx, view, options)
	if err != nil {
		return nil, err
	}
	if waiting.Of(ctx) == waiting.Tentative && (run.DefaultTimes.Record != nil || mayNameRecordTime(text)) {
		return nil, waiting.ErrPast
	}
	r := &Result{text: text, run: run}
	if statement.Knew != nil {
		return r, r.startKnew(statement)
	}
	if statement.ShowTables {
		r.showTables()
		return r, nil
	}
	if statement.Describe != nil {
		return r, r.showColumns(*statement.Describe)
	}
	run.Notes = statement.Notes
	plan, err := run.Prepare(statement.Query)
	if err != nil {
		return nil, err
	}
	r.columns, r.each = plan.Columns, plan.Each
	if statement.Explain {
		r.showPlan(plan.Explain(statement.Analyze))
	}
	return r, run.Err()
}

func newRun(ctx context.Context, view *ledger.View, options []Option) (*exec.Run, error) {
	s := settings{params: map[string]any{}, zone: time.UTC, maxMemory: DefaultMaxMemory}
	for _, option := range options {
		option(&s)
	}
	run := &exec.Run{
		Context: ctx, View: view, Now: view.Now(), Zone: s.zone,
		MaxMemory: s.maxMemory, DefaultTimes: s.times, Params: map[string]value.Value{},
	}
	for name, given := range s.params {
		v, err := value.FromGo(given)
		if err != nil {
			return nil, fmt.Errorf("the parameter %s: %w", name, err)
		}
		run.Params[strings.ToLower(strings.TrimLeft(name, ":@$"))] = v
	}
	return run, nil
}

func (r *Result) showPlan(lines []string) {
	var rows [][]string
	for _, line := range lines {
		rows = append(rows, []string{line})
	}
	r.show([]string{"plan"}, rows)
}

// show makes some rows of text the result.
func (r *Result) show(columns []string, rows [][]string) {
	r.columns = columns
	r.each = func(emit func([]value.Value) bool) {
		for _, row := range rows {
			values := make([]value.Value, len(row))
			for i, text := range row {
				values[i] = value.OfText(text)
			}
			if !emit(values) {
				return
			}
		}
	}
}

// Columns returns the names of the result's columns. No two are the same.
func (r *Result) Columns() []string { return r.columns }

// Rows runs the statement, and yields each row as it is found. A value is nil, a
// bool, an int64, a float64, a string, a time.Time or a json.RawMessage. An error
// is the last thing that it yields.
func (r *Result) Rows() iter.Seq2[[]any, error] {
	return func(yield func([]any, error) bool) {
		wanted := true
		r.each(func(values []value.Value) bool {
			row := make([]any, len(values))
			for i, v := range values {
				row[i] = v.Go(r.run.Zone)
			}
			wanted = yield(row, nil)
			return wanted
		})
		if err := r.run.Err(); err != nil && wanted {
			yield(nil, locate(r.text, err))
		}
	}
}

// Notes returns remarks for a person, such as that AS OF hid imported history.
// They are complete once the rows have been read.
func (r *Result) Notes() []string { return r.run.Notes }

// Knowledge returns the answer to a KNEW statement, and nil for any other. As
// rows, that answer is one row with a column for each of its JSON keys.
func (r *Result) Knowledge() *Knowledge { return r.knowledge }
