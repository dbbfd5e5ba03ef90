package otlp

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	// maxWaitingBytes bounds the spans that wait for their relatives.
	maxWaitingBytes = 24 << 20
	// maxRemembered is how many converted spans still count as relatives of later ones.
	maxRemembered = 500_000
	// maxAncestors bounds a walk up the tree, in which a damaged file may have a loop.
	maxAncestors = 256
)

// reader turns spans into events once it has seen enough of their trees.
type reader struct {
	format.Writer
	source format.Source
	ids    format.ContentIDs
	seed   maphash.Seed

	waiting     []*span
	waitingSize int
	// tree has each span, and each trace under the id "".
	tree map[uint64]node
	// alike counts a trace's responses that have the same figures.
	alike map[uint64]int
}

// node is what a span's relatives need of it.
type node struct {
	parent       uint64
	conversation string
	// usageBelow and replyBelow say that a descendant has them, so its own repeat those.
	usageBelow, replyBelow bool
}

func newReader(source format.Source, sink format.Sink) *reader {
	return &reader{Writer: format.Writer{Sink: sink}, source: source, seed: maphash.MakeSeed(), tree: map[uint64]node{}, alike: map[uint64]int{}}
}

func (r *reader) key(trace, id string) uint64 {
	return maphash.Comparable(r.seed, [2]string{trace, id})
}

func (r *reader) hold(raw rawjson.Value, line int, session string) {
	s, err := parseSpan(bytes.Clone(raw), line)
	if err != nil {
		r.Sink.Damaged(line, err.Error())
	}
	if s.id == "" {
		s.id = r.ids.Next(raw)
	}
	own := r.tree[r.key(s.trace, s.id)]
	if own.conversation = s.attributes.conversation(); s.parent != "" {
		own.parent = r.key(s.trace, s.parent)
	}
	r.tree[r.key(s.trace, s.id)] = own
	if trace := r.key(s.trace, ""); own.conversation != "" && r.tree[trace].conversation == "" {
		r.tree[trace] = node{conversation: own.conversation}
	}
	s.fallback = session
	r.tellAncestors(own.parent, own.usageBelow || s.hasUsage(), own.replyBelow || s.reply() != "")
	if r.waiting, r.waitingSize = append(r.waiting, s), r.waitingSize+len(raw)+512; r.waitingSize > maxWaitingBytes {
		r.convertAll()
	}
}

// tellAncestors also marks one that is yet to come, which then passes the word on.
func (r *reader) tellAncestors(key uint64, usage, reply bool) {
	for key != 0 {
		n := r.tree[key]
		if (n.usageBelow || !usage) && (n.replyBelow || !reply) {
			return
		}
		n.usageBelow, n.replyBelow = n.usageBelow || usage, n.replyBelow || reply
		r.tree[key], key = n, n.parent
	}
}

func (r *reader) sessionOf(s *span) string {
	for key, steps := r.key(s.trace, s.id), 0; key != 0 && steps < maxAncestors; steps++ {
		n := r.tree[key]
		if n.conversation != "" {
			return n.conversation
		}
		key = n.parent
	}
	return cmp.Or(r.tree[r.key(s.trace, "")].conversation, s.fallback, s.trace, r.source.Stem)
}

// keep adds logs, metrics or other records that share a file with spans.
func (r *reader) keep(name string, raw rawjson.Value, line int) {
	w := format.Writer{Sink: r.Sink, Time: r.source.ModTime, Line: line, Err: r.Err}
	w.Other(name, r.ids.Next(raw), raw)
	r.Err = w.Err
}

func (r *reader) convertAll() {
	if i := slices.IndexFunc(r.waiting, func(s *span) bool { return !s.start.IsZero() }); i >= 0 {
		r.Time = r.waiting[i].start
	} else if r.Time.IsZero() {
		r.Time = r.source.ModTime
	}
	for _, s := range r.waiting {
		if s.start.IsZero() {
			s.start = r.Time
		}
		r.Time = s.start
	}
	slices.SortStableFunc(r.waiting, func(a, b *span) int { return a.start.Compare(b.start) })
	for _, s := range r.waiting {
		r.convert(s)
	}
	if r.waiting, r.waitingSize = nil, 0; len(r.tree) > maxRemembered {
		r.tree, r.alike = map[uint64]node{}, map[uint64]int{}
	}
}

func (r *reader) convert(s *span) {
	r.Session, r.Line, r.Time = r.sessionOf(s), s.line, s.start
	id, own := s.trace+":"+s.id, r.tree[r.key(s.trace, s.id)]
	r.Other("span", id, s.raw)
	// A prompt is in each span around the request, and in each retry.
	for _, text := range s.prompts() {
		r.Say(kind.Observation, s.trace+":prompt:"+format.Digest(text), rawjson.Quote(text))
	}
	var call format.Call
	if s.isTool() {
		call = r.Call(id+":call", cmp.Or(s.attributes.get("gen_ai.tool.call.id", "tool_call.id", "tool.id").Display(), s.id), s.tool(), s.attributes.get(
			"gen_ai.tool.call.arguments", "gen_ai.tool.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments", "input.value", "traceloop.entity.input", "tool.parameters"))
	}
	if s.end.After(s.start) {
		r.Time = s.end
	}
	if s.isTool() && (!s.end.IsZero() || s.failed()) {
		r.Result(id+":result", call, resultOf(s))
	} else if !s.isTool() && !own.replyBelow {
		r.Say(kind.Message, id+":reply", rawjson.Quote(s.reply()))
	}
	if s.hasUsage() && !own.usageBelow {
		r.Usage(id+":usage", r.usage(s))
	}
}

func resultOf(s *span) format.Result {
	result := format.Result{Flag: outcome.FlagReturned, Content: s.attributes.get(
		"gen_ai.tool.call.result", "gen_ai.tool.result", "gcp.vertex.agent.tool_response", "tool_response", "output.value", "traceloop.entity.output")}
	if s.failed() {
		if result.Flag = outcome.FlagError; result.Content.Display() == "" {
			result.Content = rawjson.Quote(s.problem())
		}
	}
	return result
}

func (r *reader) usage(s *span) format.Usage {
	input, output := s.tokens()
	u := format.Usage{
		Model: s.attributes.get("gen_ai.response.model", "gen_ai.request.model", "llm.model_name").Text(),
		Input: r.Count(input), Output: r.Count(output),
		CacheRead: r.Count(s.attributes.get("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens",
			"gen_ai.usage.input_tokens.cached", "llm.token_count.prompt_details.cache_read")),
		CacheWrite: r.Count(s.attributes.get("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_creation_input_tokens",
			"llm.token_count.prompt_details.cache_write")),
	}
	// A wrapper may be imported before the span whose figures it repeats, or from another
	// file. Naming the response by its figures makes the two count once even then.
	figures := fmt.Sprintf("%s:%d+%d", s.trace, u.Input, u.Output)
	r.alike[r.key(figures, "")]++
	u.ResponseID = fmt.Sprintf("%s#%d", figures, r.alike[r.key(figures, "")])
	return u
}
