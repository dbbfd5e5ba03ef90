package trail

import (
	"math"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// builder is the indexer's work on one commit.
type builder struct {
	*index.Writer
	every       int64
	projections []Projection

	streams map[[2]string]*entry
	// touched lists the streams that this batch has changed, and seq is its latest event.
	touched []*entry
	seq     uint64
	// calls has this batch's latest call of each id.
	calls map[callRef]*Step
	// origin is the file of the last imported event, whose postings are under originKey.
	origin    Origin
	originKey kv.Key
}

// entry is a stream's Info, with what this batch has done to it.
type entry struct {
	Info
	added                     int64
	touched, forksInvalidated bool
}

func (b *builder) reader() *Reader {
	return &Reader{Seq: b.seq, Valid: math.MaxInt64, index: b.Writer, event: b.event, shared: &shared{names: map[string]string{}}}
}

func (b *builder) event(seq uint64) (ledger.Event, error) {
	e, err := b.Event(seq)
	return ledger.Event{Seq: seq, ValidFrom: e.ValidFrom, Kind: e.Kind, Agent: e.Agent, Session: e.Session, ID: e.ID, Body: e.Body, Erased: e.Erased}, err
}

// entry returns a stream, to be changed. A new one is named by the current event.
func (b *builder) entry(agent, session string) (*entry, error) {
	s := b.streams[[2]string{agent, session}]
	if s == nil {
		s = &entry{Info: Info{Agent: agent, Session: session, FirstSeq: b.seq, LowestSeq: b.seq, FirstTime: math.MaxInt64, LastTime: math.MinInt64}}
		s.latest, s.earliest = math.MinInt64, math.MinInt64
		stored, err := b.Get(directoryKey(agent, session))
		if stored != nil {
			err = s.decode(stored)
		}
		if err != nil {
			return nil, err
		}
		b.streams[[2]string{agent, session}] = s
	}
	if !s.touched {
		s.touched, b.touched = true, append(b.touched, s)
	}
	return s, nil
}

func (b *builder) add(e *ledger.Event) error {
	b.seq = e.Seq
	if e.Kind == revision.Kind {
		return b.revise(e)
	}
	b.noteOrigin(e)
	return b.addStep(e, 0)
}

// addStep adds an event as it was appended, or as the revision at since has it.
func (b *builder) addStep(e *ledger.Event, since uint64) error {
	step, body := stepOf(e), rawjson.Value(e.Body)
	step.since, step.Claims = since, makesClaims(&step, body)
	s, err := b.entry(e.Agent, e.Session)
	if err != nil {
		return err
	}
	s.added++
	s.LowestSeq, s.LastSeq = min(s.LowestSeq, e.Seq), b.seq
	s.FirstTime, s.LastTime = min(s.FirstTime, step.Time), max(s.LastTime, step.Time)
	switch {
	case step.Code == Call:
		b.calls[callRef{s.FirstSeq, step.Key}] = new(step)
	case step.Code == Result:
		err = b.judge(s, &step, e)
	case e.Kind == kind.Config:
		setting := Step{Code: Config, Name: body.Get("key").Text(), Value: body.Get("value")}
		b.Set(stepKey(familyConfigs, 0, step.Position), setting.encode())
	}
	if step.Code == Call || step.Code == Result && (step.HasInput || e.Erased) {
		input := body.Get("input")
		call := outcome.Describe(step.Name, input)
		b.noteUses(s, &step, call, input, e.Erased)
		b.noteChanges(s, &step, call, input)
	}
	if step.Outcome == outcome.Failed {
		b.noteError(s, &step, e)
	}
	if err == nil && step.Live && !s.live {
		err = b.goLive(s, body)
	}
	if err == nil {
		err = b.put(s, &step)
	}
	if err == nil && s.live {
		err = b.sight(s, &step, body)
	}
	return err
}

func (b *builder) endBatch() error {
	save := func(s *entry) { b.Set(directoryKey(s.Agent, s.Session), s.encode()) }
	// A snapshot may read another stream's entry, so all are saved first.
	for _, s := range b.touched {
		s.fresh, s.credit = s.fresh+s.added, s.credit+creditPerEvent*s.added
		save(s)
	}
	var due []*entry
	for _, s := range b.touched {
		if s.due(b.pace(s)) && len(b.projections) > 0 {
			due = append(due, s)
		}
	}
	err := b.snapshotAll(due)
	for _, s := range due {
		save(s)
	}
	for _, s := range b.touched {
		s.added, s.touched, s.forksInvalidated = 0, false, false
	}
	b.touched = b.touched[:0]
	clear(b.calls)
	return err
}
