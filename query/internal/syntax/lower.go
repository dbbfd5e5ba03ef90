package syntax

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
)

// lowering turns the parse tree into the AST, and keeps the first mistake.
type lowering struct {
	text   string
	tokens []sqltoken.Token
	err    error
}

func (l *lowering) fail(offset int, format string, args ...any) {
	if l.err == nil {
		l.err = Errorf(offset, format, args...)
	}
}

func (l *lowering) statement(s *statement) *Statement {
	out := &Statement{Explain: s.Explain, Analyze: s.Analyze}
	switch {
	case s.Select != nil:
		out.Select = l.query(s.Select)
	case s.Diff != nil:
		out.Select = l.diff(s.Diff)
	default:
		out.Knew = &Knew{Session: l.operand(s.Knew.Session), AsRecorded: s.Knew.AsRecorded}
		if s.Knew.IsSeq {
			out.Knew.AtSeq = l.operand(s.Knew.At)
		} else {
			out.Knew.At = l.time(s.Knew.At)
		}
		if s.Knew.Agent != nil {
			out.Knew.Agent = bareWord(l.primary(s.Knew.Agent), func(string) bool { return true })
		}
	}
	return out
}

// bareWord reads a lone name as a string, if accept likes it.
func bareWord(e *Expr, accept func(string) bool) *Expr {
	if e != nil && e.Op == Name && len(e.Path) == 1 && accept(strings.ToLower(e.Path[0].Name)) {
		return &Expr{Op: String, Offset: e.Offset, Text: e.Path[0].Name}
	}
	return e
}

// time lowers a point in time, where now, today and yesterday need no quotes.
func (l *lowering) time(o *operand) *Expr {
	e := bareWord(l.operand(o), func(word string) bool { return word == "now" || word == "today" || word == "yesterday" })
	if e != nil && e.Op == Binary && (e.Text == "-" || e.Text == "/") && e.Args[1].Op == Number && e.Args[0].Op == Binary && e.Args[0].Text == e.Text && e.Args[0].Args[0].Op == Number {
		l.fail(e.Args[0].Args[0].Offset, "a date goes in single quotes, such as '2025-07-14'")
	}
	return e
}

func (l *lowering) query(s *selectRule) *Select {
	out := &Select{Distinct: s.Distinct, Where: l.expr(s.Where), GroupBy: l.exprs(s.GroupBy), Having: l.expr(s.Having)}
	for _, item := range s.Items {
		out.Items = append(out.Items, l.item(item))
	}
	if s.From != nil {
		out.From = []*Source{l.source(s.From)}
	}
	for _, join := range s.Joins {
		source := l.source(join.Source)
		source.Left, source.On = join.Left, l.expr(join.On)
		out.From = append(out.From, source)
	}
	l.tail(out, s.Tail)
	return out
}

func (l *lowering) tail(out *Select, t tailRule) {
	for _, o := range t.OrderBy {
		first := strings.EqualFold(o.Nulls, "FIRST") || o.Nulls == "" && !o.Desc
		out.OrderBy = append(out.OrderBy, Order{l.expr(o.Expr), o.Desc, first})
	}
	if out.Limit, out.Offset = l.expr(t.Limit), l.expr(t.Offset); t.Count != nil {
		if out.Offset != nil {
			l.fail(out.Offset.Offset, "LIMIT with a comma already has an offset")
		}
		out.Limit, out.Offset = l.expr(t.Count), out.Limit
	}
}

func (l *lowering) item(i *itemRule) Item {
	out := Item{Offset: i.Pos.Offset, Alias: sqltoken.Unquote(i.Alias)}
	if i.Star {
		return out
	}
	first, _ := l.tokenAt(i.Pos.Offset)
	after, _ := l.tokenAt(i.Expr.EndPos.Offset)
	if written := l.tokens[first:after]; len(written) == 3 && written[1].Text == "." && written[2].Text == "*" && i.Alias == "" {
		out.Table = sqltoken.Unquote(written[0].Text)
		return out
	}
	out.Expr, out.Text = l.expr(i.Expr), l.text[i.Pos.Offset:l.tokens[after-1].End()]
	return out
}

func (l *lowering) tokenAt(offset int) (int, bool) {
	return slices.BinarySearchFunc(l.tokens, offset, func(t sqltoken.Token, offset int) int { return t.Offset - offset })
}

func (l *lowering) source(s *sourceRule) *Source {
	out := &Source{Offset: s.Pos.Offset, Alias: sqltoken.Unquote(s.Alias)}
	if s.Query != nil {
		out.Query = l.query(s.Query)
	} else {
		out.Table = sqltoken.Unquote(s.Table.Name)
	}
	for _, c := range slices.Concat(s.Times, s.Later) {
		if s.Query != nil {
			l.fail(c.Pos.Offset, "a time clause follows a table's name, not a subquery")
		}
		times := l.clause(c)
		if times.Valid != nil && out.Times.Valid != nil || times.Record != nil && out.Times.Record != nil {
			l.fail(c.Pos.Offset, "this axis of time already has a clause (AS OF alone sets both): use FOR VALID_TIME … FOR RECORD_TIME …")
		}
		if times.Valid != nil {
			out.Times.Valid = times.Valid
		}
		if times.Record != nil {
			out.Times.Record = times.Record
		}
	}
	return out
}

func (l *lowering) clause(c *clauseRule) Times {
	clause := &Clause{Form: All, Offset: c.Pos.Offset}
	switch {
	case c.Both != nil:
		clause = l.point(c.Both)
	case c.AsOf != nil:
		clause = l.point(c.AsOf)
	case c.From != nil:
		clause.Form, clause.From, clause.To = FromTo, l.time(c.From[0]), l.time(c.From[1])
	case c.Between != nil:
		clause.Form, clause.From, clause.To = Between, l.time(c.Between[0]), l.time(c.Between[1])
	}
	return l.onAxis(c.Axis, clause)
}

func (l *lowering) point(p *pointRule) *Clause {
	if p.IsSeq {
		return &Clause{Form: AsOfSeq, From: l.operand(p.At), Offset: p.Pos.Offset}
	}
	return &Clause{Form: AsOf, From: l.time(p.At), Offset: p.Pos.Offset}
}

// onAxis puts a clause on the axis named, or on both if none is.
func (l *lowering) onAxis(axis string, c *Clause) Times {
	switch {
	case strings.EqualFold(axis, "VALID_TIME"):
		if c.Form == AsOfSeq {
			l.fail(c.Offset, "SEQ is a point in record time: write FOR RECORD_TIME AS OF SEQ")
		}
		return Times{Valid: c}
	case axis != "" || c.Form == AsOfSeq:
		return Times{Record: c}
	}
	return Times{c, c}
}

func (l *lowering) diff(d *diffRule) *Select {
	source := &Source{
		Table: sqltoken.Unquote(d.Table.Name), Offset: d.Table.Pos.Offset,
		Before: new(l.onAxis(d.Axis, l.point(d.From))), Times: l.onAxis(d.Axis, l.point(d.To)),
	}
	out := &Select{Items: []Item{{Offset: source.Offset}}, From: []*Source{source}, Where: l.expr(d.Where)}
	l.tail(out, d.Tail)
	return out
}
