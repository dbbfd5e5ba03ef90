package exec

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/query/internal/plan"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// timeOrSeconds converts what is taken from a time: text is a time, unless it is a number.
func (r *Run) timeOrSeconds(e *expr) *expr {
	toNumber, toTime := r.converter(value.Float), r.converter(value.Time)
	if e.constant && !toNumber(e.eval()).Kind().Numeric() {
		return r.convert(e, value.Time)
	}
	return derived(value.Null, []*expr{e}, func() value.Value {
		v := toNumber(e.eval())
		if v.Kind().Numeric() {
			return v
		}
		return toTime(v)
	})
}

func (s *compiler) intervalText(e *plan.Expr) string {
	return strings.TrimSpace(s.compile(e.Args[0]).eval().Text(s.run.Zone) + " " + e.Text)
}

// monthsIn reads a whole number of months or years.
func monthsIn(text string) (months int64, ok bool) {
	amount, unit, _ := strings.Cut(strings.ToLower(text), " ")
	n, err := strconv.ParseInt(amount, 10, 24)
	each := map[string]int64{"month": 1, "year": 12}[strings.TrimSuffix(unit, "s")]
	return n * each, err == nil && each > 0
}

// shiftByMonths compiles a time plus or minus months or years, which are no fixed
// number of seconds. For anything else it returns nil.
func (s *compiler) shiftByMonths(e *plan.Expr) *expr {
	if e.Args[1].Op != syntax.Interval || e.Text != "+" && e.Text != "-" {
		return nil
	}
	months, ok := monthsIn(s.intervalText(e.Args[1]))
	if !ok {
		return nil
	} else if e.Text == "-" {
		months = -months
	}
	return s.apply(functions()["timestamp"], []*expr{s.compile(e.Args[0]), constant(value.OfText(fmt.Sprint(months, " months")))}, e.Offset)
}

// interval is a number of seconds.
func (s *compiler) interval(e *plan.Expr) *expr {
	text := s.intervalText(e)
	micros, err := when.ParseSpan(text)
	if _, calendar := monthsIn(text); calendar {
		return s.run.mistake(e.Offset, "months and years vary in length, so this interval can only follow a time and + or -")
	} else if err != nil {
		return s.run.mistake(e.Offset, "%v", err)
	}
	span := constant(value.Seconds(micros))
	span.interval = true
	return span
}
