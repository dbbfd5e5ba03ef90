package codex

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// state is all that the reader remembers from line to line. It is saved as JSON, so that
// a grown file is read from where it ended.
type state struct {
	format.Writer
	session
}

// session is what is known of the session being read. Files joined by cat have several.
type session struct {
	lineage
	conversation
	tools
	spending
	// IDs counts the records that may come again in any turn, and TurnIDs the others.
	IDs, TurnIDs format.ContentIDs
	Turn, Model  string
	TurnStarted  time.Time
	InTurn       bool
	// Stored has the digests of the long instructions that the session's events hold.
	Stored map[string]bool
}

func newSession() session {
	return session{tools: tools{Open: map[string]*call{}}, Stored: map[string]bool{}}
}

// nextTurn forgets what no later record can refer to, which keeps the state small.
func (s *session) nextTurn(id string) {
	s.Turn, s.TurnStarted, s.TurnIDs = id, time.Time{}, format.ContentIDs{}
	s.Mirrors.age()
	s.Ended.age()
}

// name returns a record's id. A fork stamps what it replays afresh, so the time can be no
// part of it, unless there is no session to tell one file's records from another's.
func (s *session) name(rec *record) string {
	switch {
	case s.Family == "":
		return s.IDs.Next(rec.raw)
	case rec.subtype == "token_count" || hasRandomID(rec.payload):
		return format.Digest(s.Family, s.Turn, s.TurnIDs.Next(rec.payload))
	}
	return format.Digest(s.Family, s.Turn, s.IDs.Next(rec.payload))
}

// hasRandomID reports whether a payload is sure not to come again in another turn. Some
// gateways number their calls from 0 each time, so a short id doesn't count.
func hasRandomID(payload rawjson.Value) bool {
	const shortest = 24
	for key, value := range payload.Members() {
		switch string(key) {
		case "id", "call_id", "turn_id", "encrypted_content":
			if len(value) >= shortest {
				return true
			}
		}
	}
	return false
}

// isRepeat reports whether a long text or definition has been stored, and notes that it now is.
func (s *session) isRepeat(v rawjson.Value) bool {
	const shortest = 512
	if len(v) < shortest {
		return false
	}
	digest := format.ContentDigest("", v)
	stored := s.Stored[digest]
	s.Stored[digest] = true
	return stored
}

// settings lists the records that restate instructions or the definitions of tools.
var settings = []string{"turn_context", "world_state", "additional_tools", "thread_settings_applied"}

// withoutRepeats returns a record less the long members that an earlier one had, which
// "repeated" lists.
func (s *session) withoutRepeats(rec *record) rawjson.Value {
	var (
		payload, envelope rawjson.Builder
		repeated          []string
	)
	for key, value := range rec.payload.Members() {
		if s.isRepeat(value) {
			repeated = append(repeated, string(key))
		} else {
			payload = payload.Raw(string(key), value)
		}
	}
	if repeated == nil {
		return rec.raw
	}
	slices.Sort(repeated)
	return envelope.Raw("timestamp", rec.timestamp).Text("type", rec.kind).Raw("payload", payload.Done()).Raw("repeated", rawjson.Texts(repeated)).Done()
}

// place is where and when a record was read.
type place struct {
	Time time.Time
	Line int
}

// recent is a map of what was put in it during this turn or the one before.
type recent[V any] struct{ Now, Before map[string]V }

func (r *recent[V]) get(key string) (V, bool) {
	value, ok := r.Now[key]
	if !ok {
		value, ok = r.Before[key]
	}
	return value, ok
}

func (r *recent[V]) put(key string, value V) {
	if r.Now == nil {
		r.Now = map[string]V{}
	}
	r.Now[key] = value
}

func (r *recent[V]) remove(key string) {
	delete(r.Now, key)
	delete(r.Before, key)
}

func (r *recent[V]) age() { r.Now, r.Before = nil, r.Now }
