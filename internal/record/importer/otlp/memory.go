package otlp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/format"
)

const (
	// maxRemembered is how many converted spans still count as relatives of later ones, and
	// maxCarried how many of those a bookmark takes to the next reading.
	maxRemembered = 200_000
	maxCarried    = 4096
	// traceWeight and sessionWeight are about how many spans take as much room as one of each.
	traceWeight   = 4
	sessionWeight = 32
	// maxAncestors bounds a walk up the tree, in which a damaged file may have a loop.
	maxAncestors = 256
)

// memory is all that later records need of earlier ones.
type memory struct {
	Traces   map[string]*trace
	Sessions map[string]*session
	// Clock orders those by their latest use.
	Clock int
	// Unnamed names the records that have neither an id nor a time.
	Unnamed format.ContentIDs

	// journal, if set, is given a way to take back each change that a rule makes. So a rule
	// changes only a session that it has just looked up, or else calls set or setOpen.
	journal func(undo func())
}

type trace struct {
	Used int
	// Session is the first that any of its records names.
	Session string `json:",omitempty"`
	// Spans also has the parents that are yet to come.
	Spans map[string]*node `json:",omitempty"`
	// Alike counts its responses that have the same figures.
	Alike map[string]int `json:",omitempty"`
	// Logged has the id of the log record that speaks for a span, by the id of the event.
	Logged map[string]string `json:",omitempty"`
}

// node is what a span's relatives need of it.
type node struct {
	Parent  string `json:",omitempty"`
	Session string `json:",omitempty"`
	IsTool  bool   `json:",omitempty"`
	// UsageBelow and ReplyBelow say that a descendant has them, so its own repeat those.
	UsageBelow bool `json:",omitempty"`
	ReplyBelow bool `json:",omitempty"`
	// Child is how the child that tells most about it ended.
	Child ending `json:",omitzero"`
	// Open is its call, if the result waits for a child.
	Open *openCall `json:",omitempty"`
}

type session struct {
	Used int
	// Active says that more has happened in it than a program's start.
	Active bool `json:",omitempty"`
	// Summary waits for the record of its compaction, and SummaryID is that of its response.
	Summary   string `json:",omitempty"`
	SummaryID string `json:",omitempty"`

	Codex  codexSession  `json:",omitzero"`
	Gemini geminiSession `json:",omitzero"`
}

func (m *memory) trace(id string) *trace {
	t := m.Traces[id]
	if t == nil {
		t = &trace{}
		put(&m.Traces, id, t)
	}
	m.Clock++
	t.Used = m.Clock
	return t
}

func (m *memory) session(id string) *session {
	s := m.Sessions[id]
	if s == nil {
		s = &session{}
		put(&m.Sessions, id, s)
	}
	m.Clock++
	s.Used = m.Clock
	if m.journal != nil {
		saved := s.clone()
		m.journal(func() {
			saved.Active = s.Active // No rule sets it.
			*s = saved
		})
	}
	return s
}

func (s *session) clone() session {
	c := *s
	c.Codex.Refused = slices.Clone(s.Codex.Refused)
	c.Gemini.Requests, c.Gemini.Asked, c.Gemini.Ended = slices.Clone(s.Gemini.Requests), slices.Clone(s.Gemini.Asked), slices.Clone(s.Gemini.Ended)
	// The one rule that changes Copies replaces the map.
	return c
}

// set is put for a rule.
func set[V any](m *memory, values *map[string]V, key string, value V) {
	if m.journal != nil {
		old := (*values)[key]
		m.journal(func() { (*values)[key] = old })
	}
	put(values, key, value)
}

func (m *memory) setOpen(n *node, call *openCall) {
	if m.journal != nil {
		old := n.Open
		m.journal(func() { n.Open = old })
	}
	n.Open = call
}

// put sets a key of a map that may be nil.
func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

func (t *trace) node(span string) *node {
	if t.Spans[span] == nil {
		put(&t.Spans, span, &node{})
	}
	return t.Spans[span]
}

// tellAncestors also marks one that is yet to come, which then passes the word on.
func (t *trace) tellAncestors(span string, usage, reply bool) {
	for span != "" {
		n := t.node(span)
		if (n.UsageBelow || !usage) && (n.ReplyBelow || !reply) {
			return
		}
		n.UsageBelow, n.ReplyBelow = n.UsageBelow || usage, n.ReplyBelow || reply
		span = n.Parent
	}
}

// nearest returns the first that is wanted of a span and its ancestors, or nil.
func (t *trace) nearest(span string, wanted func(*node) bool) *node {
	for range maxAncestors {
		n := t.Spans[span]
		if n == nil || wanted(n) {
			return n
		}
		span = n.Parent
	}
	return nil
}

// forget drops the traces and sessions that were used longest ago, until each take about
// as much room as that many spans.
func (m *memory) forget(room int) {
	keepLatest(m.Traces, room, func(t *trace) (int, int) { return t.Used, traceWeight + len(t.Spans) + len(t.Logged) + len(t.Alike) })
	keepLatest(m.Sessions, room, func(s *session) (int, int) { return s.Used, sessionWeight })
}

func keepLatest[V any](items map[string]V, room int, measure func(V) (used, size int)) {
	latestFirst := slices.SortedFunc(maps.Keys(items), func(a, b string) int {
		usedA, _ := measure(items[a])
		usedB, _ := measure(items[b])
		return cmp.Compare(usedB, usedA)
	})
	for _, key := range latestFirst {
		_, size := measure(items[key])
		// The one that fills the room is kept, since it may be a long trace that is still open.
		if room <= 0 || size > maxRemembered {
			delete(items, key)
		} else {
			room -= size
		}
	}
}

// maxOpen is how many calls or requests of a session may wait for a later record.
const maxOpen = 64

// pushed appends to a list of things that wait, and drops the oldest if it is full.
func pushed[T any](list []T, item T) []T {
	return append(list[max(len(list)-maxOpen+1, 0):], item)
}
