package conversation

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/kind"
)

// Kind is what an item is.
type Kind string

// The kinds of item.
const (
	Prompt Kind = "prompt"
	// Brief is a prompt from another agent.
	Brief    Kind = "brief"
	Wake     Kind = "wake"
	Reply    Kind = "reply"
	Thinking Kind = "thinking"
	// System is what the harness put in the context, and Summary what it put there after a compaction.
	System  Kind = "system"
	Summary Kind = "summary"
	Call    Kind = "call"
	// Result is one whose call is missing, or came long before.
	Result     Kind = "result"
	Compaction Kind = "compaction"
	Rewind     Kind = "rewind"
	Fork       Kind = "fork"
	Subagent   Kind = "subagent"
	// Note is an event that is no part of the talk, such as a fact or a signal.
	Note Kind = "note"
)

// kinds has the steps that are always items. Of some others only the event tells.
var kinds = map[trail.Code]Kind{
	trail.Observation: Prompt, trail.Wake: Wake, trail.Message: Reply, trail.System: System,
	trail.Call: Call, trail.Compaction: Compaction, trail.Fork: Fork,
}

// Item is one thing that was said or done.
type Item struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	// Text is what was said, a call's command or target, or a few words on any other kind.
	Text string `json:"text"`
	// Folded says that a part of one of its texts was left out, with a mark in its place.
	Folded bool `json:"folded,omitempty"`
	// Inherited says that it is from the session that this one forked from.
	Inherited bool `json:"inherited,omitempty"`
	Erased    bool `json:"erased,omitempty"`
	// Call is set for a call and for a result.
	Call     *ToolCall         `json:"call,omitempty"`
	Claims   []claims.Claim    `json:"claims,omitempty"`
	Subagent *sessions.Summary `json:"subagent,omitempty"`
}

// describer reads the events of entries, which it must be given in order.
type describer struct {
	*Conversation
	files *files.Session
	// judge knows the events of the stream judged, as far as horizon.
	judge   *claims.Session
	judged  uint64
	horizon trail.Position
}

// describe returns nil for an entry that has nothing to show.
func (d *describer) describe(e *entry) (*Item, error) {
	item := &Item{Seq: e.step.Seq, Time: d.time(e.step.Time), Kind: kinds[e.step.Code], Inherited: e.step.Inherited}
	var err error
	switch {
	case e.subagent != nil:
		item.Subagent = new(sessions.Summary)
		*item.Subagent, err = sessions.Summarise(d.reader, *e.subagent, d.question.Zone)
		item.Kind, item.Text = Subagent, item.Subagent.Title
	case e.call != nil:
		err = d.describeCall(item, e)
	case e.step.Code == trail.Result:
		err = d.describeStray(item, &e.step)
	default:
		err = d.describeText(item, &e.step)
	}
	if err != nil || item.Kind == "" {
		return nil, err
	}
	if e.step.Claims && !e.late {
		item.Claims, err = d.claimsOf(e)
	}
	return item, err
}

func (d *describer) time(micros int64) time.Time {
	return when.In(when.FromMicros(micros), d.question.Zone)
}

func (d *describer) describeText(item *Item, step *trail.Step) error {
	event, err := d.reader.Event(step.Seq)
	body := rawjson.Value(event.Body)
	item.Erased, item.Text = event.Erased, body.Get("text").Text()
	switch sort := body.Get("type").Text(); {
	case item.Kind == Prompt && step.Name == "system":
		item.Kind = Brief
	case item.Kind == Reply && step.Name == "system":
		item.Kind = System
	case item.Kind == System && sort == "summary":
		item.Kind = Summary
	case item.Kind == Wake:
		item.Text = body.Get("prompt").Text()
	case item.Kind == Compaction:
		item.Text = compactionText(body)
	case item.Kind == Fork:
		item.Text = "continues session " + step.Name
	case step.Code == trail.Other && sort == "rewind":
		item.Kind, item.Text = Rewind, d.rewindText(body)
	case event.Kind == kind.Thinking && (item.Text != "" || item.Erased && d.hasNotes):
		item.Kind = Thinking
	case d.hasNotes && noted[event.Kind] != nil:
		item.Kind, item.Text = Note, d.noteText(event)
	}
	item.Text = d.fold(item, item.Text, textFolds[item.Kind])
	return err
}

func compactionText(body rawjson.Value) string {
	text := "the context was summarised"
	if tokens, ok := body.Get("pre_tokens").Int(); ok {
		text += fmt.Sprintf(" at %d tokens", tokens)
	}
	if trigger := body.Get("trigger").Text(); trigger != "" {
		text += " (" + trigger + ")"
	}
	return text
}

func (d *describer) rewindText(body rawjson.Value) string {
	from, err := time.Parse(time.RFC3339Nano, body.Get("dropped_from").Text())
	if err != nil {
		return "a part of the conversation was dropped"
	}
	return "the conversation since " + d.time(from.UnixMicro()).Format(time.DateTime) + " was dropped"
}

// claimsOf judges an entry's claims in the session that made them. Nothing later bears on a
// claim, so the judge reads only some way ahead, and the start of a long session comes at once.
func (d *describer) claimsOf(e *entry) ([]claims.Claim, error) {
	stream, needed := d.info, e.step.Position
	if e.step.Inherited {
		event, headersErr := d.reader.Headers(e.step.Seq)
		parent, err := d.reader.Find(event.Agent, event.Session)
		if err := cmp.Or(headersErr, err); err != nil {
			return nil, err
		}
		stream = parent
	}
	if e.call != nil && e.call.ResultSeq != 0 {
		needed = trail.Position{Time: e.call.Ended.UnixMicro(), Seq: e.call.ResultSeq}
	}
	if d.judged != stream.FirstSeq || d.horizon.Before(needed) {
		if err := d.openJudge(stream, needed); err != nil {
			return nil, err
		}
	}
	made, err := d.judge.At(e.step.Position)
	for i := range made {
		made[i].Time = when.In(made[i].Time, d.question.Zone)
	}
	return made, err
}

func (d *describer) openJudge(stream trail.Info, needed trail.Position) error {
	const readAhead = 8192
	d.judged, d.horizon = stream.FirstSeq, d.reader.End()
	steps := 0
	for step, err := range d.reader.Own(stream, needed) {
		if err != nil {
			return err
		}
		steps++
		if steps == readAhead {
			d.horizon = step.Position
			break
		}
	}
	d.judge = claims.Open(d.reader.Through(d.horizon), stream)
	return nil
}
