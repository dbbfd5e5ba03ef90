package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/sys/parallel"
	"github.com/ansdb/ansdb/internal/sys/socket"
)

// Receipt identifies the event that stands for an entry.
type Receipt struct {
	Seq        uint64
	Hash       Hash
	RecordTime time.Time
	// Duplicate says that the entry's ID was already there, with this event.
	Duplicate bool
}

// Result is the outcome of one append.
type Result struct {
	Appended, Duplicates int
	// Head is the ledger's head just after this batch.
	Head Head
	// Receipts has one receipt for each entry, in order.
	Receipts []Receipt
}

// AppendOption changes how [Ledger.Append] treats a batch.
type AppendOption func(*request)

// ExpectSeq appends only if the ledger's head is seq, and otherwise fails with
// [ErrUnexpectedSeq].
func ExpectSeq(seq uint64) AppendOption { return func(r *request) { r.expectHead = &seq } }

// ExpectStream appends only if the last event of that agent and session is seq,
// or 0 if they have none, and otherwise fails with [ErrUnexpectedSeq].
func ExpectStream(agent, session string, seq uint64) AppendOption {
	return func(r *request) { r.expectStreams = append(r.expectStreams, lastEvent{agent, session, seq}) }
}

// ExpectSubject appends only if no event of that agent and subject follows seq,
// and otherwise fails with [ErrUnexpectedSeq]. It reads the headers after seq, so
// seq should be a recent head.
func ExpectSubject(agent, subject string, seq uint64) AppendOption {
	return func(r *request) { r.expectSubjects = append(r.expectSubjects, lastEvent{agent, subject, seq}) }
}

// Backfill lets entries give their own RecordTime, to migrate history. It must
// be neither before the head's nor in the future, and the events are flagged.
func Backfill() AppendOption { return func(r *request) { r.backfill = true } }

// KeepFirst counts an entry whose ID is taken as a duplicate, whatever its content.
func KeepFirst() AppendOption { return func(r *request) { r.keepFirst = true } }

// request is one atomic batch on its way to the store.
type request struct {
	drafts         []draft
	expectHead     *uint64
	expectStreams  []lastEvent
	expectSubjects []lastEvent
	backfill       bool
	keepFirst      bool
	// resentAfter is set when an earlier attempt's reply was lost. If that attempt
	// was committed, its events follow this seq, and have these drafts' salts.
	resentAfter *uint64
}

// lastEvent is what an appender last saw of an agent's session, or of its subject.
type lastEvent struct {
	agent, name string
	seq         uint64
}

// draft is an entry with its salt. The appender picks the salt, which is random
// and commits with the event, so it also serves as the retry token.
type draft struct {
	Entry
	salt   salt
	digest Hash
}

// emptyBody is the body of an entry that gives none.
const emptyBody = "{}"

func (d *draft) body() []byte {
	if len(d.Body) == 0 {
		return []byte(emptyBody)
	}
	return d.Body
}

// Append adds the entries as one atomic batch: all of them, or none. Success
// means that they are synced to disk. Concurrent appends share a sync.
//
// An entry whose ID is already in the ledger adds no event. It is a duplicate if
// the fields that it gives equal that event's, and otherwise an [ErrConflict].
// A refused entry is reported as an [*EntryError]. If the batch was sent and no
// answer came, as when ctx ends first, or if writing it failed, the error is
// [ErrOutcomeUnknown].
func (l *Ledger) Append(ctx context.Context, entries []Entry, options ...AppendOption) (Result, error) {
	r, err := newRequest(entries, options, revision.Allowed(ctx))
	if err != nil {
		return Result{}, err
	}
	return l.send(ctx, r)
}

// send commits a request exactly once, whoever owns the store by then.
func (l *Ledger) send(ctx context.Context, r *request) (Result, error) {
	var (
		result     Result
		unanswered bool
	)
	err := l.with(ctx, func(b backend) (err error) {
		before := l.seen.Load()
		result, err = b.commit(ctx, r)
		unanswered = isGone(err) || errors.Is(err, socket.ErrSilent) || ctx.Err() != nil && errors.Is(err, ctx.Err())
		if isGone(err) && r.resentAfter == nil {
			r.resentAfter = &before
		}
		return err
	})
	if unanswered {
		return Result{}, fmt.Errorf("%w; %w", err, ErrOutcomeUnknown)
	}
	l.see(result.Head.Seq)
	if err == nil && result.Appended > 0 {
		l.warnIfAhead(result)
		l.indexLater(ctx, r, result.Head.Seq)
	}
	return result, err
}

func newRequest(entries []Entry, options []AppendOption, mayRevise bool) (*request, error) {
	r := &request{drafts: make([]draft, len(entries))}
	for _, option := range options {
		option(r)
	}
	salts := make([]byte, len(entries)*len(salt{}))
	_, _ = rand.Read(salts) // It never fails.
	for i, entry := range entries {
		if err := entry.checkKind(); err != nil && (!mayRevise || entry.Kind != revision.Kind) {
			return nil, &EntryError{i, err}
		}
		r.drafts[i] = draft{Entry: entry, salt: salt(salts[i*len(salt{}):])}
	}
	return r, r.prepare()
}

// prepare does all that needs no lock: it checks and digests the drafts.
func (r *request) prepare() error {
	if len(r.drafts) > MaxBatchEntries {
		return fmt.Errorf("a batch of %d entries is over the limit of 10,000", len(r.drafts))
	}
	err := parallel.Each(len(r.drafts), 128, func(i int) error {
		d := &r.drafts[i]
		if err := d.normalize(); err != nil {
			return &EntryError{i, err}
		}
		if !d.RecordTime.IsZero() && !r.backfill {
			return &EntryError{i, errors.New("record_time is assigned by the ledger: leave it out, or backfill (--backfill) to migrate history")}
		}
		d.digest = digestOf(&d.salt, d.body())
		return nil
	})
	if size := r.size(); err == nil && size > MaxBatchBytes {
		return fmt.Errorf("a batch of %d bytes is over the limit of 256 MiB", size)
	}
	return err
}

func (r *request) size() (bytes int) {
	for i := range r.drafts {
		bytes += len(r.drafts[i].Body)
	}
	return bytes
}
