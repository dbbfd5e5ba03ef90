package workflow

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestABadWorkflowIsRefusedByLine(t *testing.T) {
	const head = "name: w\nnuclei: {fast: {base_url: 'http://127.0.0.1/v1', model: m}}\nstages:\n"
	const good = "- {name: a, nucleus: fast, instructions: x}\n"
	for text, want := range map[string]string{
		"":                                  "is empty",
		"name: a\nname: b":                  `line 2: the workflow has the key "name" twice`,
		head:                                "has no stages",
		head + good + good:                  `line 5: the stage "a" is already on line 4`,
		head + "- {name: a, reed: x}":       `line 4: a stage has the unknown key "reed"`,
		head + "- {name: a}":                "line 4: the stage \"a\" needs either",
		head + "- {name: a, nucleus: deep}": "line 4: the stage \"a\" needs the deep nucleus",
		head + "- {name: a, run: a b}":      "line 4: run must be a list",
		head + "- {name: a, run: [./gone]}": "line 4: the stage \"a\": exec",
		head + "- {name: a, timeout: 5}":    "line 4: timeout must be",
		"watcher: {threats: ['(']}":         "line 1: threats",
	} {
		path := filepath.Join(t.TempDir(), "flow.yaml")
		storetest.Check(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %s", text, err, want)
		}
	}
}

func TestReplies(t *testing.T) {
	for printed, want := range map[string]string{"plain": "plain", `{"a":1}`: `{"a":1}`, `{"output":"x"}`: "x", `{"output":[1]}`: "[1]"} {
		if out, err := parseReply(printed); err != nil || out.Text != want {
			t.Errorf("%s gave %q, %v", printed, out.Text, err)
		}
	}
	for _, printed := range []string{
		`{"output":"x"`, `{"output":"x","fact":[]}`, `{"facts":{}}`, `{"shared_state":1}`, `{"facts":[{"subject":"s","predicate":"p"}]}`,
		`{"facts":[{"subject":"s","predicate":"p","value":1,"valid_to":"soonish"}]}`,
	} {
		if out, err := parseReply(printed); err == nil || out.Text != printed {
			t.Errorf("%s gave %q, %v", printed, out.Text, err)
		}
	}
}
