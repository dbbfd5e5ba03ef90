package stream

import (
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/ansdb/ansdb/internal/binenc"
	"github.com/ansdb/ansdb/internal/outcome"
	"github.com/ansdb/ansdb/internal/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Code is a step's kind.
type Code uint8

// The codes. Any is every kind that no fold reads.
const (
	Any Code = iota
	Other
	Observation
	Message
	System
	Call
	Result
	Usage
	Session
	Fork
	Compaction
)

var codes = map[string]Code{
	kind.Other: Other, kind.Observation: Observation, kind.Message: Message, kind.System: System, kind.ToolCall: Call,
	kind.ToolResult: Result, kind.Usage: Usage, kind.Session: Session, kind.Fork: Fork, kind.Compaction: Compaction,
}

// Step is what the folds need of one event, so that most of them read no body.
// Any stored body makes a Step, since restore checks only the chain.
type Step struct {
	Seq uint64
	// Time is valid_from, in microseconds.
	Time int64
	Code Code
	// Inherited says that the event belongs to a session that this one forked from.
	Inherited bool

	// Key stands for a call_id or a response_id. It is 0 if there is none.
	Key uint64
	// Name is a call's tool, a response's model, a fork's parent, or the role
	// that a message gives itself.
	Name string
	// Outcome is a result's, or "" if its event leaves that to the classifier.
	Outcome outcome.Outcome
	// HasInput says that a result can stand for its own call.
	HasInput bool
	// Numbers are a response's input, cache read, cache write and output tokens,
	// or a fork's first and last seq. None is Missing.
	Numbers [4]int64
}

// Missing is a number that the event doesn't give.
const Missing = -1

// The positions in Numbers.
const (
	InputTokens = iota
	CacheReadTokens
	CacheWriteTokens
	OutputTokens

	firstSeq = 0
	lastSeq  = 1
)

// Before reports whether s comes before other in a fold's order.
func (s *Step) Before(other *Step) bool {
	return s.Time < other.Time || s.Time == other.Time && s.Seq < other.Seq
}

var outcomes = [...]outcome.Outcome{"", outcome.OK, outcome.Failed, outcome.Rejected, outcome.Interrupted, outcome.Running, outcome.Unknown}

func outcomeNumber(o outcome.Outcome) byte {
	for i, known := range outcomes {
		if o == known {
			return byte(i)
		}
	}
	return byte(len(outcomes) - 1)
}

func keyOf(id rawjson.Value) uint64 {
	text := id.Display()
	if text == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(text))
	return max(binary.BigEndian.Uint64(sum[:]), 1)
}

func count(v rawjson.Value) int64 {
	if n, ok := v.Int(); ok && n >= 0 {
		return n
	}
	return Missing
}

// maxName bounds what a step copies from a body.
const maxName = ledger.MaxHeaderBytes

func stepOf(e *ledger.Event) Step {
	s := Step{Seq: e.Seq, Time: e.ValidFrom.UnixMicro(), Code: codes[e.Kind], Numbers: [4]int64{Missing, Missing, Missing, Missing}}
	var nameKey, idKey string
	var numberKeys []string
	switch s.Code {
	case Observation, Message:
		nameKey = "role"
	case Call, Result:
		nameKey, idKey = "tool", "call_id"
	case Usage:
		nameKey, idKey = "model", "response_id"
		numberKeys = []string{"input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens"}
	case Fork:
		nameKey, numberKeys = "parent", []string{"first_seq", "last_seq"}
	default:
		return s
	}
	for key, value := range rawjson.Value(e.Body).Members() {
		switch {
		case string(key) == nameKey:
			s.Name = value[:min(len(value), 8*maxName)].Text()
		case string(key) == idKey && idKey != "":
			s.Key = keyOf(value)
		case string(key) == "outcome" && s.Code == Result:
			s.Outcome = outcomes[outcomeNumber(outcome.Outcome(value.Text()))]
		case string(key) == "input":
			s.HasInput = value.Given()
		default:
			for i, name := range numberKeys {
				if string(key) == name {
					s.Numbers[i] = count(value)
				}
			}
		}
	}
	return s
}

func (s *Step) encode() []byte {
	w := make(binenc.Writer, 0, 32+len(s.Name)).Byte(byte(s.Code))
	if s.Code == Call || s.Code == Result || s.Code == Usage {
		w = binary.BigEndian.AppendUint64(w, s.Key)
	}
	switch s.Code {
	case Result:
		w = w.Byte(outcomeNumber(s.Outcome)).Bool(s.HasInput)
	case Usage, Fork:
		for _, n := range s.Numbers {
			w = w.Int(n)
		}
	default:
	}
	return append(w, s.Name...)
}

// decode fills in all but Seq and Time, which are in the key. names saves
// allocating the few tool and model names over and over.
func (s *Step) decode(value []byte, names map[string]string) error {
	r := binenc.NewReader(value)
	s.Code = Code(r.Byte())
	if s.Code == Call || s.Code == Result || s.Code == Usage {
		if key := r.Fixed(8); key != nil {
			s.Key = binary.BigEndian.Uint64(key)
		}
	}
	switch s.Code {
	case Result:
		s.Outcome, s.HasInput = outcomes[min(int(r.Byte()), len(outcomes)-1)], r.Bool()
	case Usage, Fork:
		for i := range s.Numbers {
			s.Numbers[i] = r.Int()
		}
	default:
	}
	if name := r.Rest(); len(name) > 0 {
		if s.Name = names[string(name)]; s.Name == "" {
			if s.Name = string(name); len(names) < math.MaxUint8 {
				names[s.Name] = s.Name
			}
		}
	}
	return r.Err()
}
