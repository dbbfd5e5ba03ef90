package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
)

// node makes an expression of its arguments, and checks its depth.
func (l *lowering) node(op Op, offset int, text string, args ...*Expr) *Expr {
	e := &Expr{Op: op, Offset: offset, Text: text, Args: args}
	for _, arg := range args {
		if arg != nil {
			e.depth = max(e.depth, arg.depth+1)
		}
	}
	if e.depth > maxChain {
		l.fail(offset, "the expression chains more operators than the limit of %d", maxChain)
	}
	return e
}

func (l *lowering) exprs(list []*expression) (out []*Expr) {
	for _, e := range list {
		out = append(out, l.expr(e))
	}
	return out
}

func (l *lowering) operands(list []*operand) (out []*Expr) {
	for _, o := range list {
		out = append(out, l.operand(o))
	}
	return out
}

func (l *lowering) expr(e *expression) *Expr {
	if e == nil {
		return nil
	}
	alternatives := make([]*Expr, len(e.Terms))
	for i, c := range e.Terms {
		terms := make([]*Expr, len(c.Terms))
		for j, p := range c.Terms {
			terms[j] = l.predicate(p)
		}
		alternatives[i] = l.join(And, terms)
	}
	return l.join(Or, alternatives)
}

func (l *lowering) join(op Op, terms []*Expr) *Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return l.node(op, terms[0].Offset, "", terms...)
}

func (l *lowering) predicate(p *predicate) *Expr {
	e := l.operand(p.Left)
	for _, t := range p.Tests {
		var negated bool
		if e, negated = l.test(e, t); negated {
			e = l.node(Not, t.Pos.Offset, "", e)
		}
	}
	for range p.Nots {
		e = l.node(Not, p.Pos.Offset, "", e)
	}
	return e
}

func (l *lowering) test(left *Expr, t *test) (e *Expr, negated bool) {
	at := t.Pos.Offset
	switch op := strings.ToUpper(t.Equality); {
	case op == "IS":
		return l.node(Compare, at, op, left, l.operand(t.Right)), t.IsNot != t.Distinct
	case op != "":
		if t.IsNot || t.Distinct {
			l.fail(at, "%s must be followed by a value: put NOT … in brackets", op)
		}
		return l.node(Compare, at, strings.NewReplacer("==", "=", "!=", "<>").Replace(op), left, l.operand(t.Right)), false
	case t.NullTest != "" || t.NotNull:
		if t.NotNull && !t.Not {
			l.fail(at, "unexpected NULL: write IS NULL")
		}
		return l.node(Compare, at, "IS", left, &Expr{Op: Null, Offset: at}), !strings.EqualFold(t.NullTest, "ISNULL")
	case t.Between != nil:
		return l.node(Range, at, "", slices.Insert(l.operands(t.Between), 0, left)...), t.Not
	case strings.Contains(t.Match, "~"):
		pattern := l.operands(t.Pattern)
		if strings.HasSuffix(t.Match, "*") {
			pattern[0] = l.node(Binary, pattern[0].Offset, "||", l.node(String, at, "(?i)"), pattern[0])
		}
		return l.node(Match, at, "REGEXP", slices.Insert(pattern, 0, left)...), t.Not != (t.Match[0] == '!')
	case t.Match != "":
		return l.node(Match, at, strings.ToUpper(t.Match), slices.Insert(l.operands(t.Pattern), 0, left)...), t.Not
	}
	e = l.node(In, at, "", slices.Insert(l.exprs(t.List), 0, left)...)
	if t.Query != nil {
		e.Query = l.query(t.Query)
	}
	return e, t.Not
}

func precedence(op string) int {
	switch op {
	case "||", "->", "->>":
		return 5
	case "*", "/", "%":
		return 4
	case "+", "-":
		return 3
	case "&", "|", "<<", ">>":
		return 2
	}
	return 1
}

func (l *lowering) operand(o *operand) *Expr {
	if o == nil {
		return nil
	}
	e, _ := l.climb(l.unary(o.First), o.Rest, 1)
	return e
}

// climb joins left with the operations that bind at least as tightly as lowest.
func (l *lowering) climb(left *Expr, rest []*operation, lowest int) (*Expr, []*operation) {
	for len(rest) > 0 && precedence(rest[0].Op) >= lowest {
		operator, kind := rest[0], Binary
		if precedence(operator.Op) == 1 {
			kind = Compare
		}
		var right *Expr
		right, rest = l.climb(l.unary(operator.Right), rest[1:], precedence(operator.Op)+1)
		left = l.node(kind, operator.Pos.Offset, operator.Op, left, right)
	}
	return left, rest
}

func (l *lowering) unary(u *unary) *Expr {
	e := l.primary(u.Primary)
	for _, to := range u.Casts {
		e = l.node(Cast, e.Offset, strings.ToLower(to), e)
	}
	for _, sign := range slices.Backward(u.Signs) {
		switch {
		case sign == "~":
			e = l.node(Binary, e.Offset, "^", e, l.node(Number, e.Offset, "-1")) // ^ is exclusive or.
		case sign == "+" && e.Op == Number:
		case sign == "+":
			e = l.node(Plus, e.Offset, "", e)
		case e.Op == Number && e.Text[0] != '-':
			e.Text = "-" + e.Text // so that the smallest integer can be written
		default:
			e = l.node(Negate, e.Offset, "", e)
		}
	}
	return e
}

