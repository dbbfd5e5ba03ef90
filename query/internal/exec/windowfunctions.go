package exec

import "github.com/ansdb/ansdb/internal/projection/value"

// windowFunction is a function that is only used with OVER.
type windowFunction struct {
	fewest, most int
	// kind is Null if the result is one of the first argument's values.
	kind value.Kind
	// at returns the result for one row of a partition.
	at func(p *partition, i int) value.Value
}

var windowFunctions = map[string]windowFunction{
	"row_number": numbering(func(_ *partition, i int) int { return i + 1 }),
	"rank":       numbering(func(p *partition, i int) int { return p.starts[p.groupOf[i]] + 1 }),
	"dense_rank": numbering(func(p *partition, i int) int { return p.groupOf[i] + 1 }),
	"percent_rank": {kind: value.Float, at: func(p *partition, i int) value.Value {
		return value.OfFloat(float64(p.starts[p.groupOf[i]]) / float64(max(len(p.rows)-1, 1)))
	}},
	"cume_dist": {kind: value.Float, at: func(p *partition, i int) value.Value {
		return value.OfFloat(float64(p.starts[p.groupOf[i]+1]) / float64(len(p.rows)))
	}},
	"ntile":       {1, 1, value.Int, ntile},
	"lag":         neighbour(-1),
	"lead":        neighbour(1),
	"first_value": {1, 1, value.Null, func(p *partition, i int) value.Value { return p.nth(i, 1, false) }},
	"last_value":  {1, 1, value.Null, func(p *partition, i int) value.Value { return p.nth(i, 1, true) }},
	"nth_value":   {2, 2, value.Null, func(p *partition, i int) value.Value { return p.nth(i, p.positive(p.rows[i].args[1]), false) }},
}

func numbering(at func(p *partition, i int) int) windowFunction {
	return windowFunction{kind: value.Int, at: func(p *partition, i int) value.Value { return value.OfInt(int64(at(p, i))) }}
}

func (p *partition) positive(v value.Value) int64 {
	n := p.call.fetch(v).Int()
	if n < 1 {
		p.call.reject("this function takes a whole number from 1")
	}
	return max(n, 1)
}

// ntile deals the rows into buckets, the larger ones first.
func ntile(p *partition, i int) value.Value {
	rows, at := int64(len(p.rows)), int64(i)
	buckets := min(p.positive(p.rows[0].args[0]), rows)
	size, larger := rows/buckets, rows%buckets
	if at < larger*(size+1) {
		return value.OfInt(at/(size+1) + 1)
	}
	return value.OfInt((at-larger)/size + 1)
}

// neighbour is lag or lead. The arguments are the value, how many rows away, and a default.
func neighbour(direction int64) windowFunction {
	return windowFunction{fewest: 1, most: 3, at: func(p *partition, i int) value.Value {
		args := [3]value.Value{1: value.OfInt(1)}
		copy(args[:], p.rows[i].args)
		rows := int64(len(p.rows))
		at := int64(i) + direction*min(max(p.call.fetch(args[1]).Int(), -rows), rows)
		if args[1].IsNull() || at < 0 || at >= rows {
			return args[2]
		}
		return p.rows[at].args[0]
	}}
}

func (p *partition) nth(i int, n int64, fromEnd bool) value.Value {
	for row := range p.framed(i, fromEnd) {
		n--
		if n == 0 {
			return row.args[0]
		}
	}
	return value.Value{}
}
