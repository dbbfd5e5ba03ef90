package exec

import (
	"math"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// expr is a compiled expression.
type expr struct {
	eval func() value.Value
	// raw is set if the value is printed in another form than operators see.
	raw func() value.Value
	// kind is the type of every value but NULL, or Null if that isn't known.
	kind value.Kind
	// affinity says that what it is compared with converts to its type, as for a column.
	affinity bool
	interval bool
	constant bool
	offset   int

	// source is what it was compiled from.
	source *plan.Expr
	// column is set if it is just a column of a table.
	column *plan.Column
	// hints are conditions that hold whenever it is true.
	hints []hint
}

func constant(v value.Value) *expr {
	return &expr{eval: func() value.Value { return v }, kind: v.Kind(), constant: true}
}

func (e *expr) output() func() value.Value {
	if e.raw != nil {
		return e.raw
	}
	return e.eval
}

// derived makes an expression of its arguments, and evaluates it now if they are constant.
func derived(kind value.Kind, args []*expr, eval func() value.Value) *expr {
	if slices.ContainsFunc(args, func(arg *expr) bool { return !arg.constant }) {
		return &expr{eval: eval, kind: kind}
	}
	e := constant(eval())
	if kind != value.Null {
		e.kind = kind
	}
	return e
}

// compile compiles an expression once, however many conditions share it. Nil stays nil.
func (s *compiler) compile(e *plan.Expr) *expr {
	if e == nil || s.exprs[e] != nil {
		return s.exprs[e]
	}
	if !s.run.alive() {
		return constant(value.Value{})
	}
	compiled := *s.node(e)
	compiled.source, compiled.offset = e, e.Offset
	s.exprs[e] = &compiled
	return &compiled
}

func (s *compiler) compileAll(list []*plan.Expr) []*expr {
	compiled := make([]*expr, len(list))
	for i, e := range list {
		compiled[i] = s.compile(e)
	}
	return compiled
}

func (s *compiler) node(e *plan.Expr) *expr {
	switch e.Op {
	case syntax.Null:
		return constant(value.Value{})
	case syntax.Bool:
		return constant(value.OfBool(e.Text == "true"))
	case syntax.Number:
		number, _ := value.ParseNumber(e.Text)
		return constant(number)
	case syntax.String:
		return constant(value.OfText(e.Text))
	case syntax.Param:
		if v, bound := s.run.Params[strings.ToLower(e.Text)]; bound {
			return constant(v)
		}
		return s.run.mistake(e.Offset, "the parameter :%s has no value: give it one with --param %s=…", e.Text, e.Text)
	case syntax.Interval:
		return s.interval(e)
	case syntax.Name:
		return s.name(e)
	case syntax.Call:
		return s.call(e)
	case syntax.Cast:
		return s.cast(e)
	case syntax.Negate:
		return s.binary("-", constant(value.OfInt(0)), s.compile(e.Args[0]))
	case syntax.Plus:
		arg := s.compile(e.Args[0])
		return &expr{eval: arg.eval, kind: arg.kind, interval: arg.interval, constant: arg.constant}
	case syntax.Not:
		return not(s.compile(e.Args[0]))
	case syntax.And:
		return allOf(s.compileAll(e.Args))
	case syntax.Or:
		return anyOf(s.compileAll(e.Args))
	case syntax.Binary:
		if shifted := s.shiftByMonths(e); shifted != nil {
			return shifted
		}
		return s.binary(e.Text, s.compile(e.Args[0]), s.compile(e.Args[1]))
	case syntax.Compare:
		return s.compare(e.Text, s.compile(e.Args[0]), s.compile(e.Args[1]))
	case syntax.Range:
		return s.between(s.compileAll(e.Args))
	case syntax.Match:
		return s.match(e.Text, s.compileAll(e.Args))
	case syntax.In:
		return s.in(e)
	case syntax.Exists, syntax.Scalar:
		return s.subquery(e)
	case syntax.Case:
		return s.choice(e)
	default:
		return s.run.mistake(e.Offset, "this expression is not supported")
	}
}

func not(e *expr) *expr {
	return derived(value.Int, []*expr{e}, func() value.Value {
		if v := e.eval(); !v.IsNull() {
			return value.Truth(!v.True())
		}
		return value.Value{}
	})
}

// connect is AND, or OR if a true term decides it.
func connect(deciding bool, terms []*expr) *expr {
	return derived(value.Int, terms, func() value.Value {
		result := value.Truth(!deciding)
		for _, term := range terms {
			if v := term.eval(); v.IsNull() {
				result = v
			} else if v.True() == deciding {
				return value.Truth(deciding)
			}
		}
		return result
	})
}

func (s *compiler) binary(op string, a, b *expr) *expr {
	var operate func(a, b value.Value) value.Value
	kind := value.Float
	switch op {
	case "+", "-":
		if operate = value.Add; op == "-" {
			operate = value.Subtract
		}
		if op == "+" && a.interval {
			a, b = b, a
		}
		if b.interval && !a.kind.Numeric() || op == "-" && b.kind == value.Time {
			a = s.run.convert(a, value.Time)
		} else if op == "-" && a.kind == value.Time && !b.kind.Numeric() {
			b = s.run.timeOrSeconds(b)
		}
		switch {
		case op == "+" && (a.kind == value.Time || b.kind == value.Time), a.kind == value.Time && b.kind.Numeric():
			kind = value.Time
		case a.kind == value.Null && b.kind != value.Time || b.kind == value.Null:
			kind = value.Null // Either may turn out to be a time.
		}
	case "*":
		operate = value.Multiply
	case "/":
		operate = value.Divide
	case "%":
		operate = value.Remainder
	case "||", "&", "|", "^", "<<", ">>":
		return s.apply(functions()[op], []*expr{a, b}, a.offset)
	default:
		return s.apply(functions()["json_extract"], []*expr{a, b}, b.offset)
	}
	e := derived(kind, []*expr{a, b}, func() value.Value { return operate(a.eval(), b.eval()) })
	e.interval = kind != value.Time && (a.interval || b.interval)
	return e
}

func (s *compiler) cast(e *plan.Expr) *expr {
	arg, zone := s.compile(e.Args[0]), s.run.Zone
	var (
		kind value.Kind
		to   func(value.Value) value.Value
	)
	switch e.Text {
	case "integer", "int", "bigint", "smallint", "int4", "int8":
		kind, to = value.Int, integer
	case "real", "float", "double", "float8":
		kind, to = value.Float, func(v value.Value) value.Value { return value.OfFloat(v.Float()) }
	case "numeric":
		kind, to = value.Float, numeric
	case "text", "varchar":
		kind, to = value.Text, func(v value.Value) value.Value { return value.OfText(v.Text(zone)) }
	case "boolean", "bool":
		kind, to = value.Bool, func(v value.Value) value.Value { return value.OfBool(v.True() || spellsTrue(v)) }
	case "timestamp", "timestamptz", "datetime", "time":
		return s.run.convert(arg, value.Time)
	case "json", "jsonb":
		return s.apply(functions()["json"], []*expr{arg}, e.Offset)
	case "interval":
		if arg.constant {
			return s.interval(&plan.Expr{Offset: e.Offset, Args: e.Args})
		}
		return s.run.mistake(e.Offset, "only a constant can be cast to interval")
	case "date":
		return s.apply(functions()["date"], []*expr{arg}, e.Offset)
	default:
		return s.run.mistake(e.Offset, "CAST to %s is not supported: use integer, real, numeric, text, boolean, json, date or timestamp", e.Text)
	}
	cast := derived(kind, []*expr{arg}, func() value.Value {
		if v := arg.eval(); !v.IsNull() {
			return to(v)
		}
		return value.Value{}
	})
	cast.affinity = true
	return cast
}

// spellsTrue reports whether v is one of Postgres's words for true.
func spellsTrue(v value.Value) bool {
	return v.Kind() == value.Text && slices.Contains([]string{"true", "t", "yes", "y", "on"}, strings.ToLower(v.Text(nil)))
}

// integer is Int, except that text ends at an exponent, as in SQLite: the id '37e83ec9' gives 37.
func integer(v value.Value) value.Value {
	if v.Kind() == value.Text {
		text := v.Text(nil)
		v = value.OfText(text[:strings.IndexAny(text+".", ".eE")])
	}
	return value.OfInt(v.Int())
}

// numeric is Number, except that text that spells a small whole real gives an integer.
func numeric(v value.Value) value.Value {
	n := v.Number()
	if f := n.Float(); v.Kind() == value.Text && f == math.Trunc(f) && math.Abs(f) < 1<<51 {
		return value.OfInt(n.Int())
	}
	return n
}
