// Package hook records agents' hook payloads as they come, and answers them with reflexes. It
// never makes the agent wait for the store. A payload is handled by the store's background owner,
// or where there is none, in the hook's own process.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/live/adapter"
	"github.com/ansdb/ansdb/internal/live/relay"
	"github.com/ansdb/ansdb/internal/sense/reflex"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	// Patience is how long the store may take before the events go to the spool.
	Patience = 750 * time.Millisecond
	// gatePatiences is how many times as long the gate may take, since it reads the agent's log.
	gatePatiences = 4
)

// Handler handles the payloads for one store.
type Handler struct {
	Dir string
	// DB is the open store, or nil to open it for each payload.
	DB *ansdb.DB
	// Patience bounds the recording and the reflexes of one payload.
	Patience time.Duration
	// QueuesLogs says that there is or will be an owner, to import the logs of turns that end.
	QueuesLogs bool

	// importing keeps this process to one import at a time.
	importing sync.Mutex
}

// Parse decodes a call's payload.
func Parse(call relay.Call) (*adapter.Payload, error) {
	text, err := decode(call)
	if err != nil {
		return nil, err
	}
	return adapter.Parse(call.From, call.Event, text)
}

// decode returns a call's payload in UTF-8.
func decode(call relay.Call) ([]byte, error) {
	decoded, err := textio.Decode(bytes.NewReader(call.Payload))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(decoded)
	if len(call.Payload) > relay.MaxPayload {
		return nil, errors.New("the payload is over the limit of 128 MiB")
	}
	return text, err
}

// AgentOf returns the name that a payload's events go under: the sender's, unless the flag has another.
func AgentOf(p *adapter.Payload, flag string) string {
	if flag == "" || flag == adapter.Default {
		return p.From
	}
	return flag
}

// LoadRules reads a file of reflex rules, or else the work root's, if it has one.
func LoadRules(file, workRoot string) (reflex.Rules, error) {
	switch {
	case file != "":
		return reflex.Load(file)
	case workRoot == "":
		return reflex.Rules{}, nil
	}
	rules, err := reflex.Load(filepath.Join(workRoot, "config", "reflexes.yaml"))
	if errors.Is(err, os.ErrNotExist) {
		return reflex.Rules{}, nil
	}
	return rules, err
}

// Failure is the reply of a hook whose event could not be kept.
func Failure(from string, cause error) relay.Reply {
	notice := fmt.Sprintf("ansdb could not record an event: %.2000s", render.Safe(cause.Error()))
	return relay.Reply{Stdout: string(adapter.EncodeNotice(from, notice)), Stderr: "ansdb: " + render.SafeLines(cause.Error()) + "\n"}
}

// Handle records one payload, in the store or else in its spool, and returns what the hook is to print.
func (h *Handler) Handle(ctx context.Context, call relay.Call) relay.Reply {
	d := &delivery{Handler: h, call: call}
	var stdout []byte
	err := guarded(func() (err error) {
		stdout, err = d.handle(ctx)
		return err
	})
	reply := relay.Reply{Stdout: string(stdout)}
	if err != nil {
		reply = Failure(call.From, err)
	}
	reply.Stderr = strings.Join(d.progress().warnings, "") + reply.Stderr
	return reply
}

func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, which is a bug in ansdb: %v", cause)
		}
	}()
	return work()
}

// delivery is one payload on its way to the store.
type delivery struct {
	*Handler
	call    relay.Call
	event   Event
	entries []ledger.Entry
	// masked is the payload with its secrets masked, or nil if it has none.
	masked *reading
	rules  reflex.Rules

	// The work on the store may be left behind, and goes on writing to sofar.
	mu    sync.Mutex
	sofar progress
}

// progress is how far the work on the store has got.
type progress struct {
	isRecorded, isGating bool
	reply                adapter.Reply
	// warnings tell of trouble that lost nothing.
	warnings []string
}

func (d *delivery) advance(change func(*progress)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.sofar)
}

func (d *delivery) progress() progress {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.sofar
}

func (d *delivery) warn(message string) {
	d.advance(func(p *progress) { p.warnings = append(p.warnings, "warning: "+render.SafeLines(message)+"\n") })
}

