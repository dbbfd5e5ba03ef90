package table

import (
	"iter"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
	"github.com/ansdb/ansdb/query/internal/value"
)

const sourceDoc = "the file and line that it was imported from"

// bodyText is a column that shows a key of the row's own event.
func bodyText[T any](key, doc string, seq func(*T) uint64) field[folded[T]] {
	return column(key, value.Text, doc, func(r *folded[T]) (value.Value, error) {
		e, err := r.view.Event(seq(&r.item), ledger.Bodies)
		if member := rawjson.Value(e.Body).Get(key); member.Given() {
			return value.OfText(member.Display()), nil
		}
		return value.Value{}, err
	})
}

var messages = sync.OnceValue(func() *Table {
	seq := func(m *sessions.Message) uint64 { return m.Seq }
	return logTable(
		Table{Name: "messages", Doc: "What was said, by and to an agent.", Settled: true, Kinds: []string{kind.Observation, kind.Message, kind.System}},
		(*sessions.Trail).Messages, func(m *sessions.Message) (uint64, time.Time) { return m.Seq, m.Time },
		plain("role", value.Text, "user, agent or system", func(r *folded[sessions.Message]) value.Value { return value.OfText(r.item.Role) }),
		bodyText("text", "what was said", seq),
		bodyText("source", sourceDoc, seq),
	)
})

var usage = sync.OnceValue(func() *Table {
	tokens := func(name, doc string, get func(*sessions.Usage) int64) field[folded[sessions.Usage]] {
		return plain(name, value.Int, doc, func(r *folded[sessions.Usage]) value.Value { return value.OfInt(get(&r.item)) })
	}
	seq := func(u *sessions.Usage) uint64 { return u.Seq }
	return logTable(
		Table{Name: "usage", Doc: "The tokens of each response, counted once.", Settled: true, Kinds: []string{kind.Usage}},
		(*sessions.Trail).Usage, func(u *sessions.Usage) (uint64, time.Time) { return u.Seq, u.Time },
		plain("model", value.Text, "the model", func(r *folded[sessions.Usage]) value.Value { return textOrNull(r.item.Model) }),
		tokens("input_tokens", "input that was not cached", func(u *sessions.Usage) int64 { return u.InputTokens }),
		tokens("cache_read_tokens", "input read from the cache", func(u *sessions.Usage) int64 { return u.CacheReadTokens }),
		tokens("cache_write_tokens", "input written to the cache", func(u *sessions.Usage) int64 { return u.CacheWriteTokens }),
		tokens("output_tokens", "output, with reasoning", func(u *sessions.Usage) int64 { return u.OutputTokens }),
		bodyText("response_id", "the response's id", seq),
		bodyText("source", sourceDoc, seq),
	)
})

type callRow = folded[*sessions.Call]

func requested(name string, kind value.Kind, doc string, get func(sessions.Request) value.Value) field[callRow] {
	return column(name, kind, doc, func(r *callRow) (value.Value, error) {
		request, err := r.item.Request()
		return get(request), err
	})
}

func replied(name string, kind value.Kind, doc string, get func(sessions.Reply) value.Value) field[callRow] {
	return column(name, kind, doc, func(r *callRow) (value.Value, error) {
		if r.item.ResultSeq == 0 {
			return value.Value{}, nil
		}
		reply, err := r.item.Reply()
		return get(reply), err
	})
}

func judged(name, doc string, get func(*sessions.Call) (string, error)) field[callRow] {
	return column(name, value.Text, doc, func(r *callRow) (value.Value, error) {
		text, err := get(r.item)
		return textOrNull(text), err
	})
}

