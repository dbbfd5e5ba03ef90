package integrity

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/ledger"
)

// Proven is an event that a proof has shown to be in a ledger.
type Proven struct {
	OK         bool        `json:"ok"`
	Origin     string      `json:"origin"`
	Size       uint64      `json:"size"`
	Seq        uint64      `json:"seq"`
	Hash       ledger.Hash `json:"hash"`
	RecordTime time.Time   `json:"record_time"`
	ValidFrom  time.Time   `json:"valid_from"`
	ValidTo    *time.Time  `json:"valid_to"`
	Kind       string      `json:"kind"`
	Agent      string      `json:"agent"`
	Session    string      `json:"session"`
	Subject    string      `json:"subject"`
	ID         string      `json:"id"`
	Backfilled bool        `json:"backfilled"`
	// Body is there only if the event came with the proof.
	Body json.RawMessage `json:"body,omitempty"`
}

// ProvenOf describes an event, and the checkpoint that has it.
func ProvenOf(e ledger.Event, c ledger.Checkpoint) Proven {
	p := Proven{true, c.Origin, c.Size, e.Seq, e.Hash, e.RecordTime, e.ValidFrom, nil, e.Kind, e.Agent, e.Session, e.Subject, e.ID, e.Backfilled, e.Body}
	if !e.ValidTo.IsZero() {
		p.ValidTo = &e.ValidTo
	}
	return p
}

// Write says what the proof shows.
func (p Proven) Write(w io.Writer, style render.Style) error {
	var out strings.Builder
	fmt.Fprintf(&out, "%s seq %d is among the %s that were signed for %s\n", style.Paint(render.Green, "ok:"), p.Seq, render.Count(p.Size, "event"), render.Safe(p.Origin))
	recorded := render.Time(p.RecordTime)
	if p.Backfilled {
		recorded += " (backfilled, so only claimed)"
	}
	for _, field := range [][2]string{
		{"kind", p.Kind}, {"agent", p.Agent}, {"session", p.Session}, {"subject", p.Subject}, {"id", p.ID},
		{"valid from", render.Time(p.ValidFrom)}, {"recorded", recorded}, {"hash", p.Hash.String()}, {"body", string(p.Body)},
	} {
		if field[1] != "" {
			fmt.Fprintf(&out, "%-11s %s\n", field[0], render.Safe(field[1]))
		}
	}
	if p.Body == nil {
		out.WriteString(style.Dim("The proof alone says nothing of the body: give the event with --event.") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
