package repl_test

import (
	"bufio"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/show/repl"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/query"
)

// newShell returns a shell that writes JSON Lines, on a store whose second event was recorded late.
func newShell(t *testing.T) *repl.Shell {
	db := storetest.With(t, `
		{"kind":"a","valid_from":"2025-01-01","record_time":"2025-01-01"}
		{"kind":"b","valid_from":"2025-01-02","record_time":"2025-03-01"}
		{"kind":"c","valid_from":"2025-04-01","record_time":"2025-04-01"}`)
	return &repl.Shell{DB: db, Style: func(io.Writer) render.Style { return render.Style{} }, Format: render.JSONL, Zone: time.UTC}
}

// pipe runs a script in a copy of the shell.
func pipe(t *testing.T, shell *repl.Shell, script string) (stdout, stderr string, err error) {
	var out, notes strings.Builder
	fresh := repl.Shell{DB: shell.DB, Style: shell.Style, Format: shell.Format, Zone: shell.Zone, Out: &out, Err: &notes}
	err = fresh.Script(t.Context(), strings.NewReader(script))
	return out.String(), notes.String(), err
}

func TestPipedStatements(t *testing.T) {
	shell, long := newShell(t), strings.Repeat("x", 10_000)
	for script, want := range map[string]string{
		"SELECT 1 a; SELECT\n2 a;;\n\nSELECT 3 a":                `{"a":1} {"a":2} {"a":3}`,
		"\ufeffSELECT ';\n.quit' a; -- b;\r\n/* ;\n.quit */\r\n": `{"a":";\n.quit"}`,
		"SELECT '" + long + "' a;":                               `{"a":"` + long + `"}`,
		"-- a\n/* b\n*/\n.mode csv\nSELECT 1 a;\n.mode":          "a 1 csv",
		"SELECT 1 a;\n.QUIT\nSELECT 2 a;":                        `{"a":1}`,
		"":                                                       "",
	} {
		if stdout, stderr, err := pipe(t, shell, script); strings.Join(strings.Fields(stdout), " ") != want || stderr != "" || err != nil {
			t.Errorf("%.80q gave %.80q, %q, %v", script, stdout, stderr, err)
		}
	}
}

func TestAScriptGoesOnAfterAFailureAndNamesItsLine(t *testing.T) {
	stdout, stderr, err := pipe(t, newShell(t), "SELECT 1 a;\n\n\nSELECT seq,\n  knid FROM events; SELECT\n2 a;\n.tabels\nSELECT 'open")
	const want = `error: line 5, column 3: there is no column knid (did you mean kind?)
    knid FROM events;
    ^
error: line 7: there is no command .tabels (did you mean .tables?): .help lists them
error: line 8, column 8: this string is never closed
  SELECT 'open
         ^
`
	_, failed := errors.AsType[*repl.Failed](err)
	if _, mistaken := errors.AsType[*query.Error](err); stdout != "{\"a\":1}\n{\"a\":2}\n" || stderr != want || !failed || !mistaken {
		t.Errorf("got %q and %v, with:\n%s", stdout, err, stderr)
	}
}

