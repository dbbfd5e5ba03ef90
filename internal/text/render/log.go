package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"
)

// Log writes events as they come. A nil row says that there is a pause, so what
// came before must show. A table can't know its widths, so it is a line for each.
func Log(w io.Writer, columns []string, events iter.Seq2[[]any, error], format Format, style Style) (err error) {
	out := bufio.NewWriterSize(w, 64<<10)
	writer := newRowWriter(out, columns, format, style)
	if format == Table {
		writer = &logWriter{out, columns, style}
	}
	for row, rowErr := range events {
		if err = rowErr; err == nil && row == nil {
			err = out.Flush()
		} else if err == nil {
			writer.row(row)
			_, err = out.Write(nil)
		}
		if err != nil {
			break
		}
	}
	writer.end(err == nil)
	return cmp.Or(err, out.Flush())
}

type logWriter struct {
	out     *bufio.Writer
	columns []string
	style   Style
}

// sessionWidth shows enough of a UUID to name it in another command.
const sessionWidth = 9

func (w *logWriter) row(values []any) {
	cells := cellsOf(values, func(t time.Time) string { return Time(t.Truncate(time.Second)) })
	get := func(name string) string { return cells[slices.Index(w.columns, name)].text }
	session, subagent, _ := strings.Cut(get("session"), "/")
	session = Clip(session, sessionWidth)
	if subagent != "" {
		session += "/" + Clip(subagent, sessionWidth)
	}
	place := fmt.Sprintf("%6s %s", get("seq"), get("time"))
	stream := strings.TrimSpace(Clip(get("agent"), 2*narrowest) + " " + session)
	what := strings.TrimSpace(Clip(get("kind"), 2*narrowest) + " " + Clip(get("subject"), 2*narrowest))
	if stream != "" {
		stream += " "
	}
	room := 0
	if w.style.Width > 0 {
		room = max(w.style.Width-Width(place+stream+what)-2, narrowest)
	}
	fmt.Fprintf(w.out, "%s %s%s %s\n", w.style.Dim(place), stream, w.style.Bold(what), Clip(get("body"), room))
}

func (w *logWriter) end(bool) {}
