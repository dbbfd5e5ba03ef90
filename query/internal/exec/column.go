package exec

import (
	"crypto/sha256"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// cursor holds the current row of one node, or nil for a row of NULLs.
type cursor struct{ row table.Row }

func (s *compiler) cursor(row *plan.Row) *cursor {
	if s.cursors[row] == nil {
		s.cursors[row] = &cursor{}
	}
	return s.cursors[row]
}

func (s *compiler) cursorsOf(n plan.Node) (cursors []*cursor) {
	for _, row := range plan.Rows(n) {
		cursors = append(cursors, s.cursor(row))
	}
	return cursors
}

// column reads a column of its cursor's current row.
func (s *compiler) column(c *plan.Column) *expr {
	if s.columns[c] != nil {
		return s.columns[c]
	}
	at, run := s.cursor(c.Row), s.run
	s.columns[c] = s.typed(c, func() value.Value {
		if at.row == nil {
			return value.Value{}
		}
		v, err := at.row.Value(c.Index)
		if err != nil {
			run.fail(err)
		}
		return v
	})
	return s.columns[c]
}

func (s *compiler) columnsOf(columns []*plan.Column) (exprs []*expr) {
	for _, c := range columns {
		exprs = append(exprs, s.column(c))
	}
	return exprs
}

// typed gives a way to read a column the column's type.
func (s *compiler) typed(c *plan.Column, read func() value.Value) *expr {
	sources := s.compileAll(c.Exprs)
	switch {
	case c.Stored != nil && c.Stored.Type == value.JSON, slices.ContainsFunc(sources, func(e *expr) bool { return e.raw != nil }):
		return unwrapped(read)
	case c.Stored != nil:
		return &expr{eval: read, kind: c.Stored.Type, affinity: true, column: c}
	}
	return &expr{eval: read, kind: commonKind(sources), affinity: len(sources) > 0 && !slices.ContainsFunc(sources, func(e *expr) bool { return !e.affinity })}
}

// name compiles a column, with any JSON path after it.
func (s *compiler) name(e *plan.Expr) *expr {
	var named *expr
	switch {
	case e.Args == nil:
		named = s.column(e.Column)
	case e.Column == nil:
		named = s.compile(e.Args[0])
	default:
		// The condition was pushed below the node that makes the column, and must mean what it did above.
		source := s.compile(e.Args[0])
		named = s.typed(e.Column, source.output())
		named.column = source.column
	}
	if len(e.Path) == 0 {
		return named
	}
	if named.kind != value.Null && named.kind < value.Text {
		return s.run.mistake(e.Offset, "this column is of type %s, not JSON, so it has no keys or elements", named.kind)
	}
	document := named.output()
	return &expr{eval: func() value.Value { return value.FromJSON(follow(jsonOf(document()), e.Path)) }}
}

// unwrapped is a JSON value that operators see as a plain one, and that is
// printed as it was written.
func unwrapped(raw func() value.Value) *expr {
	return &expr{raw: raw, eval: func() value.Value { return raw().Plain() }}
}

// outputs evaluates a row as it is printed. A nil expression gives NULL.
func (r *Run) outputs(exprs []*expr) []value.Value {
	row := make([]value.Value, len(exprs))
	var size tally
	for i, e := range exprs {
		if e == nil {
			continue
		}
		row[i] = e.output()()
		if !r.fits(size.add(row[i])) {
			break
		}
	}
	return row
}

// evalAll appends the values of some expressions, as operators see them.
func evalAll(to []value.Value, exprs []*expr) []value.Value {
	for _, e := range exprs {
		to = append(to, e.eval())
	}
	return to
}

// appendKey appends bytes that are equal just when the values are. A long text gives its hash.
func appendKey(key []byte, values ...value.Value) []byte {
	const longest, hashed = 128, 0xff
	for _, v := range values {
		v = v.Plain()
		if len(v.Raw()) <= longest {
			key = v.AppendKey(key)
		} else {
			sum := sha256.Sum256(v.Raw())
			key = append(append(key, hashed), sum[:]...)
		}
	}
	return key
}

// keeper saves some columns of the current rows, and later makes them current again.
type keeper struct {
	run     *Run
	columns []*expr
	parts   []keptPart
}

// keptPart says where among the saved values each column of one cursor is, or -1.
type keptPart struct {
	cursor *cursor
	places []int
}

type keptRow struct {
	run    *Run
	places []int
	values []value.Value
}

func (r *keptRow) Value(column int) (value.Value, error) {
	if r.places[column] < 0 {
		return value.Value{}, nil
	}
	return r.run.fetch(r.values[r.places[column]]), nil
}

func (s *compiler) keeper(columns []*plan.Column) *keeper {
	k := &keeper{run: s.run, columns: s.columnsOf(columns)}
	for i, c := range columns {
		if i == 0 || c.Row != columns[i-1].Row {
			k.parts = append(k.parts, keptPart{s.cursor(c.Row), slices.Repeat([]int{-1}, len(c.Row.Columns))})
		}
		k.parts[len(k.parts)-1].places[c.Index] = i
	}
	return k
}

func (k *keeper) save() []value.Value {
	values := make([]value.Value, len(k.columns))
	for i, e := range k.columns {
		values[i] = e.output()()
	}
	return values
}

func (k *keeper) restore(values []value.Value) {
	for _, part := range k.parts {
		part.cursor.row = &keptRow{k.run, part.places, values}
	}
}
