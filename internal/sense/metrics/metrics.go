// Package metrics counts and times wakes, reflexes and other runs, from the ledger
// or from a JSON Lines file that mirrors it.
package metrics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Metric is one thing that ran.
type Metric struct {
	Time     time.Time `json:"time"`
	Seq      uint64    `json:"seq"`
	Type     string    `json:"type"`
	Agent    string    `json:"agent,omitempty"`
	Name     string    `json:"name,omitempty"`
	Trigger  string    `json:"trigger,omitempty"`
	Reflexes []string  `json:"reflexes,omitempty"`
	// LatencyMS is nil if it was not timed.
	LatencyMS *float64 `json:"latency_ms,omitempty"`
}

// Check returns what is wrong with a metric that is to be recorded.
func (m Metric) Check() error {
	if m.Type == "" {
		return errors.New("the type is empty")
	} else if ms := m.LatencyMS; ms != nil && (*ms < 0 || math.IsNaN(*ms) || math.IsInf(*ms, 0)) {
		return fmt.Errorf("the latency must be a number of milliseconds from 0, not %v", *ms)
	}
	return nil
}

// Record appends a metric event, and returns the metric with its seq and time.
func Record(ctx context.Context, db *ansdb.DB, m Metric) (Metric, error) {
	if err := m.Check(); err != nil {
		return m, err
	}
	body := rawjson.Builder{}.Text("type", m.Type).Text("name", m.Name).Text("trigger", m.Trigger)
	if m.LatencyMS != nil {
		body = body.Raw("latency_ms", fmt.Append(nil, *m.LatencyMS))
	}
	result, err := db.Append(ctx, []ansdb.Entry{{Kind: kind.Metric, Agent: m.Agent, Body: []byte(body.Done())}})
	if err == nil {
		m.Seq, m.Time = result.Receipts[0].Seq, result.Receipts[0].RecordTime
	}
	return m, err
}

// FromLedger reports on the wakes, reflexes, cron runs and metrics of an agent, or of all if it is "".
func FromLedger(ctx context.Context, db *ansdb.DB, agent string) (*Report, error) {
	view, err := db.View(ctx)
	if err != nil {
		return nil, err
	}
	r := newReport(agent)
	for seq, err := range headers.With(view, headers.Kind, []string{kind.Wake, kind.WakeSkipped, kind.Reflex, kind.CronRun, kind.Metric}, headers.Span{First: 1, Last: view.Head().Seq}) {
		var e ledger.Event
		if err == nil {
			e, err = view.Event(seq, ledger.Bodies)
		}
		if err != nil {
			return nil, err
		}
		m := decode(rawjson.Value(e.Body))
		m.Agent = e.Agent
		if e.Kind == kind.CronRun {
			m.Type = "cron"
		} else if e.Kind != kind.Metric {
			m.Type = e.Kind
		}
		r.add(m)
	}
	return r.finish(), nil
}

// decode reads what a report needs from an event's body or a file's line.
func decode(v rawjson.Value) Metric {
	m := Metric{Type: v.Get("type").Text(), Agent: v.Get("agent").Text(), Name: v.Get("name").Text(), Trigger: cmp.Or(v.Get("trigger").Text(), v.Get("event").Text())}
	for _, name := range v.Get("reflexes").Elements() {
		m.Reflexes = append(m.Reflexes, name.Display())
	}
	if ms, ok := v.Get("latency_ms").Float(); ok && ms >= 0 {
		m.LatencyMS = &ms
	}
	return m
}
