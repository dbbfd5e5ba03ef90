package query

import (
	"context"
	"encoding/json"
	"time"

	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/recall"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections"
	"github.com/ansdb/ansdb/projections/facts"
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
	return knew(run, q)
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
	if err := r.run.Err(); err != nil {
		return err
	}
	if statement.Explain {
		r.showPlan([]string{"SEARCH sessions USING INDEX streams", "FOLD that session's events, and those that it inherits"})
		return nil
	}
	if r.knowledge, err = knew(r.run, q); err != nil {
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

func knew(run *exec.Run, q Question) (*Knowledge, error) {
	if q.Stage != "" {
		return knewAtStage(run, q)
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
	recall, err := recall.Of(t, stream, recorded)
	if err != nil {
		return nil, err
	}
	c := citer{run: run}
	k := &Knowledge{At: when.In(at, run.Zone), Agent: stream.Agent(), Session: stream.Session(), Events: recall.Events, RecordedLater: recall.Later}
	if recall.Instruction != 0 {
		citation, body := c.cite(recall.Instruction)
		k.Instruction = &Instruction{body.Get("text").Display(), citation}
	}
	if recall.Compaction != 0 {
		citation, body := c.cite(recall.Compaction)
		k.LastCompaction = &Compaction{body.Get("trigger").Display(), citation}
	}
	if k.LastCheck = c.check(recall.LastCheck); recall.LastFinishedCheck != recall.LastCheck {
		k.LastFinishedCheck = c.check(recall.LastFinishedCheck)
	}
	k.Files, k.Facts = c.files(recall), c.facts(k.Agent, at)
	if recall.Wake != 0 {
		citation, body := c.cite(recall.Wake)
		k.LastWake = &Wake{body.Get("trigger").Display(), body.Get("mode").Display(), citation}
	}
	c.keep(k.feel(run, seq, at))
	c.keep(k.think(run, seq, at))
	k.Tasks, err = tasks.ReadAgenda(run.View, seq, k.Agent, at)
	c.keep(err)
	c.keep(k.addGrades(run, seq, at))
	return k, c.err
}

func (k *Knowledge) addGrades(run *exec.Run, seq uint64, at time.Time) error {
	k.Grades = []projections.Skill{}
	reader, err := grades.Open(run.View, seq, at)
	if err != nil {
		return err
	}
	for _, s := range reader.Skills() {
		if s.Agent != k.Agent && s.Agent != "" {
			continue
		} else if s, err = reader.WithUses(s, at); err != nil {
			return err
		}
		s.Time = when.In(s.Time, run.Zone)
		k.Grades = append(k.Grades, s)
	}
	return nil
}

func (k *Knowledge) think(run *exec.Run, seq uint64, at time.Time) error {
	reader, err := cognition.Open(run.View)
	if err != nil {
		return err
	}
	state, err := reader.State(k.Agent, seq, at)
	if state.Time = when.In(state.Time, run.Zone); state.Seq != 0 {
		k.CogState = &state
	}
	return err
}

func (k *Knowledge) feel(run *exec.Run, seq uint64, at time.Time) error {
	reader, err := physiology.Open(run.View, seq, at)
	if err != nil {
		return err
	}
	status, err := reader.Status(k.Agent, k.Session)
	if k.Reasons = []string{}; err == nil && (status.Begun || len(status.Pain.Lesions) > 0) {
		c := status.In(run.Zone)
		k.Pain, k.Fatigue, k.Mode, k.Reasons = &c.Pain, &c.Fatigue, c.Routing.Mode, c.Routing.Reasons
	}
	return err
}

// citer reads the events that an answer cites, and keeps the first error.
type citer struct {
	run *exec.Run
	err error
}

func (c *citer) keep(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *citer) cite(seq uint64) (Citation, rawjson.Value) {
	e, err := c.run.View.Event(seq, ledger.Bodies)
	c.keep(err)
	body := rawjson.Value(e.Body)
	return Citation{Seq: seq, Time: when.In(e.ValidFrom, c.run.Zone), Source: body.Get("source").Display()}, body
}

func (c *citer) check(call *calls.Call) *Check {
	if call == nil {
		return nil
	}
	request, err := call.Request()
	c.keep(err)
	check := &Check{Command: request.Target}
	check.Runner, check.Summary, err = call.Check()
	c.keep(err)
	check.Outcome, err = call.CheckOutcome()
	c.keep(err)
	if check.Citation, _ = c.cite(call.Seq); call.ResultSeq != 0 {
		result, _ := c.cite(call.ResultSeq)
		check.Result = &result
	}
	return check
}

func (c *citer) files(recall recall.Recall) Files {
	files := Files{Read: []string{}, Edited: []string{}, EditedSinceCheck: []string{}, LastRead: map[string]Citation{}, LastEdit: map[string]Citation{}}
	for _, read := range recall.Reads {
		files.Read = append(files.Read, read.Path)
		files.LastRead[read.Path], _ = c.cite(read.Call.Seq)
	}
	for _, edit := range recall.Edits {
		files.Edited = append(files.Edited, edit.Path)
		files.LastEdit[edit.Path], _ = c.cite(edit.Call.Seq)
		if check := recall.LastCheck; check != nil && follows(edit.Call.Time, edit.Call.Seq, check) {
			files.EditedSinceCheck = append(files.EditedSinceCheck, edit.Path)
		}
	}
	return files
}

func (c *citer) facts(agent string, at time.Time) []facts.Fact {
	believed := []facts.Fact{}
	reader, err := factindex.Open(c.run.View)
	if err == nil {
		var state []facts.Fact
		state, err = reader.State(facts.Filter{Agents: []string{agent}}, facts.At{Known: when.Given(at)})
		for _, fact := range state {
			believed = append(believed, fact.In(c.run.Zone))
		}
	}
	c.keep(err)
	return believed
}

func follows(t time.Time, seq uint64, call *calls.Call) bool {
	return t.After(call.Time) || t.Equal(call.Time) && seq > call.Seq
}
