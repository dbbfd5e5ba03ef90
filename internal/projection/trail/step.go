package trail

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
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
	Signal
	PainClose
	Wake
	// Config is a setting, which is in no stream's own steps but joins them all.
	Config
	Thinking
)

// shape says which keys of a body a step keeps.
type shape struct {
	code     Code
	name, id string
	numbers  []string
}

var shapes = map[string]shape{
	kind.Other: {code: Other}, kind.System: {code: System}, kind.Session: {code: Session}, kind.Compaction: {code: Compaction},
	kind.Wake:        {code: Wake},
	kind.Thinking:    {code: Thinking},
	kind.Observation: {code: Observation, name: "role"},
	kind.Message:     {code: Message, name: "role"},
	kind.ToolCall:    {Call, "tool", "call_id", nil},
	kind.ToolResult:  {Result, "tool", "call_id", nil},
	kind.Usage:       {Usage, "model", "response_id", []string{"input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens", "context_window"}},
	kind.Fork:        {Fork, "parent", "", []string{"first_seq", "last_seq"}},
	kind.Signal:      {code: Signal, name: "name"},
	kind.PainClose:   {code: PainClose, name: "lesion"},
}

// Position is a place in a fold's order.
type Position struct {
	// Time is valid_from, in microseconds.
	Time int64
	Seq  uint64
}

// Start is before every step.
var Start = Position{Time: math.MinInt64}

// Before reports whether p comes before other.
func (p Position) Before(other Position) bool {
	return p.Time < other.Time || p.Time == other.Time && p.Seq < other.Seq
}

// Compare orders two positions.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Time, other.Time), cmp.Compare(p.Seq, other.Seq))
}

// Step is what the folds need of one event, so that most of them read no body.
// Any stored body makes a Step, since restore checks only the chain.
type Step struct {
	Position
	Code Code
	// Inherited says that the event belongs to a session that this one forked from,
	// and Shared that it belongs to the agent as a whole.
	Inherited, Shared bool
	// Live says that the hook recorded it.
	Live bool
	// since and until are the seqs of the later events that began and ended it, or 0.
	since, until uint64

	// Key stands for a call_id or a response_id. It is 0 if there is none.
	Key uint64
	// Name is a call's tool, a response's model, a fork's parent, the role that a
	// message gives itself, a signal's name, a closed lesion, or a setting's key.
	// It is Summary, Rewind, TurnEnd or SessionEnd for an event that is one.
	Name string
	// Size is about how many bytes the event put in the agent's context.
	Size int
	// Outcome is a result's, or "" if it has not been judged. It holds for the call whose
	// Version is JudgedWith, or for any if that is 0.
	Outcome    outcome.Outcome
	JudgedWith uint64
	// Traits hold for the same call as Outcome.
	Traits effect.Traits
	// Claims says that a message, or a call that commits or opens a pull request, says that a check passes.
	Claims bool
	// Total says that a usage is the sum of many responses.
	Total bool
	// StatesCost says that a usage has the source's own figure, which is Cost, in US dollars.
	StatesCost bool
	Cost       float64
	// CacheWriteHour is the part of a usage's cache writes that is kept for an hour.
	CacheWriteHour int64
	// HasInput says that a result can stand for its own call.
	HasInput bool
	// Numbers are a response's tokens, a fork's seqs, or a signal's level and value.
	// None is Missing.
	Numbers [5]int64
	// Value is a setting's.
	Value rawjson.Value
}

// Missing is a number that the event doesn't give.
const Missing = -1

// The positions in Numbers.
const (
	InputTokens = iota
	CacheReadTokens
	CacheWriteTokens
	OutputTokens
	ContextWindow

	firstSeq = 0
	lastSeq  = 1

	// Level is a position in Levels.
	Level   = 0
	reading = 1
)

// Levels lists a signal's levels, from the best.
var Levels = []string{"ok", "warn", "critical"}

// Reading returns a signal's value, if that is a number.
func (s *Step) Reading() (float64, bool) {
	return math.Float64frombits(uint64(s.Numbers[reading])), s.Numbers[reading] != Missing
}

var outcomes = [...]outcome.Outcome{"", outcome.OK, outcome.Failed, outcome.Rejected, outcome.Interrupted, outcome.Running, outcome.Unknown}

// AppendOutcome writes an outcome, or that there is none, as one byte.
func AppendOutcome(w binenc.Writer, o outcome.Outcome) binenc.Writer {
	return w.Byte(byte(max(slices.Index(outcomes[:], o), 0)))
}

// ReadOutcome reads what AppendOutcome wrote.
func ReadOutcome(r *binenc.Reader) outcome.Outcome {
	return outcomes[min(int(r.Byte()), len(outcomes)-1)]
}

