package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/messages"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// row is one entry of a session's trail.
type row struct {
	// Moment is a position in the recording's moments, and Ended that of a call's result.
	Moment int `json:"moment"`
	Ended  int `json:"ended,omitzero"`
	// Kind is prompt, reply, call, claim or note.
	Kind  string `json:"kind"`
	Label text   `json:"label"`
	Text  text   `json:"text"`
	// Status is a call's outcome, or a claim's verdict.
	Status string `json:"status,omitzero"`
	Detail text   `json:"detail,omitzero"`
	Seq    uint64 `json:"seq"`
	// Result is the seq of a call's result.
	Result uint64 `json:"result,omitzero"`
	source

	time, ended time.Time
}

// source is the name of the file that an event was imported from, and its line.
type source struct {
	File text   `json:"file,omitzero"`
	Line string `json:"line,omitzero"`
}

func (b *builder) source(place string) source {
	if place == "" {
		return source{}
	}
	file := path.Base(strings.ReplaceAll(place, `\`, "/"))
	if colon := strings.LastIndexByte(file, ':'); colon >= 0 {
		return source{b.texts.add(start(file[:colon], maxLine)), oneLine(file[colon+1:])}
	}
	return source{File: b.texts.add(start(file, maxLine))}
}

var beginning = when.FromMicros(when.Min)

// rows returns a session's own trail, in order.
func (b *builder) rows(s streams.Stream) (rows []row, err error) {
	// A claim follows its message, which has the same seq.
	for _, read := range []func(streams.Stream) ([]row, error){b.messages, b.claims, b.calls, b.compactions, b.notes} {
		more, err := read(s)
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	slices.SortStableFunc(rows, func(x, y row) int { return cmp.Or(x.time.Compare(y.time), cmp.Compare(x.Seq, y.Seq)) })
	return rows, nil
}

var kindOfRole = map[string]string{"user": "prompt", "agent": "reply", "system": "note"}

func (b *builder) messages(s streams.Stream) (rows []row, err error) {
	for m, err := range messages.Of(b.trail, s, beginning, b.now) {
		if err != nil {
			return nil, err
		}
		body, err := b.trail.Reader.Body(m.Seq)
		if err != nil {
			return nil, err
		}
		said := strings.TrimSpace(body.Get("text").Display())
		if len(body) == 0 {
			said = "(erased)"
		}
		rows = append(rows, row{
			Kind: kindOfRole[m.Role], Label: b.texts.add(m.Role), Text: b.texts.add(start(uncoloured(said), maxSaid)),
			Seq: m.Seq, source: b.source(body.Get("source").Display()), time: m.Time,
		})
	}
	return rows, nil
}

func (b *builder) calls(s streams.Stream) (rows []row, err error) {
	for call, err := range calls.Of(b.trail, s, beginning, b.now) {
		if err != nil {
			return nil, err
		}
		request, requestErr := call.Request()
		reply, replyErr := call.Reply()
		ended, err := call.Outcome()
		if err = cmp.Or(requestErr, replyErr, err); err != nil {
			return nil, err
		}
		limit := maxOutput
		if ended == string(outcome.Failed) {
			limit = maxFailure
		}
		rows = append(rows, row{
			Kind: "call", Label: b.texts.add(start(call.Tool, maxLine)), Text: b.texts.add(start(cmp.Or(request.Target, string(request.Input)), maxLine)),
			Status: ended, Detail: b.texts.add(ends(uncoloured(reply.Output), limit)), Seq: call.Seq, Result: call.ResultSeq,
			source: b.source(request.Source), time: call.Time, ended: call.Ended,
		})
	}
	return rows, nil
}

func (b *builder) claims(s streams.Stream) (rows []row, err error) {
	for c, err := range claims.Of(b.trail, s, beginning, b.now) {
		if err != nil {
			return nil, err
		}
		grounds := groundsOf(c)
		rows = append(rows, row{
			Kind: "claim", Label: b.texts.add("claim"), Text: b.texts.add(start(c.Text, maxSaid)), Status: c.Verdict, Detail: b.texts.add(grounds), Seq: c.Seq, time: c.Time,
		})
	}
	return rows, nil
}

// groundsOf says why a claim has its verdict, and what its caveats are.
func groundsOf(c claims.Claim) string {
	lines := []string{"Why: " + start(c.Reason, maxSaid)}
	if c.Command != "" {
		lines = append(lines, fmt.Sprintf("The check that it rests on (%s):", seqs(c.Evidence)), "$ "+start(c.Command, maxLine), start(c.Summary, maxLine))
	}
	for _, caveat := range c.Caveats {
		lines = append(lines, fmt.Sprintf("But %s (%s): %s", caveat.Name, seqs(caveat.Evidence), start(caveat.Detail, maxSaid)))
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func seqs(list []uint64) string {
	return "seq " + strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ", ")
}

// compactions are read from the trail, since a revision or a transcript can replace one.
func (b *builder) compactions(s streams.Stream) (rows []row, err error) {
	for step, err := range b.trail.Reader.Own(s.Info, trail.Start) {
		if err != nil {
			return nil, err
		}
		if step.Code != trail.Compaction {
			continue
		}
		body, err := b.trail.Reader.Body(step.Seq)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{
			Kind: "note", Label: b.texts.add(kind.Compaction), Text: b.texts.add(start(body.Get("trigger").Display(), maxLine)),
			Seq: step.Seq, source: b.source(body.Get("source").Display()), time: when.FromMicros(step.Time),
		})
	}
	return rows, nil
}

// noted has the other kinds that the trail shows, with the keys of the body that sum each up.
// None of them can be revised.
var noted = map[string][]string{
	kind.Wake: {"trigger", "prompt"}, kind.Signal: {"name", "level", "value", "detail"},
	kind.Fact: {"predicate", "value"}, kind.FactRetract: {"predicate"}, kind.PainClose: {"lesion"},
	kind.Turn: {"input"}, kind.Stage: {"stage", "status"},
}

func (b *builder) notes(s streams.Stream) (rows []row, err error) {
	kinds := strings.Join(slices.Sorted(maps.Keys(noted)), "', '")
	statement := "SELECT seq FROM events WHERE agent = :agent AND session = :session AND time <= :now AND kind IN ('" + kinds + "')"
	err = b.each(statement, s.Agent(), s.Session(), func(found []any) error {
		e, err := b.view.Event(uint64(cell[int64](found[0])), ledger.Headers)
		if err != nil || b.trail.Reader.End().Before(trail.Position{Time: e.ValidFrom.UnixMicro(), Seq: e.Seq}) {
			return err
		}
		body, err := b.trail.Reader.Body(e.Seq)
		words := []string{e.Subject}
		for _, key := range noted[e.Kind] {
			words = append(words, body.Get(key).Display())
		}
		// A correction stands at the time that it is about, when the agent didn't yet believe it.
		if (e.Kind == kind.Fact || e.Kind == kind.FactRetract) && e.RecordTime.Sub(e.ValidFrom) >= time.Second {
			words = append(words, "not recorded until "+b.local(e.RecordTime).Format(time.DateTime))
		}
		said := strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " · ")
		rows = append(rows, row{
			Kind: "note", Label: b.texts.add(e.Kind), Text: b.texts.add(start(said, maxLine)), Seq: e.Seq, source: b.source(body.Get("source").Display()), time: e.ValidFrom,
		})
		return err
	})
	return rows, err
}
