package metrics

import (
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/projections/kind"
)

// Report has counts and latencies.
type Report struct {
	TotalEvents int `json:"total_events"`
	// Path is the file or the store that was read.
	Path      string         `json:"path"`
	Agent     string         `json:"agent"`
	ByType    map[string]int `json:"by_type"`
	ByTrigger map[string]int `json:"by_trigger"`
	ByReflex  map[string]int `json:"by_reflex"`
	ByName    map[string]int `json:"by_name"`
	// Latency is nil if nothing was timed.
	Latency       *Latency            `json:"latency_ms"`
	LatencyByType map[string]*Latency `json:"latency_ms_by_type"`
	// DamagedLines counts the lines of a file that were skipped.
	DamagedLines int `json:"damaged_lines"`

	timings map[string][]float64
}

// Latency has nearest-rank percentiles, in milliseconds.
type Latency struct {
	Count int     `json:"count"`
	P50   float64 `json:"p50"`
	P90   float64 `json:"p90"`
	P95   float64 `json:"p95"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
}

func newReport(agent string) *Report {
	return &Report{
		Agent: agent, ByType: map[string]int{}, ByTrigger: map[string]int{}, ByReflex: map[string]int{}, ByName: map[string]int{},
		LatencyByType: map[string]*Latency{}, timings: map[string][]float64{},
	}
}

func (r *Report) add(m Metric) {
	if r.Agent != "" && m.Agent != r.Agent {
		return
	}
	m.Type = cmp.Or(m.Type, "unknown")
	r.TotalEvents++
	r.ByType[m.Type]++
	if m.Trigger != "" {
		r.ByTrigger[m.Trigger]++
	}
	if m.Name != "" && m.Type == kind.Reflex && len(m.Reflexes) == 0 {
		r.ByReflex[m.Name]++
	} else if m.Name != "" {
		r.ByName[m.Name]++
	}
	for _, name := range m.Reflexes {
		r.ByReflex[name]++
	}
	if m.LatencyMS != nil {
		r.timings[m.Type] = append(r.timings[m.Type], *m.LatencyMS)
	}
}

func (r *Report) finish() *Report {
	var all []float64
	for name, timings := range r.timings {
		r.LatencyByType[name], all = summarize(timings), append(all, timings...)
	}
	r.Latency = summarize(all)
	return r
}

func summarize(timings []float64) *Latency {
	if len(timings) == 0 {
		return nil
	}
	slices.Sort(timings)
	rank := func(percent int) float64 { return timings[(len(timings)*percent+99)/100-1] }
	return &Latency{len(timings), rank(50), rank(90), rank(95), rank(99), rank(100)}
}
