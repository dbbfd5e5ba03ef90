package render

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/suggest"
)

// Format is a way to write rows.
type Format string

// The formats.
const (
	Table    Format = "table"
	Line     Format = "line"
	JSON     Format = "json"
	JSONL    Format = "jsonl"
	CSV      Format = "csv"
	Markdown Format = "markdown"
)

// Formats lists the formats' names.
func Formats() []string {
	return []string{string(Table), string(Line), string(JSON), string(JSONL), string(CSV), string(Markdown)}
}

// ParseFormat returns the format of that name.
func ParseFormat(name string) (Format, error) {
	name = strings.ToLower(name)
	if !slices.Contains(Formats(), name) {
		return "", fmt.Errorf("there is no format %.40q%s: use %s", name, suggest.Hint(name, Formats()), strings.Join(Formats(), ", "))
	}
	return Format(name), nil
}

// rowWriter writes one format. Errors in writing stay in the bufio.Writer.
type rowWriter interface {
	row(values []any)
	// end is called after the last row. whole is false if the query failed.
	end(whole bool)
}

// Rows writes rows as they come, and returns how many there were.
func Rows(w io.Writer, columns []string, rows iter.Seq2[[]any, error], format Format, style Style) (count int, err error) {
	out := bufio.NewWriterSize(w, 64<<10)
	writer := newRowWriter(out, columns, format, style)
	for row, rowErr := range rows {
		if err = rowErr; err != nil {
			break
		}
		count++
		writer.row(row)
		if _, err = out.Write(nil); err != nil {
			return count, err
		}
	}
	writer.end(err == nil)
	return count, cmp.Or(err, out.Flush())
}

func newRowWriter(out *bufio.Writer, columns []string, format Format, style Style) rowWriter {
	switch format {
	case JSON, JSONL:
		return newJSONWriter(out, columns, format == JSON)
	case CSV:
		return &csvWriter{csv: csv.NewWriter(out), out: out, header: columns, raw: style.Raw}
	case Markdown:
		return &markdownWriter{out: out, header: columns}
	case Line:
		return &lineWriter{out: out, columns: columns, style: style}
	default:
		return &tableWriter{out: out, columns: columns, style: style}
	}
}

func rfc3339(t time.Time) string { return t.Format(time.RFC3339Nano) }

type csvWriter struct {
	csv    *csv.Writer
	out    *bufio.Writer
	header []string
	raw    bool
}

func (w *csvWriter) write(cells []cell) {
	record := make([]string, len(cells))
	for i, c := range cells {
		record[i] = c.text
		if c.null {
			record[i] = ""
		} else if !w.raw && !c.number {
			record[i] = neutralise(c.text)
		}
	}
	// A lone empty field would be a blank line, which readers skip.
	if len(record) == 1 && record[0] == "" {
		_, _ = w.out.WriteString("\"\"\n")
		return
	}
	_ = w.csv.Write(record) // It writes straight to out, which keeps the error.
}

// neutralise keeps a spreadsheet from running text as a formula.
func neutralise(text string) string {
	if start := strings.TrimLeft(text, " \t\r\n"); start != "" && strings.ContainsAny(start[:1], "=+-@") || strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "\r") {
		text = "'" + text
	}
	return SafeExcept(text, "\n\t")
}

func (w *csvWriter) row(values []any) {
	w.end(true)
	w.write(cellsOf(values, rfc3339))
}

func (w *csvWriter) end(whole bool) {
	if whole && w.header != nil {
		w.write(namesAsCells(w.header))
		w.header = nil
	}
}

func cellsOf(values []any, formatTime func(time.Time) string) []cell {
	cells := make([]cell, len(values))
	for i, v := range values {
		cells[i] = cellOf(v, formatTime)
	}
	return cells
}

func namesAsCells(names []string) []cell {
	cells := make([]cell, len(names))
	for i, name := range names {
		cells[i].text = name
	}
	return cells
}

type markdownWriter struct {
	out    *bufio.Writer
	header []string
}

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "[", `\[`, "]", `\]`, "~", `\~`, "$", `\$`, "<", "&lt;", ">", "&gt;", "&", "&amp;",
)

func (w *markdownWriter) write(cells []cell) {
	for _, c := range cells {
		if c.null {
			c.text = ""
		}
		fmt.Fprintf(w.out, "| %s ", escapeEmphasis(markdownEscaper.Replace(Safe(c.text))))
	}
	fmt.Fprintln(w.out, "|")
}

// escapeEmphasis escapes each underscore but those inside a word, which Markdown leaves alone.
func escapeEmphasis(text string) string {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && ('a' <= text[i]|0x20 && text[i]|0x20 <= 'z' || '0' <= text[i] && text[i] <= '9')
	}
	var out strings.Builder
	for i := range len(text) {
		if text[i] == '_' && (!inWord(i-1) || !inWord(i+1)) {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func (w *markdownWriter) row(values []any) {
	w.end(true)
	w.write(cellsOf(values, Time))
}

func (w *markdownWriter) end(whole bool) {
	if whole && w.header != nil {
		w.write(namesAsCells(w.header))
		fmt.Fprintln(w.out, strings.Repeat("|---", len(w.header))+"|")
		w.header = nil
	}
}
