package codex

import (
	"fmt"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// run is the sink of one run of codex exec. Its output has no times, and numbers its items
// from 0 even when it resumes a session, so only its content tells it from another run.
// A format.Thread does that, and gives each run a name. Here that name goes into the ids,
// and all the runs go into one session.
type run struct {
	format.Sink
	thread  *format.Thread
	session string
	// ids and times are those of the session's events before this run was read.
	ids   []string
	times map[string]time.Time
	// totals has the session's running totals of tokens, with the time of each that is stored.
	totals map[tokens]time.Time
	// after and before are the times of totals that this run is known to be between, or zero.
	after, before time.Time
	// prefix starts each of this run's ids, and shift is added to its times.
	prefix string
	shift  time.Duration
}

// totalLayout is the place of a usage event. A later run finds the total there.
const totalLayout = "total=%d,%d,%d,%d"

func totalPlace(t tokens) string { return fmt.Sprintf(totalLayout, t[0], t[1], t[2], t[3]) }

func newRun(sink format.Sink, session string) (*run, error) {
	ids, err := sink.IDs(session)
	if err != nil {
		return nil, err
	}
	r := &run{Sink: sink, session: session, ids: ids, totals: map[tokens]time.Time{}}
	r.thread = &format.Thread{Sink: r, Name: session}
	if len(ids) == 0 {
		return r, nil
	}
	r.times, err = sink.Times(session)
	for _, id := range ids {
		var t tokens
		place := id[strings.LastIndexByte(id, ':')+1:]
		if _, err := fmt.Sscanf(place, totalLayout, &t[0], &t[1], &t[2], &t[3]); err == nil {
			r.totals[t] = r.times[id]
		}
	}
	return r, err
}

// gained returns the tokens in a running total that no other run of the session has counted.
func (r *run) gained(total tokens, now time.Time) tokens {
	var (
		earlier tokens
		counted bool
	)
	for other, at := range r.totals {
		// A later run was imported first. If a greater total is older, the count began again.
		if other.follows(total) && (at.IsZero() || !at.Before(now)) {
			counted = true
			if !at.IsZero() && (r.before.IsZero() || at.Before(r.before)) {
				r.before = at
			}
		}
		if total.follows(other) && other[0]+other[3] > earlier[0]+earlier[3] {
			earlier = other
		}
	}
	r.after, r.totals[total] = r.totals[earlier], time.Time{}
	if counted {
		return tokens{}
	}
	return total.since(earlier)
}

const runPrefix = "exec:"

func prefixOf(name string) string { return runPrefix + format.Digest(name) + ":" }

// IDs implements format.Sink, for the run of that name.
func (r *run) IDs(name string) (own []string, err error) {
	prefix := prefixOf(name)
	for _, id := range r.ids {
		if rest, ok := strings.CutPrefix(id, prefix); ok {
			own = append(own, rest)
		}
	}
	return own, nil
}

// Times implements format.Sink. No event of a run has to go beside a stored one.
func (*run) Times(string) (map[string]time.Time, error) { return map[string]time.Time{}, nil }

// Add implements format.Sink.
func (r *run) Add(e format.Event) error {
	if r.prefix == "" {
		r.prefix = prefixOf(e.Session)
		r.shift = r.start(e.Time).Sub(e.Time)
	}
	if e.Kind == kind.ToolCall || e.Kind == kind.ToolResult {
		e.Body = r.qualify(e.Body)
	}
	e.ID, e.Session, e.Time = r.prefix+e.ID, r.session, e.Time.Add(r.shift)
	return r.Sink.Add(e)
}

// start returns when the run is taken to begin. That is at its file's time, unless the totals
// tell another order, or another run's file has much the same time, as copies do.
func (r *run) start(fileTime time.Time) time.Time {
	// room is enough for a run's records, which are a microsecond apart.
	const room = 100 * time.Millisecond
	if !r.before.IsZero() && r.before.Sub(fileTime) < room {
		return r.before.Add(-room)
	}
	latest, unstored := r.after, time.Duration(0)
	for _, id := range r.ids {
		if !strings.HasPrefix(id, runPrefix) || strings.HasPrefix(id, r.prefix) {
			continue
		}
		switch at := r.times[id]; {
		case at.IsZero():
			// It is from this same import, and its time can't be looked up yet.
			unstored += time.Microsecond
		case at.After(latest) && at.Sub(fileTime) < room:
			latest = at
		}
	}
	if latest.Before(fileTime) {
		return fileTime.Add(unstored)
	}
	return latest.Add(unstored + time.Microsecond)
}

// qualify puts the run in a call_id, so that a call which one run left unanswered doesn't
// take the result of another's.
func (r *run) qualify(body rawjson.Builder) rawjson.Builder {
	const digits = 8
	qualified := make(rawjson.Builder, 0, cap(body)+digits)
	for key, value := range body.Done().Members() {
		if string(key) == "call_id" {
			value = rawjson.Quote(value.Text() + "@" + r.prefix[len(runPrefix):][:digits])
		}
		qualified = qualified.Raw(string(key), value)
	}
	return qualified
}
