// Package answer writes what a statement gives: rows, what an agent knew, or a mistake.
package answer

import (
	"errors"
	"io"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/query"
)

// Result writes a statement's result, and returns how many rows it had.
func Result(w io.Writer, result *query.Result, format render.Format, style render.Style) (rows int, err error) {
	switch k := result.Knowledge(); {
	case k == nil || format == render.CSV || format == render.Markdown:
		return render.Rows(w, result.Columns(), result.Rows(), format, style)
	case format == render.JSON || format == render.JSONL:
		return 1, render.Object(w, k)
	default:
		return 1, Knowledge(w, k, style)
	}
}

// Error writes an error for a person. A mistake in a query gets a caret under its place.
func Error(w io.Writer, prefix string, err error, style render.Style) {
	render.Error(w, prefix, err, style)
	if mistake, ok := errors.AsType[*query.Error](err); ok {
		render.Excerpt(w, mistake.Statement, mistake.Offset, style)
	}
}
