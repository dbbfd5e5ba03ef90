package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/judge/shell"
)

func describe(c shell.Command) string {
	text := strings.Join(c.Args, " ")
	if c.Dir != "" {
		text += " in " + c.Dir
	}
	for _, w := range c.Writes {
		text += " to " + w.Path
	}
	for _, stage := range c.Pipe {
		text += " through " + stage.Program()
	}
	if c.Input != "" {
		text += fmt.Sprintf(" from %q", c.Input)
	}
	return text + [...]string{shell.ExitSeen: "", shell.ExitHidden: " (hidden)", shell.ExitLater: " (later)"}[c.Exit]
}

func TestCommands(t *testing.T) {
	for script, want := range map[string]string{
		"cd a && uv run pytest -q":                      "cd a; pytest -q in a",
		"(cd /a; make); ls":                             "cd /a (hidden); make in /a (hidden); ls",
		"go test 2>&1 | grep ok | tail":                 "go test through grep through tail (hidden); grep ok through tail (hidden); tail",
		"pytest > log 2> errors &":                      "pytest to log (later)",
		"cat > a.py <<EOF\nx\nEOF":                      `cat to a.py from "x\n"`,
		"bash -lc 'a && b'":                             "a; b",
		"echo $(date) > f":                              "date (hidden); echo $ to f",
		"git commit -m \"$(cat <<'E'\nDone\nE\n)\"":     `cat from "Done\n" (hidden); git commit -m Done` + "\n",
		"f() { pytest; }":                               "",
		"pytest 'unclosed":                              "pytest 'unclosed (hidden)",
		"CI=1 timeout 9 docker exec -w /a web go build": "go build",
	} {
		var got []string
		for _, c := range shell.Commands(script) {
			got = append(got, describe(c))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q runs %q, want %q", script, strings.Join(got, "; "), want)
		}
	}
}
