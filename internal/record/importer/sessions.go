package importer

import (
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/query"
)

// maxLookups is how many sessions a run looks up before it lists them all. Most of a
// data set's conversations are new, and the list tells that without a query for each.
const maxLookups = 32

// IDs implements format.Sink.
func (r *reader) IDs(session string) (ids []string, err error) {
	stored, err := r.storedIDs(session)
	for _, id := range slices.Concat(r.batch.bySession[session], r.sent.bySession[session], stored) {
		if own, ok := strings.CutPrefix(id, r.input.Format+":"); ok {
			ids = append(ids, own)
		}
	}
	return ids, err
}

// Times implements format.Sink.
func (r *reader) Times(session string) (map[string]time.Time, error) {
	result, err := r.db.Query(r.ctx, "SELECT id, CASE WHEN NOT erased THEN valid_from END FROM events WHERE session = :session AND id IS NOT NULL", query.Param("session", session))
	if err != nil {
		return nil, err
	}
	times := map[string]time.Time{}
	for row, err := range result.Rows() {
		if err != nil {
			return nil, err
		}
		id, _ := row[0].(string)
		own, ok := strings.CutPrefix(id, r.input.Format+":")
		if ok {
			times[own], _ = row[1].(time.Time)
		}
	}
	return times, nil
}

func (r *reader) storedIDs(session string) (ids []string, err error) {
	r.lookups++
	if r.lookups > maxLookups {
		if err := r.listSessions(); err != nil || !r.sessions[session] {
			return nil, err
		}
	}
	result, err := r.db.Query(r.ctx, "SELECT id FROM events WHERE session = :session AND id IS NOT NULL", query.Param("session", session))
	if err != nil {
		return nil, err
	}
	for row, err := range result.Rows() {
		if err != nil {
			return nil, err
		}
		id, _ := row[0].(string)
		ids = append(ids, id)
	}
	return ids, nil
}

func (r *reader) listSessions() error {
	if r.sessions != nil {
		return nil
	}
	view, err := r.db.View(r.ctx)
	if err != nil {
		return err
	}
	t, err := streams.Open(view, view.Head().Seq, when.FromMicros(when.Max))
	if err != nil {
		return err
	}
	all, err := t.Streams()
	r.sessions = make(map[string]bool, len(all))
	for _, stream := range all {
		r.sessions[stream.Session()] = true
	}
	r.noteSessions(r.sent)
	return err
}

// noteSessions keeps the list, if there is one, up with what has been sent.
func (r *reader) noteSessions(sent *batch) {
	if r.sessions != nil {
		for session := range sent.bySession {
			r.sessions[session] = true
		}
	}
}
