package exec

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// choice compiles CASE.
func (s *compiler) choice(e *plan.Expr) *expr {
	if e.Args[0] == nil {
		return s.arms(e, nil)
	}
	return once(s.compile(e.Args[0]), func(subject *expr) *expr { return s.arms(e, subject) })
}

// once builds an expression that uses subject many times but evaluates it only
// once. Nested, it would otherwise take exponential time.
func once(subject *expr, build func(*expr) *expr) *expr {
	if subject.constant {
		return build(subject)
	}
	var current value.Value
	saved := *subject
	saved.eval = func() value.Value { return current }
	inner := build(&saved)
	return &expr{kind: inner.kind, eval: func() value.Value {
		current = subject.eval()
		return inner.eval()
	}}
}

func (s *compiler) arms(e *plan.Expr, subject *expr) *expr {
	var conditions, results []*expr
	for arms := e.Args[1:]; len(arms) > 1; arms = arms[2:] {
		condition := s.compile(arms[0])
		if subject != nil {
			condition = s.compare("=", subject, condition)
		}
		conditions, results = append(conditions, condition), append(results, s.compile(arms[1]))
	}
	otherwise := constant(value.Value{})
	if last := e.Args[len(e.Args)-1]; last != nil {
		otherwise = s.compile(last)
	}
	return choose(conditions, append(results, otherwise))
}

// choose gives the result of the first true condition, or else the last result.
func choose(conditions, results []*expr) *expr {
	return derived(commonKind(results), slices.Concat(conditions, results), func() value.Value {
		for i, condition := range conditions {
			if condition.eval().True() {
				return results[i].eval()
			}
		}
		return results[len(conditions)].eval()
	})
}

// commonKind returns the type that all the expressions have, leaving out a plain NULL.
func commonKind(list []*expr) (kind value.Kind) {
	for _, e := range list {
		switch {
		case e.constant && e.kind == value.Null:
		case e.kind == value.Null || kind != value.Null && kind != e.kind:
			return value.Null
		default:
			kind = e.kind
		}
	}
	return kind
}