// Hash stands for a text in keys and snapshots. It is 0 only for "".
func Hash(text string) uint64 {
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

// maxCost is far above any real cost, and keeps sums finite.
const maxCost = 1e9

func dollars(v rawjson.Value) (float64, bool) {
	if usd, ok := v.Float(); ok && usd >= 0 && usd <= maxCost {
		return usd, true
	}
	return 0, false
}

// maxName bounds what a step copies from a body.
const maxName = 8 * ledger.MaxHeaderBytes

func stepOf(e *ledger.Event) Step {
	keeps := shapes[e.Kind]
	s := Step{
		Position: Position{e.ValidFrom.UnixMicro(), e.Seq}, Code: keeps.code, Live: strings.HasPrefix(e.ID, kind.LivePrefix),
		Numbers: [...]int64{Missing, Missing, Missing, Missing, Missing},
	}
	if keeps.name == "" {
		s.describeContext(rawjson.Value(e.Body))
		return s
	}
	for key, value := range rawjson.Value(e.Body).Members() {
		if s.hasSize() && string(key) == contentKeys[s.Code] {
			s.Size = sizeOf(value)
		}
		switch {
		case string(key) == keeps.name:
			s.Name = value[:min(len(value), maxName)].Text()
		case string(key) == keeps.id && keeps.id != "":
			s.Key = Hash(value.Display())
		case string(key) == "input", string(key) == "had_input" && e.Erased:
			s.HasInput = value.Given()
		case string(key) == "total" && s.Code == Usage:
			s.Total = value.True()
		case string(key) == "cost_usd" && s.Code == Usage:
			s.Cost, s.StatesCost = dollars(value)
		case string(key) == "cache_write_1h_tokens" && s.Code == Usage:
			s.CacheWriteHour = max(count(value), 0)
		case string(key) == "level" && s.Code == Signal:
			s.Numbers[Level] = int64(slices.Index(Levels, value.Text()))
		case string(key) == "value" && s.Code == Signal:
			s.Numbers[reading] = Missing
			if number, err := strconv.ParseFloat(value.Display(), 64); err == nil && !math.IsNaN(number) {
				s.Numbers[reading] = int64(math.Float64bits(number))
			}
		default:
			if i := slices.Index(keeps.numbers, string(key)); i >= 0 {
				s.Numbers[i] = count(value)
			}
		}
	}
	return s
}

// These are set in a stored step's code. With endedBit, until follows it.
const (
	liveBit   = 0x80
	endedBit  = 0x40
	claimsBit = 0x20
)

func (s *Step) hasKey() bool     { return s.Code == Call || s.Code == Result || s.Code == Usage }
func (s *Step) hasNumbers() bool { return s.Code == Usage || s.Code == Fork || s.Code == Signal }

func (s *Step) encode() []byte {
	w := make(binenc.Writer, 0, 32+len(s.Name)).Byte(byte(s.Code))
	if s.Live {
		w[0] |= liveBit
	}
	if s.Claims {
		w[0] |= claimsBit
	}
	if s.until != 0 {
		w[0] |= endedBit
		w = w.Uint(s.until)
	}
	if s.hasKey() {
		w = binary.BigEndian.AppendUint64(w, s.Key)
	}
	if s.hasSize() {
		w = w.Uint(uint64(s.Size))
	}
	switch {
	case s.Code == Result:
		w = AppendOutcome(w, s.Outcome).Byte(byte(s.Traits)).Uint(s.JudgedWith).Bool(s.HasInput)
	case s.Code == Config:
		w = w.Bytes(s.Value)
	case s.hasNumbers():
		for _, n := range s.Numbers {
			w = w.Int(n)
		}
		w = w.Bool(s.Total)
	}
	if s.Code == Usage {
		w = w.Int(s.CacheWriteHour).Bool(s.StatesCost).Uint(math.Float64bits(s.Cost))
	}
	return append(w, s.Name...)
}

// decode reads a stored step. names saves allocating the few tool and model names over and over.
func (s *Step) decode(stored kv.Pair, names map[string]string) error {
	at, rest := positionIn(stored.Key)
	r := binenc.NewReader(stored.Value)
	code := r.Byte()
	*s = Step{Position: at, since: sinceIn(rest), Code: Code(code &^ (liveBit | endedBit | claimsBit)), Live: code&liveBit != 0, Claims: code&claimsBit != 0}
	if code&endedBit != 0 {
		s.until = r.Uint()
	}
	if s.hasKey() {
		if key := r.Fixed(8); key != nil {
			s.Key = binary.BigEndian.Uint64(key)
		}
	}
	if s.hasSize() {
		s.Size = int(r.Uint())
	}
	switch {
	case s.Code == Result:
		s.Outcome, s.Traits, s.JudgedWith, s.HasInput = ReadOutcome(&r), effect.Traits(r.Byte()), r.Uint(), r.Bool()
	case s.Code == Config:
		s.Value = r.Bytes()
	case s.hasNumbers():
		for i := range s.Numbers {
			s.Numbers[i] = r.Int()
		}
		s.Total = r.Bool()
	}
	if s.Code == Usage {
		s.CacheWriteHour, s.StatesCost, s.Cost = r.Int(), r.Bool(), math.Float64frombits(r.Uint())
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
