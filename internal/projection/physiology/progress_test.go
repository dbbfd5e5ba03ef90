package physiology_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestProgressDoesNotAche(t *testing.T) {
	// mending runs a command after each edit, and it fails with each output in turn.
	mending := func(command string, outputs ...string) *session {
		return rounds(len(outputs), func(s *session, i int) { s.edit().run(1, command, "failed", outputs[i]) })
	}
	each := func(format string, words string) (outputs []string) {
		for word := range strings.FieldsSeq(words) {
			outputs = append(outputs, fmt.Sprintf(format, word))
		}
		return outputs
	}
	const (
		missing  = "ImportError: cannot import name %s"
		goFailed = "--- FAIL: TestUp (0.00s)\n    up_test.go:9: the %s is wrong\nFAIL"
		refused  = "curl: (7) Failed to connect: Connection refused"
	)
	var typeErrors []string
	for n := 6; n > 0; n-- {
		typeErrors = append(typeErrors, strings.Join(each("a.ts(%s,1): error TS2554: Expected 2 arguments.", "1 2 3 4 5 6")[:n], "\n"))
	}
	for name, c := range map[string]struct {
		*session
		want string
	}{
		"a new error each time":    {mending("./a", each(missing, "up down left right")...), "watch ./a×4"},
		"but not for ever":         {mending("./a", each(missing, "up down left right back")...), "ache ./a×5"},
		"nor errors that return":   {mending("./a", each(missing, "up down up down")...), "ache ./a×4"},
		"nor with nothing done":    {rounds(3, func(s *session, i int) { s.run(1, "./a", "failed", each(missing, "up down left")[i]) }), "ache ./a×3"},
		"a test that gets further": {mending("go test", each(goFailed, "name size date")...), "watch go test×3"},
		"fewer errors each time":   {mending("tsc", typeErrors...), "watch tsc×6"},
		"file after file":          {mending("go build ./...", each("%s.go:3:1: undefined: oldName", "a b c d")...), "watch go build×4"},
		"test after test":          {mending("pytest", red(up), red(down), red(up), red(down)), "watch pytest×1"},
		"a run on stashed code":    {start().red(2, "pytest", up).red(1, "git stash && pytest", up), "watch pytest×2, git stash && pytest×1"},

		"waiting for a service": {rounds(4, func(s *session, _ int) { s.pass("sleep 5").run(1, "curl x", "failed", refused) }), "watch curl x×4"},
		"and for too long":      {start().run(9, "sleep 5; curl x", "failed", refused), "ache sleep 5; curl x×9"},
		"checks still pending":  {start().run(6, "gh pr checks 1", "failed", "build\tpending\t0"), "clear"},
		"but not failed ones":   {start().run(3, "gh pr checks 1", "failed", "build\tpending\t0\nlint\tfail\t3s"), "ache gh pr checks 1×3"},
	} {
		wantPain(t, name, c.session, c.want)
	}
}

func TestAnAcheEndsWhenItIsMendedAnotherWay(t *testing.T) {
	refused := func() *session {
		return start().add("session", `{"cwd":"/p"}`).call(3, "Edit", `{"file_path":"/p/a.py"}`, "failed", "String to replace not found in file.")
	}
	for name, c := range map[string]struct {
		*session
		want string
	}{
		"an edit by sed":      {refused().pass("sed -i s/x/y/ a.py"), "clear"},
		"but not of another":  {refused().pass("sed -i s/x/y/ b.py"), "ache edit /p/a.py×3"},
		"another form":        {start().fail(3, "git push").pass("git push -u origin f"), "clear"},
		"under uv":            {start().fail(3, "pip install x").pass("uv pip install x"), "clear"},
		"but not its help":    {start().fail(3, "git push").pass("git push --help"), "ache git push×3"},
		"nor another command": {start().fail(3, "git push").pass("git status"), "ache git push×3"},
	} {
		wantPain(t, name, c.session, c.want)
	}
}
