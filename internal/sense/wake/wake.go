package wake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/sense/metrics"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/sys/process"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// Wake is a wake that was recorded.
type Wake struct {
	Prompt
	// Woke is false if Condition did not hold, and then there is no prompt.
	Woke      bool   `json:"woke"`
	Condition string `json:"condition,omitempty"`
	Seq       uint64 `json:"seq"`
	// LatencyMS is how long sensing and composing took.
	LatencyMS float64 `json:"latency_ms"`
	Sent      bool    `json:"sent"`
	// SendError is "" unless sending was asked for and failed.
	SendError string        `json:"send_error,omitempty"`
	State     *sensor.State `json:"sensor_state"`

	recorded time.Time
	command  string
	env      []string
}

// Wake senses, composes and records. A wake about another moment is still recorded
// as happening now.
func (c Composer) Wake(ctx context.Context, sensors sensor.Sensors, q diagnosis.Question, trigger string) (*Wake, error) {
	started := time.Now()
	state, reading, err := sensors.Sense(ctx, q)
	if err != nil {
		return nil, err
	}
	w := &Wake{State: state, Condition: c.condition}
	if w.Woke, err = c.wanted(ctx, reading.View, state, trigger); err != nil {
		return nil, err
	} else if !w.Woke {
		return w, w.skip(ctx, sensors.DB, trigger, started)
	}
	if w.Prompt, err = c.Compose(ctx, reading.View, state, trigger); err != nil {
		return nil, err
	}
	w.LatencyMS = float64(time.Since(started).Microseconds()) / 1000
	if !q.At.IsZero() {
		// The prompt may be of the past, but it goes where prompts go today.
		if reading, err = diagnosis.Read(ctx, sensors.DB, diagnosis.Question{Agent: w.Agent, Exact: true}); err != nil {
			return nil, err
		}
	}
	w.command = reading.Settings.WakeSend
	if w.env, err = sensors.Environment(w.Agent); err != nil {
		return nil, err
	}
	entry, err := w.entry(q.At)
	if err != nil {
		return nil, err
	}
	result, err := sensors.DB.Append(ctx, []ansdb.Entry{entry})
	if err != nil {
		return nil, err
	}
	w.Seq, w.recorded = result.Receipts[0].Seq, result.Receipts[0].RecordTime
	return w, nil
}

func (w *Wake) entry(at time.Time) (ansdb.Entry, error) {
	evidence, err := json.Marshal(w.State.Cited())
	body := rawjson.Builder{}.Text("trigger", w.Trigger).Text("mode", w.Mode).Raw("reflexes", rawjson.Texts(w.Reflexes)).Text("prompt", w.Text).
		Raw("latency_ms", fmt.Appendf(nil, "%.3f", w.LatencyMS)).Raw("evidence", evidence).Text("condition", w.Condition)
	if !at.IsZero() {
		body = body.Text("as_of", at.UTC().Format(time.RFC3339Nano))
	}
	return ansdb.Entry{Kind: kind.Wake, Agent: w.Agent, Session: w.Session, Body: []byte(body.Done())}, err
}

// Send pipes the prompt to the command in the setting ans.wake.send, and notes how
// that went. It fails only if it can't record that sending did.
func (w *Wake) Send(ctx context.Context, db *ansdb.DB, timeout time.Duration) error {
	err := errors.New("no command is set: ansdb config set ans.wake.send COMMAND")
	if strings.TrimSpace(w.command) != "" {
		_, err = process.Job{Command: process.Shell(w.command), Env: w.env, Input: w.Text + "\n", Timeout: timeout, Discard: true}.Run(ctx)
	}
	if err == nil {
		w.Sent = true
		return nil
	}
	w.SendError = err.Error()
	return RecordUnsent(ctx, db, w.Agent, w.Seq, "the prompt was not sent: "+w.SendError)
}

// RecordUnsent records, also after an interrupt, that what the wake or the beat at
// seq run had to say did not arrive. Cron's health check reads that.
func RecordUnsent(ctx context.Context, db *ansdb.DB, agent string, run uint64, reason string) error {
	body := rawjson.Builder{}.Raw("run", fmt.Append(nil, run)).Text("error", reason)
	if _, err := db.Append(context.WithoutCancel(ctx), []ansdb.Entry{{Kind: kind.SendFailed, Agent: agent, Body: []byte(body.Done())}}); err != nil {
		return fmt.Errorf("recording a failure to send: %w", err)
	}
	return nil
}

// Metric returns the wake as a line of a metrics file.
func (w *Wake) Metric() metrics.Metric {
	return metrics.Metric{Time: w.recorded, Seq: w.Seq, Type: w.kind(), Agent: w.Agent, Trigger: w.Trigger, Reflexes: w.Reflexes, LatencyMS: &w.LatencyMS}
}