// handle fails only if the event could not be kept.
func (d *delivery) handle(ctx context.Context) ([]byte, error) {
	text, err := decode(d.call)
	if err != nil {
		return nil, err
	}
	p, err := adapter.Parse(d.call.From, d.call.Event, text)
	if err != nil {
		return nil, err
	}
	d.event = Event{Payload: p, Agent: AgentOf(p, d.call.Agent)}
	d.entries = p.Entries(d.event.Agent, d.call.Time)
	for _, entry := range d.entries {
		if err := entry.Validate(); err != nil {
			return nil, err
		}
	}
	d.masked, err = d.readMasked(text)
	if err != nil {
		return nil, err
	}
	// Bad rules must not cost the record.
	var complaint string
	d.rules, err = LoadRules(d.call.Rules, d.call.WorkRoot)
	if err != nil {
		d.rules, complaint = reflex.Rules{}, "no rules are applied: "+err.Error()
		d.warn(complaint)
	}
	sofar, err := d.work(ctx)
	switch {
	case !sofar.isRecorded:
		lasting, err := d.spool(err)
		if err != nil {
			return nil, err
		}
		complaint = cmp.Or(lasting, complaint)
	case err != nil:
		d.warn("the event was recorded, but its reflexes may have been skipped: " + err.Error())
	}
	d.queueLog()
	// Lasting trouble needs the user, but not at every tool call.
	if complaint != "" && (p.Event == adapter.UserPromptSubmit || p.Event == adapter.SessionStart) {
		sofar.reply.Notice = "ansdb: " + complaint
	}
	return p.Encode(sofar.reply), nil
}

// work does what needs the store, and gives up when that takes too long.
func (d *delivery) work(ctx context.Context) (progress, error) {
	long, stopLong := context.WithTimeout(ctx, gatePatiences*d.Patience)
	defer stopLong()
	short, stopShort := context.WithTimeout(waiting.With(long, waiting.Never), d.Patience)
	defer stopShort()
	// Opening Pebble can't be cancelled, so the work may be left behind. That is no
	// worse than a kill, which the store survives.
	done := make(chan error, 1)
	go func() { done <- guarded(func() error { return d.withStore(short, long) }) }()
	for _, limit := range []context.Context{short, long} {
		select {
		case err := <-done:
			return d.progress(), err
		case <-limit.Done():
		}
		if !d.progress().isGating {
			break
		}
	}
	return d.progress(), short.Err()
}

func (d *delivery) withStore(short, long context.Context) (err error) {
	db := d.DB
	if db == nil {
		db, err = ansdb.Open(short, d.Dir, ansdb.OnWarning(d.warn))
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, db.Close()) }()
	} else if err := spool.Drain(short, d.Dir, db); err != nil {
		d.warn("events that the hook spooled were not all taken in: " + err.Error())
	}
	var result ledger.Result
	stored := d.toStore(short, db)
	entries := stored.entries
	if len(entries) > 0 {
		result, err = spool.Append(short, db, entries)
	}
	if err != nil {
		return err
	}
	d.advance(func(p *progress) { p.isRecorded = true })
	if len(entries) == 0 || result.Receipts[len(entries)-1].Duplicate {
		return nil
	}
	e := d.event
	e.Payload, e.Seq = stored.payload, result.Receipts[len(entries)-1].Seq
	if e.Event == adapter.Stop {
		return d.gate(short, long, db)
	}
	return d.react(short, db, e)
}

func (d *delivery) react(ctx context.Context, db *ansdb.DB, e Event) error {
	fired, err := Route(ctx, db, e, d.rules)
	if len(fired.Names) == 0 || !e.TakesContext() {
		return err
	}
	d.advance(func(p *progress) { p.reply = adapter.Reply{Context: fired.Prompt(), Ask: fired.ask} })
	body := fired.body(e.Event, time.Since(d.call.Time)).Done()
	_, recordErr := db.Append(ctx, []ledger.Entry{{Kind: kind.Reflex, Agent: e.Agent, Session: e.Session, Body: []byte(body)}})
	return errors.Join(err, recordErr)
}

// spool keeps what the store didn't take, unless the folder is no store's. It
// complains of any cause but slowness.
func (d *delivery) spool(cause error) (complaint string, err error) {
	isSlow := errors.Is(cause, context.DeadlineExceeded) || errors.Is(cause, context.Canceled)
	if _, err := os.Stat(filepath.Join(d.Dir, "LOCK")); err != nil && !isSlow {
		return "", cause
	}
	if err := spool.Put(d.Dir, d.toSpool()); err != nil {
		return "", fmt.Errorf("%w; and the spool: %w", cause, err)
	}
	complaint = fmt.Sprintf("events wait in %s for the next command, because", filepath.Join(d.Dir, spool.Folder))
	if isSlow {
		d.warn(complaint + " the store didn't answer in time")
		return "", nil
	}
	complaint += " " + cause.Error()
	d.warn(complaint)
	return complaint, nil
}
