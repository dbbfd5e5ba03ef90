package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// Documents reads a file of JSON Lines, or of one or more JSON documents of any
// layout. A document is held in memory whole. What Visit gets of one is unchecked,
// so that damage costs only the record that it is in.
type Documents struct {
	Sink Sink
	// Opening and Whole are as in Records.
	Opening []string
	Whole   func(rawjson.Value) bool
	Visit   func(Node) error
}

// Read goes through the source.
func (d Documents) Read(source Source) error {
	lines := Records{Sink: d.Sink, Opening: d.Opening, Whole: d.Whole, Arrays: true, Visit: func(v rawjson.Value, line int) error {
		return d.Visit(Node{v, line, nil})
	}}
	if source.Resumed() {
		return lines.Read(source)
	}
	var held pieces
	err := held.readFirstLine(source.Text)
	next, _ := source.Text.Peek(1024)
	if err == nil && held.size <= ledger.MaxBodyBytes && isLineOfMany(held.join(), next) {
		source.Text = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(held.join()), source.Text), 64<<10)
		return lines.Read(source)
	}
	// A document is read whole each time.
	if source.Bookmark != nil {
		source.Bookmark.State = nil
	}
	if err == nil {
		err = held.readRest(source.Text, source.Size)
	}
	switch {
	case errors.Is(err, errTooLarge):
		d.Sink.Damaged(1, "the document is over the limit of 1 GiB: split it, or write it as JSON Lines")
		return nil
	case errors.Is(err, textio.ErrCompression):
		d.Sink.Damaged(1+bytes.Count(held.join(), []byte("\n")), err.Error()+", so the rest of the file can't be read")
	case err != nil && !errors.Is(err, io.EOF):
		return err
	}
	return d.visitAll(held.join())
}

// isLineOfMany reports whether a first line, whole or damaged, is one of JSON Lines.
// Inside a document, a value starts only after a bracket, a comma or a colon.
func isLineOfMany(first, next []byte) bool {
	first, next = bytes.TrimSpace(first), bytes.TrimSpace(next)
	if len(next) == 0 {
		return false
	}
	_, _, whole := rawjson.Cut(first)
	return whole || (next[0] == '{' || next[0] == '[') && !bytes.ContainsAny(first[len(first)-1:], "{[,:")
}

func (d Documents) visitAll(text []byte) error {
	d.blankCutLines(text)
	for line := 1; len(bytes.TrimSpace(text)) > 0; {
		node, rest, whole := cutNode(text, &line, d.Sink)
		if text = rest; node.Value.Kind() != rawjson.Object && node.Value.Kind() != rawjson.Array {
			d.Sink.Damaged(node.Line, "it is outside any JSON object or array")
			continue
		}
		if !whole {
			node.sink = cutShort{d.Sink}
			d.Sink.Unfinished(line)
		}
		if err := d.Visit(node); err != nil {
			return err
		}
	}
	return nil
}

// cutShort is the sink of a document whose end is missing, which has been reported.
type cutShort struct{ Sink }

// blankCutLines blanks each line that ends inside a string, and each NUL. Otherwise
// all the text after it would be read inside out.
func (d Documents) blankCutLines(text []byte) {
	number, end := 0, 0
	for line := range bytes.Lines(text) {
		number, end = number+1, end+len(line)
		if bytes.IndexByte(line, '\\') < 0 && bytes.IndexByte(line, 0) < 0 && bytes.Count(line, []byte(`"`))%2 == 0 {
			continue
		}
		inString, hasNUL := false, false
		for i := 0; i < len(line); i++ {
			switch line[i] {
			case '\\':
				i++
			case '"':
				inString = !inString
			case 0:
				line[i], hasNUL = ' ', true
			}
		}
		if hasNUL {
			d.Sink.Damaged(number, "it has a run of NUL bytes, as a crash leaves; any whole records around it were imported")
		}
		if inString && bytes.ContainsAny(text[end:], "]}") {
			d.Sink.Damaged(number, "invalid JSON: the line ends inside a string")
			copy(line, bytes.Repeat([]byte(" "), len(line)-1))
		}
	}
}
