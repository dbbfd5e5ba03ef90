package wake

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/sense/reflex"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// The bounds on what a prompt takes from the record.
const (
	maxQuotedRunes = 200
	maxLesions     = 8
	maxFiles       = 10
)

// Text is stored text. It prints clipped and in quotes, so that no template, the
// operator's included, can let it pass for a line of the prompt.
type Text string

func (t Text) String() string {
	runes := 0
	for i := range string(t) {
		runes++
		if runes > maxQuotedRunes {
			return strconv.Quote(string(t[:i]) + "…")
		}
	}
	return strconv.Quote(string(t))
}

// Word is a name, which prints as it is unless it looks like more than that.
type Word string

func (w Word) String() string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:/"
	if len(w) > 80 || strings.Trim(string(w), plain) != "" {
		return Text(w).String()
	}
	return string(w)
}

// Data is what a template can name.
type Data struct {
	Agent, Session, Trigger Word
	At                      time.Time
	Mode, Severity, Level   Word
	Urgent                  bool
	Score, Pressure         float64
	Reasons                 []Word
	SlowContract            Word
	SlowDirection           Text
	SlowZones               []Text
	// Lesions has the worst few, and MoreLesions counts the rest.
	Lesions     []Lesion
	MoreLesions int
	Signals     []Signal
	Inbox       Inbox
	// Agenda has the lists that are not empty.
	Agenda []TaskList
	// Quarantined has the newest few, and MoreQuarantined counts the rest.
	Quarantined     []Skill
	MoreQuarantined int
	// InputTokens and OutputTokens are the session's.
	InputTokens, OutputTokens int64
	Reflexes                  []reflex.Rule
	// Extra has a sensor file's own keys.
	Extra map[string]any
}

// Lesion is an open lesion. Seq is its latest evidence.
type Lesion struct {
	ID, Severity, Lane Word
	Action, Signature  Text
	// Error is as it was printed.
	Error                   Text
	Depth                   int
	IsSignal, IsLoop, Flaky bool
	Seq                     uint64
	diagnosis.Advice
}

// Signal is a signal's latest reading. Value is a number, a boolean or a Text.
type Signal struct {
	Name, Detail Text
	Level        Word
	Value        any
}

// Inbox is the unread mail. Files names the first few.
type Inbox struct {
	Unread int
	Path   Text
	Files  []Text
}

func dataOf(s *sensor.State, trigger string, matched []reflex.Rule) Data {
	d := Data{
		Agent: Word(s.Agent), Session: Word(s.Session), Trigger: Word(trigger), At: s.At,
		Mode: Word(s.Mode), Severity: Word(s.Pain.Severity), Level: Word(s.Fatigue.Level), Urgent: s.Pain.Urgent,
		Score: s.Fatigue.Score, Pressure: s.Pressure, Reasons: convert[Word](s.Reasons),
		SlowContract: Word(s.SlowContract), SlowDirection: Text(s.SlowDirection), SlowZones: convert[Text](s.SlowZones),
		Inbox:       Inbox{s.Inbox.Unread, Text(s.Inbox.Path), convert[Text](s.Inbox.Files[:min(len(s.Inbox.Files), maxFiles)])},
		InputTokens: s.Telemetry.InputTokens, OutputTokens: s.Telemetry.OutputTokens, Reflexes: matched, Extra: map[string]any{},
		Agenda: taskLists(s.Agenda, s.At),
	}
	lesions := s.Lesions()
	d.MoreLesions = max(len(lesions)-maxLesions, 0)
	for _, l := range lesions[:len(lesions)-d.MoreLesions] {
		// The advice is printed bare, so it is ours and never a sensor file's.
		shown := Lesion{
			ID: Word(l.ID), Severity: Word(l.Severity), Lane: Word(l.Lane), Action: Text(l.Action), Signature: Text(l.Signature), Error: Text(l.Error),
			Depth: l.Depth, IsSignal: l.Sort == physiology.SortSignal, IsLoop: l.Sort == physiology.SortLoop || l.Sort == physiology.SortEditLoop,
			Flaky: l.Flaky, Advice: diagnosis.Advise(l.Lesion).Advice,
		}
		if len(l.Evidence) > 0 {
			shown.Seq = l.Evidence[len(l.Evidence)-1]
		}
		d.Lesions = append(d.Lesions, shown)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Signals)) {
		g := s.Signals[name]
		d.Signals = append(d.Signals, Signal{Text(name), Text(g.Detail), Word(g.Level), printable(rawjson.Value(g.Value))})
	}
	for name, value := range s.Extra {
		d.Extra[name] = printable(rawjson.Value(value))
	}
	return d
}

func convert[T ~string](texts []string) (converted []T) {
	for _, text := range texts {
		converted = append(converted, T(text))
	}
	return converted
}

func printable(v rawjson.Value) any {
	if n, ok := v.Int(); ok {
		return n
	} else if f, ok := v.Float(); ok {
		return f
	} else if v.Kind() == rawjson.Bool {
		return v.True()
	}
	return Text(v.Display())
}
