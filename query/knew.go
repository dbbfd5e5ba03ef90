package query

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query/internal/exec"
	"github.com/ansdb/ansdb/query/internal/syntax"
)

// Knew answers a question from the events in view that had happened by its time.
// It fails if the agent or the session is unknown, or the session is ambiguous.
func Knew(ctx context.Context, view *ledger.View, q Question, options ...Option) (*Knowledge, error) {
	run, err := newRun(ctx, view, options)
	if err != nil {
		return nil, err
	}
	return answer(run, q)
}

func (r *Result) startKnew(statement *syntax.Statement) (err error) {
	k := statement.Knew
	q := Question{AsRecorded: k.AsRecorded}
	if k.Agent != nil {
		q.Agent = r.run.Evaluate(k.Agent).Text(r.run.Zone)
	}
	if k.Session != nil {
		q.Session = r.run.Evaluate(k.Session).Text(r.run.Zone)
	}
	if k.At != nil {
		q.At = when.Given(r.run.EvaluateTime(k.At))
	}
	if k.AtSeq != nil {
		seq := r.run.Evaluate(k.AtSeq)
		if r.run.Err() == nil && (seq.Kind() != value.Int || seq.Int() < 1) {
			return syntax.Errorf(k.AtSeq.Offset, "AT SEQ takes a whole number from 1")
		}
		q.AtSeq = uint64(seq.Int())
	}
	if err := r.run.Err(); err != nil {
		return err
	}
	if statement.Explain {
		r.showPlan([]string{"SEARCH sessions USING INDEX streams", "FOLD that session's events, and those that it inherits"})
		return nil
	}
	if r.knowledge, err = answer(r.run, q); err != nil {
		return err
	}
	object, err := json.Marshal(r.knowledge)
	var row []value.Value
	for key, member := range rawjson.Value(object).Members() {
		r.columns, row = append(r.columns, string(key)), append(row, value.FromJSON(member))
	}
	r.each = func(emit func([]value.Value) bool) { emit(row) }
	return err
}

func answer(run *exec.Run, q Question) (*Knowledge, error) {
	if q.Stage != "" {
		return knewAtStage(run, q)
	}
	if q.AtSeq != 0 {
		return knewAfter(run, q)
	}
	at := run.Now
	if !q.At.IsZero() {
		at = when.FromMicros(q.At.UnixMicro())
	} else if preset := run.DefaultTimes.Valid; preset != nil {
		at = run.EvaluateTime(preset.From)
	}
	recorded, err := run.View.SeqAt(at)
	if err != nil {
		return nil, err
	}
	seq := run.View.Head().Seq
	if q.AsRecorded {
		seq = recorded
	}
	return knewAt(run, q, at, seq, recorded)
}

// knewAt answers from the events up to seq, of which those after recorded came later.
func knewAt(run *exec.Run, q Question, at time.Time, seq, recorded uint64) (*Knowledge, error) {
	t, err := streams.Open(run.View, seq, at)
	if err != nil {
		return nil, err
	}
	stream, err := t.Choose(q.Agent, q.Session)
	if err != nil {
		return nil, err
	}
	return build(knew.Question{View: run.View, Seq: seq, Stream: stream, Zone: run.Zone}, at, recorded)
}

// knewAfter answers for the moment just after an event.
func knewAfter(run *exec.Run, q Question) (*Knowledge, error) {
	if !q.At.IsZero() {
		return nil, errors.New("a question names a time or an event, not both")
	}
	t, stream, err := streams.Moment{Seq: q.AtSeq}.Choose(run.View, q.Agent, q.Session)
	if err != nil {
		return nil, err
	}
	question := knew.Question{View: run.View, Seq: run.View.Head().Seq, Stream: stream, Zone: run.Zone, End: t.Reader.End()}
	if q.AsRecorded {
		question.Seq = q.AtSeq
	}
	at := when.FromMicros(question.End.Time)
	recorded, err := run.View.SeqAt(at)
	if err != nil {
		return nil, err
	}
	return build(question, at, recorded)
}

func build(q knew.Question, at time.Time, recorded uint64) (*Knowledge, error) {
	a, err := knew.At(projection.KnewParts(), q, at, recorded)
	if err != nil {
		return nil, err
	}
	return knowledgeOf(a), nil
}

// knowledgeOf copies an answer into the exported types.
func knowledgeOf(a *knew.Answer) *Knowledge {
	k := &Knowledge{
		At: a.At, Agent: a.Agent, Session: a.Session, LastCheck: checkOf(a.LastCheck), LastFinishedCheck: checkOf(a.LastFinishedCheck),
		Files: Files{
			Read: a.Files.Read, Edited: a.Files.Edited, EditedSinceCheck: slices.Clone(a.Files.EditedSinceCheck),
			LastRead: citationsOf(a.Files.LastRead), LastEdit: citationsOf(a.Files.LastEdit),
			Folder: a.Files.Folder, Lines: make(map[string]Lines, len(a.Files.Lines)), ChangedElsewhere: []Change{},
		},
		Facts: a.Facts, Pain: a.Pain, Fatigue: a.Fatigue, Mode: a.Mode, Reasons: a.Reasons, CogState: a.CogState,
		Claims: a.Claims, Tasks: a.Tasks, Grades: a.Grades, Events: a.Events, RecordedLater: a.RecordedLater, Lost: lostOf(a),
	}
	for path, lines := range a.Files.Lines {
		k.Files.Lines[path] = Lines{lines.Whole, append([][2]int{}, lines.Ranges...)}
	}
	for _, c := range a.Files.ChangedElsewhere {
		k.Files.ChangedElsewhere = append(k.Files.ChangedElsewhere, Change{c.Path, c.Agent, c.Session, Citation(c.Citation)})
	}
	if i := a.Instruction; i != nil {
		k.Instruction = &Instruction{i.Text, Citation(i.Citation)}
	}
	if c := a.LastCompaction; c != nil {
		k.LastCompaction = &Compaction{c.Trigger, Citation(c.Citation)}
	}
	if w := a.LastWake; w != nil {
		k.LastWake = &Wake{w.Trigger, w.Mode, Citation(w.Citation)}
	}
	return k
}

func lostOf(a *knew.Answer) *Lost {
	if a.Lost == nil {
		return nil
	}
	lost := &Lost{
		Cause: a.Lost.Cause, Compared: a.Lost.Compared, Summary: (*Citation)(a.Lost.Summary), Citation: Citation(a.Lost.Citation),
		Instructions: []Instruction{}, Files: []LostFile{}, Failures: []Check{},
	}
	for _, i := range a.Lost.Instructions {
		lost.Instructions = append(lost.Instructions, Instruction{i.Text, Citation(i.Citation)})
	}
	for _, path := range a.Lost.Files {
		lost.Files = append(lost.Files, LostFile{path, Citation(a.Files.LastRead[path])})
	}
	for _, c := range a.Lost.Failures {
		lost.Failures = append(lost.Failures, *checkOf(&c))
	}
	return lost
}

func checkOf(c *knew.Check) *Check {
	if c == nil {
		return nil
	}
	return &Check{c.Command, c.Runner, c.Outcome, c.Summary, Citation(c.Citation), (*Citation)(c.Result)}
}

func citationsOf(byPath map[string]knew.Citation) map[string]Citation {
	citations := make(map[string]Citation, len(byPath))
	for path, c := range byPath {
		citations[path] = Citation(c)
	}
	return citations
}
