package files

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/text/partial"
)

// Alone returns a use as an edit, with only what its own call gives of the file. It returns
// false for a use that changed nothing for sure.
func Alone(u Use) (Edit, bool) { return tree{}.apply(u) }

// Kind returns create, edit, delete or rename.
func (e *Edit) Kind() string {
	switch {
	case e.Action == touch.Delete:
		return "delete"
	case e.Action == touch.Rename:
		return "rename"
	case e.Created:
		return "create"
	}
	return "edit"
}

// Hunks is the body of a unified diff. A hunk whose place is unknown has a bare "@@" as its header.
type Hunks string

// Count returns the numbers of lines that are added and removed.
func (h Hunks) Count() (added, removed int) {
	text := "\n" + string(h)
	return strings.Count(text, "\n+"), strings.Count(text, "\n-")
}

// Diff returns what the edit changed, or false if that is unknown.
func (e *Edit) Diff() (Hunks, bool) {
	switch {
	case e.Action == touch.Rename:
		return "", true
	case e.Before != nil && e.Action == touch.Delete:
		return compare(*e.Before, ""), true
	case e.Before != nil && e.After != nil:
		return compare(*e.Before, *e.After), true
	}
	var hunks strings.Builder
	for _, f := range e.fragments() {
		if f.replacesAll {
			return "", false
		}
		hunks.WriteString(f.hunks())
	}
	return Hunks(hunks.String()), hunks.Len() > 0
}

func compare(before, after string) Hunks {
	// The edits are of this very text, so they can't be out of its bounds.
	unified, _ := udiff.ToUnified("a", "b", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	return Hunks(strings.TrimPrefix(unified, "--- a\n+++ b\n"))
}

// fragment is a part of a file, before and after an edit.
type fragment struct {
	old, added string
	// line is where it starts, or 0, and ragged says that its first and last lines may be parts of longer ones.
	line   int
	ragged bool
	// replacesAll says that it is the whole file, whose earlier text is unknown.
	replacesAll bool
}

// fragments returns what an edit's own call gives of it, or nil if some of that is not exact.
func (e *Edit) fragments() (fragments []fragment) {
	for _, c := range e.Changes {
		switch {
		case c.Exact == nil:
			return nil
		case c.Action == effect.Write:
			fragments = append(fragments, fragment{added: c.New, line: 1, replacesAll: true})
		case c.Exact.Hunks == nil:
			fragments = append(fragments, fragment{old: c.Old, added: c.New, ragged: !c.Exact.Appends})
		default:
			for _, h := range c.Exact.Hunks {
				fragments = append(fragments, fragment{old: h.Old, added: h.New, line: h.Line})
			}
		}
	}
	return fragments
}

// hunks writes the fragment as one hunk, with all of its context.
func (f fragment) hunks() string {
	old, added := terminated(f.old), terminated(f.added)
	unified, _ := udiff.ToUnified("a", "b", old, udiff.Lines(old, added), len(partial.Split(old)))
	_, body, found := strings.Cut(unified, " @@\n")
	switch {
	case !found:
		return ""
	case f.line == 0:
		return "@@\n" + body
	}
	return fmt.Sprintf("@@ -%d,%d +%[1]d,%[3]d @@\n%s", f.line, len(partial.Split(old)), len(partial.Split(added)), body)
}

func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
