package organism

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// run is a workflow at work on one task.
type run struct {
	Workflow
	db     *ansdb.DB
	task   string
	result Result
	// shared is kept encoded, so that no attempt can change it through its copy.
	shared  map[string]rawjson.Value
	outputs map[string]string
}

// Run takes the task through the stages. A halted run is a result, and not an
// error: that is for an invalid workflow or task, which records nothing, a store
// that fails, or the end of ctx, which is recorded as an interruption.
func (w Workflow) Run(ctx context.Context, db *ansdb.DB, task string) (Result, error) {
	if err := w.Validate(); err != nil {
		return Result{}, err
	} else if strings.TrimSpace(task) == "" {
		return Result{}, errors.New("the task is empty")
	} else if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	r := &run{Workflow: w, db: db, task: task, shared: map[string]rawjson.Value{}, outputs: map[string]string{}}
	r.result = Result{Run: "run-" + strings.ToLower(rand.Text()[:12]), Stages: []Attempt{}}
	if err := r.recordStart(ctx); err != nil {
		return Result{}, err
	}
	err := r.stages(ctx)
	if err != nil {
		r.result.Status, r.result.Reason = Interrupted, err.Error()
	}
	r.result.Status = cmp.Or(r.result.Status, Completed)
	if err := r.recordEnd(ctx); err != nil {
		return r.result, err
	}
	for _, c := range w.Components {
		if c.RunEnd != nil {
			c.RunEnd(ctx, r.result)
		}
	}
	return r.result, err
}

func (r *run) stages(ctx context.Context) error {
	for _, c := range r.Components {
		if c.RunStart == nil {
			continue
		} else if veto := guard(func() error { return c.RunStart(ctx, r.result.Run, r.task) }); veto != nil {
			r.result.Status, r.result.Reason = Halted, c.Name+": "+veto.Error()
			return r.recordVeto(ctx, Decision{Action: Halt, Reason: veto.Error(), Component: c.Name})
		}
	}
	for _, s := range r.Stages {
		if err := r.stage(ctx, s); err != nil || r.result.Status == Halted {
			return err
		}
	}
	return nil
}

// stage makes attempts until one settles it. Workflow.feasible bounds them.
func (r *run) stage(ctx context.Context, s Stage) error {
	for number := 1; ctx.Err() == nil; number++ {
		a, err := r.attempt(ctx, s, number)
		if err != nil {
			return err
		}
		r.result.Stages = append(r.result.Stages, a)
		switch d := a.Intervention; {
		case d.Action == Retry:
		case d.Action == Escalate:
			s.Tier = Deep
		case a.Status == Accepted || a.Status == Skipped:
			return nil
		case ctx.Err() == nil:
			r.result.Status, r.result.Reason = Halted, fmt.Sprintf("stage %s: %s", s.Name, cmp.Or(d.Reason, a.Error, d.Component))
			return nil
		}
	}
	return context.Cause(ctx)
}

func (r *run) attempt(ctx context.Context, s Stage, number int) (Attempt, error) {
	in, err := r.input(s, number)
	if err != nil {
		return Attempt{}, err
	}
	view, err := r.freeze(ctx, &in, s.Read)
	if err != nil {
		return Attempt{}, err
	}
	a := Attempt{Run: in.Run, Stage: s.Name, Number: number, Tier: s.Tier, ViewSeq: view.at.Seq, ViewTime: view.at.Valid, Read: []uint64{}}
	var out Outcome
	out.Err = guard(func() (err error) {
		in.Facts, err = withPicked(s, in, view)
		if err == nil && s.When != nil && !s.When(in) {
			a.Status = Skipped
		}
		return err
	})
	for _, f := range in.Facts {
		a.Read = append(a.Read, f.Seq)
	}
	if a.Status == Skipped {
		return r.record(ctx, a, nil)
	}
	a.Intervention = r.feasible(r.before(ctx, in), in)
	if a.Intervention.Action != "" {
		a.Status = Vetoed
		return r.record(ctx, a, nil)
	}
	if out.Err == nil {
		began := time.Now()
		out.Err = guard(func() error { return r.work(ctx, s, in, &out.Output) })
		out.Latency = time.Since(began)
	}
	return r.settle(ctx, a, in, out)
}

func (r *run) input(s Stage, number int) (Input, error) {
	in := Input{
		Run: r.result.Run, Task: r.task, Stage: s.Name, Attempt: number, Tier: s.Tier, Topology: r.topology(),
		Shared: map[string]any{}, Outputs: maps.Clone(r.outputs), Earlier: slices.Clone(r.result.Stages),
	}
	for key, text := range r.shared {
		var value any
		decoder := json.NewDecoder(strings.NewReader(string(text)))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			return in, err
		}
		in.Shared[key] = value
	}
	return in, nil
}

// guard keeps a stage's or a component's panic from losing the record of its attempt.
func guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}

// maxOutput leaves room in an event's body for the text to grow by escaping.
const maxOutput = 8 << 20

func (r *run) work(ctx context.Context, s Stage, in Input, out *Output) (err error) {
	if s.Handler != nil {
		*out, err = s.Handler(ctx, in)
	} else {
		*out, err = ask(ctx, r.nucleus(s.Tier), s, in)
	}
	out.Usage = out.Usage.plausible()
	out.Text = strings.ToValidUTF8(out.Text, "\uFFFD")
	if len(out.Text) > maxOutput {
		out.Text, err = "", errors.New("the output is over the limit of 8 MiB")
	}
	if err == nil && s.Extract != nil {
		var extracted []Write
		extracted, err = s.Extract(in, *out)
		out.Facts = slices.Concat(out.Facts, extracted)
	}
	if s.EmitOutputFact {
		out.Facts = append(slices.Clip(out.Facts), Write{Subject: in.Run, Predicate: s.Name, Value: out.Text})
	}
	return err
}

// settle has the components judge an attempt that ran, and records it.
func (r *run) settle(ctx context.Context, a Attempt, in Input, out Outcome) (Attempt, error) {
	a.Output, a.Model, a.Tokens, a.LatencyMS = out.Text, out.Usage.Model, out.Usage.tokens(), milliseconds(out.Latency)
	shared, err := encodeShared(out.Shared)
	if out.Err = cmp.Or(out.Err, err); out.Err == nil {
		// Components should see a bad fact as the failure that it is.
		if _, _, out.Err = r.factEvents(context.WithoutCancel(ctx), a.Stage, out.Facts); out.Err != nil && !isRefusal(out.Err) {
			return a, out.Err
		}
	}
	if out.Err == nil {
		a.Intervention = r.feasible(r.after(ctx, in, out), in)
		if a.Intervention.Action != "" {
			a.Status = Rejected
			return r.record(ctx, a, r.extras(in, out))
		}
		accepted, err := r.accept(ctx, a, out.Facts, r.extras(in, out))
		if err == nil {
			maps.Copy(r.shared, shared)
			r.outputs[a.Stage], r.result.Output = a.Output, a.Output
		}
		if !isRefusal(err) {
			return accepted, err
		}
		out.Err = err
	}
	if a.Status, a.Error = Failed, fmt.Sprintf("%.2000s", out.Err); ctx.Err() == nil {
		a.Intervention = r.feasible(r.after(ctx, in, out), in)
	}
	return r.record(ctx, a, r.extras(in, out))
}

func encodeShared(changes map[string]any) (map[string]rawjson.Value, error) {
	shared := map[string]rawjson.Value{}
	for key, value := range changes {
		text, err := rawjson.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("the shared state %.60q: %w", key, err)
		}
		shared[key] = text
	}
	return shared, nil
}
