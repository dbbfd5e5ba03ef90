package agents

import (
	"context"
	"encoding/csv"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/conformance/agents/sandbox"
	"github.com/ansdb/ansdb/conformance/agents/scripted"
	"github.com/ansdb/ansdb/internal/storetest"
)

// These are paths in the sandbox.
const (
	agentsFolder = "/opt/agents"
	ansdbBinary  = "/opt/ansdb/ansdb"
	project      = sandbox.Home + "/project"
)

// commandTimeout bounds one command, such as an agent's work on a prompt.
const commandTimeout = 2 * time.Minute

// built is the folder into which ansdb is built, once the first test needs it.
var built string

func TestMain(m *testing.M) {
	sandbox.Init()
	m.Run()
	if err := os.RemoveAll(built); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// forEachAgent runs test for each agent, in a sandbox of its own.
func forEachAgent(t *testing.T, test func(*testing.T, agent)) {
	for _, a := range []agent{claudeCode(), codex(), codexInCodeMode(), gemini()} {
		t.Run(strings.TrimSpace(a.name+" "+a.variant), func(t *testing.T) {
			sandbox.Run(t, func() sandbox.Mounts { return programs(t) }, func() { test(t, a) })
		})
	}
}

// programs finds the agents and builds ansdb. It runs outside the sandbox.
func programs(t *testing.T) sandbox.Mounts {
	installed := os.Getenv("ANSDB_AGENTS")
	if installed == "" {
		t.Skip("it needs the agents: run it under .ci/with-agents")
	}
	if built == "" {
		folder, err := os.MkdirTemp("", "ansdb") //nolint:usetesting // It serves every test.
		storetest.Check(t, err)
		built = folder
		storetest.Check(t, os.Chmod(built, 0o755))
		out, err := exec.CommandContext(t.Context(), "go", "build", "-C", "../..", "-o", built, "./cmd/ansdb", "./cmd/ansdb-hook").CombinedOutput()
		if err != nil {
			t.Fatalf("building ansdb: %v\n%s", err, out)
		}
	}
	return sandbox.Mounts{agentsFolder: installed, filepath.Dir(ansdbBinary): built}
}

// session is an agent at work in the project, and the model behind it.
type session struct {
	agent agent
	model *scripted.Model
	env   []string
	// outputs are the files with its headless output, one for each prompt so far.
	outputs []string
}

// start writes the agent's settings, commits files to a new project, and starts the model.
func start(t *testing.T, a agent, files map[string]string) *session {
	s := &session{agent: a, model: &scripted.Model{}}
	server := httptest.NewServer(s.model)
	t.Cleanup(server.Close)

	s.env = []string{"PATH=" + agentsFolder + "/node/bin:" + os.Getenv("PATH")}
	for _, variable := range a.env {
		s.env = append(s.env, strings.ReplaceAll(variable, urlMark, server.URL))
	}
	for name, text := range a.files {
		write(t, filepath.Join(sandbox.Home, name), strings.ReplaceAll(text, urlMark, server.URL))
	}
	for name, text := range files {
		write(t, filepath.Join(project, name), text)
	}
	write(t, sandbox.Home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	for _, args := range []string{"init --initial-branch=main", "add --all", "commit --message=Begin"} {
		execute(t, nil, "git", strings.Fields(args)...)
	}
	return s
}

// prompt runs the agent until it stops. The model answers with turns, and the agent
// must ask for exactly those. A later prompt resumes the session.
func (s *session) prompt(t *testing.T, text string, turns ...scripted.Turn) {
	t.Helper()
	s.model.Add(turns...)
	command := s.agent.program
	if len(s.outputs) > 0 {
		command = slices.Concat(command, s.agent.resume)
	}
	output := execute(t, s.env, command[0], slices.Concat(command[1:], []string{text})...)
	path := fmt.Sprintf("%s/output/%d.jsonl", sandbox.Home, len(s.outputs)+1)
	write(t, path, output)
	s.outputs = append(s.outputs, path)
	if left := s.model.Left(); left > 0 {
		t.Fatalf("the agent stopped with %d turns left:\n%s", left, output)
	}
}

// store is the folder of an ansdb store.
type store string

func newStore(name string) store { return store(sandbox.Home + "/stores/" + name) }

// ansdb runs a command on the store, with none of the agent's variables.
func (s store) ansdb(t *testing.T, args ...string) string {
	t.Helper()
	return execute(t, []string{"ANSDB_DIR=" + string(s)}, ansdbBinary, args...)
}

// want checks a query's rows, each written with " | " between its values.
func (s store) want(t *testing.T, query string, rows ...string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(s.ansdb(t, "query", "--format=csv", "--raw", query))).ReadAll()
	storetest.Check(t, err)
	var got []string
	for _, record := range records[1:] {
		got = append(got, strings.Join(record, " | "))
	}
	if !slices.Equal(got, rows) {
		t.Errorf("%s\ngot:\n\t%s\nwant:\n\t%s", query, strings.Join(got, "\n\t"), strings.Join(rows, "\n\t"))
	}
}

// execute runs a program in the project, with env added to the sandbox's, and returns its output.
func execute(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), commandTimeout)
	defer cancel()
	var problems strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = project, append(os.Environ(), env...), &problems
	// A child that outlives the program may hold its output open.
	cmd.WaitDelay = 10 * time.Second
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &problems)
	}
	return string(out)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	storetest.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	storetest.Check(t, os.WriteFile(path, []byte(text), 0o644))
}
