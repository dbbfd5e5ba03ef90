package exec

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/ansdb/ansdb/internal/projection/value"
)

// accumulator is one aggregate's state in one group.
type accumulator interface {
	// add takes a row's arguments, and returns how many more bytes it holds.
	add(c *call) (bytes int64)
	result() value.Value
}

// aggregate is an aggregate function.
type aggregate struct {
	fewest, most int
	kind         value.Kind
	// likeFirst says that the result has the first argument's type.
	likeFirst bool
	// takesNull lets a row through whose first argument is NULL, and keepsOrder says that the order of rows shows in the result.
	takesNull, keepsOrder bool
	start                 func() accumulator
}

var aggregates = sync.OnceValue(func() map[string]aggregate {
	summing := func(result func(*total) value.Value) aggregate {
		return aggregate{fewest: 1, most: 1, kind: value.Float, start: func() accumulator { return &total{finish: result} }}
	}
	best := func(arguments, sign int) aggregate {
		return aggregate{fewest: arguments, most: arguments, likeFirst: true, takesNull: arguments == 2, keepsOrder: arguments == 2, start: func() accumulator { return &extremum{sign: sign} }}
	}
	ranking := func(arguments int, scale float64) aggregate {
		return aggregate{fewest: arguments, most: arguments, kind: value.Float, start: func() accumulator { return &quantile{scale: scale, at: 0.5} }}
	}
	joining := aggregate{fewest: 1, most: 2, kind: value.Text, keepsOrder: true, start: func() accumulator { return new(joined) }}
	return map[string]aggregate{
		"count": {most: 1, kind: value.Int, start: func() accumulator { return new(counter) }},
		"sum":   summing((*total).sum), "avg": summing((*total).mean),
		"total": summing(func(t *total) value.Value { return value.OfFloat(t.real()) }),
		"min":   best(1, -1), "max": best(1, 1), "min_by": best(2, -1), "max_by": best(2, 1),
		"median": ranking(1, 1), "percentile": ranking(2, 100), "percentile_cont": ranking(2, 1),
		"group_concat": joining, "string_agg": joining,
		"json_group_array":  {fewest: 1, most: 1, takesNull: true, keepsOrder: true, start: func() accumulator { return &jsonGroup{brackets: "[]"} }},
		"json_group_object": {fewest: 2, most: 2, keepsOrder: true, start: func() accumulator { return &jsonGroup{brackets: "{}"} }},
	}
})

func isAggregate(name string, args int) bool {
	_, known := aggregates()[name]
	return known && (args < 2 || name != "min" && name != "max")
}

type counter int64

func (n *counter) add(*call) int64 {
	*n++
	return 0
}

func (n *counter) result() value.Value { return value.OfInt(int64(*n)) }

// total sums integers exactly, and reals with Neumaier's compensation.
type total struct {
	finish     func(*total) value.Value
	call       *call
	count      int64
	whole      value.Value
	float, err float64
	anyReal    bool
}

func (t *total) add(c *call) int64 {
	v, isNumber := c.number(0)
	if t.count++; t.count == 1 {
		t.call, t.whole = c, value.OfInt(0)
	}
	if t.anyReal = t.anyReal || v.Kind() == value.Float || !isNumber; !t.anyReal {
		t.whole = value.Add(t.whole, v)
	}
	f := v.Float()
	next := t.float + f
	if math.Abs(t.float) >= math.Abs(f) {
		t.err += t.float - next + f
	} else {
		t.err += f - next + t.float
	}
	t.float = next
	return 0
}

func (t *total) real() float64 {
	if math.IsInf(t.float, 0) {
		return t.float
	}
	return t.float + t.err
}

func (t *total) sum() value.Value {
	if t.anyReal {
		return value.OfFloat(t.real())
	} else if t.whole.Kind() == value.Float {
		t.call.fail(errors.New("integer overflow in sum(): total() gives a real instead"))
	}
	return t.whole
}

func (t *total) mean() value.Value { return value.OfFloat(t.real() / float64(t.count)) }

func (t *total) result() value.Value { return t.finish(t) }

// extremum keeps the first argument from the row where the last is least or greatest.
type extremum struct {
	sign      int
	kept, key value.Value
	// improved says that the latest row became the extreme one.
	improved bool
}

func (e *extremum) add(c *call) int64 {
	key := c.args[len(c.args)-1]
	if e.improved = !key.IsNull() && (e.key.IsNull() || e.sign*value.Compare(key, e.key) > 0); !e.improved {
		return 0
	}
	grown := c.args[0].Size() - e.kept.Size()
	if len(c.args) == 2 {
		grown += key.Size() - e.key.Size()
	}
	e.kept, e.key = c.args[0], key
	return grown
}

func (e *extremum) result() value.Value { return e.kept }

// quantile interpolates between the two nearest ranks.
type quantile struct {
	scale, at float64
	values    []float64
}

func (q *quantile) add(c *call) int64 {
	if len(c.args) == 2 {
		if q.at = c.args[1].Float() / q.scale; q.at < 0 || q.at > 1 || !c.args[1].Kind().Numeric() {
			q.at = 0
			c.reject("the second argument must be a number from 0 to %v", q.scale)
		}
	}
	q.values = append(q.values, c.args[0].Float())
	return 8
}

func (q *quantile) result() value.Value {
	if len(q.values) == 0 {
		return value.Value{}
	}
	slices.Sort(q.values)
	rank, part := math.Modf(q.at * float64(len(q.values)-1))
	low := q.values[int(rank)]
	if part == 0 {
		return value.OfFloat(low)
	}
	return value.OfFloat(low + (q.values[int(rank)+1]-low)*part)
}

type joined struct {
	text  strings.Builder
	begun bool
}

func (j *joined) add(c *call) int64 {
	before := j.text.Len()
	if j.begun && len(c.args) == 2 {
		j.text.WriteString(c.text(1))
	} else if j.begun {
		j.text.WriteByte(',')
	}
	j.text.WriteString(c.text(0))
	j.begun = true
	return int64(j.text.Len() - before)
}

func (j *joined) result() value.Value {
	if !j.begun {
		return value.Value{}
	}
	return value.OfText(j.text.String())
}
