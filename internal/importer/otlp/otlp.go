// Package otlp reads OpenTelemetry traces in OTLP's JSON, by the conventions for
// generative AI and by those of OpenInference.
package otlp

import (
	"github.com/ansdb/ansdb/internal/importer/format"
	"github.com/ansdb/ansdb/internal/rawjson"
)

// Format is the format of OpenTelemetry traces.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "otlp" }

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
		r.descend(node, 0)
		return r.Err
	}}.Read(source)
	if err != nil {
		return err
	}
	r.convertAll()
	return r.Err
}

// maxDepth is how many wrappers may be around a list of spans.
const maxDepth = 12

// descend finds the spans, under whichever wrappers the exporter has put them in.
func (r *reader) descend(node format.Node, depth int) {
	if depth > maxDepth {
		r.Sink.Damaged(node.Line, "it is nested more deeply than any export of spans")
		return
	}
	for element := range node.Elements() {
		r.descend(element, depth+1)
	}
	for name, member := range node.Members() {
		switch name {
		case "trace", "batches", "resourceSpans", "resource_spans", "scopeSpans", "scope_spans", "instrumentationLibrarySpans":
			r.descend(member, depth+1)
		case "spans":
			for element := range member.Elements() {
				if raw := element.Record(r.Sink); raw != nil {
					r.hold(raw, element.Line)
				}
			}
		case "resourceLogs", "resourceMetrics":
			if raw := member.Clean(); raw != nil {
				r.keep(name, raw, member.Line)
			}
		}
	}
}
