package exec

import (
	"slices"
	"strconv"
	"time"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// hint says that left stands in the relation op to right, or for "IN" to one of some values.
// Scans and lookups go by these.
type hint struct {
	op          string
	left, right *expr
	// values gives right's, or the list. sources is what they are worked out from.
	values     func() []value.Value
	sources    []*plan.Expr
	isConstant bool
	// terms has, for "OR", the hints of each of its terms.
	terms [][]hint
}

func hintOf(op string, left, right *expr) hint {
	values := func() []value.Value { return []value.Value{right.eval()} }
	return hint{op: op, left: left, right: right, values: values, sources: []*plan.Expr{right.source}, isConstant: right.constant}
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
	converted.source, converted.offset = e.source, e.offset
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

func (s *compiler) compare(op string, a, b *expr) *expr {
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
		e.hints = []hint{hintOf(op, a, b), hintOf(flipped, b, a)}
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

func (s *compiler) between(args []*expr) *expr {
	low, high := s.compare(">=", args[0], args[1]), s.compare("<=", args[0], args[2])
	e := once(args[0], func(subject *expr) *expr {
		return connect(false, []*expr{s.compare(">=", subject, args[1]), s.compare("<=", subject, args[2])})
	})
	e.hints = slices.Concat(low.hints, high.hints)
	return e
}

// allOf compiles AND.
func allOf(terms []*expr) *expr {
	e := connect(false, terms)
	for _, term := range terms {
		e.hints = append(e.hints, term.hints...)
	}
	return e
}

// anyOf compiles OR. If each term says something of the same column, so does the whole.
func anyOf(terms []*expr) *expr {
	e := connect(true, terms)
	for _, first := range terms[0].hints {
		isDone := slices.ContainsFunc(e.hints, func(h hint) bool { return h.left.column == first.left.column })
		if first.left.column == nil || isDone {
			continue
		}
		if either, holds := eitherOf(first.left, terms); holds {
			e.hints = append(e.hints, either)
		}
	}
	return e
}

// eitherOf joins what each term says of a column: as a list if they all list values, and else as ranges.
func eitherOf(left *expr, terms []*expr) (hint, bool) {
	either := hint{op: "IN", left: left, isConstant: true}
	for _, term := range terms {
		own := slices.DeleteFunc(slices.Clone(term.hints), func(h hint) bool { return h.left.column != left.column })
		listed := slices.IndexFunc(own, func(h hint) bool { return h.op == "=" || h.op == "IN" })
		switch {
		case listed >= 0:
			own = own[listed : listed+1]
		case len(own) == 0 || left.kind == value.Text:
			return hint{}, false
		default:
			either.op = "OR"
		}
		for _, h := range own {
			either.sources, either.isConstant = append(either.sources, h.sources...), either.isConstant && h.isConstant
		}
		either.terms = append(either.terms, own)
	}
	either.values = func() (values []value.Value) {
		for _, term := range either.terms {
			values = append(values, term[0].values()...)
		}
		return values
	}
	return either, true
}
