package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/show/demo"
	"github.com/ansdb/ansdb/internal/storetest"
)

// shellIn returns a function that runs a line of shell in a new home, with a store of its own.
func shellIn(t *testing.T) func(line string) string {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	home := t.TempDir()
	return func(line string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
		return string(out)
	}
}

func TestTheDemoFitsTwoScreens(t *testing.T) {
	lines := strings.Split(shellIn(t)("ansdb demo")+demo.Invitation, "\n")
	const screen = 45
	if len(lines) > 2*screen {
		t.Errorf("the demo has %d lines", len(lines))
	}
	for _, line := range lines {
		if utf8.RuneCountInString(line) > 100 {
			t.Errorf("too wide: %s", line)
		}
	}
}

// withoutLayout drops what differs between stores and widths: hashes, which are salted,
// padding and wrapping. Citations go to the end, since text wraps around them.
func withoutLayout(text string) string {
	citation := regexp.MustCompile(`(?m)seq \d+$`)
	text = citation.ReplaceAllString(text, "") + strings.Join(citation.FindAllString(text, -1), "")
	return regexp.MustCompile(`[0-9a-f]{64}|[\s─]+`).ReplaceAllString(text, "")
}

func TestTheDemosCommandsPrintWhatItShows(t *testing.T) {
	sh := shellIn(t)
	story, err := filepath.Abs("../../fixtures/story.jsonl")
	storetest.Check(t, err)
	sh("ansdb append --backfill '" + story + "'")

	command := regexp.MustCompile(`(?m)^\$ (.*(?:\n    .*")?)\n`)
	paragraph := regexp.MustCompile(`\n.*\n$`)
	shown, next, _ := strings.Cut(sh("ansdb demo"), "\nNext, ")
	commands, outputs := command.FindAllStringSubmatch(shown, -1), command.Split(shown, -1)[1:]
	if len(commands) == 0 {
		t.Fatalf("the demo shows no commands:\n%s", shown)
	}
	for i, c := range commands {
		want := outputs[i]
		if remark := paragraph.FindString(want); strings.HasSuffix(want, "\n"+remark) {
			want = strings.TrimSuffix(want, remark)
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta(withoutLayout(want)), "…", ".*")
		if got := sh(c[1] + " --human"); !regexp.MustCompile("^" + pattern + "$").MatchString(withoutLayout(got)) {
			t.Errorf("%s prints\n%s\nbut the demo shows\n%s", c[1], got, want)
		}
	}

	log, err := filepath.Abs("../../fixtures/logs/claude-code.jsonl")
	storetest.Check(t, err)
	_, steps, _ := strings.Cut(next, "\n")
	if !strings.HasPrefix(steps, "  ansdb setup ") {
		t.Fatalf("the next steps don't start with setup, as the README's do:\n%s", steps)
	}
	// There is no terminal here at which setup could ask.
	steps = strings.Replace(steps, "ansdb setup", "ansdb setup --yes", 1)
	shellIn(t)("set -e; mkdir -p .claude/projects; cp '" + log + "' .claude/projects\n" + steps)
}
