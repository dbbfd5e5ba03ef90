// Package table is the contract between a projection and the query engine: what a
// table is, what a scan is asked for, and how its columns are declared.
package table

import (
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Row is a row whose columns are read when they are asked for. It stays valid
// after the scan has moved on.
type Row interface {
	Value(column int) (value.Value, error)
}

// Rows is a scan. An error is the last thing that it yields.
type Rows = iter.Seq2[Row, error]

// Values is a Row in memory.
type Values []value.Value

// Value implements Row.
func (v Values) Value(column int) (value.Value, error) { return v[column], nil }

// Column describes a column.
type Column struct {
	Name string
	Type value.Kind
	Doc  string
	// Indexed says that a scan can use a condition on the column: any comparison
	// for seq and for a time, and equality for text.
	Indexed bool
	// Hidden leaves the column out of "*".
	Hidden bool
}

// Table is something to select from.
type Table struct {
	Name, Doc string
	Columns   []Column
	// Params names the arguments of a table function, of which the last Optional may be left out.
	Params   []string
	Optional int
	// Timeless says that its rows come from its arguments alone.
	Timeless bool
	// State says that rows give the state at a time, not what happened at one.
	State bool
	// RecordPeriods says that the table can be read over a period of record time.
	RecordPeriods bool
	// BySeq says that a scan is in seq order, or its reverse on request, and that
	// one seq costs one seek.
	BySeq bool
	// Key lists the columns that identify a row from one time to another.
	Key []string
	// Compared lists the columns whose change is the row's. Nil is all the others,
	// but a state's time. Settled says that a row never changes.
	Compared []string
	Settled  bool
	// Kinds lists the events that rows come from. Nil is all.
	Kinds []string

	// Scan yields at least the rows that match the request's filter.
	Scan func(*Request) Rows
	// Explain says how Scan would find them.
	Explain func(*Request) string
}

// Column returns the position of the column of that name, or -1.
func (t *Table) Column(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// Span is the integers from First to Last, both included.
type Span struct{ First, Last int64 }

// Always is every time, in microseconds.
var Always = Span{when.Min, when.Max}

// AnySeq is every seq.
var AnySeq = Span{1, math.MaxInt64}

// Within returns the part of s that is in other.
func (s Span) Within(other Span) Span {
	return Span{max(s.First, other.First), min(s.Last, other.Last)}
}

// Empty reports whether the span has no members.
func (s Span) Empty() bool { return s.First > s.Last }

// Has reports whether n is in the span.
func (s Span) Has(n int64) bool { return s.First <= n && n <= s.Last }

// Times returns the ends of a span of microseconds.
func (s Span) Times() (first, last time.Time) {
	return when.FromMicros(s.First), when.FromMicros(s.Last)
}

// Moment is where on the two axes of time a table is read.
type Moment struct {
	// Seq is the last event that counts.
	Seq uint64
	// Valid is the valid times. For a log table these are the rows' own, so "as
	// of t" is everything up to t. For a state table, "as of t" is t alone.
	Valid Span
	// Record is a period of record time that ends with Seq, or nil for that point.
	Record *Span
}

// Filter is what the planner knows of the rows that a query wants.
type Filter struct {
	// Spans bounds seq and time columns, and Texts lists the values of text columns.
	Spans map[string]Span
	Texts map[string][]string
}

// Bound narrows a column's span.
func (f *Filter) Bound(column string, span Span) {
	if f.Spans == nil {
		f.Spans = map[string]Span{}
	}
	f.Spans[column] = f.SpanOf(column, Span{math.MinInt64, math.MaxInt64}).Within(span)
}

// Allow narrows a column's values. With none, no row matches.
func (f *Filter) Allow(column string, texts []string) {
	if f.Texts == nil {
		f.Texts = map[string][]string{}
	}
	slices.Sort(texts)
	f.Texts[column] = slices.DeleteFunc(append([]string{}, slices.Compact(texts)...), func(text string) bool { return !f.Allows(column, text) })
}

// SpanOf returns the part of outer that a column is bound to.
func (f *Filter) SpanOf(column string, outer Span) Span {
	if span, bounded := f.Spans[column]; bounded {
		return span.Within(outer)
	}
	return outer
}

// Allows reports whether a column may have that text.
func (f *Filter) Allows(column, text string) bool {
	texts, listed := f.Texts[column]
	_, found := slices.BinarySearch(texts, text)
	return found || !listed
}

// Request is one scan of a table.
type Request struct {
	View *ledger.View
	Moment
	Filter
	Reverse bool
	// Args holds the arguments of a table function.
	Args []value.Value
	// Before is the earlier moment of a DIFF.
	Before Moment
	// Read counts the events or index entries that the scan goes through.
	Read *int64
	// Charge accounts for memory that the scan holds, and fails when there is too
	// much, or the query was cancelled.
	Charge func(bytes int64) error
}
