package mcp

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestTheBinary(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "ansdb.exe")
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/ansdb").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	home := t.TempDir()
	run := func(verb, input string) *exec.Cmd {
		cmd := exec.Command(binary, "--dir", filepath.Join(home, "store"), verb)
		cmd.Env = append(os.Environ(), "HOME="+home, "USERPROFILE="+home)
		if input != "" {
			cmd.Stdin = strings.NewReader(input)
		}
		return cmd
	}

	t.Run("it ends with its input, and has said nothing", func(t *testing.T) {
		if out, err := run("mcp", "").CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("it printed %q, and ended with %v", out, err)
		}
	})

	t.Run("it shares a store with other processes", func(t *testing.T) {
		// Closing the client closes the server's input, and fails unless it then exits with 0.
		c := connect(t, &sdk.CommandTransport{Command: run("mcp", "")})
		var names []string
		for tool, err := range c.Tools(t.Context(), nil) {
			storetest.Check(t, err)
			names = append(names, tool.Name)
		}
		if slices.Sort(names); strings.Join(names, " ") != "knew physiology query remember witness" {
			t.Errorf("the tools are %v", names)
		}
		const count = `{"sql":"SELECT count(*) FROM events"}`
		if c.refuses("query", count, "ansdb import"); exists(home, "store") {
			t.Error("a read made a store")
		}
		c.answers("remember", `{"subject":"acme","predicate":"plan","value":"pro"}`)
		c.answers("query", count, "[[1]]")
		storetest.Check(t, run("append", stuck).Run())
		c.answers("query", count, "[[4]]")
		c.answers("knew", `{"agent":"finch"}`, "Ship it")
	})
}
