package table

import (
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/query/internal/value"
)

type moments = iter.Seq2[physiology.Moment, error]

// conditionTable makes a state table of the rows that convert finds in each session's history.
func conditionTable[T any](t Table, convert func(moments) iter.Seq2[T, error], own ...field[folded[T]]) *Table {
	t.State, t.Key = true, append([]string{"agent", "session"}, t.Key...)
	return streamTable(t, append(streamFields[T](), own...), func(s *streamScan, stream sessions.Stream) iter.Seq2[T, error] {
		return convert(s.history(stream))
	})
}

// history yields a stream's moments. An agent's events with no session count in
// each of its sessions, so they have rows of their own only until it has one.
func (s *streamScan) history(stream sessions.Stream) moments {
	return func(yield func(physiology.Moment, error) bool) {
		end, err := s.last.Add(time.Microsecond), error(nil)
		if s.conditions == nil {
			s.conditions, err = physiology.Open(s.View, s.Seq, s.last)
		}
		if stream.Session() == "" && err == nil {
			end, err = s.firstSession(stream.Agent(), end)
		}
		if err != nil {
			yield(physiology.Moment{}, err)
			return
		} else if !s.first.Before(end) {
			return
		}
		for m, err := range s.conditions.History(stream.Agent(), stream.Session(), s.first) {
			if !m.Fatigue.Since.Before(end) || !yield(m, err) {
				return
			}
		}
	}
}

// firstSession returns when the agent's first session began, or else limit.
func (s *streamScan) firstSession(agent string, limit time.Time) (time.Time, error) {
	streams, err := s.trail.Streams()
	for _, other := range streams {
		if other.Agent() != agent || other.Session() == "" || !other.MayHave(1, s.Seq, when.FromMicros(when.Min), limit.Add(-time.Microsecond)) {
			continue
		}
		for m, err := range s.conditions.History(agent, other.Session(), when.FromMicros(when.Min)) {
			if err != nil {
				return limit, err
			} else if m.Fatigue.Since.Before(limit) {
				limit = m.Fatigue.Since
			}
			break
		}
	}
	return limit, err
}

// changes yields what pick makes of each moment, whenever its time has changed.
func changes[T any](pick func(physiology.Moment) (T, time.Time)) func(moments) iter.Seq2[T, error] {
	return func(history moments) iter.Seq2[T, error] {
		return func(yield func(T, error) bool) {
			var last *time.Time
			for m, err := range history {
				row, since := pick(m)
				if (err != nil || last == nil || !since.Equal(*last)) && !yield(row, err) {
					return
				}
				last = &since
			}
		}
	}
}

// of makes a column of a folded row's item.
func of[T any](name string, kind value.Kind, doc string, get func(*T) value.Value) field[folded[T]] {
	return plain(name, kind, doc, func(r *folded[T]) value.Value { return get(&r.item) })
}

func seqsValue(seqs []uint64) value.Value {
	items := make([]rawjson.Value, len(seqs))
	for i, seq := range seqs {
		items[i] = rawjson.Value(value.OfInt(int64(seq)).Text(nil))
	}
	if len(items) == 0 {
		return value.OfJSON([]byte("[]"))
	}
	return value.OfJSON(rawjson.NewArray(items))
}

const sinceDoc = "when this row became the state"

var pain = sync.OnceValue(func() *Table {
	type row = physiology.Pain
	return conditionTable(Table{Name: "pain", Doc: "How much is failing in each session."},
		changes(func(m physiology.Moment) (row, time.Time) { return m.Pain, m.Pain.Since }),
		of("time", value.Time, sinceDoc, func(p *row) value.Value { return value.OfTime(p.Since) }),
		of("severity", value.Text, "clear, watch, ache or block", func(p *row) value.Value { return value.OfText(p.Severity) }),
		of("urgent", value.Bool, "whether it is ache or block", func(p *row) value.Value { return value.OfBool(p.Urgent) }),
		of("lesions", value.Int, "how many are open", func(p *row) value.Value { return value.OfInt(int64(len(p.Lesions))) }),
		of("action", value.Text, "the worst one's action", func(p *row) value.Value {
			if len(p.Lesions) == 0 {
				return value.Value{}
			}
			return value.OfText(p.Lesions[0].Action)
		}),
		of("evidence", value.JSON, "the seq of each one's last result or reading", func(p *row) value.Value {
			var seqs []uint64
			for _, l := range p.Lesions {
				seqs = append(seqs, l.Evidence[len(l.Evidence)-1])
			}
			return seqsValue(seqs)
		}),
	)
})

