// Package otlp reads OpenTelemetry's traces and logs in OTLP's JSON: by the conventions for
// generative AI, by those of OpenInference, and by the names that some agents have of their own.
//
// An exporter sends a span when it ends, so a child comes before its parent, and a trace comes
// in several export requests. Records therefore wait until the source ends or there are too many,
// and are then converted in order of time. All that later records need of them is in a memory,
// which the source's bookmark carries. So requests can also be read one at a time, each as a
// source that has the bookmark of the one before.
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
			r.descend(export, 0, &resource{})
		} else if raw := export.Record(r.Sink); raw != nil {
			r.keep(raw.Get("type").Text(), r.Unnamed.Next(raw), raw, export.Line)
		}
	}
}

func isKnown(v rawjson.Value) bool {
	for name := range v.Members() {
		if slices.Contains(wrappers, string(name)) || slices.Contains(signals, string(name)) || string(name) == "spans" {
			return true
		}
	}
	return v.Kind() == rawjson.Array
}

// maxDepth is how many wrappers may be around a list of spans or log records.
const maxDepth = 12

// descend finds the spans and log records, under whichever wrappers the exporter has put them in.
func (r *reader) descend(node format.Node, depth int, from *resource) {
	if depth > maxDepth {
		r.Sink.Damaged(node.Line, "it is nested more deeply than any export of telemetry")
		return
	}
	for element := range node.Elements() {
		r.descend(element, depth+1, from)
	}
	var inside []format.Node
	for name, member := range node.Members() {
		switch name {
		case "resource":
			from = parseResource(member.Clean())
		case "spans":
			r.holdEach(member, from, false)
		case "logRecords", "log_records":
			r.holdEach(member, from, true)
		case "resourceMetrics", "resource_metrics":
			if raw := member.Clean(); raw != nil {
				r.keep(name, new(format.ContentIDs).Next(raw), raw, member.Line)
			}
		default:
			if slices.Contains(wrappers, name) {
				inside = append(inside, member)
			}
		}
	}
	for _, member := range inside {
		r.descend(member, depth+1, from)
	}
}
