package otlp

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/projections/kind"
)

// group is the reading of records that share traces or sessions. It is its reader's sink.
//
// A reader first notes what each record tells its relatives, in any order, and then converts
// the records in order of time. A group notes a record once, and sees whose conversion that
// affects. Each conversion has a journal, so it can be taken back and done again.
type group struct {
	format.Sink // It is nil, since the rules call only Add and Damaged.
	reader      *reader
	keys        []string
	used, size  int

	// done is in order of time, and pending in order of arrival. last is what a file's end does.
	done, pending []*step
	last          step
	// from is the time of the first record to convert again, if any are pending.
	from time.Time

	// spans has the steps by id, below has those directly in each span, and first has each trace's earliest.
	spans map[string]*step
	below map[string][]*step
	first map[string]*step

	events map[string]Change
	values storedValues
	// These are set during a conversion.
	log     *changeLog
	current *step
	record  *record
}

func newGroup() *group {
	g := &group{
		spans: map[string]*step{}, below: map[string][]*step{}, first: map[string]*step{},
		events: map[string]Change{}, values: storedValues{},
	}
	g.reader = newReader(format.Source{Stem: streamStem}, nil)
	g.reader.Sink = g
	return g
}

// redo has the next catchUp convert a step again, and all that follow it.
func (g *group) redo(st *step) {
	if st != nil && (g.from.IsZero() || st.start.Before(g.from)) {
		g.from = st.start
	}
}

// add notes a record.
func (g *group) add(st *step, rec *record) {
	const overhead = 2048
	g.pending, g.size = append(g.pending, st), g.size+overhead
	g.redo(st)
	if first := g.first[rec.trace]; first == nil || st.start.Before(first.start) {
		g.first[rec.trace] = st
	}
	if rec.isLog {
		g.addLog(st, rec)
	} else {
		g.addSpan(st, rec)
	}
	name := rec.attributes.text(sessionNames...)
	if name == "" {
		return
	}
	t, s := g.reader.trace(rec.trace), g.reader.session(name)
	wasNamed, wasActive := t.Session, s.Active
	g.reader.noteSession(rec, name)
	if t.Session != wasNamed {
		g.redo(g.first[rec.trace])
	}
	if s.Active != wasActive && len(g.done) > 0 {
		g.redo(g.done[0])
	}
}

func (g *group) addSpan(st *step, rec *record) {
	t, parent := g.reader.trace(rec.trace), rec.trace+":"+rec.parent
	st.span, g.spans[st.id] = rec.span, st
	before := map[string]node{}
	for span := rec.parent; span != "" && len(before) < maxAncestors; span = t.node(span).Parent {
		if _, isLoop := before[span]; isLoop {
			break
		}
		before[span] = *t.node(span)
	}
	g.reader.noteSpan(rec)
	for span, was := range before {
		n := t.node(span)
		if n.UsageBelow != was.UsageBelow || n.ReplyBelow != was.ReplyBelow || n.IsTool && n.Child != was.Child {
			g.redo(g.spans[rec.trace+":"+span])
		}
		if n.Child.IsStage && n.Child != was.Child {
			g.redoBelow(rec.trace, span, map[string]bool{})
		}
	}
	if rec.parent != "" {
		g.below[parent] = append(g.below[parent], st)
	}
	// A child's clock may be behind its parent's.
	g.redoBelow(rec.trace, rec.span, map[string]bool{})
}

func (g *group) redoBelow(trace, span string, seen map[string]bool) {
	if span == "" || seen[span] || len(seen) > maxRemembered {
		return
	}
	seen[span] = true
	for _, child := range g.below[trace+":"+span] {
		g.redo(child)
		g.redoBelow(trace, child.span, seen)
	}
}

