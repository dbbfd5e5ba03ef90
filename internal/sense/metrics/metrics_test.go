package metrics

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/render"
)

func counts(r *Report) string {
	return strings.ReplaceAll(fmt.Sprint(r.TotalEvents, r.ByType, r.ByTrigger, r.ByReflex, r.ByName), "map", "")
}

func TestPercentilesAreByNearestRank(t *testing.T) {
	for n, want := range map[int]Latency{1: {1, 1, 1, 1, 1, 1}, 2: {2, 1, 2, 2, 2, 2}, 10: {10, 5, 9, 10, 10, 10}, 101: {101, 51, 91, 96, 100, 101}} {
		var timings []float64
		for i := range n {
			timings = append(timings, float64(n-i))
		}
		storetest.Equal(t, fmt.Sprint("1 to ", n), *summarize(timings), want)
	}
	storetest.Equal(t, "no timings", summarize(nil), nil)
}

func TestFromLedger(t *testing.T) {
	db := storetest.Story(t, `
		0 finch/s wake         {"trigger":"cron","reflexes":["tired","inbox"],"latency_ms":4,"type":"forged"}
		0 finch/  wake.skipped {"trigger":"cron","latency_ms":0}
		0 wren/s  reflex       {"event":"PreCompact","reflexes":["tired"]}
		0 /       cron.run     {"name":"backup","latency_ms":100}
		0 finch/s message      {"text":"not a run"}`)
	m, err := Record(t.Context(), db, Metric{Type: "cron", Name: "backup", Agent: "wren", LatencyMS: new(840.5)})
	storetest.Check(t, err)
	storetest.Equal(t, "its seq", m.Seq, 6)
	for agent, want := range map[string]string{
		"":      "5 [cron:2 reflex:1 wake:1 wake.skipped:1] [PreCompact:1 cron:2] [inbox:1 tired:2] [backup:2]",
		"finch": "2 [wake:1 wake.skipped:1] [cron:2] [inbox:1 tired:1] []",
		"lark":  "0 [] [] [] []",
	} {
		r, err := FromLedger(t.Context(), db, agent)
		storetest.Check(t, err)
		storetest.Equal(t, agent, counts(r), want)
	}
	r, err := FromLedger(t.Context(), db, "")
	storetest.Check(t, err)
	storetest.Equal(t, "the latency of all that was timed", *r.Latency, Latency{4, 4, 840.5, 840.5, 840.5, 840.5})
	var out strings.Builder
	storetest.Check(t, Print(&out, r, render.Style{Width: 100}))
	storetest.Contains(t, out.String(), "5 events", "2  cron: p50 100.0, p95 840.5", "1  reflex\n")
}

func TestABadMetricIsRefused(t *testing.T) {
	storetest.WantError(t, Metric{}.Check(), "the type is empty")
	for _, ms := range []float64{-1, math.NaN(), math.Inf(1)} {
		_, err := Record(t.Context(), nil, Metric{Type: "cron", LatencyMS: &ms})
		storetest.WantError(t, err, "milliseconds from 0")
	}
}

func TestAFilesDamagedLinesAreNamedAndSkipped(t *testing.T) {
	const good = `{"type":"wake","trigger":"cron"}` + "\n"
	for _, c := range []struct {
		name, text                 string
		counted, damaged, warnings int
	}{
		{"an empty file", "", 0, 0, 0},
		{"blank lines and CRLF", "\n" + good + "\r\n{}\r\n", 2, 0, 0},
		{"a line that was cut short", good + `{"type":"wa`, 1, 1, 1},
		{"no object", good + "[1]\n" + good, 2, 1, 1},
		{"a bad latency", good + `{"latency_ms":-1}` + "\n" + `{"latency_ms":"fast"}` + "\n" + `{"latency_ms":1e999}`, 1, 3, 3},
		{"a line that is too long", good + strings.Repeat("x", maxLineBytes+1) + "\n" + good, 2, 1, 1},
		{"more than are named", good + strings.Repeat("x\n", 30), 1, 30, 20},
	} {
		path := filepath.Join(storetest.Folder(t, storetest.Files{"m.jsonl": c.text}), "m.jsonl")
		// A new line is never lost in a damaged one.
		storetest.Check(t, Mirror(path).Add(Metric{Type: "added"}))
		var warnings []string
		r, err := FromFile(t.Context(), path, "", func(w string) { warnings = append(warnings, w) })
		storetest.Check(t, err)
		storetest.Equal(t, c.name, []int{r.TotalEvents - 1, r.DamagedLines, len(warnings), r.ByType["added"]}, []int{c.counted, c.damaged, c.warnings, 1})
		if len(warnings) > 0 {
			storetest.Contains(t, warnings[0], "m.jsonl, line 2 is skipped")
		}
	}
}

func TestOpenMirror(t *testing.T) {
	dir := t.TempDir()
	_, err := OpenMirror(dir)
	storetest.WantError(t, err, "the metrics file")

	mirror, err := OpenMirror(filepath.Join(dir, "new", "m.jsonl"))
	storetest.Check(t, err)
	storetest.Check(t, mirror.Add(Metric{Type: "wake", Agent: "finch", Trigger: "cron", Reflexes: []string{"tired"}}))
	storetest.Check(t, mirror.Add(Metric{Type: "reflex", Agent: "finch", Name: "tired"}))
	storetest.Check(t, mirror.Add(Metric{Type: "wake", Agent: "wren"}))
	r, err := FromFile(t.Context(), string(mirror), "finch", func(w string) { t.Error(w) })
	storetest.Check(t, err)
	storetest.Equal(t, "the counts", counts(r), "2 [reflex:1 wake:1] [cron:1] [tired:2] []")
}
