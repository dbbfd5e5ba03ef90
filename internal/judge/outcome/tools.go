package outcome

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Tools is what a user has said of an agent's own tools. Each entry is a tool's name, or
// the first words of a command.
type Tools struct {
	Tests, Build, Types, Lint []string
	Shell, Edit, Read         []string
}

// Empty reports whether nothing has been declared.
func (t *Tools) Empty() bool {
	return t == nil || len(t.Tests)+len(t.Build)+len(t.Types)+len(t.Lint)+len(t.Shell)+len(t.Edit)+len(t.Read) == 0
}

func (t *Tools) sortWhere(matches func(entries []string) bool) Sort {
	for sort, entries := range [...][]string{Build: t.Build, Lint: t.Lint, Types: t.Types, Tests: t.Tests} {
		if matches(entries) {
			return Sort(sort)
		}
	}
	return 0
}

// Begins reports whether a command starts with the words of one of the entries.
func Begins(c shell.Command, entries []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		words := shell.Unwrap(strings.Fields(entry))
		return len(words) > 0 && len(words) <= len(c.Args) && shell.ProgramName(words[0]) == c.Program() && slices.Equal(words[1:], c.Args[1:len(words)])
	})
}

func (t *Tools) sortOf(c shell.Command) Sort {
	if t == nil {
		return 0
	}
	return t.sortWhere(func(entries []string) bool { return Begins(c, entries) })
}

// RoleOf is the package's RoleOf, for a command that may have been declared.
func (t *Tools) RoleOf(c shell.Command) Role {
	switch {
	case t.sortOf(c) != 0:
		return Runs
	case t != nil && (Begins(c, t.Read) || Begins(c, t.Edit)):
		return Inert
	}
	return RoleOf(c)
}

// Describe is the package's Describe, with what has been declared.
func (t *Tools) Describe(tool string, input rawjson.Value) Call {
	call := Describe(tool, input)
	if t.Empty() {
		return call
	}
	listed := func(entries []string) bool {
		return slices.Contains(entries, tool) || slices.Contains(entries, call.Tool)
	}
	call.Tools, call.Declared = t, t.sortWhere(listed)
	switch {
	case listed(t.Shell):
		call.Shell, call.File, call.RunsCode = true, NoFile, false
	case listed(t.Edit):
		call.Shell, call.File, call.RunsCode = false, EditsFile, false
	case listed(t.Read):
		call.Shell, call.File, call.RunsCode = false, ReadsFile, false
	default:
		return call
	}
	// Its argument may have any name.
	for _, value := range input.Members() {
		if call.Target == "" {
			call.Target = value.Text()
		}
	}
	return call
}
