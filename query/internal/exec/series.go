package exec

import (
	"errors"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
)

const (
	seriesName = "generate_series"
	// maxSeries ends a series that would take years, such as one of times with too small a step.
	maxSeries = 10_000_000
)

// arguments compiles those of a table function. A series of times takes its ends and its step as
// text too, since date() gives text. Its column is then a time, so text beside it is read as one.
func (s *compiler) arguments(n *plan.Scan) []*expr {
	args := s.compileAll(n.Args)
	if n.Table.Name != seriesName || !slices.ContainsFunc(args[:2], s.run.standsForTime) {
		return args
	}
	args[0], args[1] = s.run.convert(args[0], value.Time), s.run.convert(args[1], value.Time)
	if len(args) == 3 && args[2].constant && args[2].kind == value.Text {
		args[2] = s.interval(&plan.Expr{Offset: n.Args[2].Offset, Args: n.Args[2:]})
	}
	column := s.column(n.Row.Columns[0])
	column.kind, column.raw = value.Time, nil
	return args
}

// standsForTime reports whether e is a time, or text that doesn't spell a number.
func (r *Run) standsForTime(e *expr) bool {
	isNumber := e.constant && r.converter(value.Float)(e.eval()).Kind().Numeric()
	return e.kind == value.Time || e.kind == value.Text && !isNumber
}

func generateSeries(r *table.Request) table.Rows {
	return func(yield func(table.Row, error) bool) {
		args := [3]value.Value{2: value.OfInt(1)}
		for i, arg := range r.Args {
			args[i] = arg.Plain()
		}
		if slices.ContainsFunc(args[:], value.Value.IsNull) {
			return
		}
		start, stop, step := args[0], args[1], args[2]
		areTimes := start.Kind() == value.Time && stop.Kind() == value.Time
		areIntegers := start.Kind() == value.Int && step.Kind() == value.Int
		advances := step.Kind().Numeric() && step.Float() != 0 && (areIntegers || value.Compare(value.Add(start, step), start) != 0)
		if !areTimes && (!start.Kind().Numeric() || !stop.Kind().Numeric()) || !advances {
			yield(nil, errors.New("generate_series takes two numbers or two times, such as timestamp('yesterday'), and a step that is not 0"))
			return
		}
		direction := value.Compare(step, value.OfInt(0))
		for n, v := int64(0), start; ; n++ {
			if areIntegers && n > 0 {
				v = value.Add(v, step)
			} else {
				// To add a real again and again would pile up its error.
				v = value.Add(start, value.Multiply(value.OfInt(n), step))
			}
			overflowed := areIntegers && v.Kind() != value.Int
			if v.IsNull() || overflowed || direction*value.Compare(v, stop) > 0 {
				return
			}
			if n == maxSeries {
				yield(nil, errors.New("generate_series has made more rows than the limit of 10,000,000: give it a nearer end or a larger step"))
				return
			}
			*r.Read++
			if !yield(table.Values{v}, nil) {
				return
			}
		}
	}
}
