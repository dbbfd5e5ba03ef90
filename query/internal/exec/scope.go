package exec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// scope is what names mean within one SELECT.
type scope struct {
	run     *Run
	parent  *scope
	sources []*source
	// aliases holds the select list while its names may be used.
	aliases []syntax.Item
	// groups is set while expressions are evaluated once for each group.
	groups *grouping
	// touched is what the expression being compiled has read so far.
	touched reads
	// correlated says that the query reads a row of one around it.
	correlated bool
	subqueries []*Plan
}

// reads is the part of its own query's rows that an expression depends on.
type reads struct {
	// sources has a bit for each source.
	sources uint64
	// only is the column, if it is just one.
	only columnRef
}

type columnRef struct {
	source *source
	index  int
}

func (r reads) and(other reads) reads {
	switch {
	case r.sources == 0:
		return other
	case other.sources == 0 || r == other:
		return r
	}
	return reads{sources: r.sources | other.sources}
}

// name compiles a column, with any JSON path after it, or a select list's alias.
func (s *scope) name(e *syntax.Expr) *expr {
	for owner := s; owner != nil; owner = owner.parent {
		ref, path, found := owner.lookUp(e)
		if found {
			return s.borrow(owner, owner.column(ref, path, e.Offset))
		}
		if item := owner.alias(e.Path[0].Name); item != nil {
			return s.borrow(owner, s.followPath(owner.compileItem(item), e.Path[1:], e.Offset))
		}
	}
	return s.unknown(e)
}

// borrow takes an expression from the query that owns it. To a subquery it is a parameter.
func (s *scope) borrow(owner *scope, e *expr) *expr {
	for inner := s; inner != owner; inner = inner.parent {
		inner.correlated, e.column, e.hints = true, columnRef{}, nil
	}
	return e
}

func (s *scope) lookUp(e *syntax.Expr) (ref columnRef, path []syntax.Step, found bool) {
	first := e.Path[0].Name
	if len(e.Path) > 1 && !e.Path[1].IsIndex {
		for _, src := range s.sources {
			if i := src.table.Column(e.Path[1].Name); i >= 0 && strings.EqualFold(src.name, first) {
				return columnRef{src, i}, e.Path[2:], true
			}
		}
	}
	for _, src := range s.sources {
		i := src.table.Column(first)
		if i >= 0 && found {
			s.run.mistake(e.Offset, "the column %s is ambiguous: write %s.%s or %s.%s", first, ref.source.name, first, src.name, first)
		} else if i >= 0 {
			ref, found = columnRef{src, i}, true
		}
	}
	return ref, e.Path[1:], found
}

func (s *scope) alias(name string) *syntax.Item {
	if i := slices.IndexFunc(s.aliases, func(item syntax.Item) bool { return item.Alias != "" && strings.EqualFold(item.Alias, name) }); i >= 0 {
		return &s.aliases[i]
	}
	return nil
}

// compileItem compiles a select list's expression, in which aliases mean nothing.
func (s *scope) compileItem(item *syntax.Item) *expr {
	aliases := s.aliases
	s.aliases = nil
	defer func() { s.aliases = aliases }()
	return s.compile(item.Expr)
}

// column reads a column of the current row, or of the current group's sample row.
func (s *scope) column(ref columnRef, path []syntax.Step, offset int) *expr {
	src, run := ref.source, s.run
	src.used[ref.index] = true
	s.touched = s.touched.and(reads{src.bit, ref})
	affinity := src.query == nil || src.query.outputs[ref.index].affinity
	e := &expr{kind: src.table.Columns[ref.index].Type, affinity: affinity, column: ref, eval: func() value.Value {
		if src.row == nil {
			return value.Value{}
		}
		v, err := src.row.Value(ref.index)
		if err != nil {
			run.fail(err)
		}
		return v
	}}
	if e.kind == value.JSON {
		e = unwrapped(e.eval)
	}
	if e = s.followPath(e, path, offset); s.groups != nil {
		return s.groups.sample(e)
	}
	return e
}

// unwrapped is a JSON value that operators see as a plain one, and that is
// printed as it was written.
func unwrapped(raw func() value.Value) *expr {
	return &expr{raw: raw, eval: func() value.Value { return raw().Plain() }}
}

func (s *scope) followPath(e *expr, path []syntax.Step, offset int) *expr {
	if len(path) == 0 {
		return e
	}
	if e.kind != value.Null && e.kind < value.Text {
		return s.run.mistake(offset, "this column is of type %s, not JSON, so it has no keys or elements", e.kind)
	}
	document := e.output()
	return &expr{eval: func() value.Value { return value.FromJSON(follow(jsonOf(document()), path)) }}
}

func (s *scope) unknown(e *syntax.Expr) *expr {
	first := e.Path[0]
	var names, tables []string
	for owner := s; owner != nil; owner = owner.parent {
		for _, src := range owner.sources {
			var own []string
			for _, c := range src.table.Columns {
				own = append(own, c.Name)
			}
			if len(e.Path) > 1 && strings.EqualFold(src.name, first.Name) {
				return s.run.mistake(e.Offset, "%s has no column %.60s%s", src.table.Name, e.Path[1].Name, hintOrList(e.Path[1].Name, own))
			}
			names, tables = append(names, own...), append(tables, src.name)
		}
		for _, item := range owner.aliases {
			if item.Alias != "" {
				names = append(names, item.Alias)
			}
		}
	}
	switch hint := suggest.Hint(first.Name, slices.Concat(names, tables[:len(tables)*min(len(e.Path)-1, 1)])); {
	case first.InQuotes:
		return s.run.mistake(e.Offset, `there is no column "%.60s"%s: double quotes name a column, so write text as %.60s`, first.Name, hint, sqltoken.Quote(first.Name))
	case slices.Contains([]string{"now", "today", "yesterday"}, strings.ToLower(first.Name)):
		return s.run.mistake(e.Offset, "there is no column %s: write the time as '%[1]s'", first.Name)
	case len(tables) == 0:
		return s.run.mistake(e.Offset, "there is no column %.60s here: text goes in single quotes, and columns need a FROM", first.Name)
	case hint == "":
		return s.run.mistake(e.Offset, "there is no column %.60s%s", first.Name, hintOrList(first.Name, names))
	default:
		return s.run.mistake(e.Offset, "there is no column %.60s%s", first.Name, hint)
	}
}

func hintOrList(word string, names []string) string {
	if hint := suggest.Hint(word, names); hint != "" {
		return hint
	}
	return fmt.Sprintf(": choose from %.400s", strings.Join(names, ", "))
}