func (l *lowering) primary(p *primary) *Expr {
	at := p.Pos.Offset
	switch {
	case p.Number != "":
		return l.node(Number, at, p.Number)
	case p.String != "":
		return l.node(String, at, sqltoken.Unquote(p.String))
	case p.Param != "":
		return l.node(Param, at, p.Param[1:])
	case strings.EqualFold(p.Constant, "NULL"):
		return l.node(Null, at, "")
	case p.Constant != "":
		return l.node(Bool, at, strings.ToLower(p.Constant))
	case p.Named != nil:
		return l.named(at, p.Named)
	case len(p.Group) == 1:
		return l.expr(p.Group[0])
	case p.Group != nil:
		return l.node(Row, at, "", l.exprs(p.Group)...)
	case p.Extract != nil:
		return l.node(Call, at, "date_part", l.node(String, at, sqltoken.Unquote(p.Extract.Field)), l.expr(p.Extract.From))
	case p.Query != nil:
		return &Expr{Op: Scalar, Offset: at, Query: l.query(p.Query)}
	case p.Exists != nil:
		return &Expr{Op: Exists, Offset: at, Query: l.query(p.Exists)}
	case p.Cast != nil:
		return l.node(Cast, at, strings.ToLower(p.Cast.Type), l.expr(p.Cast.Value))
	case p.Interval != nil:
		return l.node(Interval, at, p.Interval.Unit, l.primary(p.Interval.Amount))
	}
	args := []*Expr{l.expr(p.Case.Subject)}
	for _, arm := range p.Case.Arms {
		args = append(args, l.expr(arm.When), l.expr(arm.Then))
	}
	return l.node(Case, at, "", append(args, l.expr(p.Case.Else))...)
}

func (l *lowering) named(at int, n *namedRule) *Expr {
	name := strings.ToLower(n.Name)
	switch {
	case n.Call != nil:
		return l.call(at, name, n.Call)
	case n.Literal != "":
		if name == "x" {
			l.fail(at, "blobs are not supported: use text")
		} else if name != "timestamp" && name != "date" {
			l.fail(at+len(n.Name), "unexpected %.40s: an operator is missing after %.40s", n.Literal, n.Name)
		}
		return l.node(Cast, at, "timestamp", l.node(String, at, sqltoken.Unquote(n.Literal)))
	case name == "current_timestamp" && n.Steps == nil:
		return l.node(Call, at, "now")
	case name == "current_date" && n.Steps == nil:
		return l.node(Call, at, "date")
	case name == "current_time" && n.Steps == nil:
		return l.node(Call, at, "time")
	}
	e := &Expr{Op: Name, Offset: at, Path: []Step{{Name: sqltoken.Unquote(n.Name), InQuotes: n.Name[0] == '"'}}}
	for _, s := range n.Steps {
		step := Step{Name: sqltoken.Unquote(s.Key + s.Text), IsIndex: s.Index != "", InQuotes: s.Text != ""}
		if s.Key == "*" {
			l.fail(at, "TABLE.* can only stand alone in the select list")
		} else if step.IsIndex {
			var err error
			if step.Index, err = strconv.ParseInt(s.Index, 10, 64); err != nil {
				l.fail(at, "the index %.40s is not a whole number", s.Index)
			}
		}
		e.Path = append(e.Path, step)
	}
	return e
}

// wholeOf is the fraction that stands for all rows, in each function that takes one.
var wholeOf = map[string]string{"percentile": "100", "percentile_cont": "1"}

func (l *lowering) call(at int, name string, c *callRule) *Expr {
	args, order := l.exprs(c.Args), l.order(slices.Concat(c.OrderBy, c.Within))
	whole, ranks := wholeOf[name]
	switch {
	case c.Within != nil && c.OrderBy != nil:
		l.fail(at, "give ORDER BY in the brackets or in WITHIN GROUP, not both")
	case c.Within != nil && ranks && len(args) == 1 && len(order) == 1:
		if order[0].Desc {
			args[0] = l.node(Binary, at, "-", l.node(Number, at, whole), args[0])
		}
		args, order = []*Expr{order[0].Expr, args[0]}, nil
	case c.Within != nil && name == "median" && len(args) == 0 && len(order) == 1:
		args, order = []*Expr{order[0].Expr}, nil
	}
	e := l.node(Call, at, name, args...)
	e.Distinct, e.Star, e.OrderBy, e.Filter = c.Distinct, c.Star, order, l.expr(c.Filter)
	if c.Over != nil {
		e.Over = l.window(c.Over)
	} else if c.OverName != nil {
		e.Over = &Window{Offset: c.OverName.Pos.Offset, Base: sqltoken.Unquote(c.OverName.Name)}
	}
	return e
}
