package sensor

import (
	"context"

	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/query"
)

// Telemetry is a session's use of its model, under OpenTelemetry's GenAI names.
type Telemetry struct {
	Agent        string `json:"gen_ai.agent.name"`
	Conversation string `json:"gen_ai.conversation.id"`
	// Model is the latest response's.
	Model string `json:"gen_ai.response.model"`
	// InputTokens includes those read from the cache and written to it.
	InputTokens      int64 `json:"gen_ai.usage.input_tokens"`
	OutputTokens     int64 `json:"gen_ai.usage.output_tokens"`
	CacheReadTokens  int64 `json:"gen_ai.usage.cache_read.input_tokens"`
	CacheWriteTokens int64 `json:"gen_ai.usage.cache_creation.input_tokens"`
	// Seconds is how long the latest response took, or 0.
	Seconds float64 `json:"gen_ai.client.operation.duration"`
}

// total is used for sum, which fails on overflow.
const usageQuery = `SELECT CAST(total(input_tokens) + total(cache_read_tokens) + total(cache_write_tokens) AS integer),
	CAST(total(output_tokens) AS integer), CAST(total(cache_read_tokens) AS integer), CAST(total(cache_write_tokens) AS integer),
	max_by(model, time) FILTER (WHERE model <> '')
	FROM usage WHERE agent = :agent AND session IN (:session, '')`

func readTelemetry(ctx context.Context, r *diagnosis.Reading) (Telemetry, error) {
	t := Telemetry{Agent: r.Agent, Conversation: r.Session, Seconds: r.Latency.Seconds()}
	result, err := query.Run(ctx, r.View, usageQuery, query.ValidAt(r.At), query.Param("agent", r.Agent), query.Param("session", r.Session))
	if err != nil {
		return t, err
	}
	for row, err := range result.Rows() {
		if err != nil {
			return t, err
		}
		for i, figure := range []*int64{&t.InputTokens, &t.OutputTokens, &t.CacheReadTokens, &t.CacheWriteTokens} {
			*figure, _ = row[i].(int64)
		}
		t.Model, _ = row[4].(string)
	}
	return t, nil
}
