package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/query"
)

// Sensed writes a state, which was made from the reading r.
func Sensed(w io.Writer, state *sensor.State, r *diagnosis.Reading, style Style) error {
	s := statusScreen(r, "Senses", style)
	s.line("pain", r.Pain.Severity, severityColour(r.Pain.Severity), nil)
	for _, l := range r.Pain.Lesions[:min(len(r.Pain.Lesions), maxLesions)] {
		s.line("", Lesion(l), "", citeLast(l.Evidence))
	}
	if more := len(r.Pain.Lesions) - maxLesions; more > 0 {
		s.line("", "and "+Count(more, "more lesion"), dim, nil)
	}
	s.line("fatigue", FatigueLine(state.Fatigue), "", nil)
	s.line("mode", ModeLine(state.Mode, state.Reasons), modeColour(state.Mode), citeLast(state.ReasonEvidence))
	label := "signals"
	for _, name := range slices.Sorted(maps.Keys(state.Signals)) {
		g := state.Signals[name]
		text := strings.Join(strings.Fields(name+": "+g.Level+" "+rawjson.Value(g.Value).Display()+" "+g.Detail), " ")
		s.line(label, text, map[string]string{"warn": yellow, "critical": red}[g.Level], &query.Citation{Seq: g.Seq})
		label = ""
	}
	if inbox := state.Inbox; inbox.Path != "" {
		s.line("inbox", strings.TrimSuffix(fmt.Sprintf("%d unread: %s", inbox.Unread, strings.Join(inbox.Files, ", ")), ": "), "", nil)
	}
	s.agenda(state.Agenda, state.At)
	if t := state.Telemetry; t.InputTokens > 0 || t.OutputTokens > 0 {
		s.line("tokens", fmt.Sprintf("%d in (%d from the cache), %d out", t.InputTokens, t.CacheReadTokens, t.OutputTokens), "", nil)
	}
	if seconds := state.Telemetry.Seconds; seconds > 0 {
		s.line("latency", fmt.Sprintf("%.1f s for the latest response", seconds), "", nil)
	}
	s.line("sensors", Count(len(state.Sensors), "script")+" ran", dim, nil)
	return s.flush(w)
}
