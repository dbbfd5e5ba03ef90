package recall

import (
	"github.com/ansdb/ansdb/internal/projection/stream"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// Counting is the fold of a Count.
var Counting = stream.Projection{Name: "count", Version: 1, New: func(*stream.Reader) stream.Fold { return new(Count) }}

// Count is the number of events that count in a session, other than settings.
type Count uint64

// Step implements stream.Fold.
func (c *Count) Step(step *stream.Step) error {
	if step.Code != stream.Config {
		*c++
	}
	return nil
}

// Absorb implements stream.Fold.
func (c *Count) Absorb(fold stream.Fold) bool {
	whole, ok := fold.(*Count)
	if ok {
		*c += *whole
	}
	return ok
}

// Append implements stream.Fold.
func (c *Count) Append(w binenc.Writer) binenc.Writer { return w.Uint(uint64(*c)) }

// Restore implements stream.Fold.
func (c *Count) Restore(r *binenc.Reader) { *c = Count(r.Uint()) }
