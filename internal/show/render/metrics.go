package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/sense/metrics"
)

// Metrics writes counts, the largest first, with the latencies of each type.
func Metrics(w io.Writer, r *metrics.Report, style Style) error {
	s := &screen{Style: style}
	s.Width = max(cmp.Or(s.Width, pipedWidth), 40)
	fmt.Fprintln(s, s.Bold(Count(r.TotalEvents, "event")+" in "+Safe(r.Path)))
	s.counts("type", r.ByType, r.LatencyByType)
	s.counts("trigger", r.ByTrigger, nil)
	s.counts("reflex", r.ByReflex, nil)
	s.counts("name", r.ByName, nil)
	if r.DamagedLines > 0 {
		s.line("skipped", Count(r.DamagedLines, "damaged line"), yellow, nil)
	}
	return s.flush(w)
}

func (s *screen) counts(label string, counts map[string]int, latencies map[string]*metrics.Latency) {
	for _, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		text := fmt.Sprintf("%6d  %s", counts[name], name)
		if l := latencies[name]; l != nil {
			text += fmt.Sprintf(": p50 %.1f, p95 %.1f, p99 %.1f, max %.1f ms", l.P50, l.P95, l.P99, l.Max)
		}
		s.line(label, text, "", nil)
		label = ""
	}
}
