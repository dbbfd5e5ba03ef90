// Package headers finds events by their kind, agent, session, subject or valid
// time, without reading any others.
package headers

import (
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/ledger"
)

// Field is a header that events can be found by.
type Field byte

// The fields. Each is also its posting lists' first byte.
const (
	Kind    Field = 'k'
	Agent   Field = 'a'
	Session Field = 's'
	Subject Field = 'u'

	timeFamily = 't'
	// bucketBits puts about four and a half minutes of valid time in one term.
	// Each posting notes its event's offset in the bucket.
	bucketBits = 28
)

// Span is the seqs from First to Last, in ascending order unless Reverse.
type Span struct {
	First, Last uint64
	Reverse     bool
}

// Indexer is for package projections, which registers it.
func Indexer() index.Indexer[*ledger.Event] {
	return index.Indexer[*ledger.Event]{Name: "headers", Version: 1, Index: func(e *ledger.Event, w *index.Writer) error {
		var space [128]byte
		post := func(field Field, text string) {
			if text != "" {
				w.Post(kv.AppendText(append(space[:0], byte(field)), text), e.Seq, 0)
			}
		}
		post(Kind, e.Kind)
		post(Agent, e.Agent)
		post(Session, e.Session)
		post(Subject, e.Subject)
		micros := e.ValidFrom.UnixMicro()
		w.Post(bucket(micros), e.Seq, micros&(1<<bucketBits-1))
		return nil
	}}
}

func bucket(micros int64) kv.Key { return kv.Tag(timeFamily).Int(micros >> bucketBits) }

// With yields the seqs in span whose field is one of values. An empty header is
// not indexed, so "" finds nothing.
func With(view *ledger.View, field Field, values []string, span Span) iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		reader, err := view.Index(Indexer())
		if err != nil {
			yield(0, err)
			return
		}
		posted := func(value string) iter.Seq2[uint64, error] {
			return index.Seqs(reader, kv.Tag(byte(field)).Text(value), span.First, min(span.Last, view.Head().Seq), span.Reverse)
		}
		if len(values) == 1 {
			posted(values[0])(yield)
			return
		}
		var seqs []uint64
		for _, value := range values {
			for seq, err := range posted(value) {
				if err != nil {
					yield(0, err)
					return
				}
				seqs = append(seqs, seq)
			}
		}
		inOrder(seqs, span, yield)
	}
}

// WithID yields the seqs in span of the events that have those ids.
func WithID(view *ledger.View, ids []string, span Span) iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		var seqs []uint64
		for _, id := range ids {
			seq, err := view.SeqOfID(id)
			if err != nil {
				yield(0, err)
				return
			}
			if max(span.First, 1) <= seq && seq <= span.Last {
				seqs = append(seqs, seq)
			}
		}
		inOrder(seqs, span, yield)
	}
}

// During yields the seqs in span whose valid_from is from first to last, both
// included. It holds eight bytes for each.
func During(view *ledger.View, first, last time.Time, span Span) iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		seqs, err := during(view, first.UnixMicro(), last.UnixMicro(), span)
		if err != nil {
			yield(0, err)
			return
		}
		inOrder(seqs, span, yield)
	}
}

func during(view *ledger.View, first, last int64, span Span) (seqs []uint64, err error) {
	reader, err := view.Index(Indexer())
	if err != nil {
		return nil, err
	}
	span.Last = min(span.Last, view.Head().Seq)
	var postings []index.Posting
	for pair, err := range kv.Scan(reader, kv.Range{From: bucket(first), To: bucket(last).End()}) {
		if err == nil {
			postings, err = index.AppendPostings(postings[:0], pair.Value)
		}
		if err != nil {
			return nil, err
		}
		number, _ := pair.Key[1:].CutInt()
		for _, p := range postings {
			if micros := number<<bucketBits + p.Note; first <= micros && micros <= last && span.First <= p.Seq && p.Seq <= span.Last {
				seqs = append(seqs, p.Seq)
			}
		}
	}
	return seqs, nil
}

func inOrder(seqs []uint64, span Span, yield func(uint64, error) bool) {
	slices.Sort(seqs)
	seqs = slices.Compact(seqs)
	if span.Reverse {
		slices.Reverse(seqs)
	}
	for _, seq := range seqs {
		if !yield(seq, nil) {
			return
		}
	}
}
