package facts

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// ErrNoFact says that there is nothing to correct or invalidate.
var ErrNoFact = errors.New("there is no such fact")

// Statement is something to record about a key.
type Statement struct {
	Key
	// Value is anything that encoding/json can write, a json.RawMessage included.
	// Nil is JSON's null, which is a value like any other. A retraction has none.
	Value any
	// ValidFrom defaults to the record time, and ValidTo to no end.
	ValidFrom, ValidTo time.Time
	// Supersedes makes the statement a correction of the fact with that seq. It then
	// keeps that fact's Source, Confidence and Tags, where it leaves those zero.
	Supersedes uint64
	Source     string
	Confidence *float64
	Tags       []string
	Reason     string
	// Session and ID are the event's, as in [ledger.Entry].
	Session, ID string
}

// Validate returns the reason why any ledger would refuse the statement, or nil.
func (s Statement) Validate() error {
	entry, err := s.Assertion()
	if err == nil {
		err = cmp.Or(entry.Validate(), kind.Check(entry))
	}
	return err
}

// Assertion returns the event that sets the value, to be appended with others.
func (s Statement) Assertion() (ledger.Entry, error) {
	value, err := rawjson.Marshal(s.Value)
	if err != nil {
		return ledger.Entry{}, fmt.Errorf("the value of %.60q: %w", s.Predicate, err)
	}
	return s.entry(kind.Fact, json.RawMessage(value))
}

// Retraction returns the event that clears the key over the statement's period.
func (s Statement) Retraction() (ledger.Entry, error) { return s.entry(kind.FactRetract, nil) }

func (s Statement) entry(eventKind string, value json.RawMessage) (ledger.Entry, error) {
	// encoding/json would write U+FFFD instead, which makes another key.
	if !utf8.ValidString(s.Predicate) {
		return ledger.Entry{}, errors.New("the predicate is not valid UTF-8")
	}
	body, err := rawjson.Marshal(struct {
		Predicate  string          `json:"predicate"`
		Value      json.RawMessage `json:"value,omitzero"`
		Source     string          `json:"source,omitzero"`
		Confidence *float64        `json:"confidence,omitzero"`
		Tags       []string        `json:"tags,omitzero"`
		Supersedes uint64          `json:"supersedes,omitzero"`
		Reason     string          `json:"reason,omitzero"`
	}{s.Predicate, value, s.Source, s.Confidence, s.Tags, s.Supersedes, s.Reason})
	return ledger.Entry{
		Kind: eventKind, Agent: s.Agent, Session: s.Session, Subject: s.Subject, ID: s.ID,
		ValidFrom: s.ValidFrom, ValidTo: s.ValidTo, Body: json.RawMessage(body),
	}, err
}
