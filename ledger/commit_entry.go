package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
)

// The ledger's limits. A body may also nest at most 1,000 deep.
const (
	// MaxBodyBytes is the size of a body, after white space is removed.
	MaxBodyBytes = 64 << 20
	// MaxHeaderBytes is the size of each of kind, agent, session, subject and id.
	MaxHeaderBytes = 4 << 10
	// MaxBatchEntries is the number of entries in one atomic batch.
	MaxBatchEntries = 10_000
	// MaxBatchBytes is the size of one atomic batch's bodies together.
	MaxBatchBytes = 256 << 20
)

const (
	kindErase      = "erase"
	reservedPrefix = "ans."
)

// Entry is an event to append. Only Kind is required: a zero field is one that
// was not given. Times are cut to microseconds, so the first instant of the year
// 1, which is Go's zero time, is given by adding a nanosecond to it.
type Entry struct {
	// Kind says what the body means. "erase", and kinds that start with "ans.",
	// are reserved.
	Kind string
	// Agent and Session name the stream. No session means the agent as a whole.
	Agent, Session string
	// Subject is what the event is about. Like the other headers it can never be
	// erased, so keep content out of it.
	Subject string
	// ID makes the append idempotent. It is unique in the ledger for ever.
	ID string
	// ValidFrom defaults to the record time, and ValidTo to no end.
	ValidFrom, ValidTo time.Time
	// RecordTime may be given only with [Backfill].
	RecordTime time.Time
	// Body is any JSON value, by default {}. White space between its tokens is
	// removed, and every other byte is kept.
	Body json.RawMessage
}

// Validate returns the reason why any ledger would refuse the entry, or nil.
func (e Entry) Validate() error {
	if err := e.checkKind(); err != nil {
		return err
	}
	return e.normalize()
}

func (e *Entry) headers() [5]*string {
	return [...]*string{&e.Kind, &e.Agent, &e.Session, &e.Subject, &e.ID}
}

// checkKind is apart from normalize because the store's owner doesn't run it:
// a later release must be able to append its own kinds through this one.
func (e *Entry) checkKind() error {
	switch {
	case e.Kind == kindErase:
		return errors.New(`the kind "erase" is written only by the ledger itself`)
	case strings.HasPrefix(e.Kind, reservedPrefix):
		return fmt.Errorf("kinds that start with %q are reserved for ansdb: choose another name for %.60q", reservedPrefix, e.Kind)
	}
	return nil
}

// normalize checks the entry, and removes the white space from its body.
func (e *Entry) normalize() error {
	if e.Kind == "" {
		return errors.New("kind is required")
	}
	for i, text := range e.headers() {
		if err := checkHeader(headerNames[i], *text); err != nil {
			return err
		}
	}
	for i, t := range [...]time.Time{e.ValidFrom, e.ValidTo, e.RecordTime} {
		if !t.IsZero() && !when.InRange(t) {
			return fmt.Errorf("%s is outside the years 0001 to 9999", [...]string{"valid_from", "valid_to", "record_time"}[i])
		}
	}
	if !e.ValidFrom.IsZero() {
		if err := checkPeriod(e.ValidFrom, e.ValidTo); err != nil {
			return err
		}
	}
	if len(e.Body) == 0 {
		return nil
	}
	body, err := rawjson.Clean(e.Body, rawjson.MaxDepth)
	if err != nil {
		return fmt.Errorf("body: %w", err)
	}
	e.Body = json.RawMessage(body)
	return checkBodySize(body)
}

func checkHeader(name, text string) error {
	switch {
	case len(text) > MaxHeaderBytes:
		return fmt.Errorf("%s is %d bytes, over the limit of 4 KiB", name, len(text))
	case !utf8.ValidString(text):
		return fmt.Errorf("%s is not valid UTF-8", name)
	}
	return nil
}

func checkBodySize(body []byte) error {
	if len(body) > MaxBodyBytes {
		return fmt.Errorf("body is %d bytes, over the limit of 64 MiB", len(body))
	}
	return nil
}

func checkPeriod(from, to time.Time) error {
	if !to.IsZero() && to.UnixMicro() <= from.UnixMicro() {
		return fmt.Errorf("the valid period is empty or inverted: valid_to (%s) must be after valid_from (%s)",
			when.Format(cut(to)), when.Format(cut(from)))
	}
	return nil
}

func cut(t time.Time) time.Time { return when.FromMicros(t.UnixMicro()) }
