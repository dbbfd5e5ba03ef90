// Package hook records Claude Code's hook payloads as they come, and answers them
// with reflexes. It never makes the agent wait for the store.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer/claudecode"
	"github.com/ansdb/ansdb/internal/sense/reflex"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	// Patience is how long the store may take before the events go to the spool.
	Patience = 750 * time.Millisecond
	// maxPayload has room for a body's input and its output.
	maxPayload = 2 * ledger.MaxBodyBytes
)

// Options configures Run.
type Options struct {
	Dir, Agent string
	Rules      reflex.Rules
	// Complaint is for the user, who is told at the start of a session and at each prompt.
	Complaint string
	// Patience bounds the whole run, after the payload has been read.
	Patience time.Duration
	// Warn is told of trouble that lost nothing.
	Warn func(string)
}

// Reply is what the hook prints, unless it is zero.
type Reply struct {
	// SystemMessage is for the user, and the rest for the model.
	SystemMessage string  `json:"systemMessage,omitempty"`
	Output        *Output `json:"hookSpecificOutput,omitempty"`
}

// Output is a reply to one event.
type Output struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext,omitempty"`
	// Decision is "ask" when the breaker trips.
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// ReadPayload reads and parses a payload.
func ReadPayload(in io.Reader) (*claudecode.Payload, error) {
	decoded, err := textio.Decode(in)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(decoded, maxPayload+1))
	if err != nil {
		return nil, err
	} else if len(text) > maxPayload {
		return nil, errors.New("the payload is over the limit of 128 MiB")
	}
	return claudecode.ParsePayload(text)
}

// progress is how far the work on the store has got.
type progress struct {
	sync.Mutex
	recorded bool
	output   *Output
}

// Run records one payload, in the store or else in its spool, and returns the
// reply. An error means that the event could not be kept.
func Run(ctx context.Context, in io.Reader, o Options) (reply Reply, err error) {
	p, err := ReadPayload(in)
	if err != nil {
		return reply, err
	}
	now := time.Now()
	entries := p.Entries(o.Agent, now)
	for _, entry := range entries {
		if err := entry.Validate(); err != nil {
			return reply, err
		}
	}
	ctx, stop := context.WithTimeout(waiting.With(ctx, waiting.Never), o.Patience)
	defer stop()
	var so progress
	// Opening Pebble can't be cancelled, so the work may be left behind. That is no
	// worse than a kill, which the store survives.
	done := make(chan error, 1)
	go func() { done <- o.record(ctx, p, entries, now, &so) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	so.Lock()
	defer so.Unlock()
	reply.Output = so.output
	if so.recorded && err != nil {
		o.Warn("the event was recorded, but its reflexes may have been skipped: " + err.Error())
	}
	if !so.recorded {
		if o.Complaint, err = o.spool(entries, err); err != nil {
			return reply, err
		}
	}
	// Lasting trouble needs the user, but not at every tool call.
	if o.Complaint != "" && (p.Event == claudecode.UserPromptSubmit || p.Event == claudecode.SessionStart) {
		reply.SystemMessage = "ansdb: " + o.Complaint
	}
	return reply, nil
}

func (o Options) record(ctx context.Context, p *claudecode.Payload, entries []ledger.Entry, now time.Time, so *progress) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, which is a bug in ansdb: %v", cause)
		}
	}()
	db, err := ansdb.Open(ctx, o.Dir, ansdb.OnWarning(o.Warn))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	result, err := spool.Append(ctx, db, entries)
	if err != nil {
		return err
	}
	so.Lock()
	so.recorded = true
	so.Unlock()
	own := result.Receipts[len(entries)-1]
	if own.Duplicate {
		return nil
	}
	fired, err := Route(ctx, db, Event{Payload: p, Agent: o.Agent, Seq: own.Seq}, o.Rules)
	output := fired.output(p.Event)
	if output == nil {
		return err
	}
	so.Lock()
	so.output = output
	so.Unlock()
	_, recordErr := db.Append(ctx, []ledger.Entry{{Kind: kind.Reflex, Agent: o.Agent, Session: p.Session, Body: fired.body(p.Event, time.Since(now))}})
	return errors.Join(err, recordErr)
}

// spool keeps what the store didn't take, unless the folder is no store's. It
// complains of any cause but slowness.
func (o Options) spool(entries []ledger.Entry, cause error) (complaint string, err error) {
	slow := errors.Is(cause, context.DeadlineExceeded) || errors.Is(cause, context.Canceled)
	if _, err := os.Stat(filepath.Join(o.Dir, "LOCK")); err != nil && !slow {
		return "", cause
	} else if err := spool.Put(o.Dir, entries); err != nil {
		return "", fmt.Errorf("%w; and the spool: %w", cause, err)
	}
	complaint = fmt.Sprintf("events wait in %s for the next command, because", filepath.Join(o.Dir, spool.Folder))
	if slow {
		o.Warn(complaint + " the store didn't answer in time")
		return o.Complaint, nil
	}
	complaint += " " + cause.Error()
	o.Warn(complaint)
	return complaint, nil
}
