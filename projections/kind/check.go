package kind

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/ledger"
)

// shape is what a body's key must hold, if it holds anything but null.
type shape struct {
	name string
	fits func(rawjson.Value) bool
}

func is(k rawjson.Kind) shape {
	return shape{k.String(), func(v rawjson.Value) bool { return v.Kind() == k }}
}

func oneOf(words ...string) shape {
	return shape{"one of " + strings.Join(words, ", "), func(v rawjson.Value) bool { return slices.Contains(words, v.Text()) }}
}

var (
	text     = is(rawjson.String)
	number   = is(rawjson.Number)
	anything = shape{"any JSON", func(rawjson.Value) bool { return true }}
	name     = shape{"a string that is not empty", func(v rawjson.Value) bool { return v.Kind() == rawjson.String && len(v) > 2 }}
	integer  = shape{"a whole number", func(v rawjson.Value) bool { _, ok := v.Int(); return ok }}
	count    = shape{"a whole number from 0", func(v rawjson.Value) bool { n, ok := v.Int(); return ok && n >= 0 }}
	fraction = shape{"a number from 0 to 1", func(v rawjson.Value) bool { f, ok := v.Float(); return ok && f >= 0 && f <= 1 }}
	texts    = shape{"a list of strings", func(v rawjson.Value) bool {
		for _, item := range v.Elements() {
			if item.Kind() != rawjson.String {
				return false
			}
		}
		return v.Kind() == rawjson.Array
	}}
)

type need uint8

const (
	optional need = iota
	required
	// present is required, but may be null.
	present
)

type key struct {
	name  string
	shape shape
	need  need
}

// maxKeys is the most keys that one kind lists.
const maxKeys = 8

var bodies = map[string][]key{
	Observation: {{"text", text, required}},
	Message:     {{"text", text, required}},
	System:      {{"text", text, optional}},
	Thinking:    {{"text", text, optional}},
	ToolCall:    {{"call_id", name, required}, {"tool", text, optional}},
	ToolResult: {
		{"call_id", name, required}, {"tool", text, optional},
		{"outcome", oneOf(outcome.Names()...), optional}, {"exit_code", integer, optional},
	},
	Usage: {
		{"response_id", text, optional}, {"model", text, optional}, {"input_tokens", count, optional},
		{"cache_read_tokens", count, optional}, {"cache_write_tokens", count, optional}, {"output_tokens", count, optional},
		{"context_window", count, optional},
	},
	Session:    {{"cwd", text, optional}, {"parent", text, optional}},
	Fork:       {{"parent", text, optional}, {"first_seq", count, optional}, {"last_seq", count, optional}},
	Compaction: {{"trigger", text, optional}, {"pre_tokens", count, optional}},
	Fact: {
		{"predicate", name, required}, {"value", anything, present}, {"source", text, optional},
		{"confidence", fraction, optional}, {"tags", texts, optional}, {"reason", text, optional},
	},
	FactRetract: {
		{"predicate", name, required}, {"source", text, optional},
		{"confidence", fraction, optional}, {"tags", texts, optional}, {"reason", text, optional},
	},
	Signal:      {{"name", name, required}, {"level", oneOf("ok", "warn", "critical"), optional}},
	Config:      {{"key", name, required}},
	Wake:        {{"trigger", text, optional}, {"mode", text, optional}, {"reflexes", is(rawjson.Array), optional}, {"prompt", text, optional}},
	WakeSkipped: {{"trigger", text, optional}, {"condition", text, optional}, {"latency_ms", number, optional}},
	SendFailed:  {{"run", count, required}, {"error", text, optional}},
	CronRun:     {{"name", name, required}, {"exit_code", integer, optional}, {"error", text, optional}, {"output", text, optional}, {"latency_ms", number, optional}},
	CronChange:  {{"operation", text, optional}, {"crontab", text, optional}, {"backup", text, optional}, {"started", texts, optional}},
	PainClose:   {{"lesion", name, required}, {"artifact", name, required}, {"proof", count, required}},
	SlowTrace:   {{"summary", name, required}, {"trace_id", text, optional}, {"bundle_id", text, optional}, {"outcome", text, optional}},
	Reflex:      {{"event", text, optional}, {"reflexes", texts, optional}, {"text", text, optional}, {"latency_ms", number, optional}},
	Metric:      {{"type", text, optional}, {"name", text, optional}, {"latency_ms", number, optional}},
	CloseReport: {{"file", text, optional}, {"artifact", text, optional}, {"proof", text, optional}},
	Heartbeat:   {{"paths", texts, optional}, {"unreadable", texts, optional}, {"groomed", text, optional}},
	Tasks:       {{"set", is(rawjson.Array), optional}, {"gone", is(rawjson.Array), optional}},
	Alert:       {{"task", count, optional}, {"reason", text, optional}, {"mark", integer, optional}},
	Turn:        {{"iteration", count, optional}, {"input", text, optional}, {"intent", text, optional}, {"strategy", text, optional}},
	Influence:   {{"iteration", count, optional}, {"source", text, optional}, {"target", text, optional}, {"weight", number, optional}, {"type", text, optional}},
	CogState: {
		{"iteration", count, optional}, {"active_intent", text, optional}, {"last_content_hash", text, optional}, {"accumulated_weight", number, optional},
		{"recall_strength", number, optional}, {"total_observations", count, optional}, {"last_intent", text, optional}, {"consecutive_same_intent", count, optional},
	},
	Narrative: {
		{"iteration", count, optional}, {"intent", text, optional}, {"strategy", text, optional},
		{"recall_strength", number, optional}, {"latency_ms", number, optional},
	},
	Stage: {
		{"run", text, optional}, {"stage", text, optional}, {"attempt", count, optional}, {"view_seq", count, optional},
		{"view_time", text, optional}, {"status", text, optional}, {"output", text, optional}, {"tokens", count, optional},
	},
	WitnessMove:  {{"path", name, required}, {"sha256", name, required}, {"quarantine", name, required}, {"release", is(rawjson.Bool), optional}},
	WitnessMoved: {{"move", count, required}, {"done", is(rawjson.Bool), required}, {"note", text, optional}},
	WitnessTrust: {{"path", name, required}, {"sha256", text, optional}},
	WitnessRule:  {{"text", text, optional}, {"folder", text, optional}, {"removes", count, optional}},
	Grade: {
		{"skill", text, optional}, {"grade", oneOf("A", "B", "C", "D"), optional}, {"score", number, optional}, {"status", text, optional},
		{"findings", is(rawjson.Array), optional}, {"uses", count, optional}, {"degraded", is(rawjson.Bool), optional},
	},
}

