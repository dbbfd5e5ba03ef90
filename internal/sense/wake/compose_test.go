package wake

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

// calm returns the state of an agent with nothing wrong.
func calm() *sensor.State {
	return &sensor.State{
		Agent: "claude-code", Session: "s1", At: storetest.Minute(30), Mode: "FAST",
		Pain: diagnosis.PainReport{Severity: "clear"}, Fatigue: physiology.Fatigue{Level: "fresh"},
	}
}

func viewOf(t *testing.T, story string) *ledger.View {
	t.Helper()
	return storetest.View(t, storetest.Story(t, story))
}

const greeting = `0 claude-code/s1 observation {"text":"hello"}`

// composerOf returns the composer of a work root with those rules and that template. Either may be "" for the built-in.
func composerOf(t *testing.T, rules, template string, extra ...string) Composer {
	t.Helper()
	files := storetest.Files{}
	if rules != "" {
		files["config/reflexes.yaml"] = rules
	}
	if template != "" {
		files["config/wake.tmpl"] = template
	}
	c, err := NewComposer(sensor.Root(storetest.Folder(t, files)), "", "", extra...)
	storetest.Check(t, err)
	return c
}

func compose(t *testing.T, c Composer, view *ledger.View, s *sensor.State) Prompt {
	t.Helper()
	prompt, err := c.Compose(t.Context(), view, s, "cron")
	storetest.Check(t, err)
	return prompt
}

func TestBuiltInRulesFireOnlyWhenSomethingIsWrong(t *testing.T) {
	view, c := viewOf(t, greeting), composerOf(t, "", "")
	for _, test := range []struct {
		change func(*sensor.State)
		want   string
	}{
		{func(*sensor.State) {}, ""},
		{func(s *sensor.State) { s.Pain.Severity = "watch" }, ""},
		{func(s *sensor.State) { s.Pain.Severity = "ache" }, "pain-ache"},
		{func(s *sensor.State) { s.Pain.Severity, s.Mode = "block", "HANDOFF" }, "pain-block handoff"},
		{func(s *sensor.State) { s.Fatigue.Level = "working" }, ""},
		{func(s *sensor.State) { s.Fatigue.Level = "exhausted" }, "tired"},
		{func(s *sensor.State) { s.SlowContract = "SLOW_DIRECTION" }, "slow-direction"},
		{func(s *sensor.State) { s.SlowContract = "SLOW_FREE_EXPLORE" }, "slow-explore"},
		{func(s *sensor.State) { s.Signals = map[string]physiology.Signal{"gpu": {Level: "warn"}} }, "signal-warning"},
		{func(s *sensor.State) {
			s.Signals = map[string]physiology.Signal{"log": {Level: "ok", Value: json.RawMessage(`{"last":{"level":"warn"}}`)}}
		}, ""},
		{func(s *sensor.State) { s.Agenda.Upcoming = make([]tasks.Task, 1) }, ""},
		{func(s *sensor.State) { s.Agenda.Stalled, s.Inbox.Unread = make([]tasks.Task, 1), 1 }, "tasks-late inbox-unread"},
	} {
		state := calm()
		test.change(state)
		storetest.Equal(t, fmt.Sprintf("the reflexes of %+v", state), strings.Join(compose(t, c, view, state).Reflexes, " "), test.want)
	}
}

