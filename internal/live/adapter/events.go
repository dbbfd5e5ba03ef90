package adapter

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// news is what an adapter has found in a payload. One in which it found nothing is kept whole.
type news struct {
	// givenEvent is the agent's own name for the event.
	givenEvent string
	// parent is the session that started a subagent.
	parent string
	// isNoise says that the payload is not worth an event.
	isNoise bool
	// outranksLog says that the agent's log tells less than its hooks do.
	outranksLog bool
	// occasion is the same for the copies of one event that two hooks are sent, or is "".
	occasion string

	said []format.Said
	// saidMarks are keys that are true in the body of what was said.
	saidMarks  []string
	calls      []call
	compaction rawjson.Builder
}

// call is the start of a tool call, or with a result its end.
type call struct {
	// id is the agent's, or "".
	id, tool string
	input    rawjson.Value
	// isUnlogged says that the agent's log has another id for the call, or none.
	isUnlogged bool
	result     *format.Result
	// millis is how long it took.
	millis rawjson.Value
	// isFallback says that the result counts only if the call has none.
	isFallback bool
}

// say adds a text, unless it is blank.
func (n *news) say(said format.Said) {
	if strings.TrimSpace(said.Text.Text()) != "" {
		n.said = append(n.said, said)
	}
}

// recording is a payload's events so far.
type recording struct {
	*Payload
	agent   string
	now     time.Time
	entries []ledger.Entry
}

// Entries returns the events that the payload stands for, of which the last is the one that it is
// about. There may be none. They all have ids, which are the same whenever the payload and the time are.
func (p *Payload) Entries(agent string, now time.Time) []ledger.Entry {
	if p.isNoise {
		return nil
	}
	r := &recording{Payload: p, agent: agent, now: now}
	r.addSession()
	opening := len(r.entries)
	for _, said := range p.said {
		r.addSaid(said)
	}
	for _, c := range p.calls {
		r.addCall(c)
	}
	if p.compaction != nil {
		r.add(kind.Compaction, r.thisTime(nil), now, slices.Clone(p.compaction))
	}
	if len(r.entries) == opening {
		body := format.Sized(p.raw).Text("type", cmp.Or(p.givenEvent, "untyped")).Raw("record", p.raw)
		if slices.Contains([]string{Stop, StopFailure, Interrupt, SessionEnd}, p.Event) {
			body = body.Raw("ends_turn", yes)
		}
		if p.Event == SessionEnd {
			body = body.Raw("ends_session", yes)
		}
		r.add(kind.Other, r.thisTime(nil), now, body)
	}
	return r.entries
}

// add makes an event's id from its name, so that two of one kind and name are stored once.
func (r *recording) add(eventKind, name string, at time.Time, body rawjson.Builder) {
	r.entries = append(r.entries, ledger.Entry{
		Kind: eventKind, Agent: r.agent, Session: r.Session, ID: spool.ID(r.agent, r.Session, eventKind, name),
		ValidFrom: at, Body: []byte(body.Text("source", "hook").Done()),
	})
}

// thisTime names an event that the agent has no id for.
func (r *recording) thisTime(content rawjson.Value) string {
	if r.occasion != "" {
		return format.Digest(r.Event, r.occasion, content.Text())
	}
	return r.thisMoment()
}

// thisMoment names an event whose copies can't be told from its repeats.
func (r *recording) thisMoment() string {
	return format.Digest(strconv.FormatInt(r.now.UnixMicro(), 10), r.Event, string(r.raw))
}

var yes = rawjson.Value("true")

func (r *recording) addSession() {
	if r.Session == "" {
		return
	}
	body := rawjson.Builder{}.Text("cwd", r.Cwd).Text("parent", r.parent)
	if r.outranksLog {
		body = body.Raw("outranks_log", yes)
	}
	began := r.now
	if len(r.calls) > 0 {
		began = r.calls[0].began(r.now)
	}
	r.add(kind.Session, "first", began, body)
}

func (r *recording) addSaid(said format.Said) {
	if said.Kind == kind.Observation && r.parent != "" {
		said.Kind = format.Brief
	}
	eventKind, body := said.Event()
	for _, mark := range r.saidMarks {
		body = body.Raw(mark, yes)
	}
	name := r.thisTime(said.Text)
	if slices.Contains(r.saidMarks, spool.WholeTurn) {
		name = said.Text.Text()
		body = body.Text(spool.Occasion, r.occasion)
	}
	r.add(eventKind, name, r.now, body)
}

