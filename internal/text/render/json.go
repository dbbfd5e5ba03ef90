package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Object writes v as JSON, on one line.
func Object(w io.Writer, v any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := w.Write(safeJSON(text.Bytes()))
	return err
}

// safeJSON escapes the controls that JSON itself allows in a string.
func safeJSON(text []byte) []byte {
	bad := func(r rune) bool { return r >= 0x7f && unsafe(r) }
	if start := slices.IndexFunc(text, func(c byte) bool { return c >= 0x7f }); start < 0 || !bytes.ContainsFunc(text[start:], bad) {
		return text
	}
	out := make([]byte, 0, len(text)+16)
	for _, r := range string(text) {
		if bad(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = append(out, string(r)...)
		}
	}
	return out
}

// jsonWriter writes an object for each row, with keys in column order.
type jsonWriter struct {
	out     *bufio.Writer
	keys    []rawjson.Value
	asArray bool
	begun   bool
	line    []byte
}

func newJSONWriter(out *bufio.Writer, columns []string, asArray bool) *jsonWriter {
	w := &jsonWriter{out: out, asArray: asArray}
	for _, name := range columns {
		w.keys = append(w.keys, append(rawjson.Quote(name), ':'))
	}
	return w
}

func (w *jsonWriter) row(values []any) {
	b := w.line[:0]
	if w.asArray && w.begun {
		b = append(b, ",\n"...)
	} else if w.asArray {
		b = append(b, '[')
	}
	separator := byte('{')
	for i, v := range values {
		b, separator = appendJSON(append(append(b, separator), w.keys[i]...), v), ','
	}
	b = append(b, '}')
	if !w.asArray {
		b = append(b, '\n')
	}
	w.line, w.begun = b, true
	_, _ = w.out.Write(safeJSON(b))
}

func appendJSON(b []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(b, "null"...)
	case string:
		return rawjson.AppendString(b, v)
	case time.Time:
		return rawjson.AppendString(b, rfc3339(v))
	case json.RawMessage:
		return append(b, v...)
	}
	return append(b, cellOf(value, nil).text...)
}

// end leaves a failed query's array open, so that no program takes it for the whole.
func (w *jsonWriter) end(whole bool) {
	switch {
	case !w.asArray:
	case whole && w.begun:
		fmt.Fprintln(w.out, "]")
	case whole:
		fmt.Fprintln(w.out, "[]")
	case w.begun:
		fmt.Fprintln(w.out)
	}
}
