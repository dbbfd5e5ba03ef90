package reflex

import (
	"encoding/json"
	"strings"
	"time"
	"unicode"

	"github.com/ansdb/ansdb/internal/sense/diagnosis"
)

// Variables are what a rule's condition can name. A value is anything that
// query.Param takes. A standard variable that is left out is NULL. If "at" is a
// time, subqueries read their tables as of that valid time.
type Variables map[string]any

var standard = []string{
	"event", "trigger", "agent", "session", "at", "severity", "urgent", "lesions", "depth", "score", "level", "mode", "pressure",
	"slow_contract", "inbox_unread", "tool", "target", "input", "outcome", "pain", "fatigue", "signals", "inbox", "telemetry",
	"overdue", "upcoming", "stalled", "agenda",
}

// unreadSuffix follows an agent's name, in another spelling of inbox_unread.
const unreadSuffix = "_inbox_unread"

// ConditionVariables returns the variables that a reading settles.
func ConditionVariables(r *diagnosis.Reading) Variables {
	depth := 0
	for _, l := range r.Pain.Lesions {
		depth = max(depth, l.Depth)
	}
	vars := Variables{
		"agent": r.Agent, "session": r.Session, "at": r.At, "severity": r.Pain.Severity, "urgent": r.Pain.Urgent,
		"lesions": len(r.Pain.Lesions), "depth": depth, "score": r.Fatigue.Score, "level": r.Fatigue.Level,
		"mode": r.Routing.Mode, "pressure": r.Routing.Pressure,
		"pain": JSON(diagnosis.Report(r.Pain)), "fatigue": JSON(r.Fatigue), "signals": JSON(r.Signals),
	}
	if r.Routing.Contract != "" {
		vars["slow_contract"] = r.Routing.Contract
	}
	return vars
}

// JSON returns a value as a variable whose keys a rule can read, or NULL if it has no JSON form.
func JSON(value any) any {
	text, err := json.Marshal(value)
	if err != nil {
		return nil
	}
	return json.RawMessage(text)
}

// binding has every variable, by its name in lower case.
type binding map[string]any

func (vars Variables) bind(event string) binding {
	b := make(binding, len(standard)+len(vars))
	for _, name := range standard {
		b[name] = nil
	}
	for name, value := range vars {
		if raw, ok := value.(json.RawMessage); ok && len(raw) == 0 {
			value = nil
		}
		b[strings.ToLower(name)] = value
	}
	b["event"] = event
	return b
}

// lookUp finds a variable. One file serves many agents, so any agent's spelling
// of inbox_unread is defined, and is NULL for the others.
func (b binding) lookUp(name string) (value any, defined bool) {
	if value, ok := b[name]; ok {
		return value, true
	}
	owner, ok := strings.CutSuffix(name, unreadSuffix)
	if agent, _ := b["agent"].(string); ok && (owner == "agent" || identifier(owner) == identifier(agent)) {
		return b["inbox_unread"], true
	}
	return nil, ok
}

func (b binding) moment() (time.Time, bool) {
	at, ok := b["at"].(time.Time)
	return at, ok && !at.IsZero()
}

func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, name)
}
