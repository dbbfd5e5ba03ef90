package importer

import (
	"strings"

	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/record/importer/otlp"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// archive implements otlp.Archive. It reads events as they were recorded, without revisions.
type archive struct{ view *ledger.View }

func (a archive) Has(id string) (bool, error) {
	seq, err := a.view.SeqOfID(telemetryPrefix + id)
	return seq != 0, err
}

func (a archive) Body(id string) (rawjson.Value, error) {
	seq, err := a.view.SeqOfID(telemetryPrefix + id)
	if err != nil || seq == 0 {
		return nil, err
	}
	e, err := a.view.Event(seq, ledger.Bodies)
	return rawjson.Value(e.Body), err
}

func (a archive) Records(subject, session string) ([]otlp.Kept, error) {
	bySubject, err := a.recordsWith(headers.Subject, subject)
	if err != nil || session == "" {
		return bySubject, err
	}
	bySession, err := a.recordsWith(headers.Session, session)
	return append(bySubject, bySession...), err
}

func (a archive) recordsWith(field headers.Field, value string) (records []otlp.Kept, err error) {
	for seq, err := range headers.With(a.view, field, []string{value}, headers.Span{First: 1, Last: a.view.Head().Seq}) {
		if err != nil {
			return nil, err
		}
		e, err := a.view.Event(seq, ledger.Bodies)
		if err != nil {
			return nil, err
		}
		id, isTelemetry := strings.CutPrefix(e.ID, telemetryPrefix)
		if isTelemetry && e.Kind == kind.Other && e.Subject != "" && !e.Erased {
			records = append(records, otlp.Kept{Seq: seq, ID: id, Time: e.ValidFrom, Body: rawjson.Value(e.Body)})
		}
	}
	return records, nil
}
