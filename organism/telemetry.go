package organism

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Telemetry returns the component that records each attempt's latency as a metric
// event, and its model and tokens as a usage event. So they count in the usage
// table, and toward the agent's fatigue.
func Telemetry() Component {
	return Component{Name: "telemetry", Record: func(in Input, out Outcome) []ansdb.Entry {
		latency := strconv.AppendFloat(nil, milliseconds(out.Latency), 'f', -1, 64)
		metric := rawjson.Builder{}.Text("type", "stage").Text("name", in.Stage).Raw("latency_ms", latency)
		entries := []ansdb.Entry{{Kind: kind.Metric, Body: json.RawMessage(metric.Done())}}
		if u := out.Usage; u != (Usage{}) {
			usage := rawjson.Builder{}.Text("model", u.Model).Int("input_tokens", u.InputTokens).Int("output_tokens", u.OutputTokens)
			entries = append(entries, ansdb.Entry{Kind: kind.Usage, Body: json.RawMessage(usage.Done())})
		}
		return entries
	}}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e3 }
