package conformance

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

const (
	modulePath = "github.com/ansdb/ansdb"
	// trialTag exists only in the test's own copy of the repository.
	trialTag = "v0.0.1-trial"
)

// TestRelease gets ansdb in each way that a user can, and does the main job with it
// outside the checkout.
func TestRelease(t *testing.T) {
	if os.Getenv("ANSDB_RELEASE_TEST") == "" {
		t.Skip("it builds ansdb three ways: set ANSDB_RELEASE_TEST=1")
	}
	u := newUser(t)
	u.publish(t)
	var instruction string

	t.Run("the archive", func(t *testing.T) {
		folder := fmt.Sprintf("ansdb_%s_%s_%s", trialTag[1:], runtime.GOOS, runtime.GOARCH)
		name := folder + ".tar.gz"
		// The second build is from another folder, and must give the same bytes.
		u.run(t, ".", "git", "clone", "--quiet", "origin", "clone")
		for _, checkout := range []string{"origin", "clone"} {
			u.run(t, checkout, "go", "run", "./scripts/release", runtime.GOOS+"/"+runtime.GOARCH)
		}
		want := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(u.read(t, "origin/dist/"+name))), name)
		for _, path := range []string{"origin/dist/SHA256SUMS", "clone/dist/SHA256SUMS"} {
			if got := u.read(t, path); got != want {
				t.Errorf("%s has %q, want %q", path, got, want)
			}
		}
		u.run(t, ".", "tar", "-xzf", "origin/dist/"+name)
		for path, part := range map[string]string{
			"README.md": "ansdb", "FORMAT.md": "format", "LICENSE": "MIT", "docs/query.md": "KNEW", "THIRD_PARTY_NOTICES.txt": "cockroachdb/pebble",
			"completions/ansdb.bash": "complete", "completions/_ansdb": "#compdef", "completions/ansdb.fish": "complete",
		} {
			if !strings.Contains(u.read(t, folder+"/"+path), part) {
				t.Errorf("%s lacks %q", path, part)
			}
		}
		if !strings.Contains(u.read(t, folder+"/THIRD_PARTY_NOTICES.txt"), "Pydantic Services") {
			t.Error("the notices lack that of the price list")
		}
		u.doMainJob(t, u.path(folder+"/ansdb"), "unpacked", strings.TrimSpace(u.run(t, "origin", "git", "rev-parse", "HEAD")))
	})

	// From here on, modules go to a cache of the test's own, so that the trial tag never reaches the real one.
	u.env = append(u.env, "GOMODCACHE="+u.path("modules"))

	t.Run("go install", func(t *testing.T) {
		u.run(t, ".", "go", "install", modulePath+"/cmd/...@"+trialTag)
		instruction = u.doMainJob(t, u.path("bin/ansdb"), "installed", "")
	})

	t.Run("the library", func(t *testing.T) {
		storetest.Check(t, os.CopyFS(u.path("program"), os.DirFS("testdata/user")))
		u.run(t, "program", "go", "mod", "init", "example.com/program")
		u.run(t, "program", "go", "get", modulePath+"@"+trialTag)
		got := u.run(t, "program", "go", "run", ".", u.path("own"), u.path("installed"))
		if want := "Fix the upload. \"green\"\ncontradicted\n" + instruction + "\ncontradicted\nsupported\n"; got != want {
			t.Errorf("the program printed %q, want %q", got, want)
		}
	})
}

// user is someone with an empty home, for whom ansdb's URL leads to the folder "origin" in it.
type user struct {
	home string
	env  []string
}

func newUser(t *testing.T) *user {
	u := &user{home: t.TempDir()}
	var host struct{ GOCACHE, GOMODCACHE, GOPROXY, GOENV string }
	storetest.Check(t, json.Unmarshal([]byte(u.run(t, ".", "go", "env", "-json")), &host))
	settings := fmt.Sprintf("[user]\nname = Test\nemail = test@example.com\n[url %q]\ninsteadOf = https://%s\n", "file://"+u.path("origin"), modulePath)
	storetest.Check(t, os.WriteFile(u.path("gitconfig"), []byte(settings), 0o600))
	u.env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "ANSDB_") || strings.HasPrefix(variable, "XDG_") || strings.HasPrefix(variable, "GIT_")
	})
	u.env = append(u.env,
		"HOME="+u.home, "ANSDB_NO_SERVE=1",
		"GIT_CONFIG_GLOBAL="+u.path("gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GOPRIVATE="+modulePath, "GOBIN="+u.path("bin"), "GOPATH="+u.path("go"), "GOENV="+host.GOENV, "GOWORK=off",
		// With these the three builds share what is downloaded and compiled, also between runs.
		"GOCACHE="+host.GOCACHE, "GOMODCACHE="+host.GOMODCACHE, "GOPROXY=file://"+host.GOMODCACHE+"/cache/download,"+host.GOPROXY,
		"CGO_ENABLED=0", "GOFLAGS=-trimpath -modcacherw",
	)
	return u
}

