package codex

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// maxUnmatched is how many usage records may wait for the token_count that repeats them.
const maxUnmatched = 8

// spending counts each response once. A response is told by a token_count, by a
// token_usage_record, or by both. A compaction's request may have only the record.
type spending struct {
	// Total is the last running total of a token_count.
	Total tokens
	// Recorded has the responses that only a record has told of, and Counted is the
	// latest response if only a token_count has.
	Recorded []tokens
	Counted  tokens
	// LastRecord is the digest of the latest record.
	LastRecord string
	Window     int64
}

// tokens is input, cached input, input that was written to the cache, and output.
type tokens [4]int64

func readTokens(w *format.Writer, usage rawjson.Value) tokens {
	return tokens{
		w.Count(usage.Get("input_tokens")), w.Count(usage.Get("cached_input_tokens")),
		w.Count(usage.Get("cache_write_input_tokens")), w.Count(usage.Get("output_tokens")),
	}
}

// since returns what a running total has gained.
func (t tokens) since(earlier tokens) tokens {
	for i := range t {
		t[i] = max(t[i]-earlier[i], 0)
	}
	return t
}

// follows reports whether t can be a later running total than the other.
func (t tokens) follows(other tokens) bool { return t != other && other.since(t) == tokens{} }

func (t tokens) usage(model string, window int64) format.Usage {
	return format.Usage{Model: model, Input: t[0], CacheRead: t[1], CacheWrite: t[2], Output: t[3], ContextWindow: window}
}

func (r *reader) usageRecord(rec *record) bool {
	p := rec.payload
	used, digest := readTokens(&r.Writer, p.Get("usage")), format.ContentDigest("", p)
	// The thread's total tells a record that was written twice from a response that cost the same.
	repeated := digest == r.LastRecord && p.Get("thread_token_usage").Given()
	counted := used == r.Counted
	r.LastRecord, r.Counted = digest, tokens{}
	if repeated || counted || used == (tokens{}) {
		return false
	}
	r.Recorded = format.AppendLatest(r.Recorded, used, maxUnmatched)
	r.Usage(rec.id, used.usage(cmp.Or(p.Get("model").Text(), r.Model), r.Window))
	return true
}

// tokenCount adds a response's tokens. Codex repeats them whenever its rate limits change.
func (r *reader) tokenCount(rec *record) {
	info := rec.payload.Get("info")
	sum, own := info.Get("total_token_usage"), info.Get("last_token_usage")
	total, used := readTokens(&r.Writer, sum), readTokens(&r.Writer, own)
	if total == r.Total && sum.Given() {
		return
	}
	if !own.Given() {
		used = total.since(r.Total)
	}
	r.Total = total
	if used == (tokens{}) {
		return
	}
	id := rec.id
	if sum.Given() && r.Family != "" {
		id = format.Digest(r.Family, r.Turn, r.TurnIDs.Next(append(bytes.Clone(sum), own...)))
	}
	window := r.Count(info.Get("model_context_window"))
	r.Window = cmp.Or(window, r.Window)
	if i := slices.Index(r.Recorded, used); i >= 0 {
		r.Recorded = r.Recorded[i+1:]
		// An earlier reader made usage of this id. With an event in its place, that is
		// corrected even if the file has been moved.
		r.Other(rec.subtype, id, info)
		return
	}
	r.Counted = used
	r.Usage(id, used.usage(r.Model, window))
}
