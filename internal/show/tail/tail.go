// Package tail reads the end of the ledger, and follows it as it grows.
package tail

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query"
)

// poll is how often a follower asks for the head, which costs no read of the disk.
const poll = 50 * time.Millisecond

// Columns names the values of each row.
func Columns() []string {
	return []string{"seq", "time", "agent", "session", "kind", "subject", "body", "id", "valid_to", "record_time"}
}

// Options says which events to yield.
type Options struct {
	// Where is a condition on the events table, or "".
	Where string
	// Last is how many of the events so far to start with.
	Last   uint64
	Follow bool
	Query  []query.Option
}

// Events yields each matching event once, in seq order. When following, it yields
// a nil row whenever it has caught up, and ends without an error when ctx does.
func Events(ctx context.Context, db *ansdb.DB, o Options) iter.Seq2[[]any, error] {
	return func(yield func([]any, error) bool) {
		if err := o.each(ctx, db, func(row []any) bool { return yield(row, nil) }); err != nil && (ctx.Err() == nil || !o.Follow) {
			yield(nil, err)
		}
	}
}

func (o Options) each(ctx context.Context, db *ansdb.DB, visit func([]any) bool) error {
	view, err := db.View(ctx)
	if err != nil {
		return err
	}
	after, err := o.start(ctx, view)
	for more := true; err == nil; view, err = following(ctx, db, view.Head()) {
		if head := view.Head().Seq; head > after {
			if more, err = o.run(ctx, view, strings.Join(Columns(), ", "), fmt.Sprintf("AND seq > %d ORDER BY seq", after), visit); err != nil {
				return err
			}
			after = head
		}
		if !more || !o.Follow || !visit(nil) {
			return nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(poll):
		}
	}
	return err
}

// following returns a new view, provided that it is still of the ledger that had
// the head last.
func following(ctx context.Context, db *ansdb.DB, last ledger.Head) (*ledger.View, error) {
	view, err := db.View(ctx)
	if errors.Is(err, ledger.ErrNoStore) {
		return nil, fmt.Errorf("the store was deleted or moved while it was being followed: %w", err)
	} else if err != nil || last.Seq == 0 || view.Head() == last {
		return view, err
	}
	e, err := view.Event(last.Seq, ledger.Whole)
	if err == nil && e.Hash != last.Hash {
		err = fmt.Errorf("the store was replaced while it was being followed: seq %d is now another event", last.Seq)
	}
	return view, err
}

// start returns the seq after which the last matching events are.
func (o Options) start(ctx context.Context, view *ledger.View) (after uint64, err error) {
	if err := o.checkWhere(); err != nil {
		return 0, err
	}
	after = view.Head().Seq
	_, err = o.run(ctx, view, "seq", fmt.Sprint("ORDER BY seq DESC LIMIT ", min(o.Last, after)), func(row []any) bool {
		seq, _ := row[0].(int64)
		after = uint64(seq) - 1
		return true
	})
	return after, err
}

// checkWhere keeps the condition inside the parentheses that it is put in.
func (o Options) checkWhere() error {
	depth := 0
	for token := range sqltoken.Tokens(o.Where) {
		if token.Is("(") {
			depth++
		} else if token.Is(")") {
			depth--
		}
		if depth < 0 {
			return &query.Error{Message: "this ) closes nothing", Statement: o.Where, Offset: token.Offset}
		}
	}
	return nil
}

func (o Options) run(ctx context.Context, view *ledger.View, columns, rest string, visit func([]any) bool) (more bool, err error) {
	before, where := "SELECT "+columns+" FROM events WHERE (", o.Where
	if sqltoken.Blank(where) {
		where = "true"
	}
	defer func() {
		// The user wrote only the condition, so the caret goes under that.
		if mistake, ok := errors.AsType[*query.Error](err); ok {
			mistake.Statement, mistake.Offset = where, min(mistake.Offset-len(before), len(where))
		}
	}()
	result, err := query.Run(ctx, view, before+where+"\n) "+rest, o.Query...)
	if err != nil {
		return false, err
	}
	for row, err := range result.Rows() {
		if err != nil || !visit(row) {
			return false, err
		}
	}
	return true, nil
}
