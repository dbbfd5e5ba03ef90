package hook

import (
	"bytes"
	"context"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/keep/redact"
	"github.com/ansdb/ansdb/internal/live/adapter"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/ledger"
)

// reading is a payload with the events that it makes.
type reading struct {
	payload *adapter.Payload
	entries []ledger.Entry
}

// readMasked reads a payload with its secrets masked, or returns nil if it has none.
// The text is masked before it is read, since ids are made from it.
func (d *delivery) readMasked(text []byte) (*reading, error) {
	masked := secret.MaskJSON(text)
	if bytes.Equal(masked, text) {
		return nil, nil
	}
	p, err := adapter.Parse(d.call.From, d.call.Event, masked)
	if err != nil {
		return nil, err
	}
	entries := p.Entries(d.event.Agent, d.call.Time)
	for i := range entries {
		entries[i].Body = redact.Body(entries[i].Body)
	}
	return &reading{p, entries}, nil
}

// toStore returns the reading to append. Only a payload with a secret costs a look at the setting.
func (d *delivery) toStore(ctx context.Context, db *ansdb.DB) reading {
	if d.masked == nil {
		return reading{d.event.Payload, d.entries}
	}
	on, err := redact.Note(ctx, db, d.Dir)
	// The setting can't be read while an index is being rebuilt.
	if on || err != nil && redact.IsNoted(d.Dir) {
		return *d.masked
	}
	return reading{d.event.Payload, d.entries}
}

// toSpool returns the events to keep when the store can't be asked.
func (d *delivery) toSpool() []ledger.Entry {
	if d.masked != nil && redact.IsNoted(d.Dir) {
		return d.masked.entries
	}
	return d.entries
}
