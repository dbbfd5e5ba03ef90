package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ansdb/ansdb/internal/storetest"
)

// ansdbIn runs the test binary as ansdb, which TestMain has put on the PATH.
func ansdbIn(home, verb string) *exec.Cmd {
	cmd := exec.Command("ansdb", "--dir", filepath.Join(home, "store"), verb)
	cmd.Env = append(os.Environ(), "HOME="+home, "USERPROFILE="+home, "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestMCPEndsWithItsInput(t *testing.T) {
	if out, err := ansdbIn(t.TempDir(), "mcp").CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("it printed %q, and ended with %v", out, err)
	}
}

func TestMCPSharesAStore(t *testing.T) {
	home := t.TempDir()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: ansdbIn(home, "mcp")}, nil)
	storetest.Check(t, err)
	// Closing the client closes the server's input, and fails unless it then exits with 0.
	defer func() { storetest.Check(t, client.Close()) }()
	call := func(tool, arguments string, wantError bool, want string) {
		t.Helper()
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		storetest.Check(t, err)
		if text := result.Content[0].(*sdk.TextContent).Text; result.IsError != wantError || !strings.Contains(text, want) {
			t.Errorf("%s %s gave %s (an error: %t), want %s", tool, arguments, text, result.IsError, want)
		}
	}

	var names []string
	for tool, err := range client.Tools(t.Context(), nil) {
		storetest.Check(t, err)
		names = append(names, tool.Name)
	}
	if slices.Sort(names); strings.Join(names, " ") != "blame file fixes knew physiology query remember search sessions show witness" {
		t.Errorf("the tools are %v", names)
	}
	wantListed(t, new(mcpCommand).Help(), `The tools are (.*?)\.`, names)
	wantListed(t, manualSection(t, "mcp.md", "Tools"), "(?m)^\\| `(\\w+)` \\| `.* \\| .* \\|", names)
	const count = `{"sql":"SELECT count(*) FROM events"}`
	call("query", count, true, "ansdb import")
	if _, err := os.Stat(filepath.Join(home, "store")); err == nil {
		t.Error("a read made a store")
	}
	call("remember", `{"subject":"acme","predicate":"plan","value":"pro"}`, false, `"seq":1`)
	call("query", count, false, "[[1]]")
	other := ansdbIn(home, "append")
	other.Stdin = strings.NewReader(`{"kind":"observation","agent":"finch","session":"s1","body":{"text":"Ship it"}}`)
	storetest.Check(t, other.Run())
	call("query", count, false, "[[2]]")
	call("knew", `{"agent":"finch"}`, false, "Ship it")
}
