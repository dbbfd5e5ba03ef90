package table

import (
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query/internal/value"
)

// folded is a row that a fold over one stream produced.
type folded[T any] struct {
	view   *ledger.View
	stream *sessions.Stream
	item   T
}

// streamScan is one scan of a table of folds, over the valid times from first to last.
type streamScan struct {
	*Request
	first, last time.Time
	trail       *sessions.Trail
	// conditions is opened by the tables that need it.
	conditions *physiology.Reader
}

// fold yields the rows of one stream.
type fold[T any] func(*streamScan, sessions.Stream) iter.Seq2[T, error]

func streamFields[T any]() fields[folded[T]] {
	return fields[folded[T]]{
		plain("agent", value.Text, "the agent", func(r *folded[T]) value.Value { return value.OfText(r.stream.Agent()) }).indexed(),
		plain("session", value.Text, "its session", func(r *folded[T]) value.Value { return value.OfText(r.stream.Session()) }).indexed(),
	}
}

// logFields returns the first columns of a fold whose rows each have an event.
func logFields[T any](event func(*T) (uint64, time.Time)) fields[folded[T]] {
	return append(fields[folded[T]]{
		plain("seq", value.Int, "its event", func(r *folded[T]) value.Value {
			seq, _ := event(&r.item)
			return seqValue(seq)
		}).indexed(),
		plain("time", value.Time, "when it happened", func(r *folded[T]) value.Value {
			_, at := event(&r.item)
			return value.OfTime(at)
		}).indexed(),
	}, streamFields[T]()...)
}

// logTable makes a table of one of the trail's folds.
func logTable[T any](t Table, rows func(*sessions.Trail, sessions.Stream, time.Time, time.Time) iter.Seq2[T, error], event func(*T) (uint64, time.Time), own ...field[folded[T]]) *Table {
	t.Key = []string{"seq"}
	return streamTable(t, append(logFields(event), own...), func(s *streamScan, stream sessions.Stream) iter.Seq2[T, error] {
		return rows(s.trail, stream, s.first, s.last)
	})
}

// streamTable makes a table that folds each stream that can have a wanted row.
func streamTable[T any](t Table, f fields[folded[T]], rows fold[T]) *Table {
	t.Columns = f.columns()
	t.Explain = func(r *Request) string { return describeStreams(&t, r) }
	t.Scan = func(r *Request) Rows {
		return func(yield func(Row, error) bool) {
			at, streams, err := findStreams(&t, r)
			if err != nil {
				yield(nil, err)
				return
			}
			scan := &streamScan{Request: r, trail: at}
			defer func() {
				if *r.Read += int64(at.Scanned()); scan.conditions != nil {
					*r.Read += int64(scan.conditions.Scanned())
				}
			}()
			scan.first, scan.last = r.span("time", r.Valid).times()
			for i := range streams {
				for item, err := range rows(scan, streams[i]) {
					if !yield(f.row(folded[T]{r.View, &streams[i], item}), err) || err != nil {
						return
					}
				}
			}
		}
	}
	return &t
}

func findStreams(t *Table, r *Request) (*sessions.Trail, []sessions.Stream, error) {
	at, err := sessions.Open(r.View, r.Seq, when.FromMicros(r.Valid.Last))
	if err != nil {
		return nil, nil, err
	}
	seqs, times := r.span("seq", Span{1, int64(r.Seq)}), r.span("time", r.Valid)
	if t.State && !times.Empty() {
		times.First = when.Min
	}
	sessions, listed := r.Texts["session"]
	if seqs.Empty() || times.Empty() || listed && len(sessions) == 0 {
		return at, nil, nil
	}
	all, err := at.Streams(sessions...)
	streams := all[:0]
	first, last := times.times()
	for _, s := range all {
		if r.allows("agent", s.Agent()) && s.MayHave(uint64(seqs.First), uint64(seqs.Last), first, last) {
			streams = append(streams, s)
		}
	}
	return at, streams, err
}

func describeStreams(t *Table, r *Request) string {
	conditions := describeListed(r, "session", "agent")
	if times := r.span("time", r.Valid); times != Always && !t.State {
		conditions = append(conditions, describeTimes(times))
	}
	if seqs := r.span("seq", Span{1, int64(r.Seq)}); seqs != (Span{1, int64(r.View.Head().Seq)}) {
		conditions = append(conditions, describeSeqs(seqs))
	}
	return describe(t.Name, "streams", conditions)
}

// SessionNames lists every value that a session column can have.
func SessionNames(view *ledger.View) ([]string, error) {
	at, err := sessions.Open(view, view.Head().Seq, when.FromMicros(when.Max))
	if err != nil {
		return nil, err
	}
	streams, err := at.Streams()
	names := make([]string, len(streams))
	for i, s := range streams {
		names[i] = s.Session()
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
