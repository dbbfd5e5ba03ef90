package spool

// A line is an event as "ansdb append" reads it, with a checksum as its last key:
//
//	{"kind":…,"agent":…,"session":…,"id":…,"valid_from":…,"body":{…},"crc32c":"89abcdef"}
//	└──────────────────── the checksum is of these bytes ───────────┘
//
// The first release wrote no checksum, and ignores the key. A line without one is taken as it is.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

type line struct {
	Kind      string          `json:"kind"`
	Agent     string          `json:"agent"`
	Session   string          `json:"session"`
	ID        string          `json:"id"`
	ValidFrom time.Time       `json:"valid_from"`
	Body      json.RawMessage `json:"body"`
	Checksum  *string         `json:"crc32c,omitempty"`
}

// ending returns what follows the checked part of a line.
func ending(checked []byte) []byte {
	return fmt.Appendf(nil, `,"crc32c":"%08x"}`, crc32.Checksum(checked, crc32.MakeTable(crc32.Castagnoli)))
}

func writeLine(w io.Writer, e ledger.Entry) error {
	text, err := rawjson.Marshal(line{Kind: e.Kind, Agent: e.Agent, Session: e.Session, ID: e.ID, ValidFrom: e.ValidFrom, Body: e.Body})
	if err != nil {
		return err
	}
	checked := bytes.TrimSuffix(text, []byte("}"))
	_, err = fmt.Fprintf(w, "%s%s\n", checked, ending(checked))
	return err
}

func readLine(text []byte) (ledger.Entry, error) {
	text = bytes.TrimSpace(text)
	var l line
	decoder := json.NewDecoder(bytes.NewReader(text))
	// Damage to the checksum's key must not pass for a line that has none.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&l); err != nil {
		return ledger.Entry{}, fmt.Errorf("it is malformed: %w", err)
	}
	if decoder.InputOffset() != int64(len(text)) {
		return ledger.Entry{}, errors.New("it goes on after its event")
	}
	if l.Checksum != nil {
		checked := text[:max(0, len(text)-len(ending(nil)))]
		if !bytes.HasSuffix(text, ending(checked)) {
			return ledger.Entry{}, errors.New("its checksum doesn't match")
		}
	}
	entry := ledger.Entry{Kind: l.Kind, Agent: l.Agent, Session: l.Session, ID: l.ID, ValidFrom: l.ValidFrom, Body: l.Body}
	return entry, entry.Validate()
}
