package opencode

import (
	"fmt"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/record/importer/sqlite"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Knows implements sqlite.Format.
func (Format) Knows(db *sqlite.DB) bool {
	return db.Has("session", "id", "time_created", "time_updated") &&
		db.Has("message", "id", "session_id", "time_created", "time_updated", "data") &&
		db.Has("part", "id", "message_id", "session_id", "data")
}

// ReadDatabase implements sqlite.Format.
func (Format) ReadDatabase(db *sqlite.DB, source format.Source, sink format.Sink) error {
	// The database may have gigabytes, so a session is read again only if its mark has changed.
	marks := map[string]string{}
	if err := source.Carry(&marks); err != nil {
		return err
	}
	sessions, err := db.All(`
		SELECT coalesce(s.id, m.session_id) AS id, s.rowid AS rowid, s.*, m.* FROM session s
		FULL JOIN (SELECT session_id, count(*) AS messages, max(time_updated) AS latest FROM message GROUP BY 1) m ON m.session_id = s.id
		ORDER BY s.time_created, s.id`)
	if err != nil {
		return err
	}
	r := newReader(source, sink)
	for _, row := range sessions {
		id, mark := row.Get("id").Text(), format.ContentDigest("", row)
		if marks[id] == mark {
			continue
		}
		if err := r.storedSession(db, row); err != nil {
			return err
		}
		// A part changes without its message while a response is being written.
		if !r.unfinished {
			marks[id] = mark
		}
	}
	return r.newerMessages(db)
}

func (r *reader) storedSession(db *sqlite.DB, row rawjson.Value) error {
	id := row.Get("id").Text()
	r.Line = sqlite.RowID(row)
	r.begin(session{
		id: id, created: row.Get("time_created"), updated: row.Get("time_updated"), revert: format.Unquote(row.Get("revert")),
		Session: format.Session{Parent: row.Get("parent_id").Text(), Cwd: row.Get("directory").Text(), Title: row.Get("title").Text(), Version: row.Get("version").Text()},
	})
	for row, err := range db.Rows("SELECT rowid AS rowid, id, data FROM message WHERE session_id = ? ORDER BY time_created, id", id) {
		if err != nil {
			return err
		}
		m := message{id: row.Get("id").Text(), line: sqlite.RowID(row), info: r.dataOf("message", row)}
		parts, err := db.All("SELECT rowid AS rowid, id, data FROM part WHERE message_id = ? ORDER BY id", m.id)
		if err != nil {
			return err
		}
		for _, row := range parts {
			m.parts = append(m.parts, part{row.Get("id").Text(), sqlite.RowID(row), r.dataOf("part", row)})
		}
		r.message(m)
	}
	for row, err := range db.Rows("SELECT rowid AS rowid, id, data FROM part WHERE session_id = ?1 AND message_id NOT IN (SELECT id FROM message WHERE session_id = ?1)", id) {
		if err != nil {
			return err
		}
		r.Sink.Damaged(sqlite.RowID(row), fmt.Sprintf("the part %.60q has no message", row.Get("id").Text()))
		r.part(&message{info: rawjson.Value("{}")}, part{row.Get("id").Text(), sqlite.RowID(row), r.dataOf("part", row)})
	}
	r.end()
	return r.Err
}

// dataOf returns a row's JSON, or reports it as damaged and returns nil.
func (r *reader) dataOf(table string, row rawjson.Value) rawjson.Value {
	data := format.Unquote(row.Get("data"))
	if data.Kind() != rawjson.Object {
		r.Sink.Damaged(sqlite.RowID(row), fmt.Sprintf("the %s %.60q has no JSON object as its data", table, row.Get("id").Text()))
		return nil
	}
	return data
}

// newerMessages keeps the rows of the table that OpenCode's next layout has its messages in.
func (r *reader) newerMessages(db *sqlite.DB) error {
	const table = "session_message"
	if !db.Has(table, "id", "session_id") {
		return r.Err
	}
	told := false
	for row, err := range db.Rows("SELECT rowid AS rowid, * FROM " + table) {
		if err != nil {
			return err
		}
		r.Session, r.Line = row.Get("session_id").Text(), sqlite.RowID(row)
		r.Stamp(row.Get("time_created"))
		r.Other(table, table+":"+row.Get("id").Text(), row)
		if !told {
			r.Sink.Damaged(r.Line, `a newer OpenCode has put messages in the table `+table+`, which were only kept as "other"`)
		}
		told = true
	}
	return r.Err
}
