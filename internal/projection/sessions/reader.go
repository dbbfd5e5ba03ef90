// Package sessions folds an agent's events into its messages, tool calls, token
// usage and sessions, as of any valid time and any seq.
package sessions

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
type Trail struct{ streams *trail.Reader }

// Open returns the trail of the events up to seq that had happened by valid.
func Open(view *ledger.View, seq uint64, valid time.Time) (*Trail, error) {
	streams, err := trail.Open(view, seq, valid.UnixMicro())
	if err != nil {
		return nil, err
	}
	return &Trail{streams}, nil
}

// Scanned returns how many index entries the trail has read, one for each event.
func (t *Trail) Scanned() int { return t.streams.Scanned }

// Stream is the events of one agent and session.
type Stream struct{ info trail.Info }

// Agent returns the stream's agent.
func (s Stream) Agent() string { return s.info.Agent }

// Session returns the stream's session, which is "" for the agent as a whole.
func (s Stream) Session() string { return s.info.Session }

// MayHave reports whether any of the stream's events can lie in both ranges,
// whose ends are included.
func (s Stream) MayHave(firstSeq, lastSeq uint64, first, last time.Time) bool {
	return s.info.FirstSeq <= lastSeq && s.info.LastSeq >= firstSeq &&
		s.info.FirstTime <= last.UnixMicro() && s.info.LastTime >= first.UnixMicro()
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
		for info, err := range t.streams.Directory(session, exact) {
			if err != nil {
				return nil, err
			}
			streams = append(streams, Stream{info})
		}
	}
	slices.SortFunc(streams, func(a, b Stream) int { return cmp.Compare(a.info.FirstSeq, b.info.FirstSeq) })
	return slices.CompactFunc(streams, func(a, b Stream) bool { return a.info.FirstSeq == b.info.FirstSeq }), nil
}

// Message is something that was said. Its text is in its event's body.
type Message struct {
	Seq  uint64
	Time time.Time
	// Role is "user", "agent" or "system".
	Role string
}

// Messages yields a stream's messages from first to last, both included.
func (t *Trail) Messages(s Stream, first, last time.Time) iter.Seq2[Message, error] {
	return pick(t.streams.Own(s.info, trail.Position{Time: first.UnixMicro()}), last, func(step *trail.Step) (Message, bool, error) {
		role := roleOf(step)
		return Message{step.Seq, when.FromMicros(step.Time), role}, role != "", nil
	})
}

func roleOf(step *trail.Step) string {
	switch {
	case step.Code == trail.System, step.Name == "system" && (step.Code == trail.Observation || step.Code == trail.Message):
		return "system"
	case step.Code == trail.Observation:
		return "user"
	case step.Code == trail.Message:
		return "agent"
	}
	return ""
}

// Usage is the tokens of one response. A figure that its event doesn't give is 0.
type Usage struct {
	Seq   uint64
	Time  time.Time
	Model string
	// InputTokens leaves out those read from or written to the cache.
	InputTokens, CacheReadTokens, CacheWriteTokens, OutputTokens int64
}

// Usage yields a stream's responses from first to last, both included. Of an
// agent's events with one response_id, only the one with the most output counts.
func (t *Trail) Usage(s Stream, first, last time.Time) iter.Seq2[Usage, error] {
	return pick(t.streams.Own(s.info, trail.Position{Time: first.UnixMicro()}), last, func(step *trail.Step) (Usage, bool, error) {
		if step.Code != trail.Usage {
			return Usage{}, false, nil
		}
		counts, err := t.streams.Counts(s.info.Agent, step)
		tokens := func(i int) int64 { return max(step.Numbers[i], 0) }
		return Usage{
			step.Seq, when.FromMicros(step.Time), step.Name,
			tokens(trail.InputTokens), tokens(trail.CacheReadTokens), tokens(trail.CacheWriteTokens), tokens(trail.OutputTokens),
		}, counts, err
	})
}

// pick yields what convert makes of the steps up to last.
func pick[T any](steps trail.Steps, last time.Time, convert func(*trail.Step) (T, bool, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for step, err := range steps {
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
