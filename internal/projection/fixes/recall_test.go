package fixes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/fixes"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/when"
)

// recall returns the files and commands that are told at a story's last event, and how many index entries were read.
func recall(t *testing.T, db *ansdb.DB, s *story) (told string, read int) {
	t.Helper()
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	r, err := trail.Open(view, view.Head().Seq, when.Max)
	storetest.Check(t, err)
	e, err := r.Event(uint64(s.events))
	storetest.Check(t, err)
	body, err := r.Body(e.Seq)
	storetest.Check(t, err)
	fix, err := fixes.Recall(r, fixes.Recurrence{
		Agent: e.Agent, Session: e.Session, Seq: e.Seq, Call: outcome.Describe(body.Get("tool").Text(), body.Get("input")), Output: body.Get("output").Text(),
	})
	storetest.Check(t, err)
	if fix == nil {
		return "", r.Scanned
	}
	var subjects []string
	for _, step := range fix.Telling() {
		subjects = append(subjects, step.Path+step.Command)
	}
	return strings.Join(subjects, ", "), r.Scanned
}

func TestRecall(t *testing.T) {
	const added, nothing = "uv add pyyaml", ""
	again := func(s *story, folder string) *story { return s.in("s2", folder).fail("pytest -q", noYAML) }
	here := func(s *story) *story { return again(s, "/work/app") }
	from := func(folder, branch string) *story { return new(story).onBranch("s1", folder, branch).fixYAML() }
	broken := func() *story { return start().fail("pytest", noYAML) }
	twice := func(s func(*story) *story) *story { return s(s(start()).edits(1).pass("pytest").in("s2", "/work/app")) }
	otherAgent := start().fixYAML()
	otherAgent.agent = "wren"
	refuse := func(s *story) *story {
		return s.call("Edit", `{"file_path":"a.py"}`, "failed", "String to replace not found in file.")
	}
	lint := func(s *story, file string) *story {
		return s.fail("biome check", file+" format\n× Some errors were emitted while running checks.")
	}
	for name, c := range map[string]struct {
		*story
		want string
	}{
		"a later session":               {here(start().fixYAML()), added},
		"of another agent":              {here(otherAgent), added},
		"once":                          {here(start().fixYAML()).fail("pytest", noYAML), nothing},
		"not in its own session":        {start().fixYAML().fail("pytest", noYAML), nothing},
		"not for another error":         {start().fixYAML().in("s2", "/work/app").fail("pytest", strings.ReplaceAll(noYAML, "yaml", "toml")), nothing},
		"the latest fix":                {here(start().fixYAML().in("s3", "/work/app").fail("pytest", noYAML).run("uv sync").pass("pytest")), "uv sync"},
		"past a session that gave up":   {here(start().fixYAML().in("s3", "/work/app").fail("pytest", noYAML)), added},
		"a worktree":                    {again(start().fixYAML(), "/work/app/.claude/worktrees/x"), added},
		"a worktree beside it":          {again(start().fixYAML(), "/work/app.worktrees/x"), added},
		"a repository's subfolder":      {again(from("/work/app", "main"), "/work/app/web"), added},
		"not a plain folder's":          {again(from("/work", ""), "/work/app"), nothing},
		"nor a home's":                  {again(from("/home/ann", "main"), "/home/ann/app"), nothing},
		"not a home itself":             {again(from("/home/ann", ""), "/home/ann"), nothing},
		"not a project of that name":    {again(start().fixYAML(), "/other/app"), nothing},
		"nor one whose name is longer":  {again(from("/work/app", "main"), "/work/apple"), nothing},
		"nor an unknown one":            {again(from("", ""), ""), nothing},
		"a general error":               {twice(func(s *story) *story { return s.fail("pytest", "Exit code 1") }), nothing},
		"a telling one":                 {twice(func(s *story) *story { return s.fail("pytest", redTest) }), "src/m0.py"},
		"a tool's refusal":              {refuse(refuse(start()).run("uv sync").call("Edit", `{"file_path":"a.py"}`, "ok", "").in("s2", "/work/app")), nothing},
		"a corrected command":           {start().fail("./gen", noYAML).run("uv run ./gen").in("s2", "/work/app").fail("./gen x", noYAML), "uv run ./gen"},
		"a pass for no reason":          {here(broken().pass("pytest")), nothing},
		"another form":                  {here(broken().pass("uv run pytest")), "uv run pytest"},
		"not the form that just failed": {broken().pass("uv run pytest").in("s2", "/work/app").fail("uv run pytest", noYAML), nothing},
		"no notes, commits or trials":   {here(broken().edit("NOTES.md", "a", "b").run("python try.py").run(added).run("git commit -m x").pass("pytest")), added},
		"twenty edits":                  {here(broken().edits(20).pass("pytest")), nothing},
		"five that it doesn't name":     {here(broken().edits(5).pass("pytest")), nothing},
		"of five, the one it names":     {here(broken().edits(5).run("pip install yaml").pass("pytest")), "pip install yaml"},
		"an edit of the same file":      {lint(lint(start(), "a.ts").edit("a.ts", "x", "y").run("biome check").in("s2", "/work/app"), "a.ts"), "a.ts"},
		"but not of another":            {lint(lint(start(), "a.ts").edit("a.ts", "x", "y").run("biome check").in("s2", "/work/app"), "b.ts"), nothing},
	} {
		if got, _ := recall(t, storetest.With(t, c.String()), c.story); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADrasticStepIsNeverTold(t *testing.T) {
	const rejected = "error: failed to push some refs to 'origin'"
	for step, isTold := range map[string]bool{
		"git pull --rebase":                   true,
		"git checkout main":                   true,
		"git restore --staged a.py":           true,
		"git config core.hooksPath .githooks": true,
		"git push -f":                         false,
		"git push --force-with-lease":         false,
		"git commit -n -m x":                  false,
		"git fetch && git reset --hard @{u}":  false,
		"git clean -fdx":                      false,
		"git checkout -- .":                   false,
		"git restore .":                       false,
		"export HUSKY=0":                      false,
		"git config core.hooksPath /dev/null": false,
	} {
		s := start().fail("git push", rejected).run(step).run("git push").in("s2", "/work/app").fail("git push", rejected)
		db := storetest.With(t, s.String())
		storetest.Want(t, db, "SELECT json_extract(steps, '$[0].command') FROM fixes", step)
		if got, _ := recall(t, db, s); (got == step) != isTold {
			t.Errorf("after %q: got %q", step, got)
		}
	}
}

func TestRecallDoesNotGrowWithHistory(t *testing.T) {
	for name, earlier := range map[string]func(*story, string){
		"fixed each time":   func(s *story, name string) { s.in(name, "/work/app").fixYAML() },
		"never fixed":       func(s *story, name string) { s.in(name, "/work/app").fail("pytest", noYAML) },
		"in other projects": func(s *story, name string) { s.in(name, "/work/"+name).fixYAML() },
	} {
		var read []int
		for _, sessions := range []int{550, 1100} {
			s := start()
			for i := range sessions {
				earlier(s, fmt.Sprint("old", i))
			}
			s.in("now", "/work/app").fail("pytest", noYAML)
			_, n := recall(t, storetest.With(t, s.String()), s)
			read = append(read, n)
		}
		if read[0] == 0 || read[1] > read[0] {
			t.Errorf("%s: %d index entries were read, and %d with twice the history", name, read[0], read[1])
		}
	}
}
