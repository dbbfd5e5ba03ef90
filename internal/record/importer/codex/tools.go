package codex

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// maxGathered is how much of the end of a long command's output is kept from its polls,
// each of which has its own part too.
const maxGathered = 1 << 20

// maxFollowed is how many long commands' polls are followed at once.
const maxFollowed = 256

// tools pairs calls with their ends. An end may be told three times: by an event, by
// the call's output, and for a long command by the output of a later poll. A call with
// no result yet is in just one of Open, Running and HalfTold.
type tools struct {
	Open map[string]*call
	// Running has the latest commands that outlived their calls, oldest first.
	Running []*call
	// HalfTold has the calls for which either an event or an output is still to come.
	HalfTold []*call
	// Ended has the ids of the calls that have results. One is true if only an event told of it.
	Ended recent[bool]
	codeMode
}

type call struct {
	format.Call
	EventID string
	// Polls is the process that the call reads, and Awaits the script.
	Polls, Awaits string
	// Process is set once the command has outlived the call, and Gathered is its output so far.
	Process, Gathered string
	// Cancelled says that a poll has typed Ctrl-C there.
	Cancelled bool
	// Told is the first half of its end.
	Told *told
}

// told is a result, at the place where it was read.
type told struct {
	place
	format.Result
	ByEvent bool
}

func (r *reader) tell(result format.Result, byEvent bool) *told {
	result.Content = bytes.Clone(result.Content)
	return &told{r.here(), result, byEvent}
}

// find returns the unanswered call of an id, or nil.
func (t *tools) find(id string) *call {
	hasID := func(c *call) bool { return c.ID == id }
	return cmp.Or(t.Open[id], last(t.HalfTold, hasID), last(t.Running, hasID))
}

func (t *tools) command(process string) *call {
	return last(t.Running, func(c *call) bool { return c.Process == process })
}

func last[T any](list []*T, wanted func(*T) bool) *T {
	for _, item := range slices.Backward(list) {
		if wanted(item) {
			return item
		}
	}
	return nil
}

func (t *tools) remove(c *call) {
	if t.Open[c.ID] == c {
		delete(t.Open, c.ID)
	}
	same := func(other *call) bool { return other == c }
	t.Running, t.HalfTold = slices.DeleteFunc(t.Running, same), slices.DeleteFunc(t.HalfTold, same)
}

func (r *reader) call(rec *record) bool {
	p := rec.payload
	id, tool, input := p.First("call_id", "id").Display(), p.Get("name").Text(), format.Unquote(p.First("arguments", "input", "action"))
	if toldByEvent, _ := r.Ended.get(id); id == "" || toldByEvent {
		return false
	}
	r.Ended.remove(id)
	if namespace := p.Get("namespace").Text(); strings.HasPrefix(namespace, "mcp__") {
		tool = strings.TrimSuffix(namespace, "__") + "__" + tool
	}
	if tool == scriptTool && input.Kind() == rawjson.String {
		if r.holdScript(rec, id, input) {
			return true
		}
		input = scriptInput(input)
	}
	c := &call{Call: r.Call(rec.id, id, cmp.Or(tool, strings.TrimSuffix(rec.subtype, "_call")), input), EventID: rec.id}
	switch tool {
	case "wait":
		c.Awaits = input.Get("cell_id").Display()
	case "write_stdin":
		c.Polls = input.Get("session_id").Display()
		if command := r.command(c.Polls); command != nil && strings.Contains(input.Get("chars").Text(), "\x03") {
			command.Cancelled = true
		}
	}
	r.Open[id] = c
	return true
}

// output reads what the model got back from a call.
func (r *reader) output(rec *record) bool {
	id := rec.payload.First("call_id", "id").Display()
	c, result := r.find(id), parseOutput(rec.payload)
	switch _, ended := r.Ended.get(id); {
	case id == "" || ended:
		return false
	case r.scriptOutput(rec, id, result.Result):
	case c == nil:
		r.Result(rec.id, format.Call{ID: id}, result.Result)
	case c.Awaits != "":
		r.awaited(c.Awaits, result.Result)
		r.answer(c, r.tell(result.Result, false))
	case c.Polls != "":
		r.poll(c, result)
	case c.Told != nil && c.Told.ByEvent:
		r.answer(c, merge(c.Told, result.Result))
	case result.process != "":
		c.Process, c.Gathered = result.process, result.Content.Text()
		r.follow(c)
		r.Other("running", rec.id, rec.raw)
	case c.Acts.Shell && result.ExitCode == nil && (result.Flag == outcome.NoFlag || result.Flag == outcome.FlagReturned):
		r.awaitRest(c, r.tell(result.Result, false))
	default:
		r.answer(c, r.tell(result.Result, false))
	}
	return true
}

