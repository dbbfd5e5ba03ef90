package ledger

import (
	"errors"
	"time"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

// A request is an operation's byte and its arguments. A reply is a status byte
// and then the results, or the error. Both sides ignore bytes after those that
// they know, and an owner may outlive an upgrade, so a later release may add
// operations, statuses and trailing fields, but must change none of these.
const (
	opHead = iota + 1
	opCommit
	opRead
	opCatchUp
	opScrub
	opDrop
	opRebuild
	opAudit
	opExtend
	opStepDown
)

const (
	statusOK = iota
	statusFailed
	statusIntegrity
	statusConflict
	statusUnexpectedSeq
	statusUnavailable
	statusStopped
	statusOutcomeUnknown
	statusNoIndex
	statusReplica
	lastStatus = iota - 1
)

// sentinel returns the error that a status stands for, if it stands for one.
func sentinel(status byte) error {
	switch status {
	case statusConflict:
		return ErrConflict
	case statusUnexpectedSeq:
		return ErrUnexpectedSeq
	case statusUnavailable:
		return index.ErrUnavailable
	case statusStopped:
		return engine.ErrStopped
	case statusOutcomeUnknown:
		return ErrOutcomeUnknown
	case statusNoIndex:
		return ErrNoIndex
	case statusReplica:
		return ErrReplica
	}
	return nil
}

// remoteError is an error as the owner worded it.
type remoteError struct {
	message string
	cause   error
}

func (e *remoteError) Error() string { return e.message }
func (e *remoteError) Unwrap() error { return e.cause }

// encodeError writes the status, a position and a message. The position is the
// seq of an IntegrityError, or one more than the index of an EntryError.
func encodeError(err error) binenc.Writer {
	if damage, ok := errors.AsType[*IntegrityError](err); ok {
		return binenc.Writer{statusIntegrity}.Uint(damage.Seq).Text(damage.Reason)
	}
	position := 0
	if refused, ok := errors.AsType[*EntryError](err); ok {
		position, err = refused.Index+1, refused.Err
	}
	status := byte(lastStatus)
	for status > statusFailed && (sentinel(status) == nil || !errors.Is(err, sentinel(status))) {
		status--
	}
	return binenc.Writer{status}.Len(position).Text(err.Error())
}

func decodeError(status byte, r *binenc.Reader) error {
	position, message := r.Uint(), r.Text()
	if status == statusIntegrity {
		return &IntegrityError{Seq: position, Reason: message}
	}
	err := &remoteError{message, sentinel(status)}
	if position > 0 {
		return &EntryError{int(position - 1), err}
	}
	return err
}

func putHead(w binenc.Writer, h Head) binenc.Writer { return w.Uint(h.Seq).Fixed(h.Hash[:]) }

func getHead(r *binenc.Reader) (h Head) {
	h.Seq = r.Uint()
	copy(h.Hash[:], r.Fixed(len(h.Hash)))
	return h
}

func putTime(w binenc.Writer, t time.Time) binenc.Writer { return w.Int(t.UnixMicro()) }

func getTime(r *binenc.Reader) time.Time { return when.FromMicros(r.Int()) }

func putOptional(w binenc.Writer, n *uint64) binenc.Writer {
	if n == nil {
		return w.Bool(false)
	}
	return w.Bool(true).Uint(*n)
}

func getOptional(r *binenc.Reader) *uint64 {
	if !r.Bool() {
		return nil
	}
	return new(r.Uint())
}

func putSpace(w binenc.Writer, s space) binenc.Writer {
	return w.Text(s.index).Uint(s.version).Uint(s.seq)
}

func getSpace(r *binenc.Reader) space { return space{r.Text(), r.Uint(), r.Uint()} }

func putRange(w binenc.Writer, r kv.Range) binenc.Writer {
	return w.Bytes(r.From).Bytes(r.To).Bool(r.To != nil).Bool(r.Reverse)
}

func getRange(r *binenc.Reader) kv.Range {
	keys := kv.Range{From: r.Bytes(), To: r.Bytes()}
	if !r.Bool() {
		keys.To = nil
	}
	keys.Reverse = r.Bool()
	return keys
}

func putPairs(w binenc.Writer, pairs []kv.Pair, more bool) binenc.Writer {
	w = w.Bool(more).Len(len(pairs))
	for _, pair := range pairs {
		w = w.Bytes(pair.Key).Bytes(pair.Value)
	}
	return w
}

func getPairs(r *binenc.Reader) (pairs []kv.Pair, more bool) {
	more, pairs = r.Bool(), make([]kv.Pair, r.Len())
	for i := range pairs {
		pairs[i] = kv.Pair{Key: r.Bytes(), Value: r.Bytes()}
	}
	return pairs, more
}

// putEvents writes events that are already chained, as pages.
func putEvents(w binenc.Writer, events []Event) binenc.Writer {
	var pairs []kv.Pair
	for _, page := range paginate(events) {
		pairs = append(pairs, kv.Pair{Key: pageKey(page[len(page)-1].Seq), Value: encodeFormat1Page(page)})
	}
	return putPairs(w, pairs, false)
}

func getEvents(r *binenc.Reader) (events []Event, err error) {
	pairs, _ := getPairs(r)
	for _, pair := range pairs {
		p, err := openPage(pair)
		if err == nil {
			err = p.decode(Whole)
		}
		if err != nil {
			return nil, err
		}
		events = append(events, p.events...)
	}
	return events, r.Err()
}

func putNames(w binenc.Writer, names []string) binenc.Writer {
	w = w.Len(len(names))
	for _, name := range names {
		w = w.Text(name)
	}
	return w
}

func getNames(r *binenc.Reader) []string {
	names := make([]string, r.Len())
	for i := range names {
		names[i] = r.Text()
	}
	return names
}

func putVersions(w binenc.Writer, versions index.Versions) binenc.Writer {
	w = w.Len(len(versions))
	for name, version := range versions {
		w = w.Text(name).Uint(version)
	}
	return w
}

func getVersions(r *binenc.Reader) index.Versions {
	versions := index.Versions{}
	for range r.Len() {
		name := r.Text()
		versions[name] = r.Uint()
	}
	return versions
}

func (d *draft) times() [3]*time.Time {
	return [...]*time.Time{&d.ValidFrom, &d.ValidTo, &d.RecordTime}
}

func putRequest(w binenc.Writer, r *request) binenc.Writer {
	w = putOptional(putOptional(w.Bool(r.backfill).Bool(r.keepFirst), r.expectHead), r.resentAfter)
	for _, list := range [][]lastEvent{r.expectStreams, r.expectSubjects} {
		w = w.Len(len(list))
		for _, e := range list {
			w = w.Text(e.agent).Text(e.name).Uint(e.seq)
		}
	}
	w = w.Len(len(r.drafts))
	for i := range r.drafts {
		d := &r.drafts[i]
		for _, text := range d.headers() {
			w = w.Text(*text)
		}
		for _, t := range d.times() {
			if w = w.Bool(!t.IsZero()); !t.IsZero() {
				w = putTime(w, *t)
			}
		}
		w = w.Fixed(d.salt[:]).Bytes(d.Body)
	}
	return w
}

func getRequest(r *binenc.Reader) *request {
	request := &request{backfill: r.Bool(), keepFirst: r.Bool(), expectHead: getOptional(r), resentAfter: getOptional(r)}
	for _, list := range []*[]lastEvent{&request.expectStreams, &request.expectSubjects} {
		for n := r.Len(); n > 0 && r.Err() == nil; n-- {
			*list = append(*list, lastEvent{r.Text(), r.Text(), r.Uint()})
		}
	}
	request.drafts = make([]draft, min(r.Len(), MaxBatchEntries+1))
	for i := range request.drafts {
		d := &request.drafts[i]
		for _, text := range d.headers() {
			*text = r.Text()
		}
		for _, t := range d.times() {
			if r.Bool() {
				*t = when.Given(getTime(r))
			}
		}
		copy(d.salt[:], r.Fixed(len(d.salt)))
		d.Body = r.Bytes()
	}
	return request
}

func putResult(w binenc.Writer, result Result) binenc.Writer {
	w = putHead(w, result.Head).Len(len(result.Receipts))
	for _, receipt := range result.Receipts {
		w = putTime(putHead(w, Head{receipt.Seq, receipt.Hash}), receipt.RecordTime).Bool(receipt.Duplicate)
	}
	return w
}

func getResult(r *binenc.Reader) Result {
	result := Result{Head: getHead(r), Receipts: make([]Receipt, r.Len())}
	for i := range result.Receipts {
		event := getHead(r)
		result.Receipts[i] = Receipt{Seq: event.Seq, Hash: event.Hash, RecordTime: getTime(r), Duplicate: r.Bool()}
		if result.Receipts[i].Duplicate {
			result.Duplicates++
		} else {
			result.Appended++
		}
	}
	return result
}

// toFormat1 rewrites pages for a client that reads no other format. It leaves one that is
// damaged as it is, for the client to report.
func toFormat1(pages []kv.Pair) {
	for i, stored := range pages {
		p, err := openPage(stored)
		if err == nil && !p.isFormat1() && p.decode(Whole) == nil {
			pages[i].Value = encodeFormat1Page(p.events)
		}
	}
}
