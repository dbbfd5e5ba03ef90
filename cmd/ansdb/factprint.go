package main

import (
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/projections/facts"
)

// printFacts writes rows of the facts table.
func printFacts(w io.Writer, list []facts.Fact, format render.Format, style render.Style, zone *time.Location) error {
	rows := make([][]any, len(list))
	for i, f := range list {
		f = f.In(zone)
		rows[i] = append(append(keyCells(f), f.RecordFrom, orNull(f.RecordTo)), detailCells(f)...)
	}
	return render.Listing(w, slices.Concat(keyColumns, []string{"record_from", "record_to"}, detailColumns), rows, format, style, "record_from", "session", "reason", "supersedes")
}

// printRevisions writes the events of facts.
func printRevisions(w io.Writer, list []facts.Revision, format render.Format, style render.Style, zone *time.Location) error {
	rows := make([][]any, len(list))
	for i, r := range list {
		f := r.Fact.In(zone)
		rows[i] = slices.Concat([]any{f.RecordFrom, string(r.Op)}, keyCells(f), detailCells(f))
	}
	return render.Listing(w, slices.Concat([]string{"record_time", "op"}, keyColumns, detailColumns), rows, format, style, "session")
}

var (
	keyColumns    = []string{"agent", "subject", "predicate", "value", "valid_from", "valid_to"}
	detailColumns = []string{"source", "confidence", "tags", "seq", "session", "reason", "supersedes"}
)

func keyCells(f facts.Fact) []any {
	var value any
	if f.Value != nil {
		value = f.Value
	}
	return []any{f.Agent, f.Subject, f.Predicate, value, f.ValidFrom, orNull(f.ValidTo)}
}

func detailCells(f facts.Fact) []any {
	var confidence any
	if f.Confidence != nil {
		confidence = *f.Confidence
	}
	return []any{orNull(f.Source), confidence, json.RawMessage(rawjson.Texts(f.Tags)), int64(f.Seq), f.Session, orNull(f.Reason), orNull(int64(f.Supersedes))}
}

func orNull[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}
