package exec

import (
	"slices"

	"github.com/ansdb/ansdb/query/internal/plan"
)

// join runs its right side for each row of its left. The right has the join's conditions.
type join struct {
	left, right               operator
	leftCursors, rightCursors []*cursor
	keepsLeft                 bool
	// full is the right side again, if its unpaired rows are kept too.
	full *lookup
}

func (s *compiler) join(n *plan.Join) operator {
	j := &join{left: s.operator(n.Left), right: s.operator(n.Right), leftCursors: s.cursorsOf(n.Left), rightCursors: s.cursorsOf(n.Right), keepsLeft: n.KeepsLeft}
	if n.KeepsRight {
		j.full, _ = j.right.(*lookup)
		j.full.keepsAll = true
	}
	return j
}

func setToNull(cursors []*cursor) {
	for _, c := range cursors {
		c.row = nil
	}
}

func (j *join) each(visit func() bool) bool {
	if j.full != nil {
		j.full.forgetPairs()
	}
	var isPaired bool
	pair := func() bool {
		isPaired = true
		return visit()
	}
	wanted := j.left.each(func() bool {
		isPaired = false
		if !j.right.each(pair) {
			return false
		}
		if isPaired || !j.keepsLeft {
			return true
		}
		setToNull(j.rightCursors)
		return visit()
	})
	if !wanted || j.full == nil {
		return wanted
	}
	setToNull(j.leftCursors)
	return j.full.unpaired(visit)
}

func (j *join) explain(analyze bool) []string {
	kind := "JOIN "
	if j.full != nil {
		kind = "FULL JOIN "
	} else if j.keepsLeft {
		kind = "LEFT JOIN "
	}
	right := j.right.explain(analyze)
	if _, saysHow := j.right.(*lookup); !saysHow {
		right = headed("for each row", right)
	}
	right[0] = kind + right[0]
	return slices.Concat(j.left.explain(analyze), right)
}

// headed puts a title before the lines of an input, on the same line if there is just one.
func headed(title string, lines []string) []string {
	if len(lines) == 1 {
		return []string{title + ": " + lines[0]}
	}
	return nested(title+":", lines)
}
