package copilot

import (
	"cmp"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// tokens is what has been counted of a session. Newer releases log each response's tokens.
// Older ones log only its output, and the rest as each model's totals when they shut down.
type tokens struct {
	// Itemised says that this run has logged a response's tokens in full.
	Itemised bool
	// Response is the last one whose output was counted.
	Response string
	// Stated has the totals at the last shutdown, and Output the output counted since, by model.
	Stated map[string]format.Usage
	Output map[string]int64
}

// usage reads a response's tokens. Its cost is in premium requests, not dollars, and its id
// is left out because gateways repeat theirs.
func (r *reader) usage(raw rawjson.Value) format.Usage {
	u := raw.Fields()
	return format.Usage{
		Model: u.Get("model").Text(), Input: r.Count(u.Get("inputTokens")), Output: r.Count(u.Get("outputTokens")),
		CacheRead: r.Count(u.Get("cacheReadTokens")), CacheWrite: r.Count(u.Get("cacheWriteTokens")), ContextWindow: r.Count(u.Get("maxPromptTokens")),
	}
}

func (r *reader) usageRecord(rec *record) {
	if !r.lacks(rec, "usage") {
		r.Tokens.Itemised = true
		r.Usage(rec.id, r.usage(rec.data.Get("usage")))
	}
}

// compactionUsage adds the tokens of a compaction's own request, which no total includes.
func (r *reader) compactionUsage(rec *record) {
	u := r.usage(rec.data.Get("compactionTokensUsed"))
	if u.Input+u.Output > 0 {
		r.Usage(rec.id+".usage", u)
	}
}

func (r *reader) messageUsage(rec *record) {
	t := &r.Tokens
	output, response := r.Count(rec.data.Get("outputTokens")), rec.data.Get("apiCallId").Text()
	chunk, _ := rec.data.Get("chunkIndex").Int()
	if t.Itemised || output == 0 || chunk > 0 && response == t.Response {
		return
	}
	if t.Output == nil {
		t.Output = map[string]int64{}
	}
	model := rec.data.Get("model").Text()
	t.Response = response
	t.Output[model] += output
	r.Usage(rec.id+".usage", format.Usage{Model: model, Output: output})
}

// shutdown adds what each model's totals have beyond the tokens that are already counted.
func (r *reader) shutdown(rec *record) {
	r.endUnreadShells()
	r.other(rec)
	t := &r.Tokens
	stated := map[string]format.Usage{}
	// Output that names no model comes off whichever totals have room for it.
	unattributed := t.Output[""]
	for name, metrics := range rec.data.Get("modelMetrics").Members() {
		model := string(name)
		stated[model] = r.usage(metrics.Get("usage"))
		rest := growth(t.Stated[model], stated[model], cmp.Or(t.Output[model], unattributed))
		rest.Model, rest.Total = model, true
		rest.Output = max(rest.Output-t.Output[model], 0)
		taken := min(rest.Output, unattributed)
		rest.Output -= taken
		unattributed -= taken
		if !t.Itemised && rest.Input+rest.Output > 0 {
			r.Usage(rec.id+".total:"+format.Digest(model), rest)
		}
	}
	r.Tokens = tokens{Stated: stated}
}

// growth returns the part of a total that is this run's, given the output that the run is
// known to have. Some releases carry totals over when a session is resumed, and others
// start again, which shows as a total too small to hold both.
func growth(before, now format.Usage, output int64) format.Usage {
	if now.Output < before.Output+output || now.Input < before.Input || now.CacheRead < before.CacheRead || now.CacheWrite < before.CacheWrite {
		return now
	}
	return format.Usage{
		Input: now.Input - before.Input, Output: now.Output - before.Output,
		CacheRead: now.CacheRead - before.CacheRead, CacheWrite: now.CacheWrite - before.CacheWrite,
	}
}