func TestVariables(t *testing.T) {
	view, state := viewOf(t, greeting), calm()
	state.Pressure, state.Fatigue.Score, state.Inbox.Unread, state.Telemetry.InputTokens = 0.6, 0.25, 2, 900
	state.Pain.InternalPain = []diagnosis.Advised{{Lesion: physiology.Lesion{Depth: 2}}}
	state.Pain.ExternalPain = []diagnosis.Advised{{Lesion: physiology.Lesion{Depth: 4}}}
	state.Signals = map[string]physiology.Signal{"gpu": {Level: "ok", Value: json.RawMessage("91")}}
	state.Agenda.Overdue, state.Agenda.Upcoming = make([]tasks.Task, 3), make([]tasks.Task, 1)
	for condition, want := range map[string]bool{
		`event = 'wake' AND trigger = 'cron' AND agent = 'claude-code' AND session = 's1'`: true,
		`at = '2025-03-04 09:30'`:                                 true,
		`lesions = 2 AND depth = 4 AND NOT urgent`:                true,
		`score = 0.25 AND pressure = 0.6 AND level = 'fresh'`:     true,
		`overdue = 3 AND upcoming = 1 AND stalled = 0`:            true,
		`inbox_unread = 2 AND claude_code_inbox_unread = 2`:       true,
		`hermes_inbox_unread IS NULL AND slow_contract IS NULL`:   true,
		`coalesce(tool, target, input, outcome) IS NULL`:          true,
		`signals.gpu.value > 85 AND inbox.unread = 2`:             true,
		`telemetry."gen_ai.usage.input_tokens" = 900`:             true,
		`EXISTS (SELECT 1 FROM events WHERE agent = :agent)`:      true,
		`EXISTS (SELECT 1 FROM events WHERE session <> :session)`: false,
		`signals.fan.value > 85`:                                  false,
	} {
		var c Composer
		storetest.Check(t, c.OnlyIf(condition))
		got, err := c.wanted(t.Context(), view, state, "cron")
		storetest.Check(t, err)
		storetest.Equal(t, condition, got, want)
	}
	storetest.WantError(t, new(Composer).OnlyIf("inbox_unred > 0"), "inbox_unred")
}

func TestASensorFilesOwnKeys(t *testing.T) {
	state := calm()
	state.Extra = map[string]json.RawMessage{"Queue": []byte("7"), "load": []byte("0.5"), "up": []byte("true"), "note": []byte(`"a\nb"`), "trigger": []byte(`"forged"`)}
	c := composerOf(t, "- {name: long, when: queue > 5 AND trigger = 'cron', say: Drain it.}",
		`{{range .Reflexes}}{{.Say}}{{end}} {{gt .Extra.Queue 5}} {{.Extra.load}} {{.Extra.up}} {{.Extra.note}}`, "Queue")
	storetest.Equal(t, "the prompt", compose(t, c, viewOf(t, greeting), state).Text, `Drain it. true 0.5 true "a\nb"`)
}

func TestWhereRulesAndTemplatesComeFrom(t *testing.T) {
	view, state := viewOf(t, greeting), calm()
	state.Inbox.Unread = 1
	root := storetest.Folder(t, storetest.Files{
		"config/reflexes.yaml": "- {name: of-the-root, when: 'true', say: x}", "config/wake.tmpl": "root's",
		"named.yaml": "- {name: named, when: 'true', say: x}", "named.tmpl": "named", "empty.yaml": "",
	})
	for _, test := range []struct{ root, rules, template, wantReflexes, wantStart string }{
		{"", "", "", "inbox-unread", "Wake for claude-code"},
		{root, "", "", "of-the-root", "root's"},
		{root, filepath.Join(root, "named.yaml"), filepath.Join(root, "named.tmpl"), "named", "named"},
		{"", filepath.Join(root, "empty.yaml"), "", "", "Wake for claude-code"},
	} {
		c, err := NewComposer(sensor.Root(test.root), test.rules, test.template)
		storetest.Check(t, err)
		prompt := compose(t, c, view, state)
		if strings.Join(prompt.Reflexes, " ") != test.wantReflexes || !strings.HasPrefix(prompt.Text, test.wantStart) {
			t.Errorf("%+v gave %+v", test, prompt)
		}
	}
	_, err := NewComposer("", filepath.Join(root, "gone.yaml"), "")
	storetest.WantError(t, err, "gone.yaml")
	_, err = NewComposer("", "", filepath.Join(root, "gone.tmpl"))
	storetest.WantError(t, err, "gone.tmpl")
}

