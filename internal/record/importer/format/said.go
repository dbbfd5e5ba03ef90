package format

import (
	"bytes"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// GateOpening starts the reason with which the gate sends an agent back. Several agents
// hand that to the model as a prompt, and nothing else tells it from a person's.
const GateOpening = "ansdb: the record of this session"

// Said is a text, and who said it.
type Said struct {
	// Kind is one of the ledger's kinds, Brief or Summary.
	Kind              string
	Text, Attachments rawjson.Value
}

// Event returns the ledger's kind for the text, and its body, left open.
func (s Said) Event() (string, rawjson.Builder) {
	body := Sized(s.Text).Raw("text", s.Text).Raw("attachments", s.Attachments)
	switch {
	case s.Kind == Brief:
		return kind.Observation, body.Text("role", "system")
	case s.Kind == Summary:
		return kind.System, body.Text("type", Summary)
	case s.Kind == kind.Observation && bytes.HasPrefix(s.Text, []byte(`"`+GateOpening)):
		return kind.System, body
	}
	return s.Kind, body
}
