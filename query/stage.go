package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/projection/headers"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
	"github.com/ansdb/ansdb/projections/kind"
	"github.com/ansdb/ansdb/query/internal/exec"
)

// StageAttempt is one try at a stage of a workflow. It cites the stage event.
type StageAttempt struct {
	Run     string `json:"run"`
	Stage   string `json:"stage"`
	Attempt int    `json:"attempt"`
	Status  string `json:"status"`
	// ViewSeq and ViewTime are the point at which it read.
	ViewSeq  uint64    `json:"view_seq"`
	ViewTime time.Time `json:"view_time"`
	// Read has the seqs of the facts that it asked for and was given.
	Read []uint64 `json:"read"`
	Citation
}

// knewAtStage answers at an attempt's view, and not at its time: other writers may
// have appended between the two.
func knewAtStage(run *exec.Run, q Question) (*Knowledge, error) {
	if !q.At.IsZero() || q.AtSeq != 0 {
		return nil, errors.New("a question names a stage or a moment, not both")
	}
	e, err := findAttempt(run.View, q)
	if err != nil {
		return nil, err
	}
	a, err := attemptOf(e, run.Zone)
	if err != nil {
		return nil, err
	}
	k, err := knewAt(run, Question{Agent: e.Agent, Session: e.Session}, a.ViewTime, a.ViewSeq, a.ViewSeq)
	if err != nil {
		return nil, err
	}
	// To facts.At, seq 0 is the head.
	if k.Stage, k.Facts = a, []facts.Fact{}; a.ViewSeq == 0 {
		return k, nil
	}
	reader, err := factindex.Open(run.View)
	if err != nil {
		return nil, err
	}
	state, err := reader.State(facts.Filter{}, facts.At{Seq: a.ViewSeq, Valid: when.Given(a.ViewTime)})
	for _, fact := range state {
		k.Facts = append(k.Facts, fact.In(run.Zone))
	}
	return k, err
}

func attemptOf(e ledger.Event, zone *time.Location) (*StageAttempt, error) {
	body := rawjson.Value(e.Body)
	seq, whole := body.Get("view_seq").Int()
	t, err := time.Parse(time.RFC3339Nano, body.Get("view_time").Text())
	if err != nil || !when.InRange(t) || !whole || seq < 0 || uint64(seq) >= e.Seq {
		return nil, fmt.Errorf("the stage event at seq %d was erased, or doesn't say where it read", e.Seq)
	}
	number, _ := body.Get("attempt").Int()
	a := &StageAttempt{
		Run: e.Session, Stage: e.Subject, Attempt: int(number), Status: body.Get("status").Display(), ViewSeq: uint64(seq), ViewTime: when.In(t, zone),
		Read: []uint64{}, Citation: Citation{Seq: e.Seq, Time: when.In(e.ValidFrom, zone)},
	}
	for _, item := range body.Get("read").Elements() {
		if read, _ := item.Int(); read > 0 {
			a.Read = append(a.Read, uint64(read))
		}
	}
	return a, nil
}

// findAttempt returns the last stage event that the question fits. A run's accepted
// attempt at a stage is always its last.
func findAttempt(view *ledger.View, q Question) (found ledger.Event, err error) {
	bodies, err := trail.Open(view, view.Head().Seq, when.Max)
	if err != nil {
		return found, err
	}
	for seq, err := range headers.With(view, headers.Subject, []string{q.Stage}, newestFirst(view)) {
		var e ledger.Event
		if err == nil {
			e, err = view.Event(seq, ledger.Headers)
		}
		if err != nil {
			return found, err
		}
		body, err := bodies.Body(seq)
		if err != nil {
			return found, err
		}
		e.Body = []byte(body)
		number, _ := body.Get("attempt").Int()
		switch {
		case !q.covers(e) || q.Attempt != 0 && number != int64(q.Attempt):
		case q.Session == "" || e.Session == q.Session:
			return e, nil
		case found.Seq == 0:
			found = e
		case found.Session != e.Session:
			return found, fmt.Errorf("the run %.60q is ambiguous: it could be %s or %s", q.Session, found.Session, e.Session)
		}
	}
	if found.Seq == 0 {
		return found, noAttempt(view, q)
	}
	return found, nil
}

func newestFirst(view *ledger.View) headers.Span {
	return headers.Span{First: 1, Last: view.Head().Seq, Reverse: true}
}

func (q Question) covers(e ledger.Event) bool {
	return e.Kind == kind.Stage && (q.Agent == "" || e.Agent == q.Agent) && strings.HasPrefix(e.Session, q.Session)
}

func noAttempt(view *ledger.View, q Question) error {
	const maxNames = 100
	var names []string
	for seq, err := range headers.With(view, headers.Kind, []string{kind.Stage}, newestFirst(view)) {
		var e ledger.Event
		if err == nil {
			e, err = view.Event(seq, ledger.Headers)
		}
		if err != nil {
			return err
		} else if q.covers(e) && !slices.Contains(names, e.Subject) {
			names = append(names, e.Subject)
		}
		if len(names) == maxNames {
			break
		}
	}
	what := fmt.Sprintf("there is no stage %.60q%s", q.Stage, suggest.Hint(q.Stage, names))
	if slices.Contains(names, q.Stage) {
		what = fmt.Sprintf("the stage %.60q has no attempt %d", q.Stage, q.Attempt)
	} else if len(names) == 0 {
		what = "no stage of such a run has ended"
	}
	return fmt.Errorf("%w: %s: SELECT agent, run, stage, attempt FROM stages lists them", streams.ErrNotFound, what)
}
