// Package committest tells stories in which sessions and people work in a git checkout, by one clock.
package committest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/sys/git"
)

// Story is a checkout on the branch main, and a store.
type Story struct {
	testing.TB
	Root string
	DB   *ansdb.DB
	// Now goes on by ten seconds with each event and each git command.
	Now time.Time
}

// New returns an empty story, or skips the test if there is no git.
func New(t testing.TB) *Story {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	storetest.Check(t, err)
	s := &Story{t, filepath.Join(dir, "uploader"), storetest.Open(t), time.Date(2025, 3, 4, 9, 0, 0, 0, time.UTC)}
	storetest.Check(t, os.Mkdir(s.Root, 0o700))
	s.Git("init", "-q", "-b", "main")
	return s
}

// Git runs a command in the checkout, and returns its output.
func (s *Story) Git(args ...string) string {
	s.Helper()
	s.Now = s.Now.Add(10 * time.Second)
	date := s.Now.Format(time.RFC3339)
	cmd := exec.CommandContext(s.Context(), "git", append([]string{"-c", "user.name=A", "-c", "user.email=a@example.com"}, args...)...)
	cmd.Dir, cmd.Env = s.Root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.Root, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return string(output)
}

// File writes a file of the checkout.
func (s *Story) File(name, text string) {
	s.Helper()
	path := filepath.Join(s.Root, name)
	storetest.Check(s, os.MkdirAll(filepath.Dir(path), 0o700))
	storetest.Check(s, os.WriteFile(path, []byte(text), 0o600))
}

// Commit commits all that has changed, and returns what git printed.
func (s *Story) Commit(subject string) string {
	s.Helper()
	s.Git("add", "-A")
	return s.Git("commit", "-m", subject)
}

// Commits returns the checkout, and some of its commits.
func (s *Story) Commits(revision string) (*git.Repo, []git.Commit) {
	s.Helper()
	repo, err := git.Open(s.Context(), s.Root)
	storetest.Check(s, err)
	commits, err := repo.Commits(s.Context(), revision)
	storetest.Check(s, err)
	return repo, commits
}

// Session is one of the agent finch.
type Session struct {
	*Story
	ID, Folder string
	// IDPrefix, if set, gives each event an id that starts with it.
	IDPrefix string
	// Seq is that of its last event.
	Seq   uint64
	calls int
}

// Body is an event's.
type Body map[string]any

// Session starts one that works in a folder.
func (s *Story) Session(name, folder string) *Session {
	return (&Session{Story: s, ID: name, Folder: folder}).Add("session", Body{"cwd": folder})
}

// Add appends an event.
func (s *Session) Add(kind string, body Body) *Session {
	s.Helper()
	return s.append(ansdb.Entry{Kind: kind}, body)
}

// Revise appends a revision of an event.
func (s *Session) Revise(seq uint64, kind string, body Body) *Session {
	s.Helper()
	return s.append(ansdb.Entry{Kind: revision.Kind, Subject: revision.Subject(seq)}, Body{"kind": kind, "body": body})
}

func (s *Session) append(e ansdb.Entry, body Body) *Session {
	s.Helper()
	s.Now = s.Now.Add(10 * time.Second)
	text, err := json.Marshal(body)
	storetest.Check(s, err)
	e.Agent, e.Session, e.ValidFrom, e.Body = "finch", s.ID, s.Now, text
	if s.IDPrefix != "" {
		e.ID = fmt.Sprint(s.IDPrefix, s.Now.Unix())
	}
	result, err := s.DB.Append(revision.Allow(s.Context()), []ansdb.Entry{e})
	storetest.Check(s, err)
	s.Seq = result.Head.Seq
	return s
}

// Ask adds a prompt.
func (s *Session) Ask(text string) *Session { return s.Add("observation", Body{"text": text}) }

// Say adds a reply.
func (s *Session) Say(text string) *Session { return s.Add("message", Body{"text": text}) }

// Call adds a call, and then the result of work. It has failed if its output says so.
func (s *Session) Call(tool string, input Body, work func() string) *Session {
	s.calls++
	id := fmt.Sprint("c", s.calls)
	s.Add("tool.call", Body{"call_id": id, "tool": tool, "input": input})
	output := work()
	return s.Add("tool.result", Body{"call_id": id, "tool": tool, "output": output, "is_error": strings.Contains(output, "failed")})
}

// Run adds a shell command.
func (s *Session) Run(command, output string) *Session {
	return s.Call("Bash", Body{"command": command}, func() string { return output })
}

// Write adds a write in the session's folder, and makes the same in the checkout.
func (s *Session) Write(name, text string) *Session {
	s.File(name, text)
	return s.Call("Write", Body{"file_path": s.Folder + "/" + name, "content": text}, func() string { return "done" })
}

// Edit is Write for a replacement.
func (s *Session) Edit(name, old, replacement string) *Session {
	text, err := os.ReadFile(filepath.Join(s.Root, name))
	storetest.Check(s, err)
	s.File(name, strings.Replace(string(text), old, replacement, 1))
	return s.Call("Edit", Body{"file_path": s.Folder + "/" + name, "old_string": old, "new_string": replacement}, func() string { return "done" })
}

// Commit has the session commit all that has changed. flags may make git quiet.
func (s *Session) Commit(subject string, flags ...string) *Session {
	command := fmt.Sprintf("git add -A && git commit %s -m '%s'", strings.Join(flags, " "), subject)
	return s.Call("Bash", Body{"command": command}, func() string {
		s.Git("add", "-A")
		return s.Git(append([]string{"commit", "-m", subject}, flags...)...)
	})
}
