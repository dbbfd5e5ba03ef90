package exec

import (
	"slices"
	"strconv"
	"time"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// hint says that left stands in the relation op to right, or for "IN" to one of
// values. Indexes and joins are chosen by these.
type hint struct {
	op          string
	left, right *expr
	values      func() []value.Value
	// rightReads and rightConstant describe right, or values.
	rightReads    reads
	rightConstant bool
}

var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// targetKind returns the type that e converts to when it is compared with other,
// or Null. These are SQLite's rules of affinity, and times attract all else.
func targetKind(e, other *expr) value.Kind {
	switch {
	case e.kind == value.Time:
		return value.Null
	case other.kind == value.Time:
		return value.Time
	case other.affinity && other.kind.Numeric() && !e.kind.Numeric():
		return value.Float
	case other.affinity && other.kind == value.Text && e.kind != value.Text && !e.affinity:
		return value.Text
	}
	return value.Null
}

// converter returns the conversion to kind. What doesn't convert stays as it is,
// except that what is not a time becomes NULL.
func (r *Run) converter(kind value.Kind) func(value.Value) value.Value {
	return func(v value.Value) value.Value {
		switch {
		case kind == value.Time:
			v, _ = r.toTime(v)
		case kind == value.Text && v.Kind().Numeric():
			v = value.OfText(v.Text(r.Zone))
		case kind == value.Float && v.Kind() == value.Text:
			if number, whole := value.ParseNumber(v.Text(r.Zone)); whole {
				v = number
			}
		}
		return v
	}
}

func (r *Run) convert(e *expr, kind value.Kind) *expr {
	if kind == value.Null || kind == e.kind {
		return e
	}
	if kind == value.Time && e.constant && !e.eval().IsNull() {
		r.instant(e.eval(), e.offset)
	}
	to, static := r.converter(kind), value.Null
	if kind == value.Time {
		static = kind
	}
	converted := derived(static, []*expr{e}, func() value.Value { return to(e.eval()) })
	converted.reads, converted.offset = e.reads, e.offset
	return converted
}

func (r *Run) toTime(v value.Value) (value.Value, error) {
	if v.IsNull() || v.Kind() == value.Time {
		return v, nil
	}
	var (
		t   time.Time
		err error
	)
	if v.Kind().Numeric() {
		t, err = when.ParseEpoch(strconv.FormatFloat(v.Float(), 'f', -1, 64))
	} else {
		t, err = when.Parse(v.Text(r.Zone), r.Now, r.Zone)
	}
	if err != nil {
		return value.Value{}, err
	}
	return value.OfTime(t), nil
}

// instant returns the microseconds of a value that has to be a time.
func (r *Run) instant(v value.Value, offset int) int64 {
	t, err := r.toTime(v)
	if err != nil {
		r.mistake(offset, "%v", err)
	} else if t.IsNull() {
		r.mistake(offset, "this time is NULL")
	}
	return t.Micros()
}

func (s *scope) compare(op string, a, b *expr) *expr {
	if op == "IS" && b.constant && b.kind == value.Bool {
		want := b.eval().True()
		return derived(value.Int, []*expr{a}, func() value.Value {
			v := a.eval()
			return value.Truth(!v.IsNull() && v.True() == want)
		})
	}
	a, b = s.run.convert(a, targetKind(a, b)), s.run.convert(b, targetKind(b, a))
	less, equal, greater := op[0] == '<', op[len(op)-1] == '=' || op == "IS", op[0] == '>' || op == "<>"
	timeA, timeB := s.run.constantTime(a, b), s.run.constantTime(b, a)
	e := derived(value.Int, []*expr{a, b}, func() value.Value {
		x, y := a.eval(), b.eval()
		if x.Kind() == value.Time && !timeB.IsNull() {
			y = timeB
		} else if y.Kind() == value.Time && !timeA.IsNull() {
			x = timeA
		}
		if (x.IsNull() || y.IsNull()) && op != "IS" {
			return value.Value{}
		}
		order := value.Compare(x, y)
		return value.Truth(order < 0 && less || order == 0 && equal || order > 0 && greater)
	})
	if flipped, ok := mirrored[op]; ok {
		e.hints = []hint{{op, a, b, nil, b.reads, b.constant}, {flipped, b, a, nil, a.reads, a.constant}}
	}
	return e
}

// constantTime returns e as a time, for the rows in which other turns out to be
// one, as coalesce(valid_to, 'never') does. It is NULL if that doesn't apply.
func (r *Run) constantTime(e, other *expr) value.Value {
	if !e.constant || other.kind != value.Null {
		return value.Value{}
	}
	return r.converter(value.Time)(e.eval())
}

func (s *scope) between(args []*expr) *expr {
	low, high := s.compare(">=", args[0], args[1]), s.compare("<=", args[0], args[2])
	e := once(args[0], func(subject *expr) *expr {
		return connect(false, []*expr{s.compare(">=", subject, args[1]), s.compare("<=", subject, args[2])})
	})
	e.hints = slices.Concat(low.hints, high.hints)
	return e
}

// set is the right side of IN.
type set struct {
	budget
	keys    map[string]bool
	values  []value.Value
	hasNull bool
	key     []byte
}

func (t *set) add(v value.Value) bool {
	if v.IsNull() {
		t.hasNull = true
		return true
	}
	if t.key = v.AppendKey(t.key[:0]); t.keys[string(t.key)] {
		return true
	}
	t.keys[string(t.key)], t.values = true, append(t.values, v)
	return t.charge(entryOverhead + 2*v.Size())
}

func (t *set) has(v value.Value) value.Value {
	t.key = v.AppendKey(t.key[:0])
	if found := t.keys[string(t.key)]; found || len(t.keys) == 0 && !t.hasNull || !v.IsNull() && !t.hasNull {
		return value.Truth(found)
	}
	return value.Value{}
}

func (s *scope) in(e *syntax.Expr) *expr {
	left := s.compile(e.Args[0])
	leftReads := s.touched
	s.touched = reads{}
	members := &set{budget: budget{run: s.run}}
	var (
		fill         func()
		fixed, known bool
	)
	if e.Query != nil {
		plan := s.nested(e)
		column := plan.outputs[0]
		to := s.run.converter(targetKind(column, left))
		left = s.run.convert(left, targetKind(left, column))
		fixed = !plan.correlated
		fill = func() { plan.Each(func(row []value.Value) bool { return members.add(to(row[0].Plain())) }) }
	} else {
		list := s.compileAll(e.Args[1:])
		if commonKind(list) == value.Time {
			left = s.run.convert(left, value.Time)
		}
		for i, item := range list {
			bare := *item
			bare.affinity = false
			list[i] = s.run.convert(&bare, targetKind(&bare, left))
		}
		fixed = !slices.ContainsFunc(list, func(item *expr) bool { return !item.constant })
		known = fixed
		fill = func() {
			for _, item := range list {
				members.add(item.eval())
			}
		}
	}
	filled := func() *set {
		if members.keys == nil || !fixed {
			members.release()
			members.keys, members.values, members.hasNull = map[string]bool{}, nil, false
			fill()
		}
		return members
	}
	in := &expr{kind: value.Int, eval: func() value.Value { return filled().has(left.eval()) }}
	in.hints = []hint{{"IN", left, nil, func() []value.Value { return filled().values }, s.touched, known}}
	s.touched = s.touched.and(leftReads)
	return in
}

// nested plans the subquery of an expression.
func (s *scope) nested(e *syntax.Expr) *Plan {
	plan := s.run.plan(e.Query, s)
	s.subqueries = append(s.subqueries, plan)
	if len(plan.outputs) != 1 && e.Op != syntax.Exists {
		plan.outputs = []*expr{s.run.mistake(e.Offset, "this subquery must give one column, not %d", len(plan.outputs))}
	}
	return plan
}

// subquery compiles EXISTS, or a query that stands for its first value.
func (s *scope) subquery(e *syntax.Expr) *expr {
	plan := s.nested(e)
	out, none := &expr{kind: value.Int}, value.Truth(false)
	if e.Op == syntax.Scalar {
		out.kind, out.affinity, none = plan.outputs[0].kind, plan.outputs[0].affinity, value.Value{}
	} else if plan.order == nil && !plan.distinct {
		plan.outputs = nil
	}
	var (
		result value.Value
		known  bool
	)
	out.eval = func() value.Value {
		if !known {
			result, known = none, !plan.correlated
			plan.Each(func(row []value.Value) bool {
				if result = value.Truth(true); e.Op == syntax.Scalar {
					result = row[0].Plain()
				}
				return false
			})
		}
		return result
	}
	return out
}
