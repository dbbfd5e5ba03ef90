package importer

import (
	"bytes"
	"context"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/projections/kind"
)

// author is a session that saved a skill.
type author struct{ agent, session string }

// noteAuthors counts duplicates too, so that a run which was cut short before it
// graded is made good by the next.
func (w *writer) noteAuthors(b *batch) {
	for _, e := range b.entries {
		if e.Kind != kind.ToolCall || !bytes.Contains(e.Body, []byte(skillfile.Name)) || slices.Contains(w.authors, author{e.Agent, e.Session}) {
			continue
		}
		body := rawjson.Value(e.Body)
		if slices.ContainsFunc(skillfile.Touches(body.Get("tool").Text(), body.Get("input")), func(t skillfile.Touch) bool { return t.Saves }) {
			w.authors = append(w.authors, author{e.Agent, e.Session})
		}
	}
}

// gradeSkills comes last, since a subagent's file may hold the proof of a skill.
func (w *writer) gradeSkills(ctx context.Context) error {
	for _, a := range w.authors {
		graded, err := witness.GradeImported(ctx, w.db, a.agent, a.session)
		w.report.Graded += graded
		if err != nil {
			return err
		}
	}
	return nil
}
