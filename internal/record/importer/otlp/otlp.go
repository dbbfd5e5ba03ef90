// Package otlp reads OpenTelemetry's traces and logs in OTLP's JSON: by the conventions for
// generative AI, by those of OpenInference, and by the names that some agents have of their own.
//
// An exporter sends a span when it ends, so a child comes before its parent, and a trace comes
// in several export requests. Records therefore wait until the source ends or there are too many,
// and are then converted in order of time. All that later records need of them is in a memory,
// which the source's bookmark carries. A [Stream] reads requests as they are received.
package otlp

import (
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format is the format of OpenTelemetry's exports.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "otlp" }

// Version implements format.Format.
func (Format) Version() int64 { return 3 }

// Detect implements format.Format.
func (Format) Detect(head []byte) bool { return format.SniffDocuments(head, isExport) }

var (
	// signals are the members that an export request may have.
	signals = []string{"resourceSpans", "resource_spans", "resourceLogs", "resource_logs", "resourceMetrics", "resource_metrics"}
	// wrappers are the members that spans and log records are somewhere inside.
	wrappers = []string{
		"trace", "batches", "resourceSpans", "resource_spans", "scopeSpans", "scope_spans", "instrumentationLibrarySpans",
		"resourceLogs", "resource_logs", "scopeLogs", "scope_logs", "instrumentationLibraryLogs",
	}
	// openings are what an export request starts with.
	openings = []string{`{"resourceSpans"`, `{"resourceLogs"`, `{"resourceMetrics"`}
)

func isExport(v rawjson.Value) bool {
	if v.First(signals...) != nil || v.Get("trace").Get("resourceSpans") != nil {
		return true
	}
	for _, batch := range v.Get("batches").Elements() {
		return batch.First("resource", "scopeSpans", "instrumentationLibrarySpans") != nil
	}
	return false
}

// Read implements format.Format.
func (Format) Read(source format.Source, sink format.Sink) error {
	r := newReader(source, sink)
	if err := source.Carry(&r.memory); err != nil {
		return err
	}
	err := format.Documents{Sink: sink, Opening: openings, Whole: isExport, Visit: func(node format.Node) error {
		r.visit(node)
		return r.Err
	}}.Read(source)
	if err != nil {
		return err
	}
	r.convertWaiting()
	r.endGeminiFailures()
	r.forget(maxCarried)
	r.flush()
	return r.Err
}

// visit reads an export or a list of them, and keeps whatever else shares their file.
func (r *reader) visit(node format.Node) {
	exports := slices.Values([]format.Node{node})
	if node.Value.Kind() == rawjson.Array {
		exports = node.Elements()
	}
	for export := range exports {
		if isKnown(export.Value) {
			r.read(export)
		} else if raw := export.Record(r.Sink); raw != nil {
			r.keep(raw.Get("type").Text(), r.Unnamed.Next(raw), raw, export.Line)
		}
	}
}

func isKnown(v rawjson.Value) bool {
	isPart := func(name string) bool {
		return slices.Contains(wrappers, name) || slices.Contains(signals, name) || name == "spans"
	}
	// Its first key nearly always tells, without a scan of the value.
	if v.Kind() == rawjson.Object {
		if key, _, _ := rawjson.Cut(v[1:]); isPart(key.Text()) {
			return true
		}
	}
	for name := range v.Members() {
		if isPart(string(name)) {
			return true
		}
	}
	return v.Kind() == rawjson.Array
}
