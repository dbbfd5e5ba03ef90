package witness

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/fixtures"
	"github.com/ansdb/ansdb/internal/storetest"
)

const ship = "skills/ship/SKILL.md"

func TestGrades(t *testing.T) {
	for _, c := range []struct {
		trail      []string
		text, want string
	}{
		{[]string{"ls"}, "Go.", "B"},
		{[]string{"pytest"}, "Verified. It always works. TODO", "A placeholders"},
		{[]string{"pytest", "!./ship"}, "Go.", "D unresolved-failure"},
		{[]string{"!./ship", "!./ship", "./ship"}, "Go.", "B repeated-error"},
		{[]string{"!./ship", "ansdb witness"}, "Go.", "D unresolved-failure"},
		{[]string{"./ship", "!ls skills/ship"}, "Go.", "B"},
		{[]string{"cat verify.sh", "chmod +x verify.sh"}, "Verified. Run verify.sh.", "C verification-never-executed"},
		{[]string{"ls"}, "Run verify.sh. TODO", "D verification-never-executed placeholders"},
		{[]string{"pytest"}, "See test_ship.py.", "A"},
		{slices.Concat([]string{"bash a/verify.sh"}, slices.Repeat([]string{"ls"}, 11)), "Run verify.sh.", "A"},
		{slices.Concat([]string{"bash a/verify.sh"}, slices.Repeat([]string{"ls"}, 12)), "Run verify.sh.", "B"},
	} {
		b := newBench(t).run(c.trail...).call("TodoWrite", "{}", "ok", "")
		b.call("Write", fmt.Sprintf(`{"file_path":%q}`, b.path(ship)), "failed", "Error: read it first")
		path := b.save(ship, c.text)
		b.run("!./later")
		s := b.grade(Request{Skill: path})
		b.want(s, c.want)
		b.has(ship, c.text)
		for _, f := range s.Findings {
			if len(f.Evidence) == 0 {
				t.Errorf("%s has no evidence", f.Rule)
			}
		}
	}
}

func TestWhichTrailCounts(t *testing.T) {
	b := newBench(t).run("!./ship")
	const text = "Verified. TODO. It never fails."
	path := b.write(ship, text)
	b.want(b.grade(Request{Skill: path}), "C placeholders overconfident-language")
	b.write(ship, "Go.")
	b.want(b.grade(Request{Skill: path, Session: "s"}), "D unresolved-failure")
	b.run("ls").want(b.grade(Request{Skill: "ship"}), "D unresolved-failure")

	// Given text can't pass for the skill.
	b.want(b.grade(Request{Text: "---\nname: ship\n---\nGo.", Session: "s", Gate: true}), "B")
	storetest.Want(t, b.db, "SELECT skill, grade FROM grades", "ship|D")

	b.run("!./ship").save(ship, "Go on.")
	b.write(ship, "A person's own words.")
	b.want(b.grade(Request{Skill: path}), "B")

	b.session = "s/helper"
	b.run("./verify.sh")
	b.session = "s"
	b.want(b.grade(Request{Skill: b.run("ls").save(ship, "Run verify.sh.")}), "B repeated-error")
}

func TestRuleFilesBindTheirFolder(t *testing.T) {
	b := newBench(t).run("ls")
	rules := []string{b.write("app/CLAUDE.md", "# Git\r\n- **Never** push to `main`.\r\n")}
	for folder, want := range map[string]string{"app/": "D omits-user-constraint", "app2/": "B"} {
		b.want(b.grade(Request{Skill: b.save(folder+ship, "git push origin main"), RuleFiles: rules}), want)
	}
}

func TestImportedSaves(t *testing.T) {
	b := newBench(t).run("!./ship")
	edit := func(name, old, replacement string) {
		b.call("Edit", fmt.Sprintf(`{"file_path":%q,"old_string":%q,"new_string":%q}`, b.path(name), old, replacement), "ok", "")
	}
	b.save(ship, "TODO")
	b.run("pytest")
	edit(ship, "TODO", "Go.")
	edit("skills/unseen/SKILL.md", "a", "b")
	b.call("Read", fmt.Sprintf(`{"file_path":%q}`, b.path("skills/read/SKILL.md")), "ok", "     1→Go.\n     2→Stop.\n\nA reminder")
	edit("skills/read/SKILL.md", "Stop.", "FIXME")
	for _, want := range []int{3, 0} {
		if n, err := GradeImported(t.Context(), b.db, "finch", "s"); n != want || err != nil {
			t.Errorf("graded %d (%v), want %d", n, err, want)
		}
	}
	b.has(ship, "TODO")
	storetest.Want(t, b.db, "SELECT skill, grade, status FROM grades FOR VALID_TIME ALL", "ship|D|active", "ship|A|active", "read|A|active")
	storetest.Want(t, b.db, "SELECT count(*) FROM grades g JOIN events e ON e.valid_from = g.time WHERE e.kind = 'tool.result'", "2")
}

func TestUsesAndDegraded(t *testing.T) {
	b := newBench(t)
	b.grade(Request{Skill: b.write(ship, "---\nname: shipper\n---\n")})
	const ask = "SELECT uses, degraded FROM grades"
	b.call("Skill", `{"skill":"tools:shipper"}`, "ok", "").call("Skill", `{"skill":"ship"}`, "ok", "").run("!./a")
	b.session = "reads"
	b.call("Read", fmt.Sprintf(`{"file_path":%q}`, b.path(ship)), "ok", "").run("!./a", "!./b", "ls")
	b.session = "other"
	b.call("Read", `{"file_path":"/elsewhere/skills/ship/SKILL.md"}`, "ok", "")
	before := storetest.Rows(t, b.db, "SELECT max(seq) FROM events")
	b.session = "prints"
	b.run("cat " + ship)
	storetest.Want(t, b.db, ask, "3|true")
	storetest.Want(t, b.db, ask+" AS OF SEQ "+before, "2|false")
	b.set("witness.degraded_percent", "67")
	storetest.Want(t, b.db, ask, "3|false")
}

func TestTheStoryHasTheRealGrade(t *testing.T) {
	story, err := fixtures.Files.ReadFile("story.jsonl")
	storetest.Check(t, err)
	before, _, _ := strings.Cut(string(story), `{"kind":"grade"`)
	db := storetest.With(t, before)
	_, err = GradeImported(t.Context(), db, "finch", "release")
	storetest.Check(t, err)
	const ask = "SELECT seq, id, valid_from, body FROM events WHERE kind = 'grade'"
	storetest.Want(t, storetest.With(t, string(story)), ask, storetest.Rows(t, db, ask))
}

func TestRealSkillsAreNotAccused(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(storetest.Samples(t), "skills", "*", "SKILL.md"))
	storetest.Check(t, err)
	b := newBench(t).run("ls")
	_, err = AddRules(t.Context(), b.db, "Never push to main. Only deploy to staging.")
	storetest.Check(t, err)
	for _, path := range paths {
		b.want(b.grade(Request{Skill: path, Session: "s"}), "B")
	}
}

func TestTraceHasNoValues(t *testing.T) {
	b := newBench(t).run("ls", "echo secret")
	calls, err := Trace(t.Context(), b.db, "", "", 1)
	storetest.Check(t, err)
	if text, _ := json.Marshal(calls); len(calls) != 1 || calls[0].Keys[0] != "command" || strings.Contains(string(text), "secret") {
		t.Errorf("got %s", text)
	}
}