func TestAnEndlessStatementIsRefused(t *testing.T) {
	if _, _, err := pipe(t, newShell(t), "SELECT\n"+strings.Repeat("12345678,\n", 300_000)); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestEachStatementIsAnsweredAsItArrives(t *testing.T) {
	shell := newShell(t)
	in, questions := io.Pipe()
	out, answers := io.Pipe()
	shell.Out, shell.Err = answers, answers
	done := make(chan error)
	go func() { done <- shell.Script(t.Context(), in) }()
	for _, want := range []string{`{"n":3}`, `{"n":4}`} {
		_, err := io.WriteString(questions, "SELECT count(*) n FROM events;\n")
		storetest.Check(t, err)
		if got, err := bufio.NewReader(out).ReadString('\n'); got != want+"\n" {
			t.Errorf("got %q, %v, want %s", got, err, want)
		}
		storetest.Append(t, shell.DB, `{"kind":"d"}`)
	}
	storetest.Check(t, errors.Join(questions.Close(), <-done))
}

func TestDotCommands(t *testing.T) {
	const kinds = "SELECT group_concat(kind) k FROM events;\n"
	shell := newShell(t)
	for _, c := range []struct{ script, stdout, stderr string }{
		{".help", `(?s)KNEW.*\.asof.*\.quit`, `^$`},
		{".tables", `^{"table":"events","holds":"Every`, `^$`},
		{".schema USAGE;", `^({"table":"usage","column":"\w+","type":.*\n)+$`, `^$`},
		{".schema", `(?s)"events","column":"hash".*"usage","column":"model"`, `^$`},
		{".schema search", `^({"table":"search","column":"\w+","type":"\w+","meaning":".+"}\n)+$`, `^$`},
		{`\d json_each`, `^{"table":"json_each","column":"key"`, `^$`},
		{`\?`, `(?s)KNEW.*\.quit`, `^$`},
		{`\d+ usage`, `^{"table":"usage","column"`, `^$`},
		{`\dt`, `^{"table":"events","holds":"Every`, `^$`},
		{` \d`, `^{"table":"events","holds":"Every`, `^$`},
		{`\d stages;`, `^({"table":"stages","column":"\w+","type":.*\n)+$`, `^$`},
		{`\d stage`, `^$`, `did you mean stages\?`},
		{`\copy`, `^$`, `there is no command \\copy`},
		{kinds + "\\q\n" + kinds, `^{"k":"a,b,c"}\n$`, `^$`},
		{".verify", `^{"ok":true,"events":3,`, `^$`},
		{".mode line\n.verify", `^ok: 3 events`, `^$`},
		{".timer on\n" + kinds + ".timer\n" + kinds, `a,b,c`, `^\([\d.]+ ms\)\n$`},
		{".asof 2025-02-01T00:00:00Z\n" + kinds + ".asof off\n" + kinds, `^{"k":"a"}\n{"k":"a,b,c"}\n$`, `^note: .*FOR VALID_TIME`},
		{".asof valid '2025-02-01 10:00'\n" + kinds, `^{"k":"a,b"}\n$`, `^$`},
		{".asof soon", `^$`, `"soon"`},
		{".schema event", `^$`, `did you mean events\?`},
		{".mode jsno", `^$`, `did you mean json\?`},
		{".timer 1", `^$`, `takes on or off`},
		{".tables x", `^$`, `takes no argument`},
		{".read", `^$`, `needs a file`},
	} {
		stdout, stderr, err := pipe(t, shell, c.script)
		if !regexp.MustCompile(c.stdout).MatchString(stdout) || !regexp.MustCompile(c.stderr).MatchString(stderr) || (err != nil) != (c.stdout == `^$`) {
			t.Errorf("%q gave %q, %q, %v", c.script, stdout, stderr, err)
		}
	}
}

func TestReadAndOutput(t *testing.T) {
	shell, dir := newShell(t), t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	storetest.Check(t, os.WriteFile("my.sql", []byte("SELECT 1 a;\n.read my.sql\nSELECT 2 a"), 0o600))
	stdout, stderr, _ := pipe(t, shell, ".output '~/my results'\n.read my.sql\n.output\nSELECT 3 a;\n.read absent.sql")
	saved, err := os.ReadFile("my results")
	if string(saved) != "{\"a\":1}\n{\"a\":2}\n" || stdout != "{\"a\":3}\n" {
		t.Errorf("the file has %q (%v), and the screen %q", saved, err, stdout)
	}
	if !regexp.MustCompile(`^error: my.sql: line 2: my.sql is already being read.*\nerror: line 5: open absent.sql: .*\n$`).MatchString(stderr) {
		t.Errorf("the errors are:\n%s", stderr)
	}
}

func TestAShellCommandIsAnsweredAtOnce(t *testing.T) {
	stdout, stderr, err := pipe(t, newShell(t), "ansdb witness claims\nSELECT 1\nansdb ;")
	if stdout != "{\"ansdb\":1}\n" || !strings.HasPrefix(stderr, "error: line 1: that command is for your shell") || err == nil {
		t.Errorf("got %q, %q and %v", stdout, stderr, err)
	}
}

func TestTheHelpFitsAndItsExamplesRunOnAnyStore(t *testing.T) {
	shell := newShell(t)
	storetest.Append(t, shell.DB, `{"kind":"message","agent":"wren","session":"s","valid_from":"2025-04-01","body":{"text":"hello"}}`)
	help, _, err := pipe(t, shell, ".help")
	storetest.Check(t, err)
	for line := range strings.SplitSeq(help, "\n") {
		if len(line) > 80 {
			t.Errorf("too wide: %s", line)
		} else if strings.HasPrefix(line, "  ") {
			if _, stderr, err := pipe(t, shell, line); err != nil {
				t.Errorf("%s\n%s", line, stderr)
			}
		}
	}
}
