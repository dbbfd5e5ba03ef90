// Package otlp reads OpenTelemetry traces in OTLP's JSON, by the conventions for
// generative AI and by those of OpenInference.
package otlp

import (
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Format is the format of OpenTelemetry traces.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "otlp" }

// Version implements format.Format.
func (Format) Version() int64 { return 2 }

// Detect implements format.Format.
func (Format) Detect(head []byte) bool { return format.SniffDocuments(head, isExport) }

func isExport(v rawjson.Value) bool {
	if v.First("resourceSpans", "resource_spans") != nil || v.Get("trace").Get("resourceSpans") != nil {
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
	err := format.Documents{Sink: sink, Opening: []string{`{"resourceSpans"`}, Whole: isExport, Visit: func(node format.Node) error {
		r.visit(node)
		return r.Err
	}}.Read(source)
	if err != nil {
		return err
	}
	r.convertAll()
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
			r.descend(export, 0, "")
		} else if raw := export.Record(r.Sink); raw != nil {
			r.keep(raw.Get("type").Text(), raw, export.Line)
		}
	}
}

func isKnown(v rawjson.Value) bool {
	for name := range v.Members() {
		if slices.Contains(wrappers, string(name)) || slices.Contains([]string{"spans", "resourceLogs", "resourceMetrics"}, string(name)) {
			return true
		}
	}
	return v.Kind() == rawjson.Array
}

// wrappers are the members that spans are somewhere inside.
var wrappers = []string{"trace", "batches", "resourceSpans", "resource_spans", "scopeSpans", "scope_spans", "instrumentationLibrarySpans"}

// maxDepth is how many wrappers may be around a list of spans.
const maxDepth = 12

// descend finds the spans, under whichever wrappers the exporter has put them in.
// session is the one that their resource names.
func (r *reader) descend(node format.Node, depth int, session string) {
	if depth > maxDepth {
		r.Sink.Damaged(node.Line, "it is nested more deeply than any export of spans")
		return
	}
	for element := range node.Elements() {
		r.descend(element, depth+1, session)
	}
	var inside []format.Node
	for name, member := range node.Members() {
		switch name {
		case "resource":
			session = parseAttributes(member.Clean().Get("attributes")).conversation()
		case "spans":
			for element := range member.Elements() {
				if raw := element.Record(r.Sink); raw != nil {
					r.hold(raw, element.Line, session)
				}
			}
		case "resourceLogs", "resourceMetrics":
			if raw := member.Clean(); raw != nil {
				r.keep(name, raw, member.Line)
			}
		default:
			if slices.Contains(wrappers, name) {
				inside = append(inside, member)
			}
		}
	}
	for _, member := range inside {
		r.descend(member, depth+1, session)
	}
}
