package physiology

import (
	"maps"
	"math"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

func (s *State) numbers() ([]*int64, []*uint64) {
	return []*int64{
			&s.Begun, &s.PainChanged, &s.PressureChanged, &s.Awake, &s.Active, &s.asked, &s.Seen, &s.Until, &s.Resumed,
			&s.Context, &s.Window, &s.Largest, &s.Latency, &s.Compactions, &s.results,
		},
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
	w = s.pairs.Append(w.Bool(s.closes).Bool(s.checkFailed).Bool(s.HasLeft).Text(s.shell.Home).Text(s.shell.Folder))
	w = appendList(w, s.lesions.all(), appendLesion)
	w = appendList(w, s.Doubts, appendPosition)
	w = appendList(w, s.recent, func(w binenc.Writer, c recentCall) binenc.Writer {
		return calls.Append(w.Uint(c.attempt), c.last).Len(c.times)
	})
	w = appendList(w, s.files, func(w binenc.Writer, f recentFile) binenc.Writer {
		return appendList(w.Uint(f.path), f.states, appendNumber).Len(f.returns)
	})
	return appendList(w, slices.Sorted(maps.Keys(s.Signals)), func(w binenc.Writer, name string) binenc.Writer {
		g := s.Signals[name]
		w = appendPosition(w.Text(name).Int(g.Level), g.Set).Uint(math.Float64bits(g.Value))
		return appendPosition(appendPosition(w, g.Valued), g.Latest)
	})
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
	s.closes, s.checkFailed, s.HasLeft, s.shell.Home, s.shell.Folder = r.Bool(), r.Bool(), r.Bool(), r.Text(), r.Text()
	s.pairs.Restore(r)
	for range r.Len() {
		s.keep(s.readLesion(r))
	}
	s.Doubts = readList(r, readPosition)
	s.recent = readList(r, func(r *binenc.Reader) recentCall {
		return recentCall{attempt: r.Uint(), last: calls.Read(r, s.pairs.Reader), times: int(r.Uint())}
	})
	s.files = readList(r, func(r *binenc.Reader) recentFile {
		return recentFile{path: r.Uint(), states: readList(r, readNumber[fileState]), returns: int(r.Uint())}
	})
	for range r.Len() {
		name, level := r.Text(), min(max(r.Int(), 0), int64(len(trail.Levels)-1))
		s.setSignal(name, signalState{level, readPosition(r), math.Float64frombits(r.Uint()), readPosition(r), readPosition(r)})
	}
}

func appendLesion(w binenc.Writer, l *openLesion) binenc.Writer {
	w = calls.Append(w.Uint(uint64(l.ID)), l.Last).Text(string(l.Cause)).Bool(l.Check).Bool(l.Flaky).Text(l.Loop).Text(l.Path)
	w = w.Text(l.Failing.Runner).Text(l.Failing.Name).Text(l.Failing.Dir)
	w = appendList(appendList(w, l.Failing.Tests, binenc.Writer.Text), l.Failing.Units, binenc.Writer.Text)
	w = appendList(w, l.Failing.Paths, binenc.Writer.Text)
	w = w.Len(l.Depth).Len(l.Streak).Int(l.Opened).Int(l.Changed)
	w = appendList(appendList(w, l.Evidence, appendNumber), l.actions, appendNumber)
	w = appendList(w, l.errors, appendNumber).Len(l.strain).Bool(l.hasWaited)
	return w.Uint(l.key).Uint(l.attempt).Uint(l.program).Len(l.fewest).Int(l.results).Bool(l.tended).Bool(l.isHalfSeen)
}

func (s *State) readLesion(r *binenc.Reader) *openLesion {
	return &openLesion{
		ID: ID(r.Uint()), Last: calls.Read(r, s.pairs.Reader), Cause: outcome.Cause(r.Text()), Check: r.Bool(), Flaky: r.Bool(), Loop: r.Text(), Path: r.Text(),
		Failing: effect.Failing{
			Runner: r.Text(), Name: r.Text(), Dir: r.Text(),
			Tests: readList(r, (*binenc.Reader).Text), Units: readList(r, (*binenc.Reader).Text), Paths: readList(r, (*binenc.Reader).Text),
		},
		Depth: int(r.Uint()), Streak: int(r.Uint()), Opened: r.Int(), Changed: r.Int(),
		Evidence: readList(r, readNumber[uint64]), actions: readList(r, readNumber[ID]),
		errors: readList(r, readNumber[uint64]), strain: int(r.Uint()), hasWaited: r.Bool(),
		key: r.Uint(), attempt: r.Uint(), program: r.Uint(), fewest: int(r.Uint()), results: r.Int(), tended: r.Bool(), isHalfSeen: r.Bool(),
	}
}

func appendList[T any](w binenc.Writer, list []T, appendItem func(binenc.Writer, T) binenc.Writer) binenc.Writer {
	w = w.Len(len(list))
	for _, item := range list {
		w = appendItem(w, item)
	}
	return w
}

func readList[T any](r *binenc.Reader, readItem func(*binenc.Reader) T) (list []T) {
	for range r.Len() {
		list = append(list, readItem(r))
	}
	return list
}

func appendNumber[N ~uint32 | ~uint64](w binenc.Writer, n N) binenc.Writer { return w.Uint(uint64(n)) }

func readNumber[N ~uint32 | ~uint64](r *binenc.Reader) N { return N(r.Uint()) }

func appendPosition(w binenc.Writer, p trail.Position) binenc.Writer {
	return w.Int(p.Time).Uint(p.Seq)
}

func readPosition(r *binenc.Reader) trail.Position {
	return trail.Position{Time: r.Int(), Seq: r.Uint()}
}
