package search

import (
	"math/bits"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// Matches is a search of one event, with no index.
func Matches(q *Query, e *ledger.Event) bool {
	text := appendText(nil, e.Kind, rawjson.Value(e.Body))
	if q.pattern != nil {
		text = appendAllText(nil, rawjson.Value(e.Body))
	}
	return (&matcher{Query: q}).match(text) != nil
}

// Candidates returns how many events the index gives for a query, leaving out the tail.
func Candidates(view *ledger.View, q *Query) (count int, err error) {
	stored, err := view.Index(indexer())
	if err != nil {
		return 0, err
	}
	for s, err := range segments(stored, q.needs(), table.Always) {
		if err != nil {
			return 0, err
		}
		blocks, err := s.candidates(q.needs())
		if err != nil {
			return 0, err
		}
		for _, b := range blocks {
			count += bits.OnesCount64(b.events)
		}
	}
	return count, nil
}
