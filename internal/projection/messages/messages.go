// Package messages lists what was said, by and to an agent.
package messages

import (
	"iter"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/kind"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Tables: []func() *table.Table{messagesTable}}

// Message is something that was said. Its text is in its event's body.
type Message struct {
	Seq  uint64
	Time time.Time
	// Role is "user", "agent" or "system".
	Role string
}

// Of yields a stream's messages from first to last, both included.
func Of(t *streams.Trail, s streams.Stream, first, last time.Time) iter.Seq2[Message, error] {
	return streams.Pick(t, s, first, last, func(step *trail.Step) (Message, bool, error) {
		role := roleOf(step)
		return Message{step.Seq, when.FromMicros(step.Time), role}, role != "", nil
	})
}

func roleOf(step *trail.Step) string {
	switch {
	case step.Code == trail.System, step.Name == "system" && (step.Code == trail.Observation || step.Code == trail.Message):
		return "system"
	case step.Code == trail.Observation:
		return "user"
	case step.Code == trail.Message:
		return "agent"
	}
	return ""
}

var messagesTable = sync.OnceValue(func() *table.Table {
	seq := func(m *Message) uint64 { return m.Seq }
	return streams.LogTable(
		table.Table{Name: "messages", Doc: "What was said, by and to an agent.", Settled: true, Kinds: []string{kind.Observation, kind.Message, kind.System}},
		Of, func(m *Message) (uint64, time.Time) { return m.Seq, m.Time },
		table.Plain("role", value.Text, "user, agent or system", func(r *streams.Row[Message]) value.Value { return value.OfText(r.Item.Role) }),
		streams.BodyText("text", "what was said", seq),
		streams.BodyText("source", table.SourceDoc, seq),
	)
})
