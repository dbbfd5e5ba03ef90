// Package hermes reads Hermes's state.db. Its rows are OpenAI chat messages, as in its JSON
// exports, so each session is handed to the reader of those.
package hermes

import (
	"bufio"
	"bytes"
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/record/importer/chat"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/record/importer/sqlite"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Format is that of Hermes's database.
type Format struct{}

// Name implements sqlite.Format.
func (Format) Name() string { return "hermes" }

// Version implements sqlite.Format. It rises with that of the reader of chats.
func (Format) Version() int64 { return chat.Format{}.Version() }

// Knows implements sqlite.Format.
func (Format) Knows(db *sqlite.DB) bool {
	return db.Has("messages", "id", "session_id", "role", "content", "tool_call_id", "tool_calls", "timestamp")
}

// ReadDatabase implements sqlite.Format.
func (Format) ReadDatabase(db *sqlite.DB, source format.Source, sink format.Sink) error {
	// A session is read again only if its mark has changed.
	marks := map[string]string{}
	if err := source.Carry(&marks); err != nil {
		return err
	}
	sessions, err := db.All("SELECT session_id, count(*), max(id), min(id) AS rowid, min(timestamp) AS first, max(timestamp) AS last FROM messages GROUP BY 1 ORDER BY first")
	if err != nil {
		return err
	}
	for _, extent := range sessions {
		s := session{id: extent.Get("session_id").Display(), extent: extent}
		if db.Has("sessions", "id") {
			rows, err := db.All("SELECT * FROM sessions WHERE id = ?", s.id)
			if err != nil {
				return err
			}
			s.row = append(rows, nil)[0]
		}
		mark := format.Digest(string(extent), string(s.row))
		if marks[s.id] == mark {
			continue
		}
		if err := cmp.Or(s.describe(source, sink), s.converse(db, source, sink)); err != nil {
			return err
		}
		marks[s.id] = mark
	}
	return nil
}

type session struct {
	id string
	// row is the session's own, or nil, and extent sums up its messages.
	row, extent rawjson.Value
}

// describe adds what the session's own row says.
func (s session) describe(source format.Source, sink format.Sink) error {
	w := format.Writer{Sink: sink, Session: s.id, Line: sqlite.RowID(s.extent), Time: source.ModTime}
	w.Stamp(s.extent.Get("first"))
	about := format.Session{
		Parent: s.row.Get("parent_session_id").Text(), Title: s.row.Get("title").Text(), Branch: s.row.Get("git_branch").Text(),
		Cwd: cmp.Or(s.row.Get("cwd").Text(), format.Unquote(s.row.Get("model_config")).Get("cwd").Text()),
	}
	if about != (format.Session{}) {
		w.Describe("session:"+format.Digest(s.id, string(about.Body())), about)
	}
	// Hermes keeps only running totals. They share a response id, so the largest counts.
	u := format.Usage{
		ResponseID: s.id, Total: true, Model: s.row.Get("model").Text(), Cost: s.row.First("actual_cost_usd", "estimated_cost_usd"),
		CacheRead: w.Count(s.row.Get("cache_read_tokens")), CacheWrite: w.Count(s.row.Get("cache_write_tokens")), Output: w.Count(s.row.Get("output_tokens")),
	}
	u.Input = w.Count(s.row.Get("input_tokens")) + u.CacheRead + u.CacheWrite
	if u.Input+u.Output > 0 {
		w.Stamp(s.extent.Get("last"))
		w.Usage("usage:"+format.Digest(string(u.Body())), u)
	}
	return w.Err
}

// converse gives the reader of chats the session's messages, one to a line.
func (s session) converse(db *sqlite.DB, source format.Source, sink format.Sink) error {
	var text bytes.Buffer
	cited := rowSink{Sink: sink}
	for row, err := range db.Rows("SELECT rowid AS rowid, * FROM messages WHERE session_id = ? ORDER BY id", s.id) {
		if err != nil {
			return err
		}
		// A null is left out of a row, but a message is known by its content.
		if row.Get("content") == nil {
			row = rawjson.Builder(row[:len(row)-1]).Raw("content", rawjson.Value("null")).Done()
		}
		if calls := row.Get("tool_calls"); calls.Text() != "" && calls.Text() != "null" && format.Unquote(calls).Kind() != rawjson.Array {
			sink.Damaged(sqlite.RowID(row), "its tool_calls are no JSON array, and were left out")
		}
		text.Write(append(row, '\n'))
		cited.rows = append(cited.rows, sqlite.RowID(row))
	}
	return chat.Format{}.Read(format.Source{Text: bufio.NewReader(&text), Stem: s.id, ModTime: source.ModTime}, cited)
}

// Hermes gives the model its own words as the user's, and they open so.
var (
	isSummary = pattern.Lazy(`^\[CONTEXT (?:COMPACTION|SUMMARY)`)
	isNotice  = pattern.Lazy(`^\[(?:SYSTEM|System note|IMPORTANT): `)
)

// rowSink cites each line's row in its place, and tells Hermes's words from the user's.
type rowSink struct {
	format.Sink
	rows []int
}

func (s rowSink) rowAt(line int) int { return s.rows[min(max(line, 1), len(s.rows))-1] }

func (s rowSink) Add(e format.Event) error {
	e.Line = s.rowAt(e.Line)
	if e.Kind != kind.Observation && e.Kind != kind.Message {
		return s.Sink.Add(e)
	}
	text := slices.Clone(e.Body).Done().Get("text").Text()
	if isSummary().MatchString(text) {
		compaction := e
		compaction.Kind, compaction.ID, compaction.Body = kind.Compaction, e.ID+".compaction", format.Compaction{}.Body()
		if err := s.Sink.Add(compaction); err != nil {
			return err
		}
		e.Kind, e.Body = kind.System, e.Body.Text("type", format.Summary)
	} else if e.Kind == kind.Observation && isNotice().MatchString(text) {
		e.Kind = kind.System
	}
	return s.Sink.Add(e)
}

func (s rowSink) Damaged(line int, reason string) { s.Sink.Damaged(s.rowAt(line), reason) }
