package recall

import (
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// Counting is the fold of a Count.
var Counting = trail.Projection{Name: "count", Version: 1, New: func(*trail.Reader) trail.Fold { return new(Count) }}

// Count is the number of events that count in a session, other than settings.
type Count uint64

// Step implements trail.Fold.
func (c *Count) Step(step *trail.Step) error {
	if step.Code != trail.Config {
		*c++
	}
	return nil
}

// Absorb implements trail.Fold.
func (c *Count) Absorb(fold trail.Fold) bool {
	whole, ok := fold.(*Count)
	if ok {
		*c += *whole
	}
	return ok
}

// Append implements trail.Fold.
func (c *Count) Append(w binenc.Writer) binenc.Writer { return w.Uint(uint64(*c)) }

// Restore implements trail.Fold.
func (c *Count) Restore(r *binenc.Reader) { *c = Count(r.Uint()) }
