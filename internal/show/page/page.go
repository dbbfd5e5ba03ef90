// Package page works out all that the web page shows, and holds the page itself. Package ui serves
// these answers from a live store, and package report packs them into one file.
//
// The page's source is in web/, and web/src/data.ts mirrors the types here. Its script only draws
// what it is given, and only ever as text.
package page

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Reader reads one view of a store, as far as one moment. It is not safe for concurrent use.
type Reader struct {
	View  *ledger.View
	Trail *streams.Trail
	Zone  *time.Location

	ctx context.Context
	// moment is where the page ends. It has a time, unless it has a seq.
	moment streams.Moment
}

// Open returns a reader. The zero moment is now.
func Open(ctx context.Context, view *ledger.View, moment streams.Moment, zone *time.Location) (*Reader, error) {
	if moment.Seq == 0 {
		moment.At = cmp.Or(moment.At, view.Now())
	}
	t, _, err := moment.Open(view)
	return &Reader{View: view, Trail: t, Zone: cmp.Or(zone, time.UTC), ctx: ctx, moment: moment}, err
}

// Name is how the page names a session. Session is "" for an agent's events that have none.
type Name struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
}

// NameOf returns a stream's name.
func NameOf(s streams.Stream) Name { return Name{s.Agent(), s.Session()} }

// Find returns the stream that has exactly that name.
func (r *Reader) Find(name Name) (streams.Stream, error) {
	info, err := r.Trail.Reader.Find(name.Agent, name.Session)
	if err == nil && info.FirstSeq == 0 {
		err = fmt.Errorf("%w: the agent %q has no session %q", streams.ErrNotFound, name.Agent, name.Session)
	}
	return streams.Stream{Info: info}, err
}

// Ledger says which state of a store a page shows.
type Ledger struct {
	Head     ledger.Head `json:"head"`
	Recorded time.Time   `json:"recorded"`
	Zone     string      `json:"zone"`
}

// Ledger returns the state of the store.
func (r *Reader) Ledger() Ledger {
	return Ledger{r.View.Head(), when.In(r.View.RecordTime(), r.Zone), r.Zone.String()}
}

// Now returns the moment at which the page ends.
func (r *Reader) Now() time.Time { return when.FromMicros(r.Trail.Reader.Valid) }

var beginning = when.FromMicros(when.Min)
