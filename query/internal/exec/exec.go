// Package exec runs a logical plan.
//
// Each run makes its own operators, one for each node of the plan. An operator sets the current
// row of its cursors and calls the operator above it, and each expression is a closure that reads
// those cursors. Compiling and evaluating keep the first error in the Run, which every loop checks.
package exec

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query/internal/plan"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// Run is one execution of one statement.
type Run struct {
	Context context.Context
	View    *ledger.View
	// Now is the later of the clock and the head's record time.
	Now       time.Time
	Zone      *time.Location
	Params    map[string]value.Value
	MaxMemory int64
	// DefaultTimes is for each table that has no time clause.
	DefaultTimes syntax.Times

	// Notes are remarks for the user, which are no part of the result.
	Notes []string

	err error
	// held counts the bytes in memory, and onDisk those in temporary files.
	held, onDisk int64
	shelf        shelf
}

// Err returns the first error in compiling or running.
func (r *Run) Err() error { return r.err }

func (r *Run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// mistake reports a fault in the query, and returns a NULL to go on with.
func (r *Run) mistake(offset int, format string, args ...any) *expr {
	r.fail(syntax.Errorf(offset, format, args...))
	return constant(value.Value{})
}

func (r *Run) note(format string, args ...any) {
	// A correlated subquery could otherwise leave one for each row.
	const maxNotes = 4
	if note := fmt.Sprintf(format, args...); len(r.Notes) < maxNotes && !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// alive reports whether to go on. It is called for every row, since one can be slow.
func (r *Run) alive() bool {
	r.fail(r.Context.Err())
	return r.err == nil
}

// budget is the memory that one operator holds.
type budget struct {
	run  *Run
	held int64
}

func (b *budget) charge(bytes int64) bool {
	b.held += bytes
	b.run.held += bytes
	return b.run.fits(0)
}

// fits reports whether that many more bytes are within the limit, and fails the run if not.
func (r *Run) fits(bytes int64) bool {
	if r.held+bytes > r.MaxMemory {
		r.fail(fmt.Errorf("the query needs more memory than its limit of %s: narrow it with WHERE, add a LIMIT, or raise --max-memory", size(r.MaxMemory)))
	}
	return r.err == nil
}

// tally adds up the values of one row or call. The largest is free, so that any
// stored body can be streamed under any limit.
type tally struct{ total, largest int64 }

func (t *tally) add(v value.Value) (counted int64) {
	t.total, t.largest = t.total+v.Size(), max(t.largest, v.Size())
	return t.total - t.largest
}

func (b *budget) release() { b.run.held, b.held = b.run.held-b.held, 0 }

func size(bytes int64) string {
	for i, unit := range []string{"GiB", "MiB", "KiB"} {
		if scale := int64(1) << (30 - 10*i); bytes%scale == 0 {
			return fmt.Sprint(bytes/scale, " ", unit)
		}
	}
	return fmt.Sprint(bytes, " bytes")
}

// entryOverhead is about what a map entry or a slice costs besides its content.
const entryOverhead = 64

func sizeOf(values []value.Value) int64 {
	total := int64(entryOverhead)
	for _, v := range values {
		total += v.Size()
	}
	return total
}

// Evaluate returns the value of an expression that stands outside any query.
func (r *Run) Evaluate(e *syntax.Expr) value.Value {
	bound, err := plan.BuildExpr(r.Context, e, r.catalog())
	if err != nil {
		r.fail(err)
		return value.Value{}
	}
	defer r.clearShelf()
	compiled := newCompiler(r).compile(bound)
	if r.err != nil {
		return value.Value{}
	}
	return compiled.eval()
}

// EvaluateTime is Evaluate for an expression that must give a time.
func (r *Run) EvaluateTime(e *syntax.Expr) time.Time {
	return time.UnixMicro(r.instant(r.Evaluate(e), e.Offset)).UTC()
}