var fatigue = sync.OnceValue(func() *Table {
	type row = physiology.Condition
	number := func(name, doc string, get func(*row) float64) field[folded[row]] {
		return of(name, value.Float, doc, func(c *row) value.Value { return value.OfFloat(get(c)) })
	}
	return conditionTable(Table{Name: "fatigue", Doc: "How worn each session is, and how it should think."},
		changes(func(m physiology.Moment) (row, time.Time) { return m.Condition, m.Fatigue.Since }),
		of("time", value.Time, sinceDoc, func(c *row) value.Value { return value.OfTime(c.Fatigue.Since) }),
		number("score", "from 0 to 1", func(c *row) float64 { return c.Fatigue.Score }),
		of("level", value.Text, "fresh, working, tired or exhausted", func(c *row) value.Value { return value.OfText(c.Fatigue.Level) }),
		of("mode", value.Text, "FAST, SLOW or HANDOFF", func(c *row) value.Value { return value.OfText(c.Routing.Mode) }),
		number("fill", "how full the context is", func(c *row) float64 { return c.Fatigue.Fill }),
		number("hours", "the activity since the last long gap", func(c *row) float64 { return c.Fatigue.Hours }),
		of("compactions", value.Int, "how many there have been", func(c *row) value.Value { return value.OfInt(int64(c.Fatigue.Compactions)) }),
		number("failing", "the share of failures among recent results", func(c *row) float64 { return c.Fatigue.Failing }),
		number("pressure", "what makes the mode slow", func(c *row) float64 { return c.Routing.Pressure }),
		of("reasons", value.JSON, "why the mode is not FAST", func(c *row) value.Value { return value.OfJSON(rawjson.Texts(c.Routing.Reasons)) }),
	)
})

// lesionRow is one state of a lesion, and how that ended if it did within the query's time.
type lesionRow struct {
	physiology.Lesion
	until  time.Time
	ending physiology.Ending
}

// lesionRows holds each row back until it ends.
func lesionRows(history moments) iter.Seq2[lesionRow, error] {
	return func(yield func(lesionRow, error) bool) {
		var open []physiology.Lesion
		for m, err := range history {
			if err != nil {
				yield(lesionRow{}, err)
				return
			}
			for _, was := range open {
				row := lesionRow{Lesion: was, until: m.Pain.Since}
				if i := slices.IndexFunc(m.Closed, func(e physiology.Ending) bool { return e.Lesion == was.ID }); i >= 0 {
					row.ending = m.Closed[i]
				}
				if !slices.ContainsFunc(m.Pain.Lesions, func(l physiology.Lesion) bool { return l.ID == was.ID && l.Since.Equal(was.Since) }) && !yield(row, nil) {
					return
				}
			}
			open = m.Pain.Lesions
		}
		_ = slices.ContainsFunc(open, func(l physiology.Lesion) bool { return !yield(lesionRow{Lesion: l}, nil) })
	}
}

var lesions = sync.OnceValue(func() *Table {
	text := func(name, doc string, get func(*lesionRow) string) field[folded[lesionRow]] {
		return of(name, value.Text, doc, func(l *lesionRow) value.Value { return textOrNull(get(l)) })
	}
	return conditionTable(Table{Name: "lesions", Doc: "Each action that has failed and not yet succeeded, and each signal that is not ok.", Key: []string{"lesion"}},
		lesionRows,
		text("lesion", "its id, the same for one action in every session", func(l *lesionRow) string { return l.ID }),
		text("action", "a check's runner, a command, a tool and its target, or a signal", func(l *lesionRow) string { return l.Action }),
		text("lane", "internal or external", func(l *lesionRow) string { return l.Lane }),
		of("depth", value.Int, "its failures", func(l *lesionRow) value.Value { return value.OfInt(int64(l.Depth)) }),
		text("signature", "that of its last failure", func(l *lesionRow) string { return l.Signature }),
		of("evidence", value.JSON, "the seqs of its last ten results", func(l *lesionRow) value.Value { return seqsValue(l.Evidence) }),
		of("time", value.Time, sinceDoc, func(l *lesionRow) value.Value { return value.OfTime(l.Since) }),
		text("cause", "network, rate-limit, auth, disk, time-out or signal, if it is external", func(l *lesionRow) string { return l.Cause }),
		of("flaky", value.Bool, "whether it passed with nothing done since it failed", func(l *lesionRow) value.Value { return value.OfBool(l.Flaky) }),
		of("until", value.Time, "over a period: when this row ended", func(l *lesionRow) value.Value { return endValue(l.until) }),
		text("closed", "over a period: passed, faded, by hand or recovered, if it closed then", func(l *lesionRow) string { return l.ending.How }),
		of("proof", value.Int, "over a period: the event that closed it", func(l *lesionRow) value.Value { return seqValue(l.ending.Proof) }),
	)
})
