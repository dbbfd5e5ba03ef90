// Package streams lists the trail's streams, one for each agent and session, picks
// the one that a person means, and makes a table of a fold over each.
package streams

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Trail reads one point of a ledger's history. Like its view, it is not safe
// for concurrent use. An error is the last thing that any of its sequences yields.
type Trail struct{ Reader *trail.Reader }

// Open returns the trail of the events up to seq that had happened by valid.
func Open(view *ledger.View, seq uint64, valid time.Time) (*Trail, error) {
	reader, err := trail.Open(view, seq, valid.UnixMicro())
	if err != nil {
		return nil, err
	}
	return &Trail{reader}, nil
}

// Scanned returns how many index entries the trail has read, one for each event.
func (t *Trail) Scanned() int { return t.Reader.Scanned }

// Stream is the events of one agent and session.
type Stream struct{ Info trail.Info }

// Agent returns the stream's agent.
func (s Stream) Agent() string { return s.Info.Agent }

// Session returns the stream's session, which is "" for the agent as a whole.
func (s Stream) Session() string { return s.Info.Session }

// MayHave reports whether any of the stream's events can lie in both ranges,
// whose ends are included.
func (s Stream) MayHave(firstSeq, lastSeq uint64, first, last time.Time) bool {
	return s.Info.LowestSeq <= lastSeq && s.Info.LastSeq >= firstSeq &&
		s.Info.FirstTime <= last.UnixMicro() && s.Info.LastTime >= first.UnixMicro()
}

// Streams returns the streams of those sessions, or all if none is named, in the
// order in which the ledger first saw them. Some may begin after the trail's point.
func (t *Trail) Streams(sessions ...string) ([]Stream, error) {
	if len(sessions) == 0 {
		return t.directory(false, "")
	}
	return t.directory(true, sessions...)
}

func (t *Trail) directory(exact bool, sessions ...string) (streams []Stream, err error) {
	for _, session := range sessions {
		for info, err := range t.Reader.Directory(session, exact) {
			if err != nil {
				return nil, err
			}
			streams = append(streams, Stream{info})
		}
	}
	slices.SortFunc(streams, func(a, b Stream) int { return cmp.Compare(a.Info.FirstSeq, b.Info.FirstSeq) })
	return slices.CompactFunc(streams, func(a, b Stream) bool { return a.Info.FirstSeq == b.Info.FirstSeq }), nil
}

// Pick yields what convert keeps of a stream's own steps from first to last, both included.
func Pick[T any](t *Trail, s Stream, first, last time.Time, convert func(*trail.Step) (T, bool, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for step, err := range t.Reader.Own(s.Info, trail.Position{Time: first.UnixMicro()}) {
			var (
				row  T
				keep bool
			)
			if err == nil {
				if step.Time > last.UnixMicro() {
					return
				}
				row, keep, err = convert(step)
			}
			if (keep || err != nil) && !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// SessionNames lists every value that a session column can have.
func SessionNames(view *ledger.View) ([]string, error) {
	at, err := Open(view, view.Head().Seq, when.FromMicros(when.Max))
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