// Check returns what is wrong with an entry of a known kind, or nil.
func Check(entry ledger.Entry) error {
	keys, known := bodies[entry.Kind]
	if !known {
		return nil
	}
	if err := checkBody(entry, keys); err != nil {
		// Broken JSON is the better explanation, if that is what it is.
		if invalid := entry.Validate(); invalid != nil {
			return invalid
		}
		return fmt.Errorf("the body of this %s event %w", entry.Kind, err)
	}
	if entry.Kind == Config && !entry.ValidFrom.IsZero() {
		recorded := entry.RecordTime
		if recorded.IsZero() {
			recorded = time.Now()
		}
		if entry.ValidFrom.Before(recorded) {
			return errors.New("a config event can't be backdated, since past answers used the settings of their time: leave out valid_from")
		}
	}
	return nil
}

func checkBody(entry ledger.Entry, keys []key) error {
	body, _, _ := rawjson.Cut(entry.Body)
	if k := body.Kind(); k != rawjson.Object && k != rawjson.Absent {
		return fmt.Errorf("must be an object, not %s", k)
	}
	var values [maxKeys]rawjson.Value
	for member, value := range body.Members() {
		if i := slices.IndexFunc(keys, func(k key) bool { return k.name == string(member) }); i >= 0 {
			values[i] = value
		}
	}
	for i, k := range keys {
		switch v := values[i]; {
		case k.need == required && !v.Given(), k.need == present && v == nil:
			return fmt.Errorf("needs %q, as %s%s", k.name, k.shape.name, misspelt(k.name, body))
		case v.Given() && !k.shape.fits(v):
			return fmt.Errorf("has %.40s for %q, which must be %s", string(v), k.name, k.shape.name)
		}
	}
	return nil
}

func misspelt(want string, body rawjson.Value) string {
	for member := range body.Members() {
		if given := string(member); given != want && suggest.Nearest(given, []string{want}) != "" {
			return fmt.Sprintf(" (it has %q)", given)
		}
	}
	return ""
}
