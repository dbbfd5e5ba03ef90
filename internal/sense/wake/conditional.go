package wake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/sense/reflex"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// InjectPrefix may start an action, and is no part of it.
const InjectPrefix = "inject:"

// OnlyIf makes wakes depend on a condition over the reflexes' variables.
func (c *Composer) OnlyIf(condition string) error {
	c.condition = condition
	return reflex.Check(condition)
}

// Inject puts an action in every prompt: what the rule of that name says, whether or
// not it matches, or else the action's own text.
func (c *Composer) Inject(action string) error {
	action = strings.TrimSpace(strings.TrimPrefix(action, InjectPrefix))
	if action == "" {
		return errors.New("the action to inject is empty")
	}
	rule, ok := c.rules.Named(action)
	if !ok {
		rule = reflex.Rule{Name: InjectPrefix + action, Say: action}
	}
	c.injected = &rule
	return nil
}

func (c Composer) withInjected(matched []reflex.Rule) []reflex.Rule {
	if c.injected == nil || slices.Contains(reflex.Names(matched), c.injected.Name) {
		return matched
	}
	return append(matched, *c.injected)
}

// fill fills in the template, and adds the injected action at the end if the template left it out.
func (c Composer) fill(data Data) (string, error) {
	prompt, err := c.layout.fill(data)
	if err != nil || c.injected == nil {
		return prompt, err
	}
	// The template or stored text may have the action's words by chance, so they are
	// also counted in a prompt in which the action says nothing.
	data.Reflexes = slices.Clone(data.Reflexes)
	data.Reflexes[slices.Index(reflex.Names(data.Reflexes), c.injected.Name)].Say = ""
	silent, err := c.layout.fill(data)
	if err != nil || strings.Count(prompt, c.injected.Say) > strings.Count(silent, c.injected.Say) {
		return prompt, err
	}
	return prompt + "\n\n" + c.injected.Say, nil
}

func (c Composer) wanted(ctx context.Context, view *ledger.View, s *sensor.State, trigger string) (bool, error) {
	if c.condition == "" {
		return true, nil
	}
	return reflex.Holds(ctx, view, c.condition, Variables(s, trigger))
}

// skip records that the condition was tested, which shows that the job is alive. It
// has no session, since nothing happened in one.
func (w *Wake) skip(ctx context.Context, db *ansdb.DB, trigger string, started time.Time) error {
	w.Prompt = Prompt{Agent: w.State.Agent, Session: w.State.Session, Trigger: trigger, Mode: w.State.Mode, Reflexes: []string{}}
	w.LatencyMS = float64(time.Since(started).Microseconds()) / 1000
	body := rawjson.Builder{}.Text("trigger", trigger).Text("condition", w.Condition).Raw("latency_ms", fmt.Appendf(nil, "%.3f", w.LatencyMS))
	result, err := db.Append(ctx, []ansdb.Entry{{Kind: kind.WakeSkipped, Agent: w.Agent, Body: []byte(body.Done())}})
	if err == nil {
		w.Seq, w.recorded = result.Receipts[0].Seq, result.Receipts[0].RecordTime
	}
	return err
}

func (w *Wake) kind() string {
	if w.Woke {
		return kind.Wake
	}
	return kind.WakeSkipped
}
