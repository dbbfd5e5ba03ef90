// Package table defines the tables that queries read, each over a projection.
package table

import (
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query/internal/value"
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

// All returns the tables.
func All() []*Table {
	return []*Table{events(), messages(), toolCalls(), usage(), claimsTable(), wakes(), stages(), narrative(), influence(), sessionsTable(), factsTable(), cogState(), pain(), lesions(), fatigue(), gradesTable(), tasksTable()}
}

// Find returns the table of that name, or nil.
func Find(name string) *Table {
	for _, t := range All() {
		if strings.EqualFold(t.Name, name) {
			return t
		}
	}
	return nil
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

func (s Span) times() (first, last time.Time) {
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
	f.Spans[column] = f.span(column, Span{math.MinInt64, math.MaxInt64}).Within(span)
}

// Allow narrows a column's values. With none, no row matches.
func (f *Filter) Allow(column string, texts []string) {
	if f.Texts == nil {
		f.Texts = map[string][]string{}
	}
	slices.Sort(texts)
	f.Texts[column] = slices.DeleteFunc(append([]string{}, slices.Compact(texts)...), func(text string) bool { return !f.allows(column, text) })
}

func (f *Filter) span(column string, outer Span) Span {
	if span, bounded := f.Spans[column]; bounded {
		return span.Within(outer)
	}
	return outer
}

func (f *Filter) allows(column, text string) bool {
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
	// Before is the earlier moment of a DIFF.
	Before Moment
	// Read counts the events or index entries that the scan goes through.
	Read *int64
	// Charge accounts for memory that the scan holds, and fails when there is too
	// much, or the query was cancelled.
	Charge func(bytes int64) error
}

// field is a column with the way to read it from a T.
type field[T any] struct {
	Column
	get func(*T) (value.Value, error)
}

type fields[T any] []field[T]

func column[T any](name string, kind value.Kind, doc string, get func(*T) (value.Value, error)) field[T] {
	return field[T]{Column{Name: name, Type: kind, Doc: doc}, get}
}

// plain is column for a value that is at hand.
func plain[T any](name string, kind value.Kind, doc string, get func(*T) value.Value) field[T] {
	return column(name, kind, doc, func(t *T) (value.Value, error) { return get(t), nil })
}

func (f field[T]) indexed() field[T] {
	f.Indexed = true
	return f
}

func (f fields[T]) columns() (columns []Column) {
	for _, field := range f {
		columns = append(columns, field.Column)
	}
	return columns
}

type row[T any] struct {
	fields *fields[T]
	data   T
}

func (r *row[T]) Value(column int) (value.Value, error) { return (*r.fields)[column].get(&r.data) }

func (f *fields[T]) row(data T) Row { return &row[T]{f, data} }

func seqValue(seq uint64) value.Value {
	if seq == 0 {
		return value.Value{}
	}
	return value.OfInt(int64(seq))
}

// textOrNull is for text that can only be absent, never empty.
func textOrNull(text string) value.Value {
	if text == "" {
		return value.Value{}
	}
	return value.OfText(text)
}

// endValue is for the end of a period, which is zero if there is none.
func endValue(t time.Time) value.Value {
	if t.IsZero() {
		return value.Value{}
	}
	return value.OfTime(t)
}