var toolCalls = sync.OnceValue(func() *Table {
	return logTable(
		Table{Name: "tool_calls", Doc: "Each tool call, with its result once that has come.", Kinds: []string{kind.ToolCall, kind.ToolResult}},
		(*sessions.Trail).Calls, func(c **sessions.Call) (uint64, time.Time) { return (*c).Seq, (*c).Time },
		requested("call_id", value.Text, "the id that pairs it with its result", func(r sessions.Request) value.Value { return textOrNull(r.CallID) }),
		plain("tool", value.Text, "the tool's name", func(r *callRow) value.Value { return textOrNull(r.item.Tool) }),
		requested("target", value.Text, "its command, path, URL or search term", func(r sessions.Request) value.Value { return textOrNull(r.Target) }),
		requested("input", value.JSON, "its arguments", func(r sessions.Request) value.Value { return value.OfJSON(r.Input) }),
		judged("outcome", "ok, failed, rejected, interrupted, running or unknown", (*sessions.Call).Outcome),
		replied("exit_code", value.Int, "its exit code, if the source gives one", func(r sessions.Reply) value.Value {
			if r.ExitCode == nil {
				return value.Value{}
			}
			return value.OfInt(*r.ExitCode)
		}),
		replied("output", value.Text, "what came back", func(r sessions.Reply) value.Value { return value.OfText(r.Output) }),
		judged("runner", "the test runner, build, type checker or linter, if it is a check", func(c *sessions.Call) (string, error) {
			runner, _, err := c.Check()
			return runner, err
		}),
		judged("signature", "a failure's telling lines, with numbers and paths folded", (*sessions.Call).Signature),
		plain("duration_ms", value.Int, "from the call to its result", func(r *callRow) value.Value {
			if r.item.ResultSeq == 0 {
				return value.Value{}
			}
			return value.OfInt((r.item.Ended.UnixMicro() - r.item.Time.UnixMicro()) / 1000)
		}),
		requested("source", value.Text, sourceDoc, func(r sessions.Request) value.Value { return textOrNull(r.Source) }),
		judged("summary", "a check's own summary line", func(c *sessions.Call) (string, error) {
			_, summary, err := c.Check()
			return summary, err
		}),
		plain("result_seq", value.Int, "its result's event", func(r *callRow) value.Value { return seqValue(r.item.ResultSeq) }),
	)
})

var sessionsTable = sync.OnceValue(func() *Table {
	state := of[sessions.Session]
	ended := func(s *sessions.Session) value.Value { return value.OfTime(s.Ended) }
	return streamTable(
		Table{Name: "sessions", Doc: "Each session so far.", State: true, Key: []string{"agent", "session"}},
		append(streamFields[sessions.Session](),
			state("parent", value.Text, "the session that started it, or that it forked from", func(s *sessions.Session) value.Value { return textOrNull(s.Parent) }),
			state("cwd", value.Text, "the folder in which it began", func(s *sessions.Session) value.Value { return textOrNull(s.Cwd) }),
			state("started", value.Time, "its first event", func(s *sessions.Session) value.Value { return value.OfTime(s.Started) }),
			state("ended", value.Time, "its last event so far", ended),
			state("calls", value.Int, "its tool calls", func(s *sessions.Session) value.Value { return value.OfInt(int64(s.Calls)) }),
			state("failures", value.Int, "those that failed", func(s *sessions.Session) value.Value { return value.OfInt(int64(s.Failures)) }),
			state("time", value.Time, sinceDoc, ended),
		),
		func(scan *streamScan, s sessions.Stream) iter.Seq2[sessions.Session, error] {
			if s.Session() == "" {
				return func(func(sessions.Session, error) bool) {}
			}
			return statesFrom(scan.trail.Sessions(s), scan.first, func(s *sessions.Session) time.Time { return s.Ended })
		},
	)
})

// statesFrom yields the state that held at first, and every later one.
func statesFrom[T any](states iter.Seq2[T, error], first time.Time, since func(*T) time.Time) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var (
			held    T
			holding bool
		)
		for state, err := range states {
			if err != nil {
				yield(state, err)
				return
			}
			if holding && since(&state).After(first) && !yield(held, nil) {
				return
			}
			held, holding = state, true
		}
		if holding {
			yield(held, nil)
		}
	}
}
