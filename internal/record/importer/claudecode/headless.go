package claudecode

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Headless output gives each response's tokens as they were when it began. The true total
// comes in the result that ends the turn, and what it has beyond the responses is added there.

// run is what headless output has shown since its last result.
type run struct {
	// Shown has the tokens of its responses by model, and Model is the main agent's.
	Shown map[string]tokens
	Model string
	// Began is the time of the first response, and Timed says that its line had one.
	Began time.Time
	Timed bool
	// Outputs has the output tokens of the main agent's first few responses.
	Outputs map[string]int64
	// Answered says that an assistant line came. Unseen says that the total has more than the
	// main agent's responses, such as a subagent's or a compaction's.
	Answered, Unseen bool
	// Earlier has the totals of the last result, which the next one's include.
	Earlier map[string]total
	Session string
}

// total is what one model used.
type total struct {
	Tokens tokens
	Cost   float64
}

// see notes a response's new tokens, and its output so far.
func (n *run) see(rec *record, model, responseID string, more tokens, output int64, e format.Event) {
	const enough = 8
	if n.Shown == nil {
		n.Shown, n.Outputs, n.Began, n.Timed = map[string]tokens{}, map[string]int64{}, e.Time, rec.timestamp.Given()
	}
	n.Shown[model] = n.Shown[model].plus(more)
	if rec.parentCall != "" {
		n.Unseen = true
		return
	}
	n.Model = model
	_, isNoted := n.Outputs[responseID]
	if isNoted || len(n.Outputs) < enough {
		n.Outputs[responseID] = output
	}
}

// endRun reads a result, which is all that "--output-format json" prints.
func (r *reader) endRun(rec *record, line format.Event) {
	if !rec.isRunResult() {
		return
	}
	n := &r.Run
	if !n.Answered {
		r.loneResult(rec, line)
	}
	if n.Session != line.Session {
		n.Earlier = nil
	}
	soFar := r.readTotals(rec.raw.Get("modelUsage"), line.Line)
	totals := r.totalsOf(rec, soFar)
	if !r.hasTranscript(line.Session) {
		for _, model := range slices.Sorted(maps.Keys(totals)) {
			r.addTotal(model, totals[model], line)
		}
	}
	r.session(line.Session).Response.Ended = true
	*n = run{Earlier: soFar, Session: line.Session}
}

// loneResult adds the answer of a turn whose messages the output leaves out.
func (r *reader) loneResult(rec *record, line format.Event) {
	answer := rec.raw.Get("result")
	if answer.Text() == "" {
		return
	}
	turns, counted := rec.raw.Get("num_turns").Int()
	// A slash command's output is a result of no turns.
	if rec.raw.Get("is_error").True() || counted && turns == 0 {
		r.say(kind.System, answer, nil, beside(line, "answer"))
		return
	}
	// Each turn but the last made calls. A result with no call tells the judge that the
	// record has a gap, so that it doesn't take a true claim to be unsupported.
	if turns > 1 {
		unlisted := format.Result{Details: rawjson.Builder{}.Int("num_turns", turns).Done()}
		r.add(kind.ToolResult, unlisted.Body(format.Call{ID: "unlisted"}), beside(line, "unlisted"))
	}
	r.say(kind.Message, answer, nil, beside(line, "answer"))
}

func (r *reader) readTotals(byModel rawjson.Value, line int) map[string]total {
	totals := map[string]total{}
	for model, usage := range byModel.Members() {
		var t total
		t.Tokens, _ = r.readTokens(usage, line)
		t.Cost, _ = usage.Get("costUSD").Float()
		totals[string(model)] = t
	}
	return totals
}

// totalsOf returns what each model used in the turn that a result ends. Its "usage" is the
// main agent's alone. soFar has every request, but counts from the start of the process, or
// of the session if that was resumed.
func (r *reader) totalsOf(rec *record, soFar map[string]total) map[string]total {
	n := &r.Run
	stated := rec.raw.Get("model_usage_since_last_result")
	if stated.Kind() == rawjson.Object {
		return r.readTotals(stated, rec.line)
	}
	var own total
	own.Tokens, _ = r.readTokens(rec.raw.Get("usage"), rec.line)
	if len(soFar) == 0 {
		own.Cost, _ = rec.raw.First("total_cost_usd", "cost_usd").Float()
		return map[string]total{n.Model: own}
	}
	totals, agrees := map[string]total{}, false
	for model, t := range soFar {
		earlier := n.Earlier[model]
		// A count that falls is that of a new process.
		if t.Tokens.Output < earlier.Tokens.Output || t.Tokens.Output == own.Tokens.Output {
			earlier = total{}
		}
		totals[model] = total{t.Tokens.beyond(earlier.Tokens), t.Cost - earlier.Cost}
		agrees = agrees || totals[model].Tokens.Output == own.Tokens.Output
	}
	if agrees || n.Unseen || !n.Answered {
		return totals
	}
	// Nothing in this turn explains the difference, so it is an earlier run's.
	return map[string]total{n.Model: own}
}

// addTotal adds a model's cost, and the tokens that its responses didn't show.
func (r *reader) addTotal(model string, t total, e format.Event) {
	n := &r.Run
	rest := t.Tokens
	// A total may name the model with the size of its window, as in "NAME[1m]".
	for shown, counted := range n.Shown {
		if shown == withoutWindow(model) {
			model, rest = shown, rest.beyond(counted)
			n.Shown[shown] = counted.beyond(t.Tokens)
		}
	}
	if rest.allInput()+rest.Output == 0 && t.Cost <= 0 {
		return
	}
	var period span
	if n.Timed {
		period = span{n.Began.UnixMicro(), e.Time.UnixMicro()}
	}
	e.ID = fmt.Sprintf(totalID+"%s:%s", period.from, period.to, e.ID, format.Digest(model, fmt.Sprint(t)))
	r.addUsage(e.ID, model, rest, dollars(t.Cost), e)
}

func withoutWindow(model string) string {
	name, _, _ := strings.Cut(model, "[")
	return name
}

// mayBeDenied reports whether a line of headless output has an error that only the turn's
// result can tell from a refusal. Older versions mark nothing on the line itself.
func mayBeDenied(rec *record) bool {
	if !rec.headless || rec.kind != "user" || rec.resultMeta != nil {
		return false
	}
	return slices.ContainsFunc(parseMessage(rec.message).blocks, func(b block) bool {
		return b.isError.True() && !startsWith(b.content, "Exit code ")
	})
}

// awaitDenials holds lines until the result that lists the turn's denied calls.
func (r *reader) awaitDenials(rec *record) {
	hasRoom := r.hold(rec)
	if hasRoom && !rec.isRunResult() {
		return
	}
	for _, denial := range rec.raw.Get("permission_denials").Elements() {
		r.denied = append(r.denied, denial.Get("tool_use_id").Text())
	}
	r.release()
	r.denied = nil
}
