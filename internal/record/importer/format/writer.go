package format

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/kind"
)

// Writer gives a sink events of the ledger's vocabulary, at a place that its owner
// moves along. After an error it adds nothing, and Err has that error.
type Writer struct {
	Sink    Sink `json:"-"`
	Session string
	Time    time.Time
	Line    int
	Err     error `json:"-"`
	// Forkable is that of the events to come.
	Forkable bool `json:"-"`
	// Untimed says that Time is only the file's.
	Untimed bool
	// former is what an earlier reader made in the next event's place.
	former Event
}

// InPlaceOf gives the next event the identity of the one that an earlier reader made of the
// same record, which had that kind and Content. Importing again then corrects that event.
func (w *Writer) InPlaceOf(eventKind string, content rawjson.Value) {
	w.former = Event{Kind: eventKind, Content: content}
}

// StartAtFileTime is for a conversation with no times. Each record is then a microsecond
// after the last, since only different moments can be asked about or plotted.
func (w *Writer) StartAtFileTime(t time.Time) { w.Time, w.Untimed = t, true }

// Add adds an event. content is the part of the source that tells it from another.
func (w *Writer) Add(eventKind, id string, body rawjson.Builder, content rawjson.Value) {
	w.add(Event{Kind: eventKind, ID: id, Body: body, Content: content})
}

func (w *Writer) add(e Event) {
	e.Session, e.Line, e.Forkable = w.Session, w.Line, w.Forkable
	if e.Time.Before(w.Time) || e.Time.IsZero() {
		e.Time = w.Time
	}
	if w.former.Kind != "" {
		e.ContentKind, e.Content, w.former = w.former.Kind, w.former.Content, Event{}
	}
	if w.Err == nil {
		w.Err = w.Sink.Add(e)
	}
}

// Stamp moves the writer to a record's time, if it has one.
func (w *Writer) Stamp(timestamp rawjson.Value) {
	if t, err := Time(timestamp); err != nil {
		w.Sink.Damaged(w.Line, "it was imported at its neighbour's time, because "+err.Error())
	} else if !t.IsZero() {
		w.Time, w.Untimed = t, false
	} else if w.Untimed {
		w.Time = w.Time.Add(time.Microsecond)
	}
}

// Time reads a timestamp, and returns zero for one that is absent.
func Time(timestamp rawjson.Value) (time.Time, error) {
	text := strings.TrimSpace(timestamp.Display())
	switch {
	case text == "":
		return time.Time{}, nil
	case timestamp.Kind() == rawjson.Number:
		return when.ParseEpoch(text)
	case '0' <= text[0] && text[0] <= '9' && !strings.HasSuffix(text, "ago"):
		return when.Parse(text, time.Time{}, time.UTC)
	}
	// Words such as "now" would make the result depend on when the import ran.
	return time.Time{}, fmt.Errorf("the time %.60q can't be read", text)
}

// FirstTime returns the first of the timestamps that can be read, or zero.
func FirstTime(timestamps ...rawjson.Value) time.Time {
	for _, timestamp := range timestamps {
		if t, err := Time(timestamp); err == nil && !t.IsZero() {
			return t
		}
	}
	return time.Time{}
}

// These are kinds to Say, besides the ledger's own.
const (
	// Brief is a prompt or a message that came from another agent, not from a person.
	Brief = "brief"
	// Summary is what a compaction left in place of the conversation.
	Summary = "summary"
)

// Say adds a prompt, a message, a thought or a harness's text, unless it is blank.
func (w *Writer) Say(eventKind, id string, content rawjson.Value) {
	text, attached := SplitContent(content)
	said := text
	if text.Kind() != rawjson.String {
		text = rawjson.Quote(text.Display())
	}
	if attached == nil && len(text) < 64 && strings.TrimSpace(text.Text()) == "" {
		return
	}
	eventKind, body := Said{eventKind, text, attached}.Event()
	if attached != nil {
		said = rawjson.NewArray([]rawjson.Value{said, attached})
	}
	w.Add(eventKind, id, body, said)
}

// Other keeps a record that has no kind of its own.
func (w *Writer) Other(name, id string, record rawjson.Value) {
	name = cmp.Or(name, "untyped")
	w.add(Event{Kind: kind.Other, ID: id, OtherType: name, Body: Sized(record).Text("type", name).Raw("record", record), Content: record})
}

// Call is what a result needs to know of its call.
type Call struct {
	ID, Tool string
	Time     time.Time
	Acts     outcome.Call
}

// Call adds a tool call. Input that is JSON in a string is stored as that JSON.
func (w *Writer) Call(id, callID, tool string, input rawjson.Value) Call {
	input = Unquote(input)
	content := rawjson.Builder{}.Text("id", callID).Text("tool", tool).Raw("input", input).Done()
	w.Add(kind.ToolCall, id, Sized(input).Text("call_id", callID).Text("tool", tool).Raw("input", input), content)
	return Call{callID, tool, w.Time, outcome.Describe(tool, input)}
}

// Usage is one response's tokens.
type Usage struct {
	ResponseID, Model string
	// Input includes the tokens that were read from the cache, and written to it.
	Input, CacheRead, CacheWrite, Output, ContextWindow int64
	// CacheWriteHour is the part of CacheWrite that is kept for an hour, and not five minutes.
	CacheWriteHour int64
	// Total says that it is the sum of many responses, and so no measure of the context.
	Total bool
	// Cost is in US dollars, as the source states it, or nil.
	Cost rawjson.Value
}

// uncached returns the input tokens that the cache had no part in.
func (u Usage) uncached() int64 {
	// Some sources leave the cached tokens out of the input after all.
	if cached := u.CacheRead + u.CacheWrite; cached >= 0 && cached <= u.Input {
		return u.Input - cached
	}
	return u.Input
}

// Body returns the body of a usage event, left open.
func (u Usage) Body() rawjson.Builder {
	body := Sized(nil).Text("response_id", u.ResponseID).Text("model", u.Model).Int("input_tokens", u.uncached()).
		Int("cache_read_tokens", u.CacheRead).Int("cache_write_tokens", u.CacheWrite).Int("output_tokens", u.Output)
	if u.ContextWindow > 0 {
		body = body.Int("context_window", u.ContextWindow)
	}
	if u.CacheWriteHour > 0 {
		body = body.Int("cache_write_1h_tokens", u.CacheWriteHour)
	}
	if u.Total {
		body = body.Raw("total", rawjson.Value("true"))
	}
	if cost, _ := u.Cost.Float(); cost > 0 {
		body = body.Raw("cost_usd", u.Cost)
	}
	return body
}

// Usage adds a response's tokens.
func (w *Writer) Usage(id string, u Usage) {
	w.Add(kind.Usage, id, u.Body(), fmt.Append(nil, u.uncached(), u.CacheRead, u.CacheWrite, u.Output))
}

// Count reads a number of tokens, which is 0 if it is absent or damaged.
func (w *Writer) Count(v rawjson.Value) int64 {
	n, ok := Integer(v)
	if ok && n >= 0 {
		return n
	} else if v.Given() {
		w.Sink.Damaged(w.Line, fmt.Sprintf("%.40s is no count of tokens, and was imported as 0", string(v)))
	}
	return 0
}
