package exec

import (
	"bufio"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
)

// longText is the length from which a text is worth moving out of memory.
const longText = 256

// shelf keeps long texts in a temporary file for the groups, windows and joins of a run, which
// hold a stand-in for each. It takes none until memory is short, so a small query writes nothing.
//
// Only those operators ever see a stand-in: each fetches the text before it gives a value on.
type shelf struct {
	file   temporaryFile
	writer *bufio.Writer
	// ends has the offset at which each text ends.
	ends []int64
}

// isShortOfMemory says that long texts should leave memory.
func (r *Run) isShortOfMemory() bool { return r.held > r.MaxMemory/4 }

// shelve returns v, or a stand-in for it.
func (r *Run) shelve(v value.Value) value.Value {
	s := &r.shelf
	if len(v.Raw()) < longText || !r.isShortOfMemory() || !s.file.open(r) {
		return v
	}
	if s.writer == nil {
		s.writer, s.ends = bufio.NewWriterSize(&s.file, 64<<10), []int64{0}
	}
	_, err := s.writer.Write(v.Raw())
	s.file.fail(err)
	s.ends = append(s.ends, s.ends[len(s.ends)-1]+int64(len(v.Raw())))
	return v.StandIn(len(s.ends) - 1)
}

// shelveAll replaces the long texts of a list.
func (r *Run) shelveAll(values []value.Value) []value.Value {
	for i, v := range values {
		values[i] = r.shelve(v)
	}
	return values
}

// fetch returns v, or the text that it stands in for.
func (r *Run) fetch(v value.Value) value.Value {
	number, isStandIn := v.StandsFor()
	if !isStandIn {
		return v
	}
	s := &r.shelf
	s.file.fail(s.writer.Flush())
	text := make([]byte, s.ends[number]-s.ends[number-1])
	_, err := s.file.ReadAt(text, s.ends[number-1])
	s.file.fail(err)
	return v.Restored(text)
}

// fetchAll is fetch for a list, which it leaves as it is.
func (r *Run) fetchAll(values []value.Value) []value.Value {
	if r.shelf.writer == nil {
		return values
	}
	fetched := make([]value.Value, len(values))
	for i, v := range values {
		fetched[i] = r.fetch(v)
	}
	return fetched
}

func (r *Run) clearShelf() {
	r.shelf.file.close()
	r.shelf = shelf{}
}

// shelvedRow is a row that may hold stand-ins.
type shelvedRow struct {
	run    *Run
	values table.Values
}

func (r shelvedRow) Value(column int) (value.Value, error) { return r.run.fetch(r.values[column]), nil }
