package settings

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// key is one setting. set leaves the settings alone if it fails.
type key struct {
	name, standard, doc string
	set                 func(*Settings, rawjson.Value) error
	show                func(*Settings) json.RawMessage
}

func define[T any](name, standard string, values domain[T], field func(*Settings) *T, doc string) key {
	return key{name, standard, doc, func(s *Settings, raw rawjson.Value) error {
		value, ok := values.parse(raw)
		if !ok {
			return fmt.Errorf("%s must be %s, not %.60s", name, values.name, string(raw))
		}
		*field(s) = value
		return nil
	}, func(s *Settings) json.RawMessage { return values.show(*field(s)) }}
}

var keys = []key{
	define("ans.pain.ache_depth", "3", whole(1e6), func(s *Settings) *int { return &s.Pain.AcheDepth }, "failures at which a lesion aches, no longer fades, and needs a repair"),
	define("ans.pain.block_streak", "5", whole(1e6), func(s *Settings) *int { return &s.Pain.BlockStreak }, "failures running, with one signature, that block"),
	define("ans.pain.fade_results", "12", whole(1e6), func(s *Settings) *int { return &s.Pain.FadeResults }, "results after which a shallow lesion that is no check fades"),

	define("ans.fatigue.context_window", "200000", whole(1e9), func(s *Settings) *int { return &s.Fatigue.ContextWindow }, "tokens of context, where the source doesn't say"),
	define("ans.fatigue.large_context_window", "1000000", whole(1e9), func(s *Settings) *int { return &s.Fatigue.LargeContextWindow }, "the same, once a larger context has been seen"),
	define("ans.fatigue.fill_weight", "0.7", fraction, func(s *Settings) *float64 { return &s.Fatigue.FillWeight }, "the weight of a full context"),
	define("ans.fatigue.hours_weight", "0.15", fraction, func(s *Settings) *float64 { return &s.Fatigue.HoursWeight }, "the weight of long activity"),
	define("ans.fatigue.compactions_weight", "0.15", fraction, func(s *Settings) *float64 { return &s.Fatigue.CompactionsWeight }, "the weight of compactions"),
	define("ans.fatigue.failing_weight", "0.3", fraction, func(s *Settings) *float64 { return &s.Fatigue.FailingWeight }, "the weight of recent failures"),
	define("ans.fatigue.hours", "4", decimal(0.01, 1e4), func(s *Settings) *float64 { return &s.Fatigue.Hours }, "hours of activity that count in full"),
	define("ans.fatigue.compactions", "3", whole(1e6), func(s *Settings) *int { return &s.Fatigue.Compactions }, "compactions that count in full"),
	define("ans.fatigue.results", "20", whole(64), func(s *Settings) *int { return &s.Fatigue.Results }, "how many results are recent"),
	define("ans.fatigue.gap", `"30m"`, span, func(s *Settings) *duration { return &s.Fatigue.Gap }, "the pause that starts the hours afresh"),
	define("ans.fatigue.working", "0.35", fraction, func(s *Settings) *float64 { return &s.Fatigue.Working }, "the score at which fresh becomes working"),
	define("ans.fatigue.tired", "0.6", fraction, func(s *Settings) *float64 { return &s.Fatigue.Tired }, "the score at which it is tired"),
	define("ans.fatigue.exhausted", "0.8", fraction, func(s *Settings) *float64 { return &s.Fatigue.Exhausted }, "the score at which it is exhausted"),

	define("ans.pressure.watch", "0.3", fraction, func(s *Settings) *float64 { return &s.Pressure.Watch }, "the pressure of pain at watch"),
	define("ans.pressure.ache", "0.6", fraction, func(s *Settings) *float64 { return &s.Pressure.Ache }, "the pressure at ache"),
	define("ans.pressure.block", "1", fraction, func(s *Settings) *float64 { return &s.Pressure.Block }, "the pressure at block"),
	define("ans.pressure.claim", "0.7", fraction, func(s *Settings) *float64 { return &s.Pressure.Claim }, "the pressure of a contradicted claim since the last passing check"),
	define("ans.hybridization.mode", `"balanced"`, choice("slow_bias", "balanced", "fast_bias"), func(s *Settings) *string { return &s.Pressure.Bias }, "which threshold applies"),
	define("ans.hybridization.slow_bias", "0.3", fraction, func(s *Settings) *float64 { return &s.Pressure.SlowBias }, "the pressure at which slow_bias goes slow"),
	define("ans.hybridization.balanced", "0.5", fraction, func(s *Settings) *float64 { return &s.Pressure.Balanced }, "the same for balanced"),
	define("ans.hybridization.fast_bias", "0.65", fraction, func(s *Settings) *float64 { return &s.Pressure.FastBias }, "the same for fast_bias"),
	define("ans.slow_think.current_direction", `""`, text, func(s *Settings) *string { return &s.SlowDirection }, "what slow thinking is to be about"),
	define("ans.slow_think.zones", "[]", texts, func(s *Settings) *[]string { return &s.SlowZones }, "what it may explore when there is no direction"),
	define("ans.myelin.successes", "3", whole(1e6), func(s *Settings) *int { return &s.MyelinSuccesses }, "successes of a slow trace or a fix that make a myelin candidate"),

	define("ans.sensor.timeout", `"2s"`, span, func(s *Settings) *duration { return &s.SensorTimeout }, "how long the sensors may take"),
	define("ans.wake.send", `""`, text, func(s *Settings) *string { return &s.WakeSend }, "the shell command that wake --send pipes its prompt to"),
	define("ans.alert.send", `""`, text, func(s *Settings) *string { return &s.AlertSend }, "the shell command that heartbeat gives each new alert to"),
	define("ans.breaker", "false", toggle, func(s *Settings) *bool { return &s.Breaker }, "whether the hook asks the user before a blocked action runs again"),
	define("ans.stop_gate", "false", toggle, func(s *Settings) *bool { return &s.StopGate }, "whether the hook sends back, once, an agent that ends its turn on a false claim"),
	define("ans.redact", "false", toggle, func(s *Settings) *bool { return &s.Redact }, "whether imports, hooks and telemetry mask secrets before storing"),
	define("ans.secrets.allow", "[]", texts, func(s *Settings) *[]string { return &s.AllowedSecrets }, "the fingerprints that ansdb secrets takes for false alarms"),

	pricesKey,

	define("ans.tools.tests", "[]", texts, func(s *Settings) *[]string { return &s.Tools.Tests }, "an agent's own tools, or the beginnings of commands, that run tests"),
	define("ans.tools.build", "[]", texts, func(s *Settings) *[]string { return &s.Tools.Build }, "those that build"),
	define("ans.tools.types", "[]", texts, func(s *Settings) *[]string { return &s.Tools.Types }, "those that check types"),
	define("ans.tools.lint", "[]", texts, func(s *Settings) *[]string { return &s.Tools.Lint }, "those that lint"),
	define("ans.tools.shell", "[]", texts, func(s *Settings) *[]string { return &s.Tools.Shell }, "its tools that run a shell command"),
	define("ans.tools.edit", "[]", texts, func(s *Settings) *[]string { return &s.Tools.Edit }, "its tools, or the beginnings of commands, that change a file"),
	define("ans.tools.read", "[]", texts, func(s *Settings) *[]string { return &s.Tools.Read }, "those that only read"),

	define("witness.mode", `"gate"`, choice("gate", "observe"), func(s *Settings) *string { return &s.Witness.Mode }, "whether a skill graded D is quarantined, or only labelled"),
	define("witness.dir", `""`, folder, func(s *Settings) *string { return &s.Witness.Dir }, "the quarantine, if not witness-quarantine beside each skills folder"),
	define("witness.min_uses", "3", whole(1e6), func(s *Settings) *int { return &s.Witness.MinUses }, "sessions that must have used a skill before it can be degraded"),
	define("witness.degraded_percent", "60", whole(100), func(s *Settings) *int { return &s.Witness.DegradedPercent }, "the share of those that must have failed"),
}

