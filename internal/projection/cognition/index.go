package cognition

import (
	"hash/fnv"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/words"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// The index. Besides these, each List is a posting list under its own byte.
//
//	'a' agent                      the latest time in its states
//	's' agent 0xff time seq        a cog_state's body; its time is never before an earlier one's
//	'z' agent 0xff                 the postings of its resets
//	'w' agent 0xff hash            those of the turns with a term
//	'r' seq                        those of the turns that recalled this one
const (
	familyAgents     = 'a'
	familyStates     = 's'
	familyResets     = 'z'
	familyTerms      = 'w'
	familyReferences = 'r'

	maxTerms = 256
	// maxState is far above the size of a state that the kernel writes.
	maxState = 16 << 10
)

func statesKey(agent string) kv.Key { return listKey(familyStates, agent) }

func stateKey(agent string, micros int64, seq uint64) kv.Key {
	return statesKey(agent).Int(micros).Uint(seq)
}

func listKey(family byte, agent string) kv.Key { return kv.Tag(family).Text(agent) }

// Terms returns the words that an input can be recalled by.
func Terms(input string) []string {
	text := words.Split(input)
	return append(text, text.Characters()...).Terms(maxTerms)
}

// termKey keeps too few bits to tell what the word was, since keys outlive an erasure.
func termKey(agent, term string) kv.Key {
	hash := fnv.New32a()
	hash.Write([]byte(term))
	return listKey(familyTerms, agent).Bytes(hash.Sum(nil)[1:])
}

// Indexer is for package projections, which registers it.
func Indexer() index.Indexer[*ledger.Event] {
	return index.Indexer[*ledger.Event]{Name: "cognition", Version: 1, Index: func(e *ledger.Event, w *index.Writer) error {
		switch e.Kind {
		case kind.Narrative:
			w.Post(listKey(byte(Narratives), e.Agent), e.Seq, 0)
		case kind.Memory:
			w.Post(listKey(byte(Blocks), e.Agent), e.Seq, 0)
		case kind.KernelReset:
			w.Post(listKey(familyResets, e.Agent), e.Seq, 0)
		case kind.Turn:
			addTurn(e, w)
		case kind.CogState:
			return addState(e, w)
		}
		return nil
	}}
}

func addTurn(e *ledger.Event, w *index.Writer) {
	body := rawjson.Value(e.Body)
	for _, recalled := range body.Get("recalled").Elements() {
		if seq, ok := recalled.Int(); ok {
			w.Post(kv.Tag(familyReferences).Uint(uint64(seq)), e.Seq, 0)
		}
	}
	// A question is not something that was stored.
	if body.Get("strategy").Text() != "SPEAK" {
		return
	}
	w.Post(listKey(byte(Inputs), e.Agent), e.Seq, 0)
	for _, term := range Terms(body.Get("input").Text()) {
		w.Post(termKey(e.Agent, term), e.Seq, 0)
	}
}

func addState(e *ledger.Event, w *index.Writer) error {
	if e.Erased || len(e.Body) > maxState || rawjson.Value(e.Body).Kind() != rawjson.Object {
		return nil
	}
	key, micros := kv.Tag(familyAgents).Bytes([]byte(e.Agent)), e.ValidFrom.UnixMicro()
	latest, err := w.Get(key)
	if r := binenc.NewReader(latest); latest != nil {
		micros = max(micros, r.Int())
	}
	w.Set(key, binenc.Writer{}.Int(micros))
	w.Set(stateKey(e.Agent, micros, e.Seq), e.Body)
	return err
}
