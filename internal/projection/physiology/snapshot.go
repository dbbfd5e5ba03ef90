package physiology

import (
	"maps"
	"math"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

func (s *State) numbers() ([]*int64, []*uint64) {
	return []*int64{&s.Begun, &s.PainChanged, &s.PressureChanged, &s.Awake, &s.Active, &s.asked, &s.Context, &s.Window, &s.Largest, &s.Latency, &s.Compactions, &s.results},
		[]*uint64{&s.Failures, &s.Response, &s.Compaction, &s.Failure}
}

// Append implements trail.Fold.
func (s *State) Append(w binenc.Writer) binenc.Writer {
	signed, unsigned := s.numbers()
	for _, n := range signed {
		w = w.Int(*n)
	}
	for _, n := range unsigned {
		w = w.Uint(*n)
	}
	w = s.pairs.Append(w.Bool(s.closes)).Len(len(s.Lesions))
	for _, l := range s.Lesions {
		w = calls.Append(w.Uint(uint64(l.ID)), l.Last).Text(string(l.Cause)).Bool(l.Check).Bool(l.Flaky).Len(l.Depth).Len(l.Streak).Len(l.fewest)
		w = w.Int(l.Opened).Int(l.Changed).Uint(l.signature).Uint(l.attempt).Int(l.results).Bool(l.tended).Len(len(l.Evidence))
		for _, seq := range l.Evidence {
			w = w.Uint(seq)
		}
	}
	w = w.Bool(s.checkFailed).Len(len(s.Doubts))
	for _, d := range s.Doubts {
		w = w.Int(d.Time).Uint(d.Seq)
	}
	w = w.Len(len(s.Signals))
	for _, name := range slices.Sorted(maps.Keys(s.Signals)) {
		g := s.Signals[name]
		w = w.Text(name).Int(g.Level).Int(g.Set.Time).Uint(g.Set.Seq).Uint(math.Float64bits(g.Value)).Uint(g.Valued).Int(g.Latest.Time).Uint(g.Latest.Seq)
	}
	return w
}

// Restore implements trail.Fold.
func (s *State) Restore(r *binenc.Reader) {
	signed, unsigned := s.numbers()
	for _, n := range signed {
		*n = r.Int()
	}
	for _, n := range unsigned {
		*n = r.Uint()
	}
	s.closes = r.Bool()
	s.pairs.Restore(r)
	for range r.Len() {
		l := &openLesion{
			ID: ID(r.Uint()), Last: calls.Read(r, s.pairs.Reader), Cause: outcome.Cause(r.Text()), Check: r.Bool(), Flaky: r.Bool(),
			Depth: int(r.Uint()), Streak: int(r.Uint()), fewest: int(r.Uint()), Opened: r.Int(), Changed: r.Int(), signature: r.Uint(), attempt: r.Uint(), results: r.Int(), tended: r.Bool(),
		}
		for range r.Len() {
			l.Evidence = append(l.Evidence, r.Uint())
		}
		if l.Last != nil {
			s.Lesions = append(s.Lesions, l)
		}
	}
	position := func() trail.Position { return trail.Position{Time: r.Int(), Seq: r.Uint()} }
	s.checkFailed = r.Bool()
	for range r.Len() {
		s.Doubts = append(s.Doubts, position())
	}
	for range r.Len() {
		name := r.Text()
		s.Signals[name] = signalState{min(max(r.Int(), 0), int64(len(trail.Levels)-1)), position(), math.Float64frombits(r.Uint()), r.Uint(), position()}
	}
}