func (u *user) path(name string) string { return filepath.Join(u.home, name) }

func (u *user) read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(u.path(name))
	storetest.Check(t, err)
	return string(text)
}

func (u *user) run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	return u.feed(t, "", dir, program, args...)
}

// feed is run with a standard input.
func (u *user) feed(t *testing.T, input, dir, program string, args ...string) string {
	t.Helper()
	var problems strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = u.path(dir), u.env, strings.NewReader(input), &problems
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &problems)
	}
	return string(out)
}

// publish commits the checkout's files, as they are now, to a new repository, and tags them.
func (u *user) publish(t *testing.T) {
	names, err := exec.CommandContext(t.Context(), "git", "-C", "..", "ls-files", "-z", "--cached", "--others", "--exclude-standard").Output()
	storetest.Check(t, err)
	for name := range strings.SplitSeq(strings.TrimSuffix(string(names), "\x00"), "\x00") {
		data, err := os.ReadFile(filepath.Join("..", name))
		if os.IsNotExist(err) {
			continue
		}
		storetest.Check(t, err)
		path := u.path("origin/" + name)
		storetest.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		storetest.Check(t, os.WriteFile(path, data, 0o600))
	}
	for _, args := range []string{"init --quiet", "add --all --force", "commit --quiet --message=Trial", "tag " + trialTag} {
		u.run(t, "origin", "git", strings.Fields(args)...)
	}
}

// doMainJob imports the sample logs into a new store, records a prompt with the hook, reads
// and verifies the store, and returns the instruction that Claude Code last had.
func (u *user) doMainJob(t *testing.T, program, store, commit string) string {
	var build struct{ Version, Commit string }
	storetest.Check(t, json.Unmarshal([]byte(u.run(t, ".", program, "version", "--json")), &build))
	if build.Version != trialTag || build.Commit != commit {
		t.Errorf("the build is %+v, want %s and the commit %q", build, trialTag, commit)
	}
	storetest.Check(t, os.CopyFS(u.path(store+"-logs"), os.DirFS("../fixtures/logs")))
	u.run(t, ".", program, "import", store+"-logs", "--dir", store)
	// ansdb-hook has no owner to talk to, so it must find the ansdb that is beside it.
	const payload = `{"hook_event_name":"UserPromptSubmit","session_id":"hooked","prompt":"Tidy the menu."}`
	u.feed(t, payload, ".", program+"-hook", "--agent", "finch", "--dir", store)
	script, err := os.ReadFile("../internal/show/page/bundle/app.js")
	storetest.Check(t, err)
	for _, job := range []struct{ command, want string }{
		{"sessions --agent claude-code --human", "Make the café tests pass."},
		{"show --agent claude-code --human", "That is fixed, and the tests pass."},
		{"show hooked --human", "Tidy the menu."},
		{"search test_price --human", "test_menu.py"},
		{"witness claims --agent claude-code --human", "contradicted"},
		{"report claude-code --output -", string(script)},
	} {
		if got := u.run(t, ".", program, append(strings.Fields(job.command), "--dir", store)...); !strings.Contains(got, job.want) {
			t.Errorf("ansdb %s lacks %.60q:\n%.2000s", job.command, job.want, got)
		}
	}
	var knew struct{ Instruction struct{ Text string } }
	storetest.Check(t, json.Unmarshal([]byte(u.run(t, ".", program, "knew", "claude-code", "--json", "--dir", store)), &knew))
	if knew.Instruction.Text == "" {
		t.Error("the agent knew of no instruction")
	}
	u.run(t, ".", program, "verify", "--deep", "--dir", store)
	return knew.Instruction.Text
}
