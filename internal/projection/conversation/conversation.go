// Package conversation reads a session as a person would: prompts, replies, calls with their
// outcomes, edits as diffs, claims with their verdicts, compactions and subagents.
//
// It stores nothing, and reads an event's body only when its item is wanted.
package conversation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/ledger"
)

// Question names a session, and the part of it to read.
type Question struct {
	// Session is a prefix. Without it, the session is that of Around, From or the moment's
	// event, or else the last to be active. Agent may be "".
	Agent, Session string
	// Moment ends the conversation.
	streams.Moment
	// From is the event to begin at, and Around one to have in the middle. Either may be 0.
	From, Around uint64
	// Limit is the most items to give. With 0 it is all, or with Around ten on each side.
	Limit int
	// Search keeps only the items that have that text, in any case, and of those the lines that have it.
	Search string
	// Full leaves long texts whole.
	Full bool
	// Masked masks secrets before a text is folded, which could leave a part of one that no rule knows.
	Masked bool
	Zone   *time.Location
}

const aroundLimit = 21

// Page is a part of a conversation.
type Page struct {
	Session sessions.Summary `json:"session"`
	Items   []Item           `json:"items"`
	// Next is the From of the next page, or nil at the end.
	Next *uint64 `json:"next"`
}

// Read returns all that a question asks for at once.
func Read(view *ledger.View, q Question) (*Page, error) {
	c, err := Open(view, q)
	if err != nil {
		return nil, err
	}
	page := &Page{Session: c.Session, Items: []Item{}}
	next, err := c.Each(func(item *Item) error {
		page.Items = append(page.Items, *item)
		return nil
	})
	if next != 0 {
		page.Next = &next
	}
	return page, err
}

// Conversation is a session that is ready to be read. Like its view, it is not safe for concurrent use.
type Conversation struct {
	Session sessions.Summary
	// LastSeq is at least the seq of any item.
	LastSeq uint64

	question  Question
	reader    *trail.Reader
	info      trail.Info
	subagents []subagent
	// first is where the items begin.
	first    trail.Position
	hasNotes bool
	// secrets has the session's, if the question is Masked.
	secrets secret.Known
}

// Mask masks the secrets in a text. If the question is Masked, that includes those which a rule
// finds only elsewhere in the session.
func (c *Conversation) Mask(text string) string { return c.secrets.Mask(text) }

// subagent is one that the session itself started, at its first step.
type subagent struct {
	trail.Position
	info trail.Info
}

// Open finds the session, and the place to begin.
func Open(view *ledger.View, q Question) (*Conversation, error) {
	t, ending, err := q.Open(view)
	if err != nil {
		return nil, err
	}
	c := &Conversation{question: q, reader: t.Reader, first: trail.Start}
	holder := ending
	if seq := cmp.Or(q.Around, q.From); seq != 0 {
		var at *streams.Trail
		at, holder, err = streams.Moment{Seq: seq}.Open(view)
		if err != nil {
			return nil, err
		}
		c.first = at.Reader.End()
		if t.Reader.End().Before(c.first) {
			return nil, fmt.Errorf("event %d comes after the moment that was asked for", seq)
		}
	}
	if err := c.choose(t, holder.Info); err != nil {
		return nil, err
	}
	if q.Masked {
		if err := c.reader.LearnSecrets(&c.secrets, c.info); err != nil {
			return nil, err
		}
	}
	c.Session, err = sessions.Summarise(c.reader, c.info, q.Zone)
	if err := cmp.Or(err, c.findSubagents()); err != nil || q.Around == 0 {
		return c, err
	}
	c.question.Limit = cmp.Or(q.Limit, aroundLimit)
	_, err = c.backUp((c.question.Limit - 1) / 2)
	return c, err
}

// choose picks the session. holder is the stream of the event that the question names, if any.
func (c *Conversation) choose(t *streams.Trail, holder trail.Info) error {
	q := c.question
	named := cmp.Or(q.Around, q.From, q.Seq)
	if q.Session == "" && named != 0 {
		c.info = holder
		if holder.Session == "" {
			return fmt.Errorf("%w: event %d is in no session", streams.ErrNotFound, named)
		}
		return nil
	}
	chosen, err := t.Choose(q.Agent, q.Session)
	c.info = chosen.Info
	switch {
	case err != nil:
		return err
	case chosen.Session() == "":
		return fmt.Errorf("%w: there is no session to show", streams.ErrNotFound)
	case q.Session == "":
		return c.climb()
	case q.Around+q.From == 0 || holder.FirstSeq == c.info.FirstSeq:
		return nil
	case holder.Agent == c.info.Agent && strings.HasPrefix(holder.Session, c.info.Session+"/"):
		// A page may begin with a subagent, and what is around an event is in its own session.
		if q.Around != 0 {
			c.info = holder
		}
		return nil
	}
	for step, err := range c.reader.Lineage(c.info, justBefore(c.first)) {
		if err != nil || step.Position == c.first {
			return err
		}
		break
	}
	return fmt.Errorf("event %d is not in the session %q: leave out the session to see its own", named, q.Session)
}

// climb goes from a subagent to the session at the top, if that is on record.
func (c *Conversation) climb() error {
	top, _, _ := strings.Cut(c.info.Session, "/")
	parent, err := c.reader.Find(c.info.Agent, top)
	if top != "" && parent.FirstSeq != 0 {
		c.info = parent
	}
	return err
}

func (c *Conversation) findSubagents() error {
	c.LastSeq = c.info.LastSeq
	prefix := c.info.Session + "/"
	for info, err := range c.reader.Directory(prefix, false) {
		if err != nil {
			return err
		}
		if info.Agent != c.info.Agent || strings.Contains(info.Session[len(prefix):], "/") {
			continue
		}
		c.LastSeq = max(c.LastSeq, info.LastSeq)
		for step, err := range c.reader.Own(info, trail.Start) {
			if err != nil {
				return err
			}
			if isItem(step) && step.Code != trail.Fork {
				c.subagents = append(c.subagents, subagent{step.Position, info})
				break
			}
		}
	}
	slices.SortFunc(c.subagents, func(a, b subagent) int { return a.Compare(b.Position) })
	return nil
}

func justBefore(at trail.Position) trail.Position {
	return trail.Position{Time: at.Time, Seq: at.Seq - 1}
}
