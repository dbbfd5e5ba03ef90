// Package diagnosis reads and changes an agent's condition for the commands that
// report on it: it finds the session, and checks what a person asks to record.
package diagnosis

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Question picks a session and a moment.
type Question struct {
	// Agent may be "" for the one last active, and Session a prefix, or "" for the agent's last active one.
	Agent, Session string
	// At is zero for now.
	At time.Time
	// Tie, unless it is 0, is the last event that counts of those at the very time At.
	Tie uint64
	// Seq leaves out the events after it, unless it is 0.
	Seq uint64
	// Exact takes Agent and Session as they are, whether or not they have events.
	Exact bool
	// AllowNew lets an agent that has no events be asked about.
	AllowNew bool
	Zone     *time.Location

	isWaking bool
}

// Again returns the question that a reading has answered, for the same session.
func (q Question) Again(r *Reading) Question {
	q.Agent, q.Session, q.Exact, q.isWaking = r.Agent, r.Session, true, r.isWaking
	return q
}

// After returns the question for the moment just after an event, and by default in its session.
func (q Question) After(view *ledger.View, seq uint64) (Question, error) {
	t, stream, err := streams.Moment{Seq: seq}.Choose(view, q.Agent, q.Session)
	if err != nil {
		return q, err
	}
	q.Agent, q.Session, q.Exact = stream.Agent(), stream.Session(), true
	q.At, q.Tie = when.Given(when.FromMicros(t.Reader.Valid)), seq
	return q, nil
}

// Reading is a session's condition at one moment.
type Reading struct {
	Agent, Session string
	At             time.Time
	*physiology.Status
	Settings settings.Settings
	// View is what it was read from.
	View *ledger.View

	tie uint64
	// isWaking says that the question was about the agent, and not one session. All of the agent's
	// signals then count, even if its last session is over.
	isWaking bool
}

// Read answers a question from the ledger as it is now.
func Read(ctx context.Context, db *ansdb.DB, q Question) (*Reading, error) {
	view, err := db.View(ctx)
	if err != nil {
		return nil, err
	}
	zone, head := cmp.Or(q.Zone, time.UTC), cmp.Or(q.Seq, view.Head().Seq)
	r := &Reading{Agent: q.Agent, Session: q.Session, At: when.In(cmp.Or(q.At, view.Now()), zone), View: view, tie: q.Tie}
	r.isWaking = q.Session == "" && !q.Exact || q.isWaking
	if !q.Exact {
		if err := r.choose(q); err != nil {
			return nil, err
		}
	}
	reader, err := r.open(head)
	if err == nil {
		r.Status, err = reader.Status(r.Agent, r.Session)
	}
	if err != nil {
		return nil, err
	}
	r.Condition = r.In(zone)
	r.Settings, _, err = settings.Read(view, head, r.At)
	return r, err
}

// open returns a reader of the events up to seq, at the reading's moment.
func (r *Reading) open(seq uint64) (*physiology.Reader, error) {
	reader, err := physiology.Open(r.View, seq, r.At)
	if err != nil {
		return nil, err
	}
	if r.isWaking {
		reader = reader.Waking()
	}
	if r.tie == 0 {
		return reader, nil
	}
	return reader.Through(trail.Position{Time: r.At.UnixMicro(), Seq: r.tie}), nil
}

func (r *Reading) choose(q Question) error {
	t, err := streams.Open(r.View, r.View.Head().Seq, r.At)
	if err != nil {
		return err
	}
	stream, err := t.Choose(q.Agent, q.Session)
	if err == nil {
		r.Agent, r.Session = stream.Agent(), stream.Session()
	} else if q.AllowNew && q.Session == "" && errors.Is(err, streams.ErrNotFound) {
		return nil
	}
	return err
}

// historySpan bounds the work of History, whatever the session's length.
const historySpan = 24 * time.Hour

// History returns the session's conditions over the day up to its last change, oldest first.
func (r *Reading) History() (history []physiology.Condition, err error) {
	reader, err := r.open(r.View.Head().Seq)
	if err != nil {
		return nil, err
	}
	for m, err := range reader.History(r.Agent, r.Session, r.Fatigue.Since.Add(-historySpan)) {
		if err != nil {
			return nil, err
		}
		history = append(history, m.In(r.At.Location()))
	}
	return history, nil
}
