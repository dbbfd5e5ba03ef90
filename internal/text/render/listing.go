package render

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/text/when"
)

// Value writes a JSON string as its text, and any other value as JSON.
func Value(w io.Writer, value json.RawMessage) error {
	_, err := fmt.Fprintln(w, SafeExcept(cellOf(value, Time).text, "\n\t"))
	return err
}

// Listing writes rows that are in memory. A table, which is for people, has its
// times in whole seconds, and leaves out the minor columns and those that are empty.
func Listing(w io.Writer, columns []string, rows [][]any, format Format, style Style, minor ...string) error {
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

// Period writes a valid period for people. A zero end is none.
func Period(from, to time.Time, zone *time.Location) string {
	if to.IsZero() {
		return "from " + Time(when.In(from, zone))
	}
	return "from " + Time(when.In(from, zone)) + " to " + Time(when.In(to, zone))
}