func find(name string) int { return slices.IndexFunc(keys, func(k key) bool { return k.name == name }) }

var defaults = sync.OnceValue(func() (s Settings) {
	for _, k := range keys {
		if err := k.set(&s, rawjson.Value(k.standard)); err != nil {
			panic(err)
		}
	}
	return s
})

// Default returns the settings of a store that has no config events.
func Default() Settings { return defaults() }

// Keys lists every setting, with its default.
func Keys() (list []Setting) {
	for _, k := range keys {
		list = append(list, Setting{Key: k.name, Value: json.RawMessage(k.standard), Doc: k.doc})
	}
	return list
}

// Apply folds one config event, and reports whether it counts. No value, or null,
// means the default. An unknown key or a bad value changes nothing.
func (s *Settings) Apply(name string, value json.RawMessage) bool { return s.apply(name, value) == nil }

func (s *Settings) apply(name string, value json.RawMessage) error {
	i := find(name)
	switch {
	case i < 0:
		return Unknown(name)
	case !rawjson.Value(value).Given():
		value = json.RawMessage(keys[i].standard)
	}
	return keys[i].set(s, rawjson.Value(value))
}

// Unknown returns the error for a key that is no setting, or nil if it is one.
func Unknown(name string) error {
	if find(name) >= 0 {
		return nil
	}
	hint := ""
	if near := nearest(name); near != "" {
		hint = " (did you mean " + near + "?)"
	}
	return fmt.Errorf("there is no setting %.60q%s: ansdb config list shows them all", name, hint)
}

// nearest returns the setting that name was meant to be, or "". People also leave out
// a key's sections, or cut it short.
func nearest(name string) string {
	lastPart := func(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
	var names, lastParts, containing []string
	for _, k := range keys {
		if strings.HasSuffix(k.name, "."+name) {
			return k.name
		} else if strings.Contains(k.name, name) {
			containing = append(containing, k.name)
		}
		names, lastParts = append(names, k.name), append(lastParts, lastPart(k.name))
	}
	if len(containing) == 1 {
		return containing[0]
	} else if near := suggest.Nearest(name, names); near != "" {
		return near
	} else if near := suggest.Nearest(lastPart(name), lastParts); near != "" {
		return names[slices.Index(lastParts, near)]
	}
	return ""
}

// Set returns the event that sets a key, and the value as it will be read. It
// refuses an unknown key or a bad value. A number, a list or a switch may be given
// as a JSON string, in the way that a person types it.
func Set(name string, value json.RawMessage) (ledger.Entry, json.RawMessage, error) {
	s := Default()
	if err := s.apply(name, value); err != nil {
		return ledger.Entry{}, nil, err
	}
	shown := keys[find(name)].show(&s)
	stored := rawjson.Value(shown)
	if !rawjson.Value(value).Given() {
		stored = rawjson.Value("null")
	}
	return ledger.Entry{Kind: kind.Config, Body: []byte(rawjson.Builder{}.Text("key", name).Raw("value", stored).Done())}, shown, nil
}
