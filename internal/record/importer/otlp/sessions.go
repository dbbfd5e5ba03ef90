package otlp

import (
	"cmp"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// holdSummary keeps a summary until its compaction is known to have happened. A later one
// takes its place. id is what the span of its request would call the compaction, or "".
func (r *reader) holdSummary(id, text string) {
	s := r.session(r.Session)
	s.SummaryID, s.Summary = id, text
}

// compact adds a compaction, and the summary that was held for it.
func (r *reader) compact(rec *record, c format.Compaction) {
	s := r.session(r.Session)
	id := cmp.Or(s.SummaryID, rec.id)
	r.Add(kind.Compaction, id+":compaction", c.Body(), nil)
	r.Say(format.Summary, id+":summary", rawjson.Quote(s.Summary))
	s.SummaryID, s.Summary = "", ""
}

// describe adds the agent's version to the session, once.
func (r *reader) describe(rec *record) {
	if version := cmp.Or(rec.attributes.text("app.version"), rec.from.version); version != "" {
		r.Describe(format.Digest(r.Session, version)+":session", format.Session{Version: version})
	}
}
