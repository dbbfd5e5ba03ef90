package witness

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/projections/kind"
)

const (
	held      = "witness-quarantine/ship/SKILL.md"
	askStatus = "SELECT status FROM grades"
)

func TestNothingIsOverwritten(t *testing.T) {
	b := newBench(t).run("!./ship")
	b.write("witness-quarantine/ship", "a stranger's")
	for _, text := range []string{"one", "two"} {
		b.write(ship, text)
		b.gate(ship)
	}
	b.write(ship, "three")
	if _, err := Release(t.Context(), b.db, "ship"); err == nil || !strings.Contains(err.Error(), "never overwritten") {
		t.Errorf("released over a rewritten skill: %v", err)
	}
	b.has("witness-quarantine/ship", "a stranger's")
	b.has(ship, "three")

	storetest.Check(t, os.RemoveAll(b.path("skills")))
	_, err := Release(t.Context(), b.db, b.path("witness-quarantine/ship-2"))
	storetest.Check(t, err)
	b.has(ship, "one")
	b.has("witness-quarantine/ship-3/SKILL.md", "two")
	storetest.Want(t, b.db, askStatus, "trusted")

	storetest.Check(t, os.Mkdir(b.path("empty"), 0o755))
	if err := renameNoReplace(b.path("skills/ship"), b.path("empty")); !errors.Is(err, os.ErrExist) {
		t.Errorf("a taken name gave %v", err)
	}
}

func TestTrustIsBoundToTheText(t *testing.T) {
	b := newBench(t).run("!./ship")
	b.set("witness.mode", "observe")
	b.write(ship, "one")
	b.gate(ship)
	b.write(ship, "two")
	_, err := Trust(t.Context(), b.db, "ship")
	storetest.Check(t, err)
	b.set("witness.mode", "gate")
	b.gate(ship)
	b.has(ship, "two")
	b.write(ship, "one")
	b.gate(ship)

	// Grading it where it is held doesn't move it on, or make it another skill.
	b.gate(held)
	b.gate(ship)
	b.has(held, "one")
	storetest.Want(t, b.db, askStatus, "quarantined")
}

func TestOnlyASkillsOwnFolderMoves(t *testing.T) {
	for name, c := range map[string]struct {
		file    string
		prepare func(*bench)
	}{
		"a project's root": {"app/SKILL.md", func(*bench) {}},
		"a skills folder":  {"skills/SKILL.md", func(*bench) {}},
		"a repository":     {ship, func(b *bench) { b.write("skills/ship/.git/HEAD", "") }},
		"holds others":     {ship, func(b *bench) { b.write("skills/ship/a/b/SKILL.md", "") }},
		"part of another":  {"skills/ship/example/SKILL.md", func(b *bench) { b.write(ship, "") }},
		"a home": {ship, func(b *bench) {
			b.Setenv("HOME", b.path("skills/ship"))
			b.Setenv("USERPROFILE", b.path("skills/ship"))
		}},
		"a linked folder":    {ship, func(b *bench) { b.write("out/x", ""); b.link("skills/ship", "out") }},
		"a linked category":  {"skills/ops/ship/SKILL.md", func(b *bench) { b.write("out/x", ""); b.link("skills/ops", "out") }},
		"a linked file":      {ship, func(b *bench) { b.write("out/x", ""); b.link(ship, "out/x") }},
		"linked quarantine":  {ship, func(b *bench) { b.write("out/x", ""); b.link("witness-quarantine", "out") }},
		"a dir in the skill": {ship, func(b *bench) { b.set("witness.dir", b.path("skills/ship/q")) }},
		"a dir that is file": {ship, func(b *bench) { b.set("witness.dir", b.write("q", "")) }},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t).run("!./ship")
			c.prepare(b)
			b.write(c.file, "Go.")
			if s := b.gate(c.file); s.Grade != "D" || s.Status != grades.Active || s.Note == "" {
				t.Errorf("got %+v", s)
			}
			b.has(c.file, "Go.")
			storetest.Want(t, b.db, askStatus, "active")
		})
	}
}

func TestTheNameInASkillIsNoPath(t *testing.T) {
	b := newBench(t).run("!./ship")
	const text = "---\nname: ../../x\n---\n"
	b.set("witness.dir", b.path("q"))
	b.write("skills/ops/ship/SKILL.md", text)
	b.write("out/x", "kept")
	b.link("skills/ops/ship/data", "out")
	b.gate("skills/ops/ship")
	b.has("q/ship/SKILL.md", text)
	b.has("out/x", "kept")
}

func TestAnotherDeviceIsRefused(t *testing.T) {
	b := newBench(t).run("!./ship")
	other, err := os.MkdirTemp("/dev/shm", "ansdb-") //nolint:usetesting // It must be on another file system.
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { storetest.Check(t, os.RemoveAll(other)) })
	if !errors.Is(os.Rename(b.write("probe", ""), filepath.Join(other, "probe")), errOtherDevice) {
		t.Skip("there is only one file system")
	}
	b.set("witness.dir", other)
	b.write(ship, "Go.")
	if s := b.gate(ship); !strings.Contains(s.Note, "another file system") {
		t.Errorf("got %+v", s)
	}
	b.has(ship, "Go.")
}

func TestACrashIsReconciled(t *testing.T) {
	for name, c := range map[string]struct {
		release, renamed      bool
		rewritten             string
		status, file, content string
	}{
		"before the move":    {false, false, "", "quarantined", held, "Go."},
		"after the move":     {false, true, "", "quarantined", held, "Go."},
		"then rewritten":     {false, false, "New.", "active", ship, "New."},
		"before the release": {true, false, "", "trusted", ship, "Go."},
		"after the release":  {true, true, "", "trusted", ship, "Go."},
		"its place is taken": {true, false, "Go.", "quarantined", held, "Go."},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t).run("!./ship")
			s := b.grade(Request{Skill: b.write(ship, "Go."), Session: "s", Gate: c.release})
			from, to := b.path("skills/ship"), b.path("witness-quarantine/ship")
			w, err := open(t.Context(), b.db)
			storetest.Check(t, err)
			_, err = w.append(entry(kind.WitnessMove, grades.Move{Path: s.Path, SHA256: s.SHA256, Quarantine: to, Release: c.release}))
			storetest.Check(t, err)
			if c.release {
				from, to = to, from
			}
			if c.renamed {
				storetest.Check(t, moveFolder(from, to))
			} else if c.rewritten != "" {
				b.write(ship, c.rewritten)
			}
			var group sync.WaitGroup
			for range 4 {
				group.Go(func() {
					if err := Reconcile(t.Context(), b.db); err != nil {
						t.Error(err)
					}
				})
			}
			group.Wait()
			b.has(c.file, c.content)
			storetest.Want(t, b.db, askStatus, c.status)
		})
	}
}
