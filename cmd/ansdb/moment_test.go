package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestEverySinceTakesABareDuration(t *testing.T) {
	sh := shellIn(t)
	log, err := filepath.Abs("../../fixtures/logs/claude-code.jsonl")
	storetest.Check(t, err)
	sh("ansdb import '" + log + "'")
	// With these, each command names the log's agent if it finds anything.
	arguments := map[string]string{"search": "tests", "cost": "--by agent --until 1d"}
	tried := 0
	for name := range allValues(t) {
		command, ok := strings.CutSuffix(name, " since")
		if !ok {
			continue
		}
		tried++
		line := "ansdb " + command + " " + arguments[command] + " --since "
		if out := sh(line + "2500w"); !strings.Contains(out, "claude-code") {
			t.Errorf("%s2500w misses a log of 2025: %.300s", line, out)
		}
		// To find nothing may be a failure, but is no misuse.
		if out := sh(line + "2d || test $? = 1"); strings.Contains(out, "claude-code") {
			t.Errorf("%s2d finds a log of 2025: %.300s", line, out)
		}
	}
	if tried == 0 {
		t.Error("no command has --since")
	}
}