func (t *tools) awaitRest(c *call, half *told) {
	t.remove(c)
	c.Told, t.HalfTold = half, append(t.HalfTold, c)
}

// follow waits for a command's polls. One that it gives up on can still be ended by an event.
func (t *tools) follow(c *call) {
	t.remove(c)
	t.Running = append(t.Running, c)
	if oldest := t.Running[0]; len(t.Running) > maxFollowed {
		t.remove(oldest)
		oldest.Gathered, t.Open[oldest.ID] = "", oldest
	}
}

// poll leaves the exit code to the command that it polls, so that a failure counts once.
func (r *reader) poll(c *call, result output) {
	own := result.Result
	if result.hasHeader {
		own = format.Result{Content: result.Content, Flag: outcome.FlagOK}
	}
	r.answer(c, r.tell(own, false))
	command := r.command(c.Polls)
	if command == nil || !result.hasHeader {
		return
	}
	command.Gathered += result.Content.Text()
	if extra := len(command.Gathered) - maxGathered; extra > 0 {
		command.Gathered = strings.ToValidUTF8(command.Gathered[extra:], "")
	}
	if result.ExitCode != nil {
		r.answer(command, r.tell(format.Result{Content: rawjson.Quote(command.Gathered), ExitCode: result.ExitCode}, false))
	}
}

// ending reads an event that tells of a call's end, and reports whether it is one.
func (r *reader) ending(rec *record, name, id string, p rawjson.Value) bool {
	end, ok := parseEnding(name, p)
	c := r.find(id)
	switch _, ended := r.Ended.get(id); {
	case !ok || id == "" || c == nil && p.Get("source").Text() == "user_shell":
		return false
	case ended:
		// Its output has told the same, but for a patch's diffs.
		return end.appliedChanges() == nil
	case c == nil:
		r.wholeCall(rec, id, end)
	case c.Polls != "":
		return false
	case c.Process != "":
		r.answer(c, merge(r.tell(end.Result, true), format.Result{Content: rawjson.Quote(c.Gathered)}))
	case c.Told != nil && !c.Told.ByEvent:
		r.answer(c, merge(r.tell(end.Result, true), c.Told.Result))
	default:
		// A command that the sandbox stopped may be run again, and end again.
		end.Details = end.appliedChanges()
		r.awaitRest(c, r.tell(end.Result, true))
	}
	return true
}

// wholeCall adds a call of which only the end is told, as those of a script are.
func (r *reader) wholeCall(rec *record, id string, end ending) {
	start := r.here()
	if began := format.FirstTime(rec.payload.Get("started_at_ms")); began.Before(r.Time) && began.After(r.Time.AddDate(0, 0, -7)) {
		start.Time = began
	}
	c := &call{EventID: rec.id}
	r.at(start, func() { c.Call = r.Call(rec.id, id, end.tool, end.input) })
	r.answer(c, r.tell(end.Result, true))
	r.Ended.put(id, true)
	r.creditScripts(end)
}

// merge prefers the event's account, in which the output is not cut short.
func merge(event *told, output format.Result) *told {
	if event.Content.Display() == "" || output.Stop != "" {
		event.Content = bytes.Clone(output.Content)
	}
	event.ExitCode = cmp.Or(output.ExitCode, event.ExitCode)
	event.Stop = cmp.Or(output.Stop, event.Stop)
	return event
}

func (r *reader) answer(c *call, result *told) {
	// Codex kills what is still running when it exits, and gives that a negative code.
	if code := result.ExitCode; c.Process != "" && code != nil && (*code < 0 || *code != 0 && c.Cancelled) {
		result.Stop = outcome.StopInterrupted
	}
	r.at(result.place, func() { r.Result(c.EventID+":result", c.Call, result.Result) })
	r.remove(c)
	// A gateway may have given its id to a later call.
	if r.Open[c.ID] == nil {
		r.Ended.put(c.ID, false)
	}
}

// settle adds the results whose second halves never came.
func (r *reader) settle() {
	for len(r.HalfTold) > 0 {
		r.answer(r.HalfTold[0], r.HalfTold[0].Told)
	}
}
