package format

import (
	"bytes"
	"errors"
	"io"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// maxRescues bounds the places at which a damaged line is tried again.
const maxRescues = 16

// Records reads JSON Lines in which a damaged line costs only itself.
type Records struct {
	Sink Sink
	// Opening lists what a record starts with, and Whole tells a record from an
	// object inside one. They find a record that was written after a cut one.
	Opening []string
	Whole   func(rawjson.Value) bool
	// Arrays says that a line may also be an array.
	Arrays bool
	// Visit takes each JSON object, which is valid only during the call.
	Visit func(record rawjson.Value, line int) error
}

// Read goes through the source.
func (r Records) Read(source Source) error {
	lines := textio.NewLines(source.Text, ledger.MaxBodyBytes)
	for {
		line, err := lines.Next()
		if source.Bookmark != nil {
			line.Number += source.Bookmark.Lines
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, textio.ErrLineTooLong):
			r.Sink.Damaged(line.Number, "the line is over the limit of 64 MiB")
		case errors.Is(err, textio.ErrCompression):
			r.Sink.Damaged(line.Number, err.Error()+", so the rest of the file can't be read")
			return nil
		case err != nil:
			return err
		default:
			if err := r.line(line); err != nil {
				return err
			}
		}
	}
}

func (r Records) takes(v rawjson.Value) bool {
	return v.Kind() == rawjson.Object || r.Arrays && v.Kind() == rawjson.Array
}

func (r Records) line(line textio.Line) error {
	record, err := rawjson.Clean(line.Text, rawjson.MaxDepth)
	if err == nil && r.takes(record) {
		return r.Visit(record, line.Number)
	}
	var reason string
	report := func(why string) {
		if reason == "" {
			reason = why
		}
	}
	pieces := bytes.FieldsFunc(line.Text, func(c rune) bool { return c == 0 })
	if bytes.IndexByte(line.Text, 0) >= 0 {
		report("it has a run of NUL bytes, as a crash leaves; any whole records around it were imported")
	}
	for i, piece := range pieces {
		if err := r.pieces(piece, line.Number, !line.Ended && i == len(pieces)-1, report); err != nil {
			return err
		}
	}
	if reason != "" {
		r.Sink.Damaged(line.Number, reason)
	}
	return nil
}

// pieces reads each record in text. If the file ends with it, its last may be unfinished.
func (r Records) pieces(text []byte, line int, atEnd bool, report func(string)) error {
	for rescues := maxRescues; len(bytes.TrimSpace(text)) > 0; {
		candidate, rest, whole := rawjson.Cut(text)
		record, changed, err := mend(candidate)
		if err == nil && r.takes(record) {
			report(changed)
			if err := r.Visit(record, line); err != nil {
				return err
			}
			text = rest
			continue
		}
		next := r.rescue(text, atEnd, &rescues)
		switch {
		case next == nil && atEnd && !whole && r.takes(candidate) && !errors.Is(err, rawjson.ErrTooDeep):
			r.Sink.Unfinished(line)
		case err == nil:
			report("it is " + record.Kind().String() + ", not a JSON object")
		default:
			report(err.Error())
		}
		text = next
	}
	return nil
}

// rescue returns text from the next whole record on, or nil.
func (r Records) rescue(text []byte, atEnd bool, tries *int) []byte {
	for ; *tries > 0 && len(text) > 0; *tries-- {
		start := len(text)
		for _, opening := range r.Opening {
			if i := bytes.Index(text[1:], []byte(opening)); i >= 0 {
				start = min(start, i+1)
			}
		}
		before := bytes.TrimRight(text[:start], " ")
		text = text[start:]
		// A record that is still being written may have just quoted another in full.
		if atEnd && len(before) > 0 && bytes.ContainsAny(before[len(before)-1:], ":[,") {
			continue
		}
		candidate, rest, _ := rawjson.Cut(text)
		if record, err := rawjson.Clean(candidate, rawjson.MaxDepth); err == nil && (len(rest) == 0 || rest[0] == '{') && r.Whole(record) {
			return text
		}
	}
	return nil
}

// Sniff reports whether head is JSON Lines with a record that is wanted. Notes and
// saved tool output may quote a record, so unless one comes first, a third of the
// lines must be JSON objects.
func Sniff(head []byte, wanted func(rawjson.Value) bool) bool {
	found, lines, objects := false, 0, 0
	for line := range bytes.Lines(head) {
		first, _, _ := rawjson.Cut(bytes.TrimLeft(line, "\x00"))
		if first.Kind() == rawjson.Absent {
			continue
		}
		if lines++; first.Kind() == rawjson.Object {
			objects++
		}
		if found = found || wanted(first); found && lines == 1 {
			return true
		}
	}
	return found && 3*objects >= lines
}

// SniffDocuments is Sniff for a file that may also be a document, or an array of them.
func SniffDocuments(head []byte, wanted func(rawjson.Value) bool) bool {
	either := func(v rawjson.Value) bool {
		for i, element := range v.Elements() {
			if found := wanted(element); found || i == 16 {
				return found
			}
		}
		return wanted(v)
	}
	first, _, _ := rawjson.Cut(head)
	return either(first) || Sniff(head, either)
}
