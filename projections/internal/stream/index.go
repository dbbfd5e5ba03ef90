// Package stream is the machinery under the folds. It keeps each stream's events
// in (valid_from, seq) order, and reads them as of any valid time and seq.
//
//	'd' session 0xff agent 0xff       the stream's Info
//	's' stream time seq               a Step; a stream is named by its first seq
//	'f' stream time seq               a fork's Step again, to be found without a scan
//	'r' agent 0xff response seq       a usage event's time and output tokens
package stream

import (
	"github.com/ansdb/ansdb/internal/binenc"
	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/ledger"
)

const (
	familyDirectory = 'd'
	familySteps     = 's'
	familyForks     = 'f'
	familyResponses = 'r'
)

// Info is a stream's entry in the directory. Its bounds are those of all events
// ever indexed, so at an earlier point they are only bounds.
type Info struct {
	Agent, Session      string
	FirstSeq, LastSeq   uint64
	FirstTime, LastTime int64
}

func directoryKey(agent, session string) kv.Key {
	key := append(make([]byte, 0, len(agent)+len(session)+3), familyDirectory)
	return kv.AppendText(kv.AppendText(key, session), agent)
}

func (i *Info) encode() []byte {
	return make(binenc.Writer, 0, 28).Uint(i.FirstSeq).Uint(i.LastSeq).Int(i.FirstTime).Int(i.LastTime)
}

func (i *Info) decode(value []byte) error {
	r := binenc.NewReader(value)
	i.FirstSeq, i.LastSeq, i.FirstTime, i.LastTime = r.Uint(), r.Uint(), r.Int(), r.Int()
	return r.Err()
}

func stepKey(family byte, stream uint64, time int64, seq uint64) kv.Key {
	return kv.AppendUint(kv.AppendInt(kv.AppendUint(append(make([]byte, 0, 25), family), stream), time), seq)
}

func responsesKey(agent string) kv.Key { return kv.Tag(familyResponses).Text(agent) }

// Indexer returns the index of streams.
func Indexer() index.Indexer[*ledger.Event] {
	return index.Indexer[*ledger.Event]{Name: "trail", Version: 1, Index: add}
}

func add(e *ledger.Event, w *index.Writer) error {
	step := stepOf(e)
	key := directoryKey(e.Agent, e.Session)
	info := Info{FirstSeq: e.Seq, FirstTime: step.Time, LastTime: step.Time}
	if stored, err := w.Get(key); err != nil {
		return err
	} else if stored != nil {
		if err := info.decode(stored); err != nil {
			return err
		}
	}
	info.LastSeq, info.FirstTime, info.LastTime = e.Seq, min(info.FirstTime, step.Time), max(info.LastTime, step.Time)
	w.Set(key, info.encode())
	w.Set(stepKey(familySteps, info.FirstSeq, step.Time, e.Seq), step.encode())
	switch {
	case step.Code == Fork:
		w.Set(stepKey(familyForks, info.FirstSeq, step.Time, e.Seq), step.encode())
	case step.Code == Usage && step.Key != 0:
		w.Set(responsesKey(e.Agent).Uint(step.Key).Uint(e.Seq), binenc.Writer{}.Int(step.Time).Int(step.Numbers[OutputTokens]))
	}
	return nil
}
