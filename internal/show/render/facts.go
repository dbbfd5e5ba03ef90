package render

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/facts"
)

// Period writes a valid period for people. A zero end is none.
func Period(from, to time.Time, zone *time.Location) string {
	if to.IsZero() {
		return "from " + Time(when.In(from, zone))
	}
	return "from " + Time(when.In(from, zone)) + " to " + Time(when.In(to, zone))
}

// Value writes a JSON string as its text, and any other value as JSON.
func Value(w io.Writer, value json.RawMessage) error {
	_, err := fmt.Fprintln(w, escape(cellOf(value, Time).text, "\n\t"))
	return err
}

// Facts writes rows of the facts table.
func Facts(w io.Writer, list []facts.Fact, format Format, style Style, zone *time.Location) error {
	rows := make([][]any, len(list))
	for i, f := range list {
		f = f.In(zone)
		rows[i] = append(append(keyCells(f), f.RecordFrom, orNull(f.RecordTo)), detailCells(f)...)
	}
	return listing(w, slices.Concat(keyColumns, []string{"record_from", "record_to"}, detailColumns), rows, format, style, "record_from", "session", "reason", "supersedes")
}

// Revisions writes the events of facts.
func Revisions(w io.Writer, list []facts.Revision, format Format, style Style, zone *time.Location) error {
	rows := make([][]any, len(list))
	for i, r := range list {
		f := r.Fact.In(zone)
		rows[i] = slices.Concat([]any{f.RecordFrom, string(r.Op)}, keyCells(f), detailCells(f))
	}
	return listing(w, slices.Concat([]string{"record_time", "op"}, keyColumns, detailColumns), rows, format, style, "session")
}

var (
	keyColumns    = []string{"agent", "subject", "predicate", "value", "valid_from", "valid_to"}
	detailColumns = []string{"source", "confidence", "tags", "seq", "session", "reason", "supersedes"}
)

func keyCells(f facts.Fact) []any {
	var value any
	if f.Value != nil {
		value = f.Value
	}
	return []any{f.Agent, f.Subject, f.Predicate, value, f.ValidFrom, orNull(f.ValidTo)}
}

func detailCells(f facts.Fact) []any {
	var confidence any
	if f.Confidence != nil {
		confidence = *f.Confidence
	}
	return []any{orNull(f.Source), confidence, json.RawMessage(rawjson.Texts(f.Tags)), int64(f.Seq), f.Session, orNull(f.Reason), orNull(int64(f.Supersedes))}
}

func orNull[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

// listing writes rows that are in memory. A table, which is for people, has its
// times in whole seconds, and leaves out the minor columns and those that are empty.
func listing(w io.Writer, columns []string, rows [][]any, format Format, style Style, minor ...string) error {
	for i := len(columns) - 1; i >= 0 && format == Table && len(rows) > 0; i-- {
		empty := true
		for _, row := range rows {
			if t, ok := row[i].(time.Time); ok {
				row[i] = t.Truncate(time.Second)
			}
			c := cellOf(row[i], Time)
			empty = empty && (c.null || c.text == "" || c.text == "[]")
		}
		if empty && columns[i] != "value" || slices.Contains(minor, columns[i]) {
			columns = slices.Delete(columns, i, i+1)
			for j := range rows {
				rows[j] = slices.Delete(rows[j], i, i+1)
			}
		}
	}
	_, err := Rows(w, columns, func(yield func([]any, error) bool) {
		_ = slices.ContainsFunc(rows, func(row []any) bool { return !yield(row, nil) })
	}, format, style)
	return err
}
