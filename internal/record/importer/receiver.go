package importer

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/record/importer/otlp"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// received is the source that received events cite, in the place of a file.
const received = "otlp-receiver"

// telemetryPrefix starts the id of each event of telemetry, received or imported.
var telemetryPrefix = otlp.Format{}.Name() + ":"

// Receiver records OTLP's export requests as they come, and revises its own events when a
// later request changes their reading. It keeps nothing on disk but the ledger. It is not
// safe for concurrent use.
type Receiver struct {
	db     *ansdb.DB
	stream otlp.Stream
	// isAhead says that the stream may hold records that the ledger didn't take.
	isAhead bool
	// checked is the last seq that has been searched for an erasure.
	checked uint64
}

// NewReceiver returns a receiver that appends to db.
func NewReceiver(db *ansdb.DB) *Receiver { return &Receiver{db: db} }

// Receipt says what was wrong with a request that was recorded.
type Receipt struct {
	// Rejected counts the spans or log records that could not be kept.
	Rejected int
	// Problem is the first thing that was wrong, or "".
	Problem string
}

// Receive records a request in one atomic batch, which is synced when it returns.
func (r *Receiver) Receive(ctx context.Context, export rawjson.Value) (Receipt, error) {
	if r.isAhead {
		r.stream = otlp.Stream{}
	}
	r.isAhead = true
	receipt, err := r.receive(ctx, export)
	r.isAhead = err != nil || receipt.Rejected > 0
	return receipt, err
}

// forgetErased drops all that is held in memory if anything has been erased since the last
// request, so that no erased text is written again.
func (r *Receiver) forgetErased(view *ledger.View) error {
	head := view.Head().Seq
	if head == r.checked {
		return nil
	}
	for _, err := range headers.With(view, headers.Kind, []string{kind.Erase}, headers.Span{First: r.checked + 1, Last: head}) {
		r.stream = otlp.Stream{}
		if err != nil {
			return err
		}
	}
	r.checked = head
	return nil
}

func (r *Receiver) receive(ctx context.Context, export rawjson.Value) (Receipt, error) {
	w := newWriter(r.db, newReport())
	stored, err := w.reviser.open(ctx)
	if err != nil {
		return Receipt{}, err
	}
	d := &delivery{
		view: w.reviser.view, stored: stored, report: w.report, records: map[string]bool{},
		input: &input{path: received, absolute: received, tally: tally{Reader: otlp.Format{}.Version()}},
	}
	if err := r.forgetErased(d.view); err != nil {
		return Receipt{}, err
	}
	changes, rejected, err := r.stream.Receive(export, time.Now(), archive{d.view}, d.damaged)
	if err != nil {
		return Receipt{}, err
	}
	for _, change := range changes {
		if err := d.apply(change); err != nil {
			return Receipt{}, err
		}
	}
	// This leaves in the batch only what the ledger took.
	if _, err := w.append(revision.Allow(ctx), &d.batch); err != nil {
		return Receipt{}, err
	}
	if len(d.batch.entries) == 0 {
		// A retry may find its events written by an owner that died before it synced
		// them. An empty append syncs those, and otherwise writes nothing.
		if _, err := r.db.Append(ctx, nil); err != nil {
			return Receipt{}, err
		}
	}
	for _, entry := range d.batch.entries {
		delete(d.records, entry.ID)
	}
	receipt := Receipt{Rejected: rejected + len(d.records)}
	if len(w.report.Damaged) > 0 {
		receipt.Problem = w.report.Damaged[0].Reason
	}
	w.noteAuthors(&d.batch)
	return receipt, w.gradeSkills(ctx)
}

// delivery turns one request's changes into a batch.
type delivery struct {
	view   *ledger.View
	stored *trail.Reader
	report *Report
	input  *input
	batch  batch
	// records has the ids of the new spans and log records.
	records map[string]bool
}

func (d *delivery) damaged(reason string) { d.report.damage(d.input, 1, reason) }

// A revision can't change an event's time. So an event whose time changes is withdrawn, and
// replaced by one whose id ends in ~2, then ~3 and so on.
func nthID(id string, n int) string {
	if n == 1 {
		return id
	}
	return fmt.Sprintf("%s~%d", id, n)
}

func isReplaced(view *ledger.View, id string) (bool, error) {
	seq, err := view.SeqOfID(nthID(id, 2))
	return seq != 0, err
}

// latest returns the event that now stands for an id, and how many have.
func (d *delivery) latest(id string) (seq uint64, n int, err error) {
	for {
		next, err := d.view.SeqOfID(nthID(id, n+1))
		if err != nil || next == 0 {
			return seq, n, err
		}
		seq, n = next, n+1
	}
}

// apply adds what makes the ledger agree with a change. It leaves alone what was imported or erased.
func (d *delivery) apply(c otlp.Change) error {
	id, from := telemetryPrefix+c.ID, origin{input: d.input, line: 1}
	seq, n, err := d.latest(id)
	if err != nil {
		return err
	}
	entry := ledger.Entry{
		Kind: c.Kind, Agent: otlp.Format{}.Name(), Session: c.Session, Subject: c.Subject, ID: nthID(id, n+1),
		ValidFrom: c.Time.Truncate(time.Microsecond), Body: d.input.cite(slices.Clone(c.Body), from.line),
	}
	if seq == 0 {
		d.add(entry, from, c.IsRecord)
		return nil
	}
	recorded, err := d.view.Event(seq, ledger.Bodies)
	if err != nil || recorded.Erased || trail.OriginOf(recorded.Body).Path != received {
		return err
	}
	old, err := d.stored.Event(seq)
	if err != nil {
		return err
	}
	// The time of a value that is stored once is no reason to store it again.
	staysPut := c.Kind == kind.Other || old.ValidFrom.Equal(entry.ValidFrom)
	if c.Kind != "" && staysPut {
		old.Session = c.Session
		return d.batch.revise(d.stored, &old, revision.Correction(c.Kind, rawjson.Value(entry.Body)), from)
	}
	d.add(entry, from, false)
	if old.Kind == "" {
		return nil
	}
	return d.batch.revise(d.stored, &old, revision.Withdrawal("later telemetry changed the reading"), from)
}

func (d *delivery) add(entry ledger.Entry, from origin, isRecord bool) {
	if entry.Kind == "" {
		return
	}
	if isRecord {
		d.records[entry.ID] = true
	}
	d.batch.entries, d.batch.origins = append(d.batch.entries, entry), append(d.batch.origins, from)
}