// addLog does what noteMessage does, for messages that come in any order. A user's message
// is history if the next that isn't a user's is anything but the model's choice.
func (g *group) addLog(st *step, rec *record) {
	st.role = messageEvents[rec.name]
	st.isMessage = st.role == "user" || st.role == "assistant" || st.role == "tool" || rec.name == choiceEvent
	if !st.isMessage && rec.span == "" {
		return
	}
	request := rec.trace + ":" + rec.span
	steps := g.below[request]
	place := sort.Search(len(steps), func(i int) bool { return steps[i].start.After(st.start) })
	steps = slices.Insert(steps, place, st)
	g.below[request] = steps
	if !st.isMessage {
		return
	}
	isAnswer := func(s *step) bool { return s.isMessage && s.role != "user" }
	answer := slices.IndexFunc(steps[place:], isAnswer)
	if answer < 0 {
		return
	}
	role := steps[place+answer].role
	for _, asked := range slices.Backward(steps[:place+answer]) {
		if isAnswer(asked) {
			break
		}
		if isHistory := role == "assistant" || role == "tool"; asked.isMessage && asked.isHistory != isHistory {
			asked.isHistory = isHistory
			g.redo(asked)
		}
	}
}

// absorb takes another group's records, and leaves it empty.
func (g *group) absorb(other *group, log *changeLog) {
	steps := other.rewind(0, log)
	maps.Copy(g.values, other.values)
	g.keys = append(g.keys, other.keys...)
	for _, st := range steps {
		g.add(st, st.record(g.values))
	}
}

// rewind takes back all but the first n conversions, and returns the steps that are left to do.
func (g *group) rewind(n int, log *changeLog) []*step {
	g.log = log
	for _, st := range slices.Backward(append(slices.Clip(g.done[n:]), &g.last)) {
		for _, undo := range slices.Backward(st.undo) {
			undo()
		}
		st.undo = nil
	}
	steps := slices.Concat(g.done[n:], g.pending)
	g.done, g.pending, g.log = g.done[:n], nil, nil
	return steps
}

// catchUp converts the pending records, and those that they affect.
func (g *group) catchUp(log *changeLog) {
	if len(g.pending) == 0 {
		return
	}
	steps := g.rewind(sort.Search(len(g.done), func(i int) bool { return !g.done[i].start.Before(g.from) }), log)
	slices.SortStableFunc(steps, func(a, b *step) int { return a.start.Compare(b.start) })
	r := g.reader
	r.journal = func(undo func()) { g.current.undo = append(g.current.undo, undo) }
	g.log = log
	for _, st := range steps {
		g.current, g.record = st, st.record(g.values)
		r.convert(g.record)
		st.fresh = nil
	}
	g.current = &g.last
	r.endGeminiFailures()
	g.done, g.from = append(g.done, steps...), time.Time{}
	r.journal, g.log, g.record = nil, nil, nil
	// These skip values that were stored, which may be taken back.
	clear(r.stored)
	r.lastSplit = split{}
}

// Add implements format.Sink. Of two events with one id, it keeps what [fullest] would.
func (g *group) Add(e format.Event) error {
	before := g.events[e.ID]
	e.Content = nil
	after := Change{Event: e}
	switch {
	case before.Kind != "" && !isFuller(e, before.Event):
		return nil
	case before.Kind != "":
		after = before
		after.Body = e.Body
	case e.ID == g.current.id:
		after.IsRecord, after.Body = true, g.record.withOrigin(e.Body)
		g.current.body = slices.Clone(after.Body).Done()
		if keys := keysOf(g.record); keys != nil {
			after.Subject = keys[0]
		}
	case e.Kind == kind.Other && strings.HasPrefix(e.ID, "once:"):
		g.values[e.ID] = slices.Clone(e.Body).Done().Get("record").Get("value")
	}
	g.set(e.ID, after)
	id := e.ID
	g.reader.journal(func() { g.set(id, before) })
	return nil
}

func (g *group) set(id string, c Change) {
	g.log.note(id, g.events[id], c)
	// Most bodies are held twice: as an event, and as a step or a value.
	g.size += 2 * (len(c.Body) - len(g.events[id].Body))
	g.events[id] = c
	if c.Kind == "" {
		delete(g.events, id)
	}
}

// Damaged implements format.Sink. It reports a record only when it has just come.
func (g *group) Damaged(line int, reason string) {
	if g.current.fresh != nil {
		g.log.sink.Damaged(line, reason)
	}
}
