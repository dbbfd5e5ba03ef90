package syntax

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
)

// from joins the sources from the left.
func (l *lowering) from(f *fromRule) *Source {
	if f == nil {
		return nil
	}
	out := l.source(f.First)
	written, last := f.First, out
	for i, j := range f.Joins {
		if i+1 == MaxTables {
			l.fail(j.Source.Pos.Offset, "the query joins more tables than the limit of %d", MaxTables)
			break
		}
		outer := strings.ToUpper(j.Outer)
		join := &Join{
			Left: out, Right: l.source(j.Source), On: l.expr(j.On), Using: names(j.Using),
			KeepsLeft: outer == "LEFT" || outer == "FULL", KeepsRight: outer == "RIGHT" || outer == "FULL",
			AsOf: strings.EqualFold(j.Manner, "ASOF"), Natural: strings.EqualFold(j.Manner, "NATURAL"),
		}
		if l.hasIdleAsOfAlias(written, j) {
			// As an alias, ASOF would hide the table's own name. Where the query shows nothing
			// of the kind, the word stays a name, as it is everywhere else.
			if j.Using != nil || written.Table != nil && l.qualifies(sqltoken.Unquote(written.Table.Name)) {
				join.AsOf, last.Alias = true, ""
			} else {
				l.notes = append(l.notes, "ASOF was read as the alias of the table before it, so this is an ordinary join: for an ASOF JOIN, give that table an alias")
			}
		}
		switch {
		case join.Natural && (j.On != nil || j.Using != nil):
			l.fail(j.Pos.Offset, "a NATURAL JOIN takes no ON or USING")
		case join.AsOf && join.KeepsRight:
			l.fail(j.Pos.Offset, "an ASOF JOIN is an inner or a left join")
		}
		out, written, last = &Source{Offset: join.Right.Offset, Join: join}, j.Source, join.Right
	}
	return out
}

// hasIdleAsOfAlias reports whether a source's alias may really be the ASOF of the join after it:
// it stands just before the join, with no AS, and the query never uses it.
func (l *lowering) hasIdleAsOfAlias(s *sourceRule, j *joinRule) bool {
	at, _ := l.tokenAt(j.Pos.Offset)
	return !s.HasAs && strings.EqualFold(s.Alias, "ASOF") && l.tokens[at-1].Is("ASOF") && l.tokens[at].Text != "," && j.Manner == "" && !l.qualifies("ASOF")
}

// qualifies reports whether the name is anywhere written before a dot.
func (l *lowering) qualifies(name string) bool {
	for i := 1; i < len(l.tokens); i++ {
		if l.tokens[i].Text == "." && strings.EqualFold(sqltoken.Unquote(l.tokens[i-1].Text), name) {
			return true
		}
	}
	return false
}

func (l *lowering) source(s *sourceRule) *Source {
	out := &Source{Offset: s.Pos.Offset, Alias: sqltoken.Unquote(s.Alias), Columns: names(s.Columns), IsCall: s.IsCall, Args: l.exprs(s.Args)}
	switch {
	case s.Query != nil:
		out.Query = l.query(s.Query)
	case s.Joined != nil && s.Alias == "":
		out = l.from(s.Joined)
	case s.Joined != nil:
		out.Query = &Query{Offset: out.Offset, Terms: []*Select{{Items: []Item{{Offset: out.Offset}}, From: l.from(s.Joined)}}}
	default:
		out.Table = sqltoken.Unquote(s.Table.Name)
	}
	for _, c := range slices.Concat(s.Times, s.Later) {
		if s.Table == nil {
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

func (l *lowering) diff(d *diffRule) *Query {
	source := &Source{
		Table: sqltoken.Unquote(d.Table.Name), Offset: d.Table.Pos.Offset,
		Before: new(l.onAxis(d.Axis, l.point(d.From))), Times: l.onAxis(d.Axis, l.point(d.To)),
	}
	out := &Query{Terms: []*Select{{Items: []Item{{Offset: source.Offset}}, From: source, Where: l.expr(d.Where)}}}
	l.tail(out, d.Tail)
	return out
}
