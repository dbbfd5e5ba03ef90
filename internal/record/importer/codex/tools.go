package codex

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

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
// the call's output, and for a long command by the output of a later poll.
type tools struct {
	open map[string]*call
	// running has the commands that outlived their calls, by the id that polls use.
	running map[string]*call
	// started has the latest of those commands, oldest first.
	started []*call
	// ended has the ids of the calls that have results. One is true if only an event told of it.
	ended map[string]bool
	// halfTold has the calls for which either an event or an output is still to come.
	halfTold []*call
}

func newTools() tools {
	return tools{open: map[string]*call{}, running: map[string]*call{}, ended: map[string]bool{}}
}

type call struct {
	format.Call
	eventID string
	// polls is the process that the call reads, and cancels says that it types Ctrl-C there.
	polls   string
	cancels bool
	// process is set once the command has outlived the call, and gathered is its output so far.
	process, gathered string
	cancelled         bool
	// told is the first half of its end.
	told *told
}

// told is a result, at the place where it was read.
type told struct {
	format.Result
	time    time.Time
	line    int
	byEvent bool
}

func (r *reader) tell(result format.Result, byEvent bool) *told {
	result.Content = bytes.Clone(result.Content)
	return &told{result, r.Time, r.Line, byEvent}
}

func (r *reader) call(rec *record) bool {
	p := rec.payload
	id, tool, input := p.First("call_id", "id").Display(), p.Get("name").Text(), format.Unquote(p.First("arguments", "input", "action"))
	if id == "" || r.ended[id] {
		return false
	}
	if namespace := p.Get("namespace").Text(); strings.HasPrefix(namespace, "mcp__") {
		tool = strings.TrimSuffix(namespace, "__") + "__" + tool
	}
	// In code mode this tool runs JavaScript. The commands that it starts are items of their own.
	if tool == "exec" && input.Kind() == rawjson.String {
		input = rawjson.Builder{}.Raw("code", input).Done()
	}
	c := &call{Call: r.Call(rec.id, id, cmp.Or(tool, strings.TrimSuffix(rec.subtype, "_call")), input), eventID: rec.id}
	if tool == "write_stdin" {
		c.polls, c.cancels = input.Get("session_id").Display(), strings.Contains(input.Get("chars").Text(), "\x03")
		if command := r.running[c.polls]; command != nil && c.cancels {
			command.cancelled = true
		}
	}
	delete(r.ended, id)
	r.open[id] = c
	return true
}

// output reads what the model got back from a call.
func (r *reader) output(rec *record) bool {
	id := rec.payload.First("call_id", "id").Display()
	c, result := r.open[id], parseOutput(rec.payload)
	switch _, ended := r.ended[id]; {
	case id == "" || ended:
		return false
	case c == nil:
		r.Result(rec.id, format.Call{ID: id}, result.Result)
	case c.polls != "":
		r.poll(c, result)
	case c.told != nil && c.told.byEvent:
		r.answer(c, merge(c.told, result.Result))
	case result.process != "":
		c.process, c.gathered = result.process, result.Content.Text()
		r.follow(c)
		r.Other("running", rec.id, rec.raw)
	case c.Acts.Shell && result.ExitCode == nil && (result.Flag == outcome.NoFlag || result.Flag == outcome.FlagReturned):
		c.told, r.halfTold = r.tell(result.Result, false), append(r.halfTold, c)
	default:
		r.answer(c, r.tell(result.Result, false))
	}
	return true
}

// follow waits for a command's polls. One that it gives up on can still be ended by an event.
func (t *tools) follow(c *call) {
	t.running[c.process] = c
	t.started = append(slices.DeleteFunc(t.started, func(other *call) bool { return t.running[other.process] != other }), c)
	if oldest := t.started[0]; len(t.started) > maxFollowed {
		oldest.gathered = ""
		delete(t.running, oldest.process)
	}
}

// poll leaves the exit code to the command that it polls, so that a failure counts once.
func (r *reader) poll(c *call, result output) {
	own := result.Result
	if result.hasHeader {
		own = format.Result{Content: result.Content, Flag: outcome.FlagOK}
	}
	command := r.running[c.polls]
	if r.answer(c, r.tell(own, false)); command == nil || !result.hasHeader {
		return
	}
	command.gathered += result.Content.Text()
	if extra := len(command.gathered) - maxGathered; extra > 0 {
		command.gathered = strings.ToValidUTF8(command.gathered[extra:], "")
	}
	if result.ExitCode != nil {
		r.answer(command, r.tell(format.Result{Content: rawjson.Quote(command.gathered), ExitCode: result.ExitCode}, false))
	}
}

// ending reads an event that tells of a call's end, and reports whether it is one.
func (r *reader) ending(rec *record, name, id string, p rawjson.Value) bool {
	end, ok := parseEnding(name, p)
	c := r.open[id]
	switch _, ended := r.ended[id]; {
	case !ok || id == "" || c == nil && p.Get("source").Text() == "user_shell":
		return false
	case ended:
		// Its output has told the same.
	case c == nil:
		now := r.Time
		if began := format.FirstTime(rec.payload.Get("started_at_ms")); began.Before(now) && began.After(now.AddDate(0, 0, -7)) {
			r.Time = began
		}
		c = &call{Call: r.Call(rec.id, id, end.tool, end.input), eventID: rec.id}
		r.Time = now
		r.answer(c, r.tell(end.Result, true))
		r.ended[id] = true
	case c.polls != "":
		return false
	case c.process != "":
		r.answer(c, merge(r.tell(end.Result, true), format.Result{Content: rawjson.Quote(c.gathered)}))
	case c.told != nil && !c.told.byEvent:
		r.answer(c, merge(r.tell(end.Result, true), c.told.Result))
	default:
		// A command that the sandbox stopped may be run again, and end again.
		c.told, r.halfTold = r.tell(end.Result, true), append(r.halfTold, c)
	}
	return true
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
	if code := result.ExitCode; c.process != "" && code != nil && (*code < 0 || *code != 0 && c.cancelled) {
		result.Stop = outcome.StopInterrupted
	}
	w := r.Writer
	w.Time, w.Line = result.time, result.line
	w.Result(c.eventID+":result", c.Call, result.Result)
	r.Err, r.ended[c.ID] = w.Err, false
	delete(r.open, c.ID)
	if r.running[c.process] == c {
		delete(r.running, c.process)
	}
	r.halfTold = slices.DeleteFunc(r.halfTold, func(other *call) bool { return other == c })
}

// settle adds the results whose second halves never came.
func (r *reader) settle() {
	for len(r.halfTold) > 0 {
		r.answer(r.halfTold[0], r.halfTold[0].told)
	}
}
