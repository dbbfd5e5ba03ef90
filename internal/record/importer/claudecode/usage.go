package claudecode

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	// syntheticModel marks a response that Claude Code made up, as to show an error.
	syntheticModel = "<synthetic>"
	// uniqueLength is the least length of an id that is taken to be random.
	uniqueLength = 20
)

// tokens is a count of tokens. Input leaves out the cached ones.
type tokens struct{ Input, CacheRead, CacheWrite, CacheWriteHour, Output int64 }

func (t tokens) allInput() int64 { return t.Input + t.CacheRead + t.CacheWrite }

func (t tokens) plus(u tokens) tokens {
	return tokens{t.Input + u.Input, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite, t.CacheWriteHour + u.CacheWriteHour, t.Output + u.Output}
}

// beyond returns by how much each count exceeds u's, or 0.
func (t tokens) beyond(u tokens) tokens {
	return tokens{
		max(t.Input-u.Input, 0), max(t.CacheRead-u.CacheRead, 0), max(t.CacheWrite-u.CacheWrite, 0),
		max(t.CacheWriteHour-u.CacheWriteHour, 0), max(t.Output-u.Output, 0),
	}
}

// readTokens reads the API's usage, or Claude Code's total for a model. It also returns the
// requests of which the usage is made up.
func (r *reader) readTokens(usage rawjson.Value, line int) (t tokens, iterations rawjson.Value) {
	var unread string
	for key, v := range usage.Members() {
		var count *int64
		switch string(key) {
		case "input_tokens", "inputTokens":
			count = &t.Input
		case "cache_read_input_tokens", "cacheReadInputTokens":
			count = &t.CacheRead
		case "cache_creation_input_tokens", "cacheCreationInputTokens":
			count = &t.CacheWrite
		case "output_tokens", "outputTokens":
			count = &t.Output
		case "cacheCreationEphemeral1hInputTokens":
			count = &t.CacheWriteHour
		case "cache_creation":
			count, v = &t.CacheWriteHour, v.Get("ephemeral_1h_input_tokens")
		case "iterations":
			iterations = v
		}
		if count == nil || !v.Given() {
			continue
		}
		n, ok := format.Integer(v)
		if ok && n >= 0 {
			*count = n
		} else if unread == "" {
			unread = fmt.Sprintf("its %s, %.40s, is no count, and was imported as 0", key, string(v))
		}
	}
	if unread != "" {
		r.sink.Damaged(line, unread)
	}
	return t, iterations
}

func (r *reader) addUsage(responseID, model string, t tokens, cost rawjson.Value, e format.Event) {
	e.Forkable = false
	r.add(kind.Usage, format.Usage{
		Total: strings.HasPrefix(e.ID, totalPrefix), ResponseID: responseID, Model: model, Input: t.allInput(), CacheRead: t.CacheRead, CacheWrite: t.CacheWrite,
		CacheWriteHour: min(t.CacheWriteHour, t.CacheWrite), Output: t.Output, Cost: cost,
	}.Body(), e)
}

// response is a session's latest response, which has a line for each block of its content.
type response struct {
	// ID is MessageID, with the uuid of its first line if another response may have that too.
	ID, MessageID, RequestID string
	// Tokens are the latest figures, once Counted is set, and Iterations is how many of those were read.
	Tokens     tokens
	Counted    bool
	Iterations int
	// Answered says that a result has come since its last line, and Ended that a prompt has.
	Answered, Ended bool
}

// goesOn reports whether a line is one more of this response's. A gateway may give every
// response the same id, and then only what lies between two lines tells them apart.
func (p *response) goesOn(messageID, requestID string, t tokens) bool {
	switch {
	case messageID == "" || messageID != p.MessageID:
		return false
	case requestID != "" && p.RequestID != "" && (requestID != p.RequestID || isUnique(messageID, requestID)):
		return requestID == p.RequestID
	case p.Ended:
		return len(messageID) >= uniqueLength && t == p.Tokens
	}
	// Results also come between the calls of one response.
	return !p.Answered || p.Tokens.allInput() == 0 || t.allInput() == p.Tokens.allInput()
}

// isUnique reports whether a message's id can be trusted to be no other session's.
func isUnique(messageID, requestID string) bool {
	return len(messageID) >= uniqueLength || requestID != "" && strings.HasPrefix(messageID, "msg_")
}

