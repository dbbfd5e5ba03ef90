package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// scope is what names mean within one SELECT.
type scope struct {
	*binder
	parent  *scope
	commons map[string]*common
	tables  []string
	fields  []*field
	// starred has what each name means that a "*" was replaced by.
	starred map[*syntax.Expr]*field
	// aliases holds the select list while its names may be used.
	aliases []syntax.Item
	named   []*syntax.Window

	takesAggregates, takesWindows bool
	aggregates, windows           *Row
	isGrouped                     bool
	// uses has the names of its columns that stand where an aggregate could, and outside any.
	uses []*Expr
	// reads counts the names that have been bound to its columns.
	reads int
}

// field is a column of FROM under its name.
type field struct {
	// table is "" for the column that USING makes of two, which are then merged.
	table, name string
	// origin is how a message calls its table.
	origin             string
	isHidden, isMerged bool
	// columns has one, or for a FULL JOIN's USING several, of which the first that isn't NULL counts.
	columns []*Column
}

func (s *scope) child() *scope {
	return &scope{binder: s.binder, parent: s, starred: map[*syntax.Expr]*field{}, aggregates: &Row{}, windows: &Row{}}
}

// name binds a column, with any JSON path after it, or a select list's alias.
func (s *scope) name(e *syntax.Expr) *Expr {
	for owner := s; owner != nil; owner = owner.parent {
		if f, path := owner.lookUp(e); f != nil {
			return owner.use(f, path, e.Offset)
		}
		item := owner.alias(e.Path[0].Name)
		if item != nil && len(e.Path) == 1 {
			return owner.bindItem(item)
		}
		if item != nil {
			return &Expr{Op: syntax.Name, Offset: e.Offset, Args: []*Expr{owner.bindItem(item)}, Path: e.Path[1:]}
		}
	}
	return s.unknown(e)
}

func (s *scope) use(f *field, path []syntax.Step, offset int) *Expr {
	s.reads++
	var choices []*Expr
	for _, c := range f.columns {
		choices = append(choices, &Expr{Op: syntax.Name, Offset: offset, Column: c, Path: path})
	}
	if s.takesAggregates {
		s.uses = append(s.uses, choices...)
	}
	if len(choices) == 1 {
		return choices[0]
	}
	return &Expr{Op: syntax.Call, Offset: offset, Text: "coalesce", Args: choices}
}

func (s *scope) lookUp(e *syntax.Expr) (found *field, path []syntax.Step) {
	if f := s.starred[e]; f != nil {
		return f, nil
	}
	first := e.Path[0].Name
	if len(e.Path) > 1 && !e.Path[1].IsIndex {
		for _, f := range s.fields {
			if strings.EqualFold(f.table, first) && strings.EqualFold(f.name, e.Path[1].Name) {
				return f, e.Path[2:]
			}
		}
	}
	return s.unqualified(s.fields, first, e.Offset), e.Path[1:]
}

func (b *binder) unqualified(fields []*field, name string, offset int) (found *field) {
	for _, f := range fields {
		switch {
		case f.isMerged || !strings.EqualFold(f.name, name):
		case found == nil:
			found = f
		case found.table == "" || f.table == "":
			b.mistake(offset, "the column %s is ambiguous: write its table before it", name)
		default:
			b.mistake(offset, "the column %s is ambiguous: write %s.%[1]s or %[3]s.%[1]s", name, found.table, f.table)
		}
	}
	return found
}

func (s *scope) alias(name string) *syntax.Item {
	if i := slices.IndexFunc(s.aliases, func(item syntax.Item) bool { return item.Alias != "" && strings.EqualFold(item.Alias, name) }); i >= 0 {
		return &s.aliases[i]
	}
	return nil
}

// bindItem binds a select list's expression, in which aliases mean nothing.
func (s *scope) bindItem(item *syntax.Item) *Expr {
	aliases := s.aliases
	s.aliases = nil
	defer func() { s.aliases = aliases }()
	return s.bind(item.Expr)
}

func (s *scope) unknown(e *syntax.Expr) *Expr {
	first := e.Path[0]
	var names, tables []string
	for owner := s; owner != nil; owner = owner.parent {
		own, _ := split(owner.fields, func(f *field) bool { return strings.EqualFold(f.table, first.Name) })
		if len(e.Path) > 1 && own != nil {
			return s.mistake(e.Offset, "%s has no column %.60s%s", own[0].origin, e.Path[1].Name, HintOrList(e.Path[1].Name, namesOf(own)))
		}
		names, tables = append(names, namesOf(owner.fields)...), append(tables, owner.tables...)
		for _, item := range owner.aliases {
			if item.Alias != "" {
				names = append(names, item.Alias)
			}
		}
	}
	hint := suggest.Hint(first.Name, slices.Concat(names, tables[:len(tables)*min(len(e.Path)-1, 1)]))
	switch {
	case first.InQuotes:
		return s.mistake(e.Offset, `there is no column "%.60s"%s: double quotes name a column, so write text as %.60s`, first.Name, hint, sqltoken.Quote(first.Name))
	case slices.Contains([]string{"now", "today", "yesterday"}, strings.ToLower(first.Name)):
		return s.mistake(e.Offset, "there is no column %s: write the time as '%[1]s'", first.Name)
	case len(tables) == 0:
		return s.mistake(e.Offset, "there is no column %.60s here: text goes in single quotes, and columns need a FROM", first.Name)
	case hint == "":
		return s.mistake(e.Offset, "there is no column %.60s%s", first.Name, HintOrList(first.Name, names))
	default:
		return s.mistake(e.Offset, "there is no column %.60s%s", first.Name, hint)
	}
}

func namesOf(fields []*field) (names []string) {
	for _, f := range fields {
		names = append(names, f.name)
	}
	return names
}

// HintOrList ends a message about an unknown name, with the one that was meant or else with all.
func HintOrList(word string, names []string) string {
	if hint := suggest.Hint(word, names); hint != "" {
		return hint
	}
	return fmt.Sprintf(": choose from %.400s", strings.Join(names, ", "))
}
