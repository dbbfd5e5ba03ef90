package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// stateSubject marks the events that two processes must not both write after one state.
const stateSubject = "cog_state"

// checkpoint is a cog_state event's body: all that the next turn needs, and no input.
type checkpoint struct {
	cognition.State
	Blocks int64   `json:"blocks"`
	Recent []Block `json:"recent"`
	// OnlyOwn is zero once the agent has an event that is not of the kernel's own batches.
	OnlyOwn ownBatches `json:"alone,omitzero"`
}

// ownBatches says that the kernel wrote all of an agent's events up to the seq Through.
// Events is the size of the batch that came next, so any more are another writer's.
type ownBatches struct {
	Through uint64 `json:"through"`
	Events  int    `json:"events"`
}

// past is an agent as one view of the ledger has it.
type past struct {
	checkpoint
	agent  string
	view   *ledger.View
	reader *cognition.Reader
	// hasOnlyOwn says that the kernel wrote all of the agent's events. Search then has
	// nothing to find, and its index need not catch up.
	hasOnlyOwn bool
}

func (k *Kernel) read(ctx context.Context) (p *past, err error) {
	p = &past{agent: k.options.Agent}
	if p.view, err = k.db.View(waiting.With(ctx, waiting.ForPresent)); err != nil {
		return nil, err
	} else if p.reader, err = cognition.Open(p.view); err != nil {
		return nil, err
	}
	state, err := p.reader.State(p.agent, p.view.Head().Seq, when.FromMicros(when.Max))
	if err == nil && state.Seq != 0 {
		err = p.load(state.Seq, &p.checkpoint)
	}
	if err != nil {
		return nil, err
	}
	p.State = state
	span := headers.Span{First: p.OnlyOwn.Through + 1, Last: p.view.Head().Seq}
	since, err := first(headers.With(p.view, headers.Agent, []string{p.agent}, span), p.OnlyOwn.Events+1)
	p.hasOnlyOwn = len(since) == p.OnlyOwn.Events
	return p, err
}

// load reads an event's body. What is erased, or of the wrong type, stays zero.
func (p *past) load(seq uint64, into any) error {
	e, err := p.view.Event(seq, ledger.Bodies)
	_ = json.Unmarshal(e.Body, into)
	return err
}

func entry(eventKind string, body any) (ansdb.Entry, error) {
	text, err := rawjson.Marshal(body)
	return ansdb.Entry{Kind: eventKind, Body: json.RawMessage(text)}, err
}

// stateEntry returns the last entry of a batch that has so many before it.
func (p *past) stateEntry(c checkpoint, before int) (ansdb.Entry, error) {
	if p.hasOnlyOwn {
		c.OnlyOwn = ownBatches{Through: p.view.Head().Seq, Events: before + 1}
	}
	e, err := entry(kind.CogState, c)
	e.Subject = stateSubject
	return e, err
}

// turnBody is a turn event's body. It cites what it recalled, and copies none of it.
type turnBody struct {
	Iteration  int64     `json:"iteration"`
	Input      string    `json:"input"`
	Goal       string    `json:"goal,omitzero"`
	Trace      []Step    `json:"trace"`
	Intent     string    `json:"intent"`
	Strategy   string    `json:"strategy"`
	Confidence float64   `json:"confidence"`
	Execution  Execution `json:"execution"`
	Recalled   []uint64  `json:"recalled,omitzero"`
}

// entries returns the turn's batch. Its blocks come straight after its turn event.
func (t *Turn) entries(p *past, goal string, took time.Duration) (entries []ansdb.Entry, err error) {
	add := func(e ansdb.Entry, problem error) { entries, err = append(entries, e), errors.Join(err, problem) }
	if t.Input != "" {
		add(entry(kind.Observation, map[string]string{"text": t.Input}))
	}
	body := turnBody{t.Iteration, t.Input, goal, t.Trace, t.Intent, t.Strategy, t.Confidence, t.Execution, nil}
	for _, r := range t.Recalled {
		body.Recalled = append(body.Recalled, r.Seq)
	}
	add(entry(kind.Turn, body))
	for _, block := range t.blocks {
		add(entry(kind.Memory, block))
	}
	for _, edge := range t.Influence {
		add(entry(kind.Influence, struct {
			Iteration int64 `json:"iteration"`
			Influence
		}{t.Iteration, edge}))
	}
	add(entry(kind.Narrative, Narrative{t.Iteration, t.Intent, t.Strategy, t.CogState.RecallStrength, milliseconds(took), 0}))
	add(p.stateEntry(checkpoint{State: t.CogState, Blocks: t.Memory.Total, Recent: t.recent}, len(entries)))
	return entries, err
}
