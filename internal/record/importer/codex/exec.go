package codex

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

const threadStarted = "thread.started"

func isExecEvent(name string) bool {
	return name == threadStarted || strings.HasPrefix(name, "turn.") || strings.HasPrefix(name, "item.")
}

// execReader reads the output of codex exec --json.
type execReader struct {
	format.Writer
	sink format.Sink
	run  *run
	// places is how many records the run has had, and open has its unanswered calls by item.
	places int
	open   map[string]format.Call
}

func newExecReader(source format.Source, sink format.Sink) *execReader {
	r := &execReader{Writer: format.Writer{Session: source.Stem}, sink: sink}
	r.StartAtFileTime(source.ModTime)
	return r
}

func (r *execReader) visit(rec *record) error {
	if rec.subtype == threadStarted || r.run == nil {
		if err := r.begin(cmp.Or(rec.raw.Get("thread_id").Display(), r.Session)); err != nil {
			return err
		}
	}
	r.Line = rec.line
	r.Stamp(nil)
	r.places++
	id := strconv.Itoa(r.places)
	switch rec.subtype {
	case threadStarted:
		r.Describe(id, format.Session{})
	case "item.started", "item.completed":
		if !r.item(id, rec.raw.Get("item"), rec.subtype == "item.completed") {
			r.Other(cmp.Or(rec.raw.Get("item").Get("type").Text(), rec.subtype), id, rec.raw)
		}
	case "turn.completed":
		r.Other(rec.subtype, id, rec.raw)
		r.usage(readTokens(&r.Writer, rec.raw.Get("usage")))
	default:
		r.Other(rec.subtype, id, rec.raw)
	}
	return r.Err
}

// usage adds what the session's running total has gained. If that is nothing, an event still
// takes its id, so that a copy of the file can't be counted.
func (r *execReader) usage(total tokens) {
	gained := r.run.gained(total, r.Time)
	if gained == (tokens{}) {
		r.InPlaceOf(kind.Usage, nil)
		r.Add(kind.Other, totalPlace(total), rawjson.Builder{}.Text("type", "counted_tokens"), nil)
		return
	}
	used := gained.usage("", 0)
	used.Total = true
	r.Add(kind.Usage, totalPlace(total), used.Body(), nil)
}

func (r *execReader) begin(session string) error {
	if err := r.finish(); err != nil {
		return err
	}
	next, err := newRun(r.sink, session)
	if err != nil {
		return err
	}
	r.run, r.Sink, r.Session, r.places, r.open = next, next.thread, session, 0, map[string]format.Call{}
	return nil
}

func (r *execReader) finish() error {
	if r.run == nil || r.Err != nil {
		return r.Err
	}
	_, err := r.run.thread.Flush()
	return err
}

// item converts an item, and reports whether it could.
func (r *execReader) item(id string, item rawjson.Value, completed bool) bool {
	switch name := item.First("type", "item_type").Text(); {
	case completed && (name == "agent_message" || name == "assistant_message"):
		r.Say(kind.Message, id, item.Get("text"))
	case completed && name == "reasoning":
		r.Say(kind.Thinking, id, item.Get("text"))
	default:
		return r.call(id, name, item, completed)
	}
	return true
}

// execCalls has the rollout's name for each type of item that is a call.
var execCalls = map[string]string{
	"command_execution": "CommandExecution", "file_change": "FileChange", "mcp_tool_call": "McpToolCall", "collab_tool_call": "CollabAgentToolCall",
}

func (r *execReader) call(id, name string, item rawjson.Value, completed bool) bool {
	if execCalls[name] == "" {
		return false
	}
	end, ended := parseEnding(execCalls[name], item)
	switch name {
	case "command_execution":
		end.input = rawjson.Builder{}.Raw("command", unwrapCommand(item.Get("command"))).Done()
	case "file_change":
		var changes rawjson.Builder
		for _, change := range item.Get("changes").Elements() {
			changes = changes.Raw(change.Get("path").Text(), rawjson.Builder{}.Raw("type", change.Get("kind")).Done())
		}
		end.input = rawjson.Builder{}.Raw("changes", changes.Done()).Done()
	case "collab_tool_call":
		end, ended = collaboration(item), completed
	}
	itemID := item.Get("id").Display()
	c, started := r.open[itemID]
	if !started {
		c = r.Call(id, cmp.Or(itemID, id), end.tool, end.input)
		r.open[itemID] = c
	}
	if completed && ended {
		r.Result(id+".result", c, end.Result)
		delete(r.open, itemID)
	}
	return true
}

// unwrapCommand returns the arguments of a line such as bash -lc 'pytest -q', as a rollout
// has them. Any other line is returned as it is.
func unwrapCommand(line rawjson.Value) rawjson.Value {
	args := splitWords(line.Text())
	if _, ok := shell.InlineScript(args); !ok || len(args) != 3 {
		return line
	}
	return rawjson.Texts(args)
}

// splitWords undoes the quoting with which Codex joins a command's arguments.
func splitWords(line string) (words []string) {
	var (
		word  []byte
		quote byte
	)
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && i+1 < len(line) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", line[i+1]) >= 0):
			i++
			word = append(word, line[i])
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && c == ' ':
			words, word = append(words, string(word)), nil
		default:
			word = append(word, c)
		}
	}
	return append(words, string(word))
}

// collaboration reads a call that starts a subagent, writes to one or waits for one.
func collaboration(item rawjson.Value) ending {
	end := ending{tool: item.Get("tool").Text(), input: rawjson.Builder{}.Raw("prompt", item.Get("prompt")).Raw("agents", item.Get("receiver_thread_ids")).Done()}
	end.Content, end.Flag = item.Get("agents_states"), outcome.FlagOK
	if item.Get("status").Text() == "failed" {
		end.Flag = outcome.FlagError
	}
	return end
}
