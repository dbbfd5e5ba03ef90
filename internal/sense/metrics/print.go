package metrics

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/text/render"
)

// Print writes counts, the largest first, with the latencies of each type.
func Print(w io.Writer, r *Report, style render.Style) error {
	s := render.NewScreen(style)
	fmt.Fprintln(s, s.Bold(render.Count(r.TotalEvents, "event")+" in "+render.Safe(r.Path)))
	printCounts(s, "type", r.ByType, r.LatencyByType)
	printCounts(s, "trigger", r.ByTrigger, nil)
	printCounts(s, "reflex", r.ByReflex, nil)
	printCounts(s, "name", r.ByName, nil)
	if r.DamagedLines > 0 {
		s.Line("skipped", render.Count(r.DamagedLines, "damaged line"), render.Yellow, nil)
	}
	return s.Flush(w)
}

func printCounts(s *render.Screen, label string, counts map[string]int, latencies map[string]*Latency) {
	for _, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		text := fmt.Sprintf("%6d  %s", counts[name], name)
		if l := latencies[name]; l != nil {
			text += fmt.Sprintf(": p50 %.1f, p95 %.1f, p99 %.1f, max %.1f ms", l.P50, l.P95, l.P99, l.Max)
		}
		s.Line(label, text, "", nil)
		label = ""
	}
}