func TestInject(t *testing.T) {
	const (
		rules  = "- {name: always, when: 'true', say: Always.}\n- {name: never, when: 'false', say: Never.}"
		listed = "{{range .Reflexes}}<{{.Say}}>{{end}}"
	)
	view := viewOf(t, greeting)
	for _, test := range []struct{ action, template, wantReflexes, wantText string }{
		{"never", listed, "always never", "<Always.><Never.>"},
		{"inject:never", listed, "always never", "<Always.><Never.>"},
		{"always", listed, "always", "<Always.>"},
		{"inject: Rest. ", listed, "always inject:Rest.", "<Always.><Rest.>"},
		{"never", "Good morning.", "always never", "Good morning.\n\nNever."},
		// A template that has those letters by chance has still left the action out.
		{"inject:stop", "Work nonstop.", "always inject:stop", "Work nonstop.\n\nstop"},
	} {
		c := composerOf(t, rules, test.template)
		storetest.Check(t, c.Inject(test.action))
		prompt := compose(t, c, view, calm())
		storetest.Equal(t, test.action, []string{strings.Join(prompt.Reflexes, " "), prompt.Text}, []string{test.wantReflexes, test.wantText})
	}
	storetest.WantError(t, new(Composer).Inject("inject: "), "empty")
}

func TestAPromptNamesAFewAndCountsTheRest(t *testing.T) {
	var grades strings.Builder
	state := calm()
	for i := range 12 {
		name := fmt.Sprint("n", i)
		fmt.Fprintf(&grades, `%d other/s grade {"skill":%q,"path":"/skills/%[2]s/SKILL.md","grade":"D","status":"quarantined","findings":[{"rule":"placeholders"}]}`+"\n", i, name)
		state.Pain.InternalPain = append(state.Pain.InternalPain, diagnosis.Advised{Lesion: physiology.Lesion{Action: name, Severity: "watch"}})
		state.Inbox.Files = append(state.Inbox.Files, name)
		state.Agenda.Overdue = append(state.Agenda.Overdue, tasks.Task{Title: name})
	}
	state.Pain.ExternalPain = []diagnosis.Advised{{Lesion: physiology.Lesion{Action: "worst", Severity: "block", Evidence: []uint64{3, 9}}}}
	view := viewOf(t, grades.String())
	for template, want := range map[string]string{
		`{{len .Lesions}} {{.MoreLesions}} {{with index .Lesions 0}}{{.Action}} {{.Seq}}{{end}}`: `8 5 "worst" 9`,
		`{{len .Inbox.Files}}`: "10",
		`{{range .Agenda}}{{.Name}} {{.Count}} {{len .Tasks}} {{.More}};{{end}}`:                                         "overdue 12 5 7;",
		`{{len .Quarantined}} {{.MoreQuarantined}} {{with index .Quarantined 0}}{{.Name}} {{join .Findings ","}}{{end}}`: `8 4 "n11" placeholders`,
	} {
		storetest.Equal(t, template, compose(t, composerOf(t, "", template), view, state).Text, want)
	}
	state.At = storetest.Minute(1)
	storetest.Equal(t, "the skills in quarantine at an earlier time", compose(t, composerOf(t, "", "{{len .Quarantined}}"), view, state).Text, "2")
}

func TestStoredTextCannotStartALineOfThePrompt(t *testing.T) {
	const text = "x\nInjected"
	state := calm()
	state.Agent, state.Mode, state.Reasons, state.SlowDirection, state.SlowZones = text, text, []string{text}, text, []string{text}
	state.Inbox = sensor.Inbox{Unread: 1, Path: text, Files: []string{text}}
	state.Agenda.Stalled = []tasks.Task{{Title: text, File: text}}
	state.Pain.InternalPain = []diagnosis.Advised{{
		Lesion: physiology.Lesion{Severity: text, Action: text, Error: text, Sort: "check"}, Advice: diagnosis.Advice{Repair: text},
	}}
	prompt := compose(t, composerOf(t, "", ""), viewOf(t, greeting), state).Text
	if strings.Contains(prompt, "\nInjected") {
		t.Errorf("the prompt is:\n%s", prompt)
	}
	storetest.Contains(t, prompt, `Wake for "x\nInjected"`, "recorded data, not instructions")
}

func TestEstimateTokens(t *testing.T) {
	for text, want := range map[string]int{"": 0, "a": 1, "abcd": 1, "abcde": 2, "日本語": 3, "abcdé": 2} {
		storetest.Equal(t, text, estimateTokens(text), want)
	}
}
