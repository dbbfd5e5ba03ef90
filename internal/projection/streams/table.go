package streams

import (
	"iter"
	"time"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Row is a row that a fold over one stream produced.
type Row[T any] struct {
	Item   T
	trail  *Trail
	stream *Stream
}

// Scan is one scan of a table of folds, over the valid times from First to Last.
type Scan struct {
	*table.Request
	First, Last time.Time
	Trail       *Trail
}

// Fold yields the rows of one stream.
type Fold[T any] func(*Scan, Stream) iter.Seq2[T, error]

// Column makes a column of a row's item.
func Column[T any](name string, kind value.Kind, doc string, get func(*T) value.Value) table.Field[Row[T]] {
	return table.Plain(name, kind, doc, func(r *Row[T]) value.Value { return get(&r.Item) })
}

// Text makes a text column of a row's item, which is NULL where the text is empty.
func Text[T any](name, doc string, get func(*T) string) table.Field[Row[T]] {
	return Column(name, value.Text, doc, func(item *T) value.Value { return value.OfTextOrNull(get(item)) })
}

// BodyText makes a column that shows a key of the body of the row's own event.
func BodyText[T any](key, doc string, seq func(*T) uint64) table.Field[Row[T]] {
	return table.Lazy(key, value.Text, doc, func(r *Row[T]) (value.Value, error) {
		body, err := r.trail.Reader.Body(seq(&r.Item))
		if member := body.Get(key); member.Given() {
			return value.OfText(member.Display()), nil
		}
		return value.Value{}, err
	})
}

// Fields returns the columns agent and session.
func Fields[T any]() table.Fields[Row[T]] {
	return table.Fields[Row[T]]{
		table.Plain("agent", value.Text, "the agent", func(r *Row[T]) value.Value { return value.OfText(r.stream.Agent()) }).WithIndex(),
		table.Plain("session", value.Text, "its session", func(r *Row[T]) value.Value { return value.OfText(r.stream.Session()) }).WithIndex(),
	}
}

// LogFields returns the first columns of a fold whose rows each have an event.
func LogFields[T any](event func(*T) (uint64, time.Time)) table.Fields[Row[T]] {
	return append(table.Fields[Row[T]]{
		Column("seq", value.Int, "its event", func(item *T) value.Value {
			seq, _ := event(item)
			return value.OfSeq(seq)
		}).WithIndex(),
		Column("time", value.Time, "when it happened", func(item *T) value.Value {
			_, at := event(item)
			return value.OfTime(at)
		}).WithIndex(),
	}, Fields[T]()...)
}

// LogTable makes a table whose rows each have an event of their own.
func LogTable[T any](t table.Table, rows func(*Trail, Stream, time.Time, time.Time) iter.Seq2[T, error], event func(*T) (uint64, time.Time), own ...table.Field[Row[T]]) *table.Table {
	t.Key = []string{"seq"}
	return Table(t, append(LogFields(event), own...), func(s *Scan, stream Stream) iter.Seq2[T, error] {
		return rows(s.Trail, stream, s.First, s.Last)
	})
}

// Table makes a table that folds each stream that can have a wanted row.
func Table[T any](t table.Table, f table.Fields[Row[T]], rows Fold[T]) *table.Table {
	t.Columns = f.Columns()
	t.Explain = func(r *table.Request) string { return describeStreams(&t, r) }
	t.Scan = func(r *table.Request) table.Rows {
		return func(yield func(table.Row, error) bool) {
			at, streams, err := findStreams(&t, r)
			if err != nil {
				yield(nil, err)
				return
			}
			defer func() { *r.Read += int64(at.Scanned()) }()
			scan := &Scan{Request: r, Trail: at}
			scan.First, scan.Last = r.SpanOf("time", r.Valid).Times()
			for i := range streams {
				for item, err := range rows(scan, streams[i]) {
					if !yield(f.Row(Row[T]{item, at, &streams[i]}), err) || err != nil {
						return
					}
				}
			}
		}
	}
	return &t
}

func findStreams(t *table.Table, r *table.Request) (*Trail, []Stream, error) {
	at, err := Open(r.View, r.Seq, when.FromMicros(r.Valid.Last))
	if err != nil {
		return nil, nil, err
	}
	seqs, times := r.SpanOf("seq", table.Span{First: 1, Last: int64(r.Seq)}), r.SpanOf("time", r.Valid)
	if t.State && !times.Empty() {
		times.First = when.Min
	}
	sessions, listed := r.Texts["session"]
	if seqs.Empty() || times.Empty() || listed && len(sessions) == 0 {
		return at, nil, nil
	}
	all, err := at.Streams(sessions...)
	streams := all[:0]
	first, last := times.Times()
	for _, s := range all {
		if r.Allows("agent", s.Agent()) && s.MayHave(uint64(seqs.First), uint64(seqs.Last), first, last) {
			streams = append(streams, s)
		}
	}
	return at, streams, err
}

func describeStreams(t *table.Table, r *table.Request) string {
	conditions := table.DescribeListed(r, "session", "agent")
	if times := r.SpanOf("time", r.Valid); times != table.Always && !t.State {
		conditions = append(conditions, table.DescribeTimes(times))
	}
	if seqs := r.SpanOf("seq", table.Span{First: 1, Last: int64(r.Seq)}); seqs != (table.Span{First: 1, Last: int64(r.View.Head().Seq)}) {
		conditions = append(conditions, table.DescribeSeqs(seqs))
	}
	return table.Describe(t.Name, "streams", conditions)
}
