package conversation

import (
	"iter"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// maxWait is how many steps a call waits for its result. A later one is an item of its own.
const maxWait = 2048

// entry is a step that may become an item, before any body is read.
type entry struct {
	step trail.Step
	// call is set for a call, and for a result that came too late to be shown with it.
	call     *calls.Call
	late     bool
	subagent *trail.Info
	// number counts the steps before it.
	number int
}

// isItem reports whether a step always begins an item.
func isItem(step *trail.Step) bool { return kinds[step.Code] != "" }

// Each visits the items in order, as they are read. If the question's limit stops it, next is
// the event to go on from. Otherwise it is 0.
func (c *Conversation) Each(visit func(*Item) error) (next uint64, err error) {
	d := describer{Conversation: c, files: files.Open(c.reader, c.info)}
	count := 0
	for e, err := range c.entries() {
		if err != nil {
			return 0, err
		}
		item, err := d.describe(e)
		switch {
		case err != nil:
			return 0, err
		case item == nil, c.question.Search != "" && !d.search(item):
			continue
		case count == c.question.Limit && count > 0:
			return item.Seq, nil
		}
		count++
		if err := visit(item); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// entries yields those from the first position on, and holds each back until the calls before
// it have their results.
func (c *Conversation) entries() iter.Seq2[*entry, error] {
	return func(yield func(*entry, error) bool) {
		after, err := c.warmUp()
		if err != nil {
			yield(nil, err)
			return
		}
		q := queue{pairs: calls.Pairing{Reader: c.reader}, subagents: c.subagents, overdue: map[*calls.Call]bool{}}
		for step, err := range c.reader.Lineage(c.info, after) {
			if err != nil {
				yield(nil, err)
				return
			}
			q.add(step)
			for e := q.take(); e != nil; e = q.take() {
				if !e.step.Before(c.first) && !yield(e, nil) {
					return
				}
			}
		}
		q.addSubagents(c.reader.End())
		for _, e := range q.entries {
			if !e.step.Before(c.first) && !yield(e, nil) {
				return
			}
		}
	}
}

// warmUp returns the position to read from, so that a result at the start of a part is paired
// with its call before it.
func (c *Conversation) warmUp() (trail.Position, error) {
	if c.first == trail.Start {
		return trail.Start, nil
	}
	steps := 0
	for step, err := range c.reader.Through(c.first).Backward(c.info) {
		if err != nil {
			return trail.Start, err
		}
		steps++
		if steps > maxWait+1 {
			return step.Position, nil
		}
	}
	return trail.Start, nil
}

// backUp moves the first position from an event to some items before that event's own. A
// result is part of its call's item. It reports whether there may be earlier items.
func (c *Conversation) backUp(items int) (hasEarlier bool, err error) {
	event := c.first
	c.first, err = c.warmUp()
	if err != nil {
		return false, err
	}
	hasEarlier = c.first != trail.Start
	var earlier []*entry
	for e, err := range c.entries() {
		if err != nil {
			return false, err
		}
		if !e.step.Before(event) {
			break
		}
		if e.call != nil && e.call.ResultSeq == event.Seq {
			event = e.step.Position
			break
		}
		earlier = append(earlier, e)
	}
	c.first = event
	for _, e := range slices.Backward(earlier) {
		shown, err := c.isShown(e)
		if err != nil {
			return false, err
		}
		if !shown {
			continue
		}
		if items == 0 {
			return true, nil
		}
		c.first = e.step.Position
		items--
	}
	return hasEarlier, nil
}

func (c *Conversation) isShown(e *entry) (bool, error) {
	if e.subagent != nil || e.step.Code == trail.Result || isItem(&e.step) {
		return true, nil
	}
	var item Item
	err := (&describer{Conversation: c}).describeText(&item, &e.step)
	return item.Kind != "", err
}

// queue turns steps into entries.
type queue struct {
	pairs     calls.Pairing
	subagents []subagent
	entries   []*entry
	steps     int
	// overdue has the calls that were taken without a result.
	overdue map[*calls.Call]bool
}

func (q *queue) add(step *trail.Step) {
	q.addSubagents(step.Position)
	q.steps++
	begun, answered := q.pairs.Step(step)
	switch {
	case begun != nil:
		q.entries = append(q.entries, &entry{step: *step, call: begun, number: q.steps})
	case answered != nil && q.overdue[answered]:
		q.entries = append(q.entries, &entry{step: *step, call: answered, late: true})
	case answered != nil:
	case step.Code != trail.Usage && step.Code != trail.Session:
		q.entries = append(q.entries, &entry{step: *step})
	}
}

func (q *queue) addSubagents(until trail.Position) {
	for len(q.subagents) > 0 && !until.Before(q.subagents[0].Position) {
		started := q.subagents[0]
		q.entries = append(q.entries, &entry{step: trail.Step{Position: started.Position}, subagent: &started.info})
		q.subagents = q.subagents[1:]
	}
}

// take returns the next entry, or nil if it must wait.
func (q *queue) take() *entry {
	if len(q.entries) == 0 {
		return nil
	}
	e := q.entries[0]
	if e.call != nil && e.call.ResultSeq == 0 {
		if q.steps-e.number < maxWait {
			return nil
		}
		q.overdue[e.call] = true
	}
	q.entries = q.entries[1:]
	return e
}
