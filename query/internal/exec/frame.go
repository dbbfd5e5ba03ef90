package exec

import (
	"iter"
	"sort"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// partition is the sorted rows that share a window's PARTITION BY.
type partition struct {
	*windowCall
	rows []windowRow
	// Rows that are equal in the window's order are peers. groupOf numbers each row's group of
	// peers, and starts has each group's first row, and then the count of rows.
	groupOf, starts []int
	// state is the aggregate of the rows from first up to limit.
	state        accumulator
	first, limit int
	result       value.Value
}

func newPartition(c *windowCall, rows []windowRow) *partition {
	p := &partition{windowCall: c, rows: rows, groupOf: make([]int, len(rows))}
	for i := range rows {
		if i == 0 || c.order.compare(rows[i-1].order, rows[i].order) != 0 {
			p.starts = append(p.starts, i)
		}
		p.groupOf[i] = len(p.starts) - 1
	}
	p.starts = append(p.starts, len(rows))
	return p
}

// frame returns the positions of row i's frame, from first up to limit, before any EXCLUDE.
func (p *partition) frame(i int) (first, limit int) {
	first = p.edge(i, p.over.Frame.Start, p.before, 0)
	return first, max(first, p.edge(i, p.over.Frame.End, p.after, 1))
}

// edge finds where a frame starts, or with past 1 where it has ended.
func (p *partition) edge(i int, bound plan.Bound, distance *expr, past int) int {
	if distance == nil && bound.Side != 0 {
		return max(bound.Side, 0) * len(p.rows)
	}
	steps := 0
	if distance != nil {
		steps = bound.Side * int(min(distance.eval().Int(), int64(len(p.rows))))
	}
	switch unit := p.over.Frame.Unit; {
	case unit == "ROWS":
		return min(max(i+steps+past, 0), len(p.rows))
	case unit == "GROUPS":
		return p.starts[min(max(p.groupOf[i]+steps+past, 0), len(p.starts)-1)]
	case distance == nil || !p.rows[i].order[0].Kind().Numeric() && p.rows[i].order[0].Kind() != value.Time:
		return p.starts[p.groupOf[i]+past]
	}
	move := value.Add
	if (bound.Side < 0) != p.order.terms[0].Desc {
		move = value.Subtract
	}
	target := []value.Value{move(p.rows[i].order[0], distance.eval())}
	if target[0].IsNull() { // It is beyond the first or the last time.
		return max(bound.Side, 0) * len(p.rows)
	}
	return sort.Search(len(p.rows), func(j int) bool {
		order := p.order.compare(p.rows[j].order, target)
		return order > 0 || order == 0 && past == 0
	})
}

func (p *partition) excludes(i, other int) bool {
	isPeer := p.groupOf[i] == p.groupOf[other]
	switch p.over.Frame.Exclude {
	case "CURRENT":
		return other == i
	case "GROUP":
		return isPeer
	case "TIES":
		return isPeer && other != i
	}
	return false
}

// framed yields the rows of row i's frame, from its start or from its end.
func (p *partition) framed(i int, fromEnd bool) iter.Seq[windowRow] {
	return func(yield func(windowRow) bool) {
		first, limit := p.frame(i)
		for n := range limit - first {
			at := first + n
			if fromEnd {
				at = limit - 1 - n
			}
			if !p.excludes(i, at) && !yield(p.rows[at]) {
				return
			}
		}
	}
}

// shrinksOnly reports whether frames lose rows and never gain any, so that they grow going backwards.
func (p *partition) shrinksOnly() bool {
	return p.over.Frame.End.Side > 0 && p.after == nil && !p.keepsOrder
}

// aggregateAt returns row i's aggregate. If its frame holds the last one, only the new rows are added.
func (p *partition) aggregateAt(i int) value.Value {
	first, limit := p.frame(i)
	isWhole := p.over.Frame.Exclude == ""
	switch {
	case p.state != nil && isWhole && first == p.first && limit == p.limit:
		return p.result
	case p.state == nil || !isWhole || limit < p.limit || first > p.first || first < p.first && p.keepsOrder:
		p.state, p.first, p.limit = p.start(), first, first
	}
	add := func(from, to int) {
		for at := from; at < to; at++ {
			if p.rows[at].isTaken && !p.excludes(i, at) {
				p.feed(p.state, p.call.fetchAll(p.rows[at].args))
			}
		}
	}
	add(first, p.first)
	add(p.limit, limit)
	p.first, p.limit, p.result = first, limit, p.state.result()
	return p.result
}