// usage adds a response's tokens. They repeat on each of its lines with the output
// growing, so each new figure is an event, and the projection takes the largest.
func (r *reader) usage(rec *record, m *message, e format.Event) {
	if m.model == syntheticModel {
		return
	}
	t, iterations := r.readTokens(m.usage, e.Line)
	p, requestID := &r.session(e.Session).Response, rec.requestID.Text()
	if !p.goesOn(m.id, requestID, t) {
		id := cmp.Or(m.id, e.ID)
		if m.id != "" && (m.id == p.MessageID || !isUnique(m.id, requestID)) {
			id += "#" + e.ID
		}
		*p = response{ID: id, MessageID: m.id, RequestID: requestID}
	}
	p.Answered, p.Ended = false, false
	if m.usage.Kind() != rawjson.Object || r.isInTotal(rec, e) {
		return
	}
	r.iterate(rec, p, m.model, iterations, e)
	if p.Counted && t.Output <= p.Tokens.Output {
		return
	}
	if rec.headless {
		r.Run.see(rec, m.model, p.ID, t.beyond(p.Tokens), t.Output, e)
	}
	p.Tokens, p.Counted = t, true
	e.ID = r.formerOr(e.Session, p, usageID(m.id, t.Output), usageID(p.ID, t.Output))
	r.addUsage(p.ID, m.model, t, rec.cost, e)
}

func usageID(responseID string, output int64) string {
	return "usage:" + responseID + ":" + strconv.FormatInt(output, 10)
}

// iterate adds the requests that the API made on its own behalf, which a response's totals leave out.
func (r *reader) iterate(rec *record, p *response, model string, iterations rawjson.Value, e format.Event) {
	for i, iteration := range iterations.Elements() {
		name := iteration.Get("type").Text()
		if i < p.Iterations || name != "advisor_message" && name != "compaction" {
			continue
		}
		p.Iterations = i + 1
		t, _ := r.readTokens(iteration, e.Line)
		id, by := p.ID+"/"+strconv.Itoa(i), cmp.Or(iteration.Get("model").Text(), model)
		if rec.headless {
			r.Run.see(rec, by, id, t, t.Output, e)
		}
		e.ID = usageID(id, t.Output)
		r.addUsage(id, by, t, nil, e)
	}
}

// modelCall reads a line of the requests that Claude Code makes for itself. Their text was
// never in the agent's context, so only their tokens are more than kept.
func (r *reader) modelCall(rec *record, line format.Event) {
	r.other(rec.kind, rec.raw, line)
	r.ModelAsked = cmp.Or(rec.attachment.Get("sent").Get("model").Text(), r.ModelAsked)
	came := rec.attachment.Get("came")
	if came.Get("usage").Kind() != rawjson.Object || r.isInTotal(rec, line) {
		return
	}
	t, _ := r.readTokens(came.Get("usage"), line.Line)
	id := line.ID
	line.ID = usageID(id, t.Output)
	r.addUsage(id, cmp.Or(came.Get("model").Text(), r.ModelAsked), t, nil, line)
}

// sessionCost is the latest cost that a transcript has stated, which is that of its session so far.
type sessionCost struct {
	Since   string
	ByModel map[string]float64
	// InTotal says that the cost since then was imported with the headless output.
	InTotal bool
}

// statedCost adds what each model has cost since the last such line, with no tokens.
func (r *reader) statedCost(rec *record, e format.Event) {
	c := &r.Cost
	since := cmp.Or(rec.raw.Get("startTime").Display(), e.Session)
	if since != c.Since {
		c.Since, c.ByModel = since, map[string]float64{}
	}
	for key, total := range rec.raw.Get("modelUsage").Members() {
		model := string(key)
		cost, _ := total.Get("costUSD").Float()
		if cost > c.ByModel[model] && !c.InTotal {
			e.ID = fmt.Sprintf("cost:%s:%s:%v", since, model, cost)
			r.addStatedCost(model, cost-c.ByModel[model], rec.raw.Get("startTime"), e)
		}
		c.ByModel[model] = cost
	}
	c.InTotal = false
}

// addStatedCost adds a total. It leaves out what the session cost before start, which is in milliseconds.
func (r *reader) addStatedCost(model string, cost float64, start rawjson.Value, e format.Event) {
	body := format.Usage{Total: true, ResponseID: e.ID, Model: model, Cost: dollars(cost)}.Body()
	if millis, ok := start.Int(); ok {
		body = body.Text("since", time.UnixMilli(millis).UTC().Format(time.RFC3339Nano))
	}
	e.Forkable = false
	r.add(kind.Usage, body, e)
}

// dollars writes a difference of costs without the noise of subtracting them.
func dollars(cost float64) rawjson.Value { return strconv.AppendFloat(nil, cost, 'g', 10, 64) }
