// Package trail is the machinery under the folds. It keeps each stream's events
// in (valid_from, seq) order, reads them as of any valid time and seq, and takes
// snapshots of the folds over them.
//
//	'd' session 0xff agent 0xff       the stream's Info
//	's' stream time seq               a Step; a stream is named by its first seq
//	'f' stream time seq               a fork's Step again, to be found without a scan
//	'c' 0 time seq                    a setting's Step
//	'r' agent 0xff response seq       a usage event's time and output tokens
//	't' stream time seq taken         a snapshot's mark
//	'x' stream time seq taken name    one fold's state there
//	'm' stream code key [n]           how often each source saw one event, and where the hook did
package trail

import (
	"fmt"
	"math"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	familyDirectory = 'd'
	familySteps     = 's'
	familyForks     = 'f'
	familyConfigs   = 'c'
	familyResponses = 'r'
	familyMarks     = 't'
	familyStates    = 'x'
	familyTwins     = 'm'

	name    = "trail"
	version = 2
)

// Info is a stream's entry in the directory. Its bounds are those of all events
// ever indexed, so at an earlier point they are only bounds.
type Info struct {
	Agent, Session      string
	FirstSeq, LastSeq   uint64
	FirstTime, LastTime int64

	// live says that the hook has written to the stream.
	live bool
	schedule
}

func directoryKey(agent, session string) kv.Key {
	key := append(make([]byte, 0, len(agent)+len(session)+3), familyDirectory)
	return kv.AppendText(kv.AppendText(key, session), agent)
}

func (i *Info) encode() []byte {
	w := make(binenc.Writer, 0, 56).Uint(i.FirstSeq).Uint(i.LastSeq).Int(i.FirstTime).Int(i.LastTime).Bool(i.live)
	return w.Int(i.fresh).Int(i.credit).Bool(i.behind).Int(i.latest - math.MinInt64).Int(i.earliest - math.MinInt64)
}

func (i *Info) decode(value []byte) error {
	r := binenc.NewReader(value)
	i.FirstSeq, i.LastSeq, i.FirstTime, i.LastTime, i.live = r.Uint(), r.Uint(), r.Int(), r.Int(), r.Bool()
	i.schedule = schedule{r.Int(), r.Int(), r.Bool(), r.Int() + math.MinInt64, r.Int() + math.MinInt64}
	return r.Err()
}

func stepKey(family byte, stream uint64, at Position) kv.Key {
	return kv.AppendUint(kv.AppendInt(kv.AppendUint(append(make([]byte, 0, 25), family), stream), at.Time), at.Seq)
}

// positionIn reads the position in a stepKey, and returns what follows it.
func positionIn(key kv.Key) (at Position, rest kv.Key) {
	_, rest = key[1:].CutUint()
	at.Time, rest = rest.CutInt()
	at.Seq, rest = rest.CutUint()
	return at, rest
}

func responsesKey(agent string) kv.Key { return kv.Tag(familyResponses).Text(agent) }

// Indexer returns the index of streams, with a snapshot of each projection for
// about every so many events of a stream.
func Indexer(every int64, projections ...Projection) index.Indexer[*ledger.Event] {
	versions := fmt.Sprint(version, every)
	for _, p := range projections {
		versions += fmt.Sprint(" ", p.Name, p.Version)
	}
	of := func(w *index.Writer) *builder {
		b, ok := w.Memo.(*builder)
		if !ok {
			b = &builder{Writer: w, every: every, projections: projections, streams: map[[2]string]*entry{}}
			w.Memo = b
		}
		return b
	}
	return index.Indexer[*ledger.Event]{
		Name: name, Version: Hash(versions) >> 32,
		Index:    func(e *ledger.Event, w *index.Writer) error { return of(w).add(e) },
		EndBatch: func(w *index.Writer) error { return of(w).endBatch() },
	}
}

// builder is the indexer's work on one commit.
type builder struct {
	*index.Writer
	every       int64
	projections []Projection

	streams map[[2]string]*entry
	// touched lists the streams with events in this batch, whose last is seq.
	touched []*entry
	seq     uint64
}

type entry struct {
	Info
	// added counts the stream's events in this batch.
	added int64
}

func (b *builder) reader() *Reader {
	return &Reader{Seq: b.seq, Valid: math.MaxInt64, index: b.Writer, body: b.Body, shared: &shared{names: map[string]string{}}}
}

func (b *builder) entry(e *ledger.Event, at int64) (*entry, error) {
	s := b.streams[[2]string{e.Agent, e.Session}]
	if s == nil {
		s = &entry{Info: Info{Agent: e.Agent, Session: e.Session, FirstSeq: e.Seq, FirstTime: at, LastTime: at}}
		s.latest, s.earliest = math.MinInt64, math.MinInt64
		stored, err := b.Get(directoryKey(e.Agent, e.Session))
		if stored != nil {
			err = s.decode(stored)
		}
		if err != nil {
			return nil, err
		}
		b.streams[[2]string{e.Agent, e.Session}] = s
	}
	if s.added++; s.added == 1 {
		b.touched = append(b.touched, s)
	}
	s.LastSeq, s.FirstTime, s.LastTime = e.Seq, min(s.FirstTime, at), max(s.LastTime, at)
	return s, nil
}

func (b *builder) add(e *ledger.Event) error {
	step := stepOf(e)
	b.seq = e.Seq
	s, err := b.entry(e, step.Time)
	if err == nil && (s.live || step.Live) {
		err = b.matchTwins(s, &step, rawjson.Value(e.Body))
	}
	if err != nil {
		return err
	}
	b.Set(stepKey(familySteps, s.FirstSeq, step.Position), step.encode())
	switch {
	case step.Code == Fork:
		b.Set(stepKey(familyForks, s.FirstSeq, step.Position), step.encode())
		return b.noteFork(s, &step)
	case step.Code == Usage && step.Key != 0:
		b.Set(responsesKey(e.Agent).Uint(step.Key).Uint(e.Seq), binenc.Writer{}.Int(step.Time).Int(step.Numbers[OutputTokens]))
	case e.Kind == kind.Config:
		body := rawjson.Value(e.Body)
		setting := Step{Code: Config, Name: body.Get("key").Text(), Value: body.Get("value")}
		b.Set(stepKey(familyConfigs, 0, step.Position), setting.encode())
	}
	return b.spoil(s, step.Time)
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
		s.added = 0
	}
	b.touched = b.touched[:0]
	return err
}
