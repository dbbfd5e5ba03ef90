package crontab

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Edit is a set of changes to a table, which itself stays as it is.
type Edit struct {
	table *Table
	// rewritten has new content by line number, and "" for a line that goes.
	rewritten map[int]string
	appended  []string
	env       Environment
}

// Edit starts an edit with no changes.
func (t *Table) Edit() *Edit {
	return &Edit{table: t, rewritten: map[int]string{}, env: slices.Clip(t.env)}
}

// Digest identifies the table's bytes.
func (t *Table) Digest() string { return fmt.Sprintf("%.8x", sha256.Sum256(t.raw)) }

// Remove drops an entry's line.
func (d *Edit) Remove(e *Entry) { d.rewritten[e.Line] = "" }

// Replace puts another job in an entry's place. It is disabled if the old one was.
func (d *Edit) Replace(old, e *Entry) {
	d.rewritten[old.Line] = e.Text
	if old.Disabled {
		d.rewritten[old.Line] = "# " + e.Text
	}
}

// SetDisabled comments a named entry out, or takes the comment off.
func (d *Edit) SetDisabled(e *Entry, disabled bool) {
	switch line := content(d.table.lines[e.Line-1]); {
	case disabled == e.Disabled:
	case disabled:
		d.rewritten[e.Line] = "# " + line
	default:
		indent, rest, _ := strings.Cut(line, "#")
		d.rewritten[e.Line] = indent + strings.TrimPrefix(rest, " ")
	}
}

// Append adds a job at the end, after those of its environment lines that don't hold
// there yet. At the end they can affect no job that was there before.
func (d *Edit) Append(e *Entry) {
	for _, v := range d.env.Lacks(e.Env) {
		d.appended, d.env = append(d.appended, v.text), append(d.env, v)
	}
	d.appended = append(d.appended, e.Text)
}

// Change is one line that differs. Before is "" if it is new, and After if it is gone.
type Change struct {
	// Line counts in the table as it was, and on from its end.
	Line   int    `json:"line"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Changes lists the lines that differ, in order. It is never nil.
func (d *Edit) Changes() []Change {
	changes := []Change{}
	for i, line := range d.table.lines {
		if after, ok := d.rewritten[i+1]; ok && after != content(line) {
			changes = append(changes, Change{i + 1, content(line), after})
		}
	}
	for i, line := range d.appended {
		changes = append(changes, Change{len(d.table.lines) + i + 1, "", line})
	}
	return changes
}

// Bytes returns the edited crontab. A rewritten line keeps its ending, and a new one
// ends with LF, the only ending that cron knows.
func (d *Edit) Bytes() ([]byte, error) {
	t := d.table
	if t.recoded {
		return nil, fmt.Errorf("%s is compressed or in UTF-16, which cron can't read: save it as plain UTF-8 first", t.File)
	}
	var out []byte
	for i, line := range t.lines {
		if after, ok := d.rewritten[i+1]; !ok {
			out = append(out, line...)
		} else if after != "" {
			out = append(out, after+line[len(content(line)):]...)
		}
	}
	for _, line := range d.appended {
		if len(out) > 0 && out[len(out)-1] != '\n' {
			out = append(out, '\n')
		}
		out = append(out, line+"\n"...)
	}
	if bytes.HasPrefix(t.raw, []byte(bom)) {
		out = append([]byte(bom), out...)
	}
	if len(out) > MaxBytes {
		return nil, fmt.Errorf("%s would be over the limit of 1 MiB for a crontab", t.File)
	}
	return out, nil
}
