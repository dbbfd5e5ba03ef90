// Package facts folds fact and fact.retract events into bitemporal facts.
//
// A key has at most one value at each valid time and record time. An event wins
// over exactly the portion of valid time that it covers, as in SQL:2011: an
// open-ended A, then B over [t1, t2), reads A, B, A. An answer for a past record
// time never changes, and never shows what was recorded later.
//
// Most programs use this package's types through ansdb.DB.Facts.
package facts

import (
	"encoding/json"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Key identifies a fact. Agent is "" for a fact that is no one agent's.
type Key struct {
	Agent     string `json:"agent"`
	Subject   string `json:"subject"`
	Predicate string `json:"predicate"`
}

// Filter picks keys. A nil list allows any value, and an empty one none.
type Filter struct{ Agents, Subjects, Predicates []string }

// Filter returns the filter that picks just this key.
func (k Key) Filter() Filter {
	return Filter{[]string{k.Agent}, []string{k.Subject}, []string{k.Predicate}}
}

// Fact is a key's value over [ValidFrom, ValidTo), as the ledger had it over
// [RecordFrom, RecordTo). A zero ValidTo or RecordTo is no end. As JSON it is a
// row of the facts table.
type Fact struct {
	Key
	Value              json.RawMessage
	ValidFrom, ValidTo time.Time
	// RecordFrom is when the value was set, or a later event last cut its period.
	RecordFrom, RecordTo time.Time
	Source               string
	// Confidence is from 0 to 1, or nil if none was given.
	Confidence *float64
	Tags       []string
	// Seq is the event that set the value. Session, Reason and Supersedes are that event's.
	Seq     uint64
	Session string
	Reason  string
	// Supersedes is the seq of the fact that this one corrects, or 0.
	Supersedes uint64
}

// In returns the fact with its times in zone.
func (f Fact) In(zone *time.Location) Fact {
	for _, t := range []*time.Time{&f.ValidFrom, &f.ValidTo, &f.RecordFrom, &f.RecordTo} {
		if !t.IsZero() {
			*t = when.In(*t, zone)
		}
	}
	return f
}

// row is a Fact as JSON, with null for what it lacks.
type row struct {
	Key
	Value      json.RawMessage `json:"value"`
	ValidFrom  time.Time       `json:"valid_from"`
	ValidTo    *time.Time      `json:"valid_to"`
	RecordFrom time.Time       `json:"record_from"`
	RecordTo   *time.Time      `json:"record_to"`
	Source     *string         `json:"source"`
	Confidence *float64        `json:"confidence"`
	Tags       []string        `json:"tags"`
	Seq        uint64          `json:"seq"`
	Session    string          `json:"session"`
	Reason     *string         `json:"reason"`
	Supersedes *uint64         `json:"supersedes"`
}

// MarshalJSON implements [json.Marshaler].
func (f Fact) MarshalJSON() ([]byte, error) {
	return rawjson.Marshal(row{
		f.Key, f.Value, f.ValidFrom, orNull(f.ValidTo), f.RecordFrom, orNull(f.RecordTo),
		orNull(f.Source), f.Confidence, append([]string{}, f.Tags...), f.Seq, f.Session, orNull(f.Reason), orNull(f.Supersedes),
	})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Fact) UnmarshalJSON(text []byte) error {
	var r row
	err := json.Unmarshal(text, &r)
	*f = Fact{
		r.Key, r.Value, r.ValidFrom, orZero(r.ValidTo), r.RecordFrom, orZero(r.RecordTo),
		orZero(r.Source), r.Confidence, append([]string(nil), r.Tags...), r.Seq, r.Session, orZero(r.Reason), orZero(r.Supersedes),
	}
	return err
}

func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func orZero[T any](value *T) T {
	if value == nil {
		return *new(T)
	}
	return *value
}

// Op is what an event does to a key.
type Op string

// The operations.
const (
	Set     Op = "set"
	Correct Op = "correct"
	Retract Op = "retract"
)

// Revision is one event in a key's history. Its Fact has the event's own valid
// period, its record time as RecordFrom, and no Value if it retracts.
type Revision struct {
	Op   Op   `json:"op"`
	Fact Fact `json:"fact"`
}

// Change is a key whose value differs between two points. Before is nil if it was
// added, and After if it was removed.
type Change struct {
	Key
	Before *Fact `json:"before"`
	After  *Fact `json:"after"`
}

// At is a point on both axes of time. The zero At is now.
type At struct {
	// Valid is when the fact held. It defaults to Known, else to the record time of
	// Seq, else to the later of the clock and the head's record time.
	Valid time.Time
	// Known leaves out the events recorded after it, unless it is zero.
	Known time.Time
	// Seq leaves out the events after it, unless it is 0.
	Seq uint64
}
