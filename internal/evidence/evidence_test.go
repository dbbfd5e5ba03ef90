package evidence

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/committest"
	"github.com/ansdb/ansdb/internal/storetest/planted"
	"github.com/ansdb/ansdb/internal/text/render"
)

const (
	upload  = "def upload(payload):\n    connection = open_connection()\n    connection.send(payload)\n    return connection.status\n"
	retry   = "def retry(action):\n    for attempt in range(MAX_TRIES):\n        outcome = action(attempt)\n    return outcome\n"
	failing = "1 failed, 3 passed in 0.1s"
	passing = "4 passed in 0.1s"
)

type story = committest.Story

func reportOn(s *story, revision string) *Report {
	s.Helper()
	repo, commits := s.Commits(revision)
	view, err := s.DB.View(s.Context())
	storetest.Check(s, err)
	linked, err := Attribute(s.Context(), view, repo, commits)
	storetest.Check(s, err)
	report, err := Describe(view, revision, linked)
	storetest.Check(s, err)
	return report
}

// started returns a story in which a person has committed upload.py.
func started(t *testing.T) *story {
	s := committest.New(t)
	s.File("src/upload.py", upload)
	s.Commit("Start")
	return s
}

func TestWhichSessionsBelongToACommit(t *testing.T) {
	rebase := func(s *story) {
		s.Git("checkout", "-q", "main")
		s.File("NOTES", "notes\n")
		s.Commit("Notes")
		s.Git("rebase", "-q", "main", "topic")
	}
	cases := []struct {
		name string
		tell func(*story)
		want string
	}{
		{"it made the commit", func(s *story) { s.Session("a", s.Root).Write("retry.py", retry).Commit("Retry") }, "4/4 a: made the commit, wrote 4 lines"},
		{"git was quiet", func(s *story) { s.Session("a", s.Root).Write("retry.py", retry).Commit("Retry", "-q") }, "4/4 a: made the commit, wrote 4 lines"},
		{"a person committed, and added a line", func(s *story) {
			s.Session("a", s.Root).Write("retry.py", retry)
			s.File("retry.py", "MAX_TRIES = configured_limit()\n"+retry)
			s.Commit("Retry")
		}, "4/5 a: wrote 4 lines"},
		{"one wrote and another committed", func(s *story) {
			s.Session("a", s.Root).Write("retry.py", retry)
			s.Session("b", s.Root).Commit("Retry")
		}, "4/4 a: wrote 4 lines b: made the commit"},
		{"a rebase", func(s *story) {
			s.Git("checkout", "-qb", "topic")
			s.Session("a", s.Root).Write("retry.py", retry).Commit("Retry")
			rebase(s)
		}, "4/4 a: made the commit, wrote 4 lines"},
		{"a squash", func(s *story) {
			s.Session("a", s.Root).Write("retry.py", retry).Commit("Retry")
			s.Session("b", s.Root).Edit("src/upload.py", "connection.send(payload)", "retry(connection.sender(payload))").Commit("Use it")
			s.Git("reset", "-q", "--soft", "HEAD~2")
			s.Commit("Both")
		}, "6/6 a: wrote 4 lines b: wrote 1 line, removed 1 line"},
		{"a subagent", func(s *story) {
			s.Session("a", s.Root).Ask("Add retries.")
			s.Session("a/helper", s.Root).Write("retry.py", retry)
			s.Commit("Retry")
		}, "4/4 a: wrote 4 lines"},
		{"a session that is on record twice", func(s *story) {
			s.Session("0123456789abcdef", s.Root).Write("retry.py", retry)
			storetest.Append(s, s.DB, `{"kind":"message","agent":"otlp","session":"0123456789abcdef","valid_from":"2025-03-04T09:01:05Z","body":{"text":"Done."}}`)
			s.Commit("Retry")
		}, "4/4 0123456789abcdef: wrote 4 lines 0123456789abcdef: wrote 4 lines"},
		{"another path", func(s *story) {
			s.Session("a", "/home/dev/tree-2").Write("retry.py", retry)
			s.Commit("Retry")
		}, "4/4 a: wrote 4 lines"},
		{"one line in another worktree", func(s *story) {
			other := filepath.Join(filepath.Dir(s.Root), "other")
			s.Git("worktree", "add", "-q", other)
			s.Session("a", other).Write("limit.py", "limit = retries(3)\n")
			s.Commit("Limit")
		}, "1/1 a: wrote 1 line"},
		{"the same line in two places", func(s *story) {
			a := s.Session("a", s.Root).Edit("src/upload.py", "    connection.send(payload)\n", "    check_quota(payload)\n    connection.send(payload)\n")
			a.Edit("src/upload.py", "    return connection.status\n", "    check_quota(payload)\n    return connection.status\n")
			s.Commit("Quota")
		}, "2/2 a: wrote 2 lines"},
		{"only a removal", func(s *story) {
			s.Session("a", s.Root).Edit("src/upload.py", "    connection.send(payload)\n", "")
			s.Commit("Don't send")
		}, "1/1 a: removed 1 line"},
		{"a deleted file", func(s *story) {
			s.Session("a", s.Root).Run("rm src/upload.py", "")
			storetest.Check(s, os.Remove(filepath.Join(s.Root, "src/upload.py")))
			s.Commit("Drop")
		}, "4/4 a: removed 4 lines"},
		{"an edit, and then a person's rename", func(s *story) {
			s.Session("a", s.Root).Edit("src/upload.py", "    return connection.status\n", "    connection.flush_buffers()\n    return connection.status\n")
			s.Git("mv", "src/upload.py", "src/send.py")
			s.Commit("Rename")
		}, "1/1 a: wrote 1 line"},

		{"a person alone", func(s *story) {
			s.Session("a", s.Root).Run("git log -1", "nothing")
			s.File("retry.py", retry)
			s.Commit("Retry")
		}, "0/4"},
		{"common lines", func(s *story) {
			s.Session("a", s.Root).Write("a.go", "func first() {\n\tif err != nil {\n\t\treturn nil, err\n\t}\n}\n")
			s.File("a.go", "func second() {\n\tif err != nil {\n\t\treturn nil, err\n\t}\n}\n")
			s.Commit("Second")
		}, "0/5"},
		{"a later session", func(s *story) {
			s.File("retry.py", retry)
			report := s.Commit("Retry")
			s.Session("a", s.Root).Write("retry.py", retry).Run("cat commit.log", report)
		}, "0/4"},
		{"a project of other files", func(s *story) {
			s.Session("a", "/home/dev/shop").Write("cart.py", "cart = []\n").Write("retry.py", retry)
			storetest.Check(s, os.Remove(filepath.Join(s.Root, "cart.py")))
			s.Commit("Retry")
		}, "0/4"},
		{"one line in another project", func(s *story) {
			s.Session("a", "/home/dev/shop").Write("limit.py", "limit = retries(3)\n")
			s.Commit("Limit")
		}, "0/1"},
		{"another repository on this machine", func(s *story) {
			other := committest.New(s.TB)
			other.File("README", "A shop\n")
			other.Commit("Shop")
			s.Session("a", other.Root).Write("retry.py", retry)
			s.Commit("Retry")
		}, "0/4"},
		{"a file of the same name in a subfolder", func(s *story) {
			s.Session("a", s.Root).Write("src/retry.py", retry).Commit("Retry")
			s.File("retry.py", retry)
			s.Commit("Copy")
		}, "0/4"},
		{"a person only moved its lines", func(s *story) {
			s.Session("a", s.Root).Write("src/upload.py", upload+retry).Commit("Retry")
			s.File("src/upload.py", retry+upload)
			s.Commit("Move")
		}, "0/0"},
		{"a merge", func(s *story) {
			s.Git("checkout", "-qb", "topic")
			s.Session("a", s.Root).Write("retry.py", retry).Commit("Retry")
			s.Git("checkout", "-q", "main")
			s.Git("merge", "--no-ff", "-m", "Merge", "topic")
		}, "0/0"},
		{"a binary file", func(s *story) {
			s.File("logo.png", "\x89PNG\x00\n")
			s.Session("a", s.Root).Commit("Logo")
		}, "0/0 a: made the commit"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := started(t)
			c.tell(s)
			commit := reportOn(s, "HEAD").Commits[0]
			got := fmt.Sprintf("%d/%d", commit.Accounted.Added+commit.Accounted.Removed, commit.Changed.Added+commit.Changed.Removed)
			for _, work := range commit.Sessions {
				got += " " + work.Session + ": " + work.role()
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// brief lists a session's prompts, verdicts, and the outcomes of its checks since the last edit.
func brief(w Work) string {
	var words []string
	for _, prompt := range w.Prompts {
		words = append(words, prompt.Text)
	}
	for _, claim := range w.Claims {
		words = append(words, claim.Verdict)
	}
	for _, check := range w.Checks {
		words = append(words, check.Outcome)
	}
	return strings.Join(words, " ")
}

func TestEachCommitHasItsOwnSpanOfASession(t *testing.T) {
	s := started(t)
	a := s.Session("a", s.Root).Ask("Add a retry helper.").Write("retry.py", retry).Run("pytest", failing).Commit("Retry").Say("All tests pass.")
	a.Ask("Use it for uploads.").Run("pytest", failing).Edit("src/upload.py", "connection.send(payload)", "retry(connection.sender(payload))").Run("pytest", passing).Say("All tests pass.")
	a.Ask("Commit.").Commit("Use it")
	a.Ask("Shall we add a limit?").Ask("Yes.").Run("pytest", passing).Write("limit.py", "limit = retries(3)\n").Say("All tests pass.")
	s.Commit("Limit")
	a.Ask("Now something else entirely.").Run("pytest", failing).Say("All tests pass.")

	want := []string{"Add a retry helper. contradicted failed", "Use it for uploads. Commit. supported ok", "Shall we add a limit? Yes. stale"}
	for i, commit := range reportOn(s, "HEAD~3..HEAD").Commits {
		if len(commit.Sessions) != 1 || brief(commit.Sessions[0]) != want[i] {
			t.Errorf("%s has %+v, want %q", commit.Subject, commit.Sessions, want[i])
		}
	}
}

func TestStoredTextIsMaskedAndStaysText(t *testing.T) {
	const hostile = "@octocat [a](https://example.com) ![b](c) <img src=x> | `` ` \x1b[2J\n\n# Heading "
	token, s := planted.Token(1), started(t)
	a := s.Session("a|@octocat", s.Root).Ask(hostile+token).Write("@octocat`.py", retry)
	a.Run("TOKEN="+token+" pytest # @octocat", failing).Say("All tests pass, @octocat, with " + token + ".")
	s.Commit("@octocat <b> " + token)
	report := reportOn(s, "HEAD")

	var page, screen strings.Builder
	storetest.Check(t, report.Markdown(&page))
	storetest.Check(t, report.Print(&screen, render.Style{}))
	object, err := json.Marshal(report)
	storetest.Check(t, err)
	for _, text := range []string{page.String(), screen.String(), string(object)} {
		if strings.Contains(text, token[:12]) || strings.Contains(text, "\x1b") || !strings.Contains(text, "contradicted") {
			t.Errorf("it has the token or an escape, or lacks the verdict:\n%s", text)
		}
	}
	prose := regexp.MustCompile("``` .*? ```|`` .*? ``|`[^`\n]*`").ReplaceAllString(page.String(), "")
	if strings.ContainsAny(prose, "@<[|`") || strings.Contains(prose, "Heading") {
		t.Errorf("stored text is outside code spans:\n%s", prose)
	}
}
