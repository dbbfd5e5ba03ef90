package otlp

import (
	"fmt"
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func (n tokenNames) areIn(rec *record) bool {
	return rec.attributes.get(n.input...) != nil || rec.attributes.get(n.output...) != nil
}

func (rec *record) hasUsage() bool {
	return slices.ContainsFunc(tokenConventions, func(n tokenNames) bool { return n.areIn(rec) })
}

// usageOf reads a response's figures by the first of the conventions that the record follows.
func (r *reader) usageOf(rec *record, conventions []tokenNames) (u format.Usage, found bool) {
	i := slices.IndexFunc(conventions, func(n tokenNames) bool { return n.areIn(rec) })
	if i < 0 {
		return u, false
	}
	names := conventions[i]
	count := func(names ...string) int64 { return r.Count(rec.attributes.get(names...)) }
	u = format.Usage{
		Model: rec.attributes.get(modelNames...).Text(), Cost: costOf(rec),
		Input: count(names.input...), Output: count(names.output...) + count(names.thoughts...),
		CacheRead: count(names.cacheRead...), CacheWrite: count(names.cacheWrite...),
		CacheWriteHour: count("cache_creation_1h_tokens"), ContextWindow: count("context_window_size"),
	}
	if names.cacheApart {
		u.Input += u.CacheRead + u.CacheWrite
	}
	return u, true
}

// costOf returns the cost as a number, which some exporters write as a string, or nil.
func costOf(rec *record) rawjson.Value {
	cost, err := rawjson.Clean([]byte(rec.attributes.text(costNames...)), 1)
	if err != nil || cost.Kind() != rawjson.Number {
		return nil
	}
	return cost
}

// spanUsage adds a span's tokens, unless they are the total of its descendants'.
func (r *reader) spanUsage(rec *record) {
	u, found := r.usageOf(rec, tokenConventions)
	if found && !r.trace(rec.trace).node(rec.span).UsageBelow {
		u.ResponseID = r.nextResponse(rec, u)
		r.Usage(rec.id+":usage", u)
	}
}

// nextResponse names a response by its figures. A wrapper may be imported before the span
// whose figures it repeats, or from another file, and the two count once even then.
func (r *reader) nextResponse(rec *record, u format.Usage) string {
	if rec.isLog && rec.trace == "" {
		return rec.id
	}
	t, figures := r.trace(rec.trace), fmt.Sprintf("%d+%d", u.Input, u.Output)
	set(&r.memory, &t.Alike, figures, t.Alike[figures]+1)
	return responseID(rec.trace, u.Input, u.Output, t.Alike[figures])
}

// responseID is the name of a trace's nth response with those figures.
func responseID(trace string, input, output int64, nth int) string {
	return fmt.Sprintf("%s:%d+%d#%d", trace, input, output, nth)
}
