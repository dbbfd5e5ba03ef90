package reflex

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/storetest"
)

func load(t *testing.T, text string, extra ...string) (Rules, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rules.yaml")
	storetest.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return Load(path, extra...)
}

func match(t *testing.T, rules Rules, events, event string, more Variables) string {
	t.Helper()
	r, err := diagnosis.Read(t.Context(), storetest.With(t, events), diagnosis.Question{Agent: "claude-code", AllowNew: true})
	storetest.Check(t, err)
	vars := ConditionVariables(r)
	for name, value := range more {
		vars[name] = value
	}
	matched, err := rules.Match(t.Context(), r.View, event, vars)
	storetest.Check(t, err)
	return strings.Join(Names(matched), " ")
}

const warm = `{"kind":"signal","agent":"claude-code","body":{"name":"gpu","value":91,"level":"warn"}}`

func TestConditions(t *testing.T) {
	more := Variables{"trigger": "cron", "inbox_unread": 2, "input": json.RawMessage(`{"command":"ls"}`), "Queue depth": 4}
	for when, want := range map[string]bool{
		"1 = 1": true, "1 = 2": false, "NULL": false, "true -- always": true,
		"trigger = 'cron' AND :trigger = \"trigger\" AND event = 'wake'":                true,
		"severity = 'watch' AND NOT urgent AND lesions = 1 AND MODE = 'FAST'":           true,
		"signals.gpu.value > 90 AND signals.gpu.level = 'warn' AND signals.fan IS NULL": true,
		"pain.external_pain[0].action = 'gpu' AND fatigue.score = score":                true,
		"claude_code_inbox_unread = 2 AND AGENT_inbox_unread = 2":                       true,
		"hermes_inbox_unread > 0": false,
		"tool IS NULL AND inbox.unread IS NULL AND input.command = 'ls'": true,
		"\"queue depth\" = 4": true,
		"(SELECT count(*) FROM lesions WHERE agent = :agent) = lesions":                     true,
		"EXISTS (SELECT 1 FROM events AS OF SEQ 1 WHERE time > at - INTERVAL '1h')":         true,
		"'gpu' IN (SELECT action FROM lesions AS OF (SELECT max(record_time) FROM events))": true,
		"EXISTS (SELECT 1 FROM wakes LIMIT 1)":                                              false,
	} {
		rules, err := load(t, "- name: r\n  say: x\n  when: |\n    "+when, "Queue depth")
		if err != nil {
			t.Errorf("%s: %v", when, err)
		} else if got := match(t, rules, warm, Wake, more) == "r"; got != want {
			t.Errorf("%s is %v", when, got)
		}
	}
}

func TestOrderAndEvents(t *testing.T) {
	rules, err := load(t, `
- {name: a, when: true, say: x, on: wake}
- {name: b, when: true, say: x, priority: -1, on: [wake, PreCompact]}
- {name: c, when: true, say: x, on: wake}
- {name: d, when: true, say: x, priority: 2, on: wake}`)
	storetest.Check(t, err)
	if got := match(t, rules, warm, Wake, nil) + "|" + match(t, rules, warm, PreCompact, nil); got != "d a c b|b" {
		t.Errorf("matched %s", got)
	}
	if rules.For(PreToolUse) || !rules.For(PreCompact) {
		t.Error("For disagrees with on")
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const first = "- {name: a, when: true, say: x}\n"
	for text, want := range map[string]string{
		"name: a":                                                   "line 1: this must be a list",
		first + "- just text":                                       "line 2: a rule must have",
		first + "- name: b\n  say: a: b":                            "line 3: ",
		first + "- {name: b, say: x}":                               "line 2: this rule has no when",
		first + "- {name: b, whom: true}":                           `line 2: a rule has no key "whom"`,
		first + "- {name: b, name: c}":                              "line 2: this rule has name twice",
		first + "- {name: b, say: }":                                "line 2: say is empty",
		first + "- {priority: 1.5}":                                 "line 2: priority must be",
		first + "- {on: [wake, Stop]}":                              `line 2: there is no event "Stop"`,
		first + first:                                               "line 2: the rule on line 1 is also named",
		first + "- {name: b, say: x, when: 'score >'}":              `line 2: the rule "b": the condition ends too soon`,
		first + "- {name: b, say: x, when: '1) OR (1'}":             "closes nothing",
		first + "- {name: b, say: x, when: '1 /*'}":                 "line 2: ",
		first + "- {name: b, say: x, when: ':nope'}":                "it is no variable",
		"- name: b\n  say: x\n  when: |\n    true AND\n    sevrity": `line 5: the rule "b": there is no variable sevrity (did you mean severity?)`,
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "rules.yaml") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestBuiltinRulesSpeakOnlyOfTrouble(t *testing.T) {
	for _, event := range events {
		if got := match(t, Builtin(), `{"kind":"message","agent":"claude-code","body":{"text":"hi"}}`, event, Variables{"inbox_unread": 0}); got != "" {
			t.Errorf("%s matched %s", event, got)
		}
	}
	if got := match(t, Builtin(), warm, Wake, Variables{"inbox_unread": 1}); got != "signal-warning inbox-unread" {
		t.Errorf("matched %s", got)
	}
	if got := match(t, Builtin(), strings.Replace(warm, "warn", "critical", 1), Wake, nil); got != "pain-block handoff" {
		t.Errorf("matched %s", got)
	}
}
