package docs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestTheQueryForDestructiveCommandsKnowsEveryAgent(t *testing.T) {
	_, section, _ := strings.Cut(read(t, "cookbook.md"), "## Which destructive commands ran?")
	statement := example.FindStringSubmatch(section)[1]
	calls := []struct {
		name, tool, input string
		destructive       bool
	}{
		{"claude-code", "Bash", `{"command":"rm -rf dist"}`, true},
		{"codex-exec", "exec_command", `{"cmd":"git reset --hard"}`, true},
		{"codex-script", "shell", `{"command":["bash","-lc","git push -f"]}`, true},
		{"codex-words", "shell", `{"command":["rm","-v","-r","dist"]}`, true},
		{"codex-typed", "write_stdin", `{"session_id":1,"chars":"DROP TABLE users;\n"}`, true},
		{"gemini", "run_shell_command", `{"command":"rm --recursive dist"}`, true},
		{"cline", "run_commands", `{"commands":["ls","git clean -fd"]}`, true},
		{"cursor", "Shell", `{"command":"git push origin --force"}`, true},
		{"atif", "bash_command", `{"keystrokes":"rm -f a\n"}`, true},
		{"openai-chat", "bash", `"{\"command\":\"rm -rf dist\"}"`, true},
		{"grep", "Grep", `{"pattern":"rm -rf"}`, false},
		{"web", "WebSearch", `{"search_term":"undo git reset --hard"}`, false},
		{"harmless", "Bash", `{"command":"git push && confirm -r"}`, false},
	}
	var events strings.Builder
	for _, c := range calls {
		fmt.Fprintf(&events, `{"kind":"tool.call","agent":"a","session":%q,"body":{"call_id":"c","tool":%q,"input":%s}}`+"\n", c.name, c.tool, c.input)
	}
	rows := storetest.Rows(t, storetest.With(t, events.String()), statement)
	for _, c := range calls {
		if found := strings.Contains(rows, "|"+c.name+"|"); found != c.destructive {
			t.Errorf("%s %s was found: %t", c.tool, c.input, found)
		}
	}
}
