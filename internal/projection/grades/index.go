package grades

import (
	"bytes"
	"hash/fnv"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// The index has posting lists:
//
//	'e'         the witness's own events
//	'c' hash    the calls that use or save a skill, and revisions into such, by its name or its folder's
const (
	familyEvents = 'e'
	familyCalls  = 'c'
)

// callsKey keeps too few bits to tell what the name was, since keys outlive an erasure.
func callsKey(name string) kv.Key {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return kv.Tag(familyCalls).Bytes(hash.Sum(nil)[1:])
}

// Indexer is for package projections, which registers it.
func Indexer() index.Indexer[*ledger.Event] {
	return index.Indexer[*ledger.Event]{Name: "grades", Version: 2, Index: func(e *ledger.Event, w *index.Writer) error {
		switch e.Kind {
		case kind.Grade, kind.WitnessMove, kind.WitnessMoved, kind.WitnessTrust, kind.WitnessRule:
			w.Post(kv.Tag(familyEvents), e.Seq, 0)
		case kind.ToolCall, kind.ToolResult:
			postCall(w, e.Seq, e.Body)
		case revision.Kind:
			_, body, _ := revision.Read(rawjson.Value(e.Body))
			postCall(w, e.Seq, body)
		}
		return nil
	}}
}

func postCall(w *index.Writer, seq uint64, body []byte) {
	posted := map[string]bool{}
	for _, touch := range touchesIn(body) {
		if key := callsKey(touch.Name); !posted[string(key)] {
			posted[string(key)] = true
			w.Post(key, seq, 0)
		}
	}
}

func touchesIn(body []byte) []skillfile.Touch {
	// Nearly every call is ruled out here, without being parsed.
	if !bytes.Contains(body, []byte(skillfile.Name)) && !bytes.Contains(body, []byte(`kill"`)) {
		return nil
	}
	return skillfile.Touches(rawjson.Value(body).Get("tool").Text(), rawjson.Value(body).Get("input"))
}
