// Package trail is the machinery under the folds. It keeps each stream's events
// in (valid_from, seq) order, reads them as of any valid time and seq, and takes
// snapshots of the folds over them.
//
//	'd' session 0xff agent 0xff       the stream's Info
//	's' stream time seq [since]       a Step; a stream is named by its first seq
//	'f' stream time seq [since]       a fork's Step again, to be found without a scan
//	'k' agent 0xff parent stream      the session of a fork, under its parent's hash
//	'v' seq revision                  a revision of an event
//	'p' path reader                   the postings of the events imported from a file, by its hash
//	'u' name stream time seq          the paths that a call names, by the hash of their last part
//	'e' name time seq                 the calls that may change a file, with their stream and paths
//	'w' error time seq                the results that failed, by the hash of their error's key, with their stream
//	'c' 0 time seq                    a setting's Step
//	'r' agent 0xff id seq [since]     a usage event's time and output tokens, by its response
//	't' stream time seq taken         a snapshot's mark
//	'x' stream time seq taken name    one fold's state there
//	'm' stream code key [seq]         how often each source saw one event, and where the hook did
//	'l' stream key                    the likeness of the latest call of an id, for its result
package trail

import (
	"fmt"
	"math"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/ledger"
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
	familyLikeness  = 'l'
	familyChildren  = 'k'
	familyRevisions = 'v'
	familySources   = 'p'
	familyChanges   = 'e'
	familyUses      = 'u'
	familyErrors    = 'w'

	name    = "trail"
	version = 16
)

// Info is a stream's entry in the directory. Its bounds are those of all events
// ever indexed, so at an earlier point they are only bounds.
type Info struct {
	Agent, Session      string
	FirstSeq, LastSeq   uint64
	FirstTime, LastTime int64
	// LowestSeq is before FirstSeq if a revision has moved an earlier event into the stream.
	LowestSeq uint64

	// live says that the hook has written to the stream.
	live bool
	// hookLeads says that its events replace a transcript's, and not the other way round.
	hookLeads bool
	schedule
}

func directoryKey(agent, session string) kv.Key {
	key := append(make([]byte, 0, len(agent)+len(session)+3), familyDirectory)
	return kv.AppendText(kv.AppendText(key, session), agent)
}

func (i *Info) encode() []byte {
	w := make(binenc.Writer, 0, 56).Uint(i.FirstSeq).Uint(i.LastSeq).Int(i.FirstTime).Int(i.LastTime).Uint(i.FirstSeq - i.LowestSeq).Bool(i.live).Bool(i.hookLeads)
	return w.Int(i.fresh).Int(i.credit).Bool(i.behind).Int(i.latest - math.MinInt64).Int(i.earliest - math.MinInt64)
}

func (i *Info) decode(value []byte) error {
	r := binenc.NewReader(value)
	i.FirstSeq, i.LastSeq, i.FirstTime, i.LastTime = r.Uint(), r.Uint(), r.Int(), r.Int()
	i.LowestSeq, i.live, i.hookLeads = i.FirstSeq-r.Uint(), r.Bool(), r.Bool()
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
	// The ledger tells a newer release by a higher version. The high half of this one
	// is a sum, so to remove a projection, add more than its version to the index's own.
	versions, sum := fmt.Sprint(version, every), uint64(version)
	for _, p := range projections {
		versions += fmt.Sprint(" ", p.Name, p.Version)
		sum += uint64(p.Version)
	}
	of := func(w *index.Writer) *builder {
		b, ok := w.Memo.(*builder)
		if !ok {
			b = &builder{Writer: w, every: every, projections: projections, streams: map[[2]string]*entry{}, calls: map[callRef]*Step{}}
			w.Memo = b
		}
		return b
	}
	return index.Indexer[*ledger.Event]{
		Name: name, Version: sum<<32 | Hash(versions)>>32,
		Index:    func(e *ledger.Event, w *index.Writer) error { return of(w).add(e) },
		EndBatch: func(w *index.Writer) error { return of(w).endBatch() },
	}
}
