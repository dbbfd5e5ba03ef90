package witness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/storetest"
)

// bench is a store, a session that is being recorded in it, and a folder for skills.
type bench struct {
	*testing.T
	db            *ansdb.DB
	root, session string
	calls         int
}

func newBench(t *testing.T) *bench {
	return &bench{T: t, db: storetest.Open(t), root: t.TempDir(), session: "s"}
}

func (b *bench) call(tool, input, outcome, output string) *bench {
	b.calls++
	head := fmt.Sprintf(`"agent":"finch","session":%q,"body":{"call_id":"c%d","tool":%q`, b.session, b.calls, tool)
	storetest.Append(b, b.db, fmt.Sprintf(`{"kind":"tool.call",%s,"input":%s}}`+"\n"+`{"kind":"tool.result",%s,"outcome":%q,"output":%q}}`, head, input, head, outcome, output))
	return b
}

// run records shell commands. One that starts with "!" fails.
func (b *bench) run(commands ...string) *bench {
	for _, command := range commands {
		if failing, fails := strings.CutPrefix(command, "!"); fails {
			b.call("Bash", fmt.Sprintf(`{"command":%q}`, failing), "failed", "Error: no such file for "+strings.Fields(failing)[0])
		} else {
			b.call("Bash", fmt.Sprintf(`{"command":%q}`, command), "ok", "done")
		}
	}
	return b
}

func (b *bench) path(name string) string { return filepath.Join(b.root, filepath.FromSlash(name)) }

func (b *bench) write(name, text string) string {
	storetest.Check(b, os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	storetest.Check(b, os.WriteFile(b.path(name), []byte(text), 0o644))
	return b.path(name)
}

func (b *bench) save(name, text string) string {
	b.call("Write", fmt.Sprintf(`{"file_path":%q,"content":%q}`, b.path(name), text), "ok", "")
	return b.write(name, text)
}

func (b *bench) link(name, target string) {
	storetest.Check(b, os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	if err := os.Symlink(b.path(target), b.path(name)); err != nil {
		b.Skip(err)
	}
}

func (b *bench) set(key, value string) {
	storetest.Append(b, b.db, fmt.Sprintf(`{"kind":"config","body":{"key":%q,"value":%q}}`, key, value))
}

func (b *bench) grade(r Request) grades.Skill {
	b.Helper()
	s, err := Grade(b.Context(), b.db, r)
	storetest.Check(b, err)
	return s
}

func (b *bench) gate(name string) grades.Skill {
	b.Helper()
	return b.grade(Request{Skill: b.path(name), Session: b.session, Gate: true})
}

func (b *bench) has(name, want string) {
	b.Helper()
	if got, err := os.ReadFile(b.path(name)); string(got) != want {
		b.Errorf("%s has %q (%v), want %q", name, got, err, want)
	}
}

func (b *bench) want(s grades.Skill, want string) {
	b.Helper()
	got := s.Grade
	for _, f := range s.Findings {
		got += " " + f.Rule
	}
	if got != want {
		b.Errorf("got %s, want %s: %+v", got, want, s.Findings)
	}
}
