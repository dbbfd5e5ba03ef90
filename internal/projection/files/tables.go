package files

import (
	"iter"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/partial"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Tables: []func() *table.Table{readsTable, editsTable}}

// Uses yields what a stream's own calls from first to last, both included, did with files.
func Uses(t *streams.Trail, s streams.Stream, first, last time.Time) iter.Seq2[Use, error] {
	return func(yield func(Use, error) bool) {
		session := Open(t.Reader, s.Info)
		for call, err := range calls.Of(t, s, first, last) {
			var uses []Use
			if err == nil {
				uses, err = session.UsesOf(call)
			}
			if err != nil {
				yield(Use{}, err)
				return
			}
			for _, use := range uses {
				if !yield(use, nil) {
					return
				}
			}
		}
	}
}

// Reads yields the uses that showed a file.
func Reads(t *streams.Trail, s streams.Stream, first, last time.Time) iter.Seq2[Use, error] {
	return func(yield func(Use, error) bool) {
		for use, err := range Uses(t, s, first, last) {
			if (err != nil || use.Action == touch.Read) && !yield(use, err) {
				return
			}
		}
	}
}

// Edits yields the uses that changed a file, with what the session's earlier calls give of its text.
func Edits(t *streams.Trail, s streams.Stream, first, last time.Time) iter.Seq2[Edit, error] {
	return func(yield func(Edit, error) bool) {
		files := tree{}
		for use, err := range Uses(t, s, when.FromMicros(when.Min), last) {
			if err != nil {
				yield(Edit{}, err)
				return
			}
			e, isEdit := files.apply(use)
			if isEdit && !use.Time.Before(first) && !yield(e, nil) {
				return
			}
		}
	}
}

var callKinds = []string{kind.ToolCall, kind.ToolResult}

func lineOrNull(n int) value.Value {
	if n == 0 {
		return value.Value{}
	}
	return value.OfInt(int64(n))
}

var readsTable = sync.OnceValue(func() *table.Table {
	column := streams.Column[Use]
	t := streams.LogTable(
		table.Table{Name: "reads", Doc: "Each file that a call showed, by a tool or by the shell.", Kinds: callKinds},
		Reads, func(u *Use) (uint64, time.Time) { return u.Seq, u.Time },
		column("path", value.Text, "absolute, if the session's folder is known", func(u *Use) value.Value { return value.OfText(u.Path) }),
		column("first_line", value.Int, "the first line shown, if that is known", func(u *Use) value.Value { return lineOrNull(u.Shown.First) }),
		column("last_line", value.Int, "the last", func(u *Use) value.Value { return lineOrNull(u.Shown.Last) }),
		column("whole", value.Bool, "whether it is known to have shown all of the file", func(u *Use) value.Value { return value.OfBool(u.Shown.Whole) }),
		column("result_seq", value.Int, "the result, which has the text", func(u *Use) value.Value { return value.OfSeq(u.ResultSeq) }),
	)
	t.Key = []string{"seq", "path", "first_line"}
	return t
})

// editRow works an edit's diff out once, and only if a column needs it.
type editRow struct {
	Edit
	diff func() (Hunks, bool)
}

func editRows(t *streams.Trail, s streams.Stream, first, last time.Time) iter.Seq2[editRow, error] {
	return func(yield func(editRow, error) bool) {
		for e, err := range Edits(t, s, first, last) {
			if !yield(editRow{e, sync.OnceValues(e.Diff)}, err) {
				return
			}
		}
	}
}

var editsTable = sync.OnceValue(func() *table.Table {
	column := streams.Column[editRow]
	t := streams.LogTable(
		table.Table{Name: "edits", Doc: "Each file that a successful call changed, by a tool, a patch or the shell.", Kinds: callKinds},
		editRows, func(e *editRow) (uint64, time.Time) { return e.Seq, e.Time },
		column("path", value.Text, "absolute, if the session's folder is known", func(e *editRow) value.Value { return value.OfText(e.Path) }),
		column("action", value.Text, "create, edit, delete or rename", func(e *editRow) value.Value { return value.OfText(e.Kind()) }),
		column("added", value.Int, "lines added, if that is known", func(e *editRow) value.Value {
			hunks, known := e.diff()
			added, _ := hunks.Count()
			switch {
			case known:
				return value.OfInt(int64(added))
			case e.Action == touch.Delete:
				return value.OfInt(0)
			case e.Action == touch.Write && e.After != nil:
				return value.OfInt(int64(len(partial.Split(*e.After))))
			}
			return value.Value{}
		}),
		column("removed", value.Int, "lines removed, if that is known", func(e *editRow) value.Value {
			hunks, known := e.diff()
			if _, removed := hunks.Count(); known {
				return value.OfInt(int64(removed))
			}
			return value.Value{}
		}),
		column("diff", value.Text, "the hunks of a unified diff, or null if that is unknown", func(e *editRow) value.Value {
			if hunks, known := e.diff(); known {
				return value.OfText(string(hunks))
			}
			return value.Value{}
		}),
		column("new_path", value.Text, "where a rename leads", func(e *editRow) value.Value { return value.OfTextOrNull(e.To) }),
		column("result_seq", value.Int, "the result, from which on the change counts", func(e *editRow) value.Value { return value.OfSeq(e.ResultSeq) }),
	)
	t.Key = []string{"seq", "path", "action"}
	return t
})
