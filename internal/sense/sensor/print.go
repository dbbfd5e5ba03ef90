package sensor

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/sense/agenda"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/render"
)

// Print writes a state, which was made from the reading r.
func Print(w io.Writer, state *State, r *diagnosis.Reading, style render.Style) error {
	s := diagnosis.NewScreen(r, "Senses", style)
	diagnosis.PrintLesions(s, r)
	s.Line("fatigue", diagnosis.FatigueLine(state.Fatigue), "", nil)
	s.Line("mode", diagnosis.ModeLine(state.Mode, state.Reasons), diagnosis.ModeColour(state.Mode), render.CiteLast(state.ReasonEvidence))
	label := "signals"
	for _, name := range slices.Sorted(maps.Keys(state.Signals)) {
		g := state.Signals[name]
		text := strings.Join(strings.Fields(name+": "+g.Level+" "+rawjson.Value(g.Value).Display()+" "+g.Detail), " ")
		s.Line(label, text, map[string]string{"warn": render.Yellow, "critical": render.Red}[g.Level], &render.Citation{Seq: g.Seq})
		label = ""
	}
	if inbox := state.Inbox; inbox.Path != "" {
		s.Line("inbox", strings.TrimSuffix(fmt.Sprintf("%d unread: %s", inbox.Unread, strings.Join(inbox.Files, ", ")), ": "), "", nil)
	}
	agenda.PrintHead(s, state.Agenda, state.At)
	if t := state.Telemetry; t.InputTokens > 0 || t.OutputTokens > 0 {
		s.Line("tokens", fmt.Sprintf("%d in (%d from the cache), %d out", t.InputTokens, t.CacheReadTokens, t.OutputTokens), "", nil)
	}
	if seconds := state.Telemetry.Seconds; seconds > 0 {
		s.Line("latency", fmt.Sprintf("%.1f s for the latest response", seconds), "", nil)
	}
	s.Line("sensors", render.Count(len(state.Sensors), "script")+" ran", render.Dim, nil)
	return s.Flush(w)
}
