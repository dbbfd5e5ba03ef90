package physiology

import (
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Spec registers the projection.
var Spec = spec.Projection{
	ReadFrom: spec.Trail,
	Alias:    "physiology",
	Folds:    []trail.Projection{Projection},
	Tables:   []func() *table.Table{painTable, lesionsTable, fatigueTable},
	Knew:     knewPart,
}

type moments = iter.Seq2[Moment, error]

// conditionTable makes a state table of the rows that convert finds in each session's history.
func conditionTable[T any](t table.Table, convert func(moments) iter.Seq2[T, error], own ...table.Field[streams.Row[T]]) *table.Table {
	t.State, t.Key = true, append([]string{"agent", "session"}, t.Key...)
	return streams.Table(t, append(streams.Fields[T](), own...), func(s *streams.Scan, stream streams.Stream) iter.Seq2[T, error] {
		return convert(streamHistory(s, stream))
	})
}

// streamHistory yields a stream's moments. An agent's events with no session count in
// each of its sessions, so they have rows of their own only until it has one.
func streamHistory(s *streams.Scan, stream streams.Stream) moments {
	return func(yield func(Moment, error) bool) {
		reader := readerOf(s)
		end, err := s.Last.Add(time.Microsecond), error(nil)
		if stream.Session() == "" {
			end, err = firstSession(s, stream.Agent(), end)
		}
		if err != nil {
			yield(Moment{}, err)
			return
		} else if !s.First.Before(end) {
			return
		}
		for m, err := range reader.History(stream.Agent(), stream.Session(), s.First) {
			if !m.Fatigue.Since.Before(end) || !yield(m, err) {
				return
			}
		}
	}
}

func readerOf(s *streams.Scan) *Reader {
	return &Reader{streams: s.Trail.Reader.At(s.Seq, s.Last.UnixMicro())}
}

// firstSession returns when the agent's first session began, or else limit.
func firstSession(s *streams.Scan, agent string, limit time.Time) (time.Time, error) {
	all, err := s.Trail.Streams()
	for _, other := range all {
		if other.Agent() != agent || other.Session() == "" || !other.MayHave(1, s.Seq, when.FromMicros(when.Min), limit.Add(-time.Microsecond)) {
			continue
		}
		for m, err := range readerOf(s).History(agent, other.Session(), when.FromMicros(when.Min)) {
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
func changes[T any](pick func(Moment) (T, time.Time)) func(moments) iter.Seq2[T, error] {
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

type painRow struct {
	Pain
	open Ranking
}

var painTable = sync.OnceValue(func() *table.Table {
	type row = painRow
	return conditionTable(table.Table{Name: "pain", Doc: "How much is failing in each session."},
		changes(func(m Moment) (row, time.Time) { return row{m.Pain, m.Open}, m.Pain.Since }),
		streams.Column("time", value.Time, table.SinceDoc, func(p *row) value.Value { return value.OfTime(p.Since) }),
		streams.Column("severity", value.Text, "clear, watch, ache or block", func(p *row) value.Value { return value.OfText(p.Severity) }),
		streams.Column("urgent", value.Bool, "whether it is ache or block", func(p *row) value.Value { return value.OfBool(p.Urgent) }),
		streams.Column("lesions", value.Int, "how many are open", func(p *row) value.Value { return value.OfInt(int64(p.open.Len())) }),
		table.Lazy("action", value.Text, "the worst one's action", func(p *streams.Row[row]) (value.Value, error) {
			worst, err := p.Item.open.Worst(1)
			if len(worst) == 0 {
				return value.Value{}, err
			}
			return value.OfText(worst[0].Action), nil
		}),
		streams.Column("evidence", value.JSON, "the seq of each one's last result or reading", func(p *row) value.Value {
			var seqs []uint64
			for l := range p.open.all() {
				seqs = append(seqs, l.seq)
			}
			return value.OfSeqs(seqs)
		}),
	)
})

var fatigueTable = sync.OnceValue(func() *table.Table {
	type row = Condition
	number := func(name, doc string, get func(*row) float64) table.Field[streams.Row[row]] {
		return streams.Column(name, value.Float, doc, func(c *row) value.Value { return value.OfFloat(get(c)) })
	}
	return conditionTable(table.Table{Name: "fatigue", Doc: "How worn each session is, and how it should think."},
		changes(func(m Moment) (row, time.Time) { return m.Condition, m.Fatigue.Since }),
		streams.Column("time", value.Time, table.SinceDoc, func(c *row) value.Value { return value.OfTime(c.Fatigue.Since) }),
		number("score", "from 0 to 1", func(c *row) float64 { return c.Fatigue.Score }),
		streams.Column("level", value.Text, "fresh, working, tired or exhausted", func(c *row) value.Value { return value.OfText(c.Fatigue.Level) }),
		streams.Column("mode", value.Text, "FAST, SLOW or HANDOFF", func(c *row) value.Value { return value.OfText(c.Routing.Mode) }),
		number("fill", "how full the context is", func(c *row) float64 { return c.Fatigue.Fill }),
		number("hours", "the activity since the last long gap", func(c *row) float64 { return c.Fatigue.Hours }),
		streams.Column("compactions", value.Int, "how many there have been", func(c *row) value.Value { return value.OfInt(int64(c.Fatigue.Compactions)) }),
		number("failing", "the share of failures among recent results", func(c *row) float64 { return c.Fatigue.Failing }),
		number("pressure", "what makes the mode slow", func(c *row) float64 { return c.Routing.Pressure }),
		streams.Column("reasons", value.JSON, "why the mode is not FAST", func(c *row) value.Value { return value.OfJSON(rawjson.Texts(c.Routing.Reasons)) }),
	)
})

// lesionRow is one state of a lesion, and how that ended if it did within the query's time.
type lesionRow struct {
	Lesion
	until  time.Time
	ending Ending
}

// lesionRows holds each row back until it ends.
func lesionRows(history moments) iter.Seq2[lesionRow, error] {
	return func(yield func(lesionRow, error) bool) {
		give := func(l *ranked, until time.Time, ending Ending) (more bool) {
			described, err := l.describe()
			return yield(lesionRow{described, until, ending}, err) && err == nil
		}
		var open Ranking
		for m, err := range history {
			if err != nil {
				yield(lesionRow{}, err)
				return
			}
			// The first counts, for a lesion that closed twice at one time.
			endings := map[string]Ending{}
			for _, e := range slices.Backward(m.Closed) {
				endings[e.Lesion] = e
			}
			for _, was := range m.ended {
				if !give(was, m.Pain.Since, endings[was.id.String()]) {
					return
				}
			}
			open = m.Open
		}
		for l := range open.all() {
			if !give(l, time.Time{}, Ending{}) {
				return
			}
		}
	}
}

var lesionsTable = sync.OnceValue(func() *table.Table {
	return conditionTable(table.Table{Name: "lesions", Doc: "Each thing that has failed and not yet succeeded, each loop, and each signal that is not ok.", Key: []string{"lesion"}},
		lesionRows,
		streams.Text("lesion", "its id, the same for one action in every session", func(l *lesionRow) string { return l.ID }),
		streams.Text("action", "a check's runner, a command, a tool and its target, or a signal", func(l *lesionRow) string { return l.Action }),
		streams.Text("lane", "internal or external", func(l *lesionRow) string { return l.Lane }),
		streams.Column("depth", value.Int, "its failures", func(l *lesionRow) value.Value { return value.OfInt(int64(l.Depth)) }),
		streams.Text("signature", "that of its last failure", func(l *lesionRow) string { return l.Signature }),
		streams.Column("evidence", value.JSON, "the seqs of its last ten results", func(l *lesionRow) value.Value { return value.OfSeqs(l.Evidence) }),
		streams.Column("time", value.Time, table.SinceDoc, func(l *lesionRow) value.Value { return value.OfTime(l.Since) }),
		streams.Text("cause", "network, rate-limit, auth, disk, time-out or signal, if it is external", func(l *lesionRow) string { return l.Cause }),
		streams.Column("flaky", value.Bool, "whether it passed with nothing done since it failed", func(l *lesionRow) value.Value { return value.OfBool(l.Flaky) }),
		streams.Column("until", value.Time, "over a period: when this row ended", func(l *lesionRow) value.Value { return value.OfEnd(l.until) }),
		streams.Text("closed", "over a period: passed, faded, merged, by hand or recovered, if it closed then", func(l *lesionRow) string { return string(l.ending.How) }),
		streams.Column("proof", value.Int, "over a period: the event that closed it", func(l *lesionRow) value.Value { return value.OfSeq(l.ending.Proof) }),
		streams.Text("sort", "check, command, edit, tool, signal, loop or edit-loop", func(l *lesionRow) string { return l.Sort }),
		streams.Text("severity", "watch, ache or block", func(l *lesionRow) string { return l.Severity }),
		streams.Text("error", "the telling lines of its last failure, as printed", func(l *lesionRow) string { return l.Error }),
		streams.Column("tests", value.JSON, "the tests that have failed, and not passed since", func(l *lesionRow) value.Value { return value.OfJSON(rawjson.Texts(l.Tests)) }),
	)
})
