package otlp

import (
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/projections/kind"
)

// fullest is a sink that holds events until it is flushed. A span and a log record may tell
// of the same call or response, each leaving out something, and the ledger keeps the first
// event of an id. Of those that are held together, this passes on the one that says most.
type fullest struct {
	format.Sink
	events []format.Event
	places map[string]int
}

// Add implements format.Sink.
func (f *fullest) Add(e format.Event) error {
	place, isHeld := f.places[e.ID]
	if !isHeld {
		f.places[e.ID] = len(f.events)
		f.events = append(f.events, e)
		return nil
	}
	held := &f.events[place]
	if isFuller(e, *held) {
		held.Body, held.Line = e.Body, e.Line
	}
	return nil
}

func isFuller(e, held format.Event) bool {
	return e.Kind == held.Kind && e.Kind != kind.Other && len(e.Body) > len(held.Body)
}

func (f *fullest) flush() error {
	for _, e := range f.events {
		if err := f.Sink.Add(e); err != nil {
			return err
		}
	}
	f.events = nil
	clear(f.places)
	return nil
}
