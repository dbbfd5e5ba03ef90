package calls

import (
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Tables: []func() *table.Table{toolCalls}}

type callRow = streams.Row[*Call]

func requested(name string, kind value.Kind, doc string, get func(Request) value.Value) table.Field[callRow] {
	return table.Lazy(name, kind, doc, func(r *callRow) (value.Value, error) {
		request, err := r.Item.Request()
		return get(request), err
	})
}

func replied(name string, kind value.Kind, doc string, get func(Reply) value.Value) table.Field[callRow] {
	return table.Lazy(name, kind, doc, func(r *callRow) (value.Value, error) {
		if r.Item.ResultSeq == 0 {
			return value.Value{}, nil
		}
		reply, err := r.Item.Reply()
		return get(reply), err
	})
}

func judged(name, doc string, get func(*Call) (string, error)) table.Field[callRow] {
	return table.Lazy(name, value.Text, doc, func(r *callRow) (value.Value, error) {
		text, err := get(r.Item)
		return value.OfTextOrNull(text), err
	})
}

var toolCalls = sync.OnceValue(func() *table.Table {
	return streams.LogTable(
		table.Table{Name: "tool_calls", Doc: "Each tool call, with its result once that has come.", Kinds: []string{kind.ToolCall, kind.ToolResult}},
		Of, func(c **Call) (uint64, time.Time) { return (*c).Seq, (*c).Time },
		requested("call_id", value.Text, "the id that pairs it with its result", func(r Request) value.Value { return value.OfTextOrNull(r.CallID) }),
		table.Plain("tool", value.Text, "the tool's name", func(r *callRow) value.Value { return value.OfTextOrNull(r.Item.Tool) }),
		requested("target", value.Text, "its command, path, URL or search term", func(r Request) value.Value { return value.OfTextOrNull(r.Target) }),
		requested("input", value.JSON, "its arguments", func(r Request) value.Value { return value.OfJSON(r.Input) }),
		judged("outcome", "ok, failed, rejected, interrupted, running or unknown", (*Call).Outcome),
		replied("exit_code", value.Int, "its exit code, if the source gives one", func(r Reply) value.Value {
			if r.ExitCode == nil {
				return value.Value{}
			}
			return value.OfInt(*r.ExitCode)
		}),
		replied("output", value.Text, "what came back", func(r Reply) value.Value { return value.OfText(r.Output) }),
		judged("runner", "the test runner, build, type checker or linter, if it is a check", func(c *Call) (string, error) {
			runner, _, err := c.Check()
			return runner, err
		}),
		judged("signature", "a failure's telling lines, with numbers and paths folded", (*Call).Signature),
		table.Plain("duration_ms", value.Int, "from the call to its result", func(r *callRow) value.Value {
			if r.Item.ResultSeq == 0 {
				return value.Value{}
			}
			return value.OfInt((r.Item.Ended.UnixMicro() - r.Item.Time.UnixMicro()) / 1000)
		}),
		requested("source", value.Text, table.SourceDoc, func(r Request) value.Value { return value.OfTextOrNull(r.Source) }),
		judged("summary", "a check's own summary line", func(c *Call) (string, error) {
			_, summary, err := c.Check()
			return summary, err
		}),
		table.Plain("result_seq", value.Int, "its result's event", func(r *callRow) value.Value { return value.OfSeq(r.Item.ResultSeq) }),
	)
})
