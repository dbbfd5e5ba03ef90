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
	notes  []string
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
	case s.Query != nil:
		out.Query = l.query(s.Query)
	case s.Diff != nil:
		out.Query = l.diff(s.Diff)
	case s.Show:
		out.ShowTables = true
	case s.Describe != nil:
		out.Describe = &Describe{sqltoken.Unquote(s.Describe.Name), s.Describe.Pos.Offset}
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
	out.Notes = slices.Compact(l.notes)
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

func names(list []*nameRule) (out []string) {
	for _, n := range list {
		out = append(out, sqltoken.Unquote(n.Name))
	}
	return out
}

func (l *lowering) query(q *queryRule) *Query {
	out := &Query{Offset: q.Pos.Offset, Terms: []*Select{l.term(q.First)}}
	for _, w := range q.With {
		out.With = append(out.With, &With{sqltoken.Unquote(w.Name.Name), w.Name.Pos.Offset, names(w.Columns), l.query(w.Query)})
	}
	for _, set := range q.Rest {
		term := l.term(set.Select)
		term.SetOp = SetOp(strings.ToUpper(set.Op))
		switch {
		case len(out.Terms) == maxTerms:
			l.fail(set.Pos.Offset, "the query combines more SELECTs than the limit of %d", maxTerms)
		case set.All && term.SetOp == Union:
			term.SetOp = UnionAll
		case set.All:
			l.fail(set.Pos.Offset, "%s ALL is not supported: leave out ALL, or use EXISTS", term.SetOp)
		}
		out.Terms = append(out.Terms, term)
	}
	l.tail(out, q.Tail)
	return out
}

func (l *lowering) term(s *selectRule) *Select {
	out := &Select{
		Offset: s.Pos.Offset, Distinct: s.Distinct && s.On == nil, From: l.from(s.From),
		Where: l.expr(s.Where), GroupBy: l.exprs(s.GroupBy), Having: l.expr(s.Having), Qualify: l.expr(s.Qualify),
	}
	for _, row := range s.Values {
		out.Values = append(out.Values, l.exprs(row.Items))
	}
	if s.On != nil {
		out.DistinctOn = l.exprs(s.On.Items)
	}
	for _, item := range s.Items {
		out.Items = append(out.Items, l.item(item))
	}
	for _, named := range s.Windows {
		window := l.window(named.Window)
		window.Name = sqltoken.Unquote(named.Name.Name)
		out.Windows = append(out.Windows, window)
	}
	return out
}

func (l *lowering) order(list []*orderRule) (out []Order) {
	for _, o := range list {
		first := strings.EqualFold(o.Nulls, "FIRST") || o.Nulls == "" && !o.Desc
		out = append(out, Order{l.expr(o.Expr), o.Desc, first})
	}
	return out
}

func (l *lowering) tail(out *Query, t tailRule) {
	out.OrderBy, out.Limit, out.Skip = l.order(t.OrderBy), l.expr(t.Limit), l.expr(t.Offset)
	if t.Count != nil {
		if out.Skip != nil {
			l.fail(out.Skip.Offset, "LIMIT with a comma already has an offset")
		}
		out.Limit, out.Skip = l.expr(t.Count), out.Limit
	}
}

func (l *lowering) window(w *windowRule) *Window {
	out := &Window{Offset: w.Pos.Offset, PartitionBy: l.exprs(w.PartitionBy), OrderBy: l.order(w.OrderBy)}
	if w.Base != nil {
		out.Base = sqltoken.Unquote(w.Base.Name)
	}
	if w.Unit == "" {
		return out
	}
	var bounds [2]Bound
	for i, b := range w.Bounds {
		switch {
		case b.Current:
		case b.Follows:
			bounds[i] = Bound{1, l.operand(b.Distance)}
		default:
			bounds[i] = Bound{-1, l.operand(b.Distance)}
		}
	}
	start, end := bounds[0], bounds[1]
	if start.Side > end.Side || start == (Bound{Side: 1}) || end == (Bound{Side: -1}) {
		l.fail(w.Pos.Offset, "this frame ends before it starts")
	}
	out.Frame = &Frame{strings.ToUpper(w.Unit), start, end, strings.ToUpper(w.Exclude)}
	return out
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