func (r *recording) addCall(c call) {
	id := c.callID()
	request := format.Sized(c.input).Text("call_id", id).Text("tool", c.tool).Raw("input", c.input)
	// An old release of Claude Code gives no ids, and its result stands for the call too.
	isNameless := c.id == "" && !c.isUnlogged
	switch {
	case c.result == nil && isNameless:
		r.add(kind.ToolCall, r.thisMoment(), r.now, request)
	case c.result == nil:
		r.add(kind.ToolCall, id, r.now, request)
	case isNameless:
		input := c.input
		if !input.Given() {
			input = rawjson.Value("{}")
		}
		r.add(kind.ToolResult, r.thisMoment(), r.now, c.resultBody().Raw("input", input))
	default:
		// The hook may not have been called before the tool was.
		r.add(kind.ToolCall, id, c.began(r.now), request)
		r.add(kind.ToolResult, id, r.now, c.resultBody())
	}
}

func (c call) began(now time.Time) time.Time {
	millis, _ := c.millis.Float()
	if c.result == nil || millis <= 0 || millis >= float64((24*time.Hour).Milliseconds()) {
		return now
	}
	return now.Add(-time.Duration(millis) * time.Millisecond)
}

// callID pairs a call with its result, by content if the agent gives no id.
func (c call) callID() string {
	switch {
	case c.isUnlogged && c.id == "":
		return kind.LivePrefix + format.Digest(c.tool, fmt.Sprintf("%x", rawjson.Fingerprint(c.input)))
	case c.isUnlogged:
		return kind.LivePrefix + c.id
	case c.id == "":
		return fmt.Sprintf("%x", sha256.Sum256(slices.Concat([]byte(c.tool), c.input)))[:24]
	}
	return c.id
}

func (c call) acts() outcome.Call { return outcome.Describe(c.tool, c.input) }

// maxOutput leaves room in a body for the rest. Of a longer output both ends are kept.
const maxOutput = ledger.MaxBodyBytes / 8

func (c call) resultBody() rawjson.Builder {
	result := *c.result
	if len(result.Content) > maxOutput {
		result.Content = rawjson.Quote(bothEnds(result.Content.Display()))
	}
	body := result.Body(format.Call{ID: c.callID(), Tool: c.tool, Acts: c.acts()})
	if result.Flag == outcome.NoFlag && result.Stop == "" {
		body = doubtSuccess(body, c.acts())
	}
	if c.isFallback {
		body = body.Raw(spool.Fallback, yes)
	}
	return body.Raw("duration_ms", c.millis)
}

func bothEnds(output string) string {
	if len(output) <= maxOutput {
		return output
	}
	return fmt.Sprintf("%s\n[%d bytes are left out]\n%s", output[:maxOutput/2], len(output)-maxOutput, output[len(output)-maxOutput/2:])
}

// doubtSuccess makes a result unknown if all that speaks for it is that it printed no error.
// The judge takes that for success in a log that never has more, but here the log will tell.
func doubtSuccess(body rawjson.Builder, acts outcome.Call) rawjson.Builder {
	whole := slices.Clone(body).Done()
	ended, checks := outcome.ReadStored("", whole).Judge(acts)
	// A runner's summary says nothing of the commands beside it.
	isOneCheck := len(checks) > 0 && !strings.ContainsAny(acts.Target, "&;|\n")
	if ended != outcome.OK || isOneCheck || whole.Get("exit_code") != nil {
		return body
	}
	doubted := rawjson.Builder{}.Text("outcome", string(outcome.Unknown))
	for key, value := range whole.Members() {
		if !outcome.IsJudgementKey(string(key)) {
			doubted = doubted.Raw(string(key), value)
		}
	}
	return doubted
}

// Outcome judges the payload of a call that has ended.
func (p *Payload) Outcome() outcome.Outcome {
	if len(p.calls) != 1 || p.calls[0].result == nil {
		return outcome.Unknown
	}
	c := p.calls[0]
	return outcome.ReadStored("", c.resultBody().Done()).Outcome(c.acts())
}

// Output returns what the payload's call printed, or "".
func (p *Payload) Output() string {
	if len(p.calls) != 1 || p.calls[0].result == nil {
		return ""
	}
	return outcome.ReadStored("", p.calls[0].resultBody().Done()).Output()
}
