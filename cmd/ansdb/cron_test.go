package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/sqltoken"
)

// asCron applies cron's rule for % without the code under test. Debian's cron also
// makes one backslash of two.
func asCron(t *testing.T, command string, debian bool) string {
	t.Helper()
	var script []byte
	escaped := false
	for _, c := range []byte(command) {
		if !escaped && c == '%' {
			t.Fatalf("cron would cut the command short: %s", command)
		} else if escaped && (c == '%' || debian && c == '\\') {
			script = script[:len(script)-1]
		}
		script, escaped = append(script, c), !escaped && c == '\\'
	}
	return string(script)
}

func TestAnOrchestratedLineWorksUnderCron(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("there is no /bin/sh")
	}
	home := t.TempDir()
	root := filepath.Join(home, "it's 5% $HOME")
	inbox, tab, store := filepath.Join(root, "inbox", "claude-code"), filepath.Join(home, "tab"), filepath.Join(root, "store")
	storetest.Check(t, os.MkdirAll(inbox, 0o700))
	run := func(program string, args ...string) []byte {
		t.Helper()
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = home, append(os.Environ(), "HOME="+home, "XDG_STATE_HOME="+home)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s %q: %v\n%s", program, args, err, out)
		}
		return out
	}
	const hostile = "it's \"so\" $(touch ran) `touch ran`; touch ran & 100% \\% \\\\% \\' # ans:other \\"
	run("ansdb", "config", "set", "ans.wake.send", "cat >> sent", "--dir", store)
	var plan struct {
		Delegate string `json:"delegate_command"`
	}
	storetest.Check(t, json.Unmarshal(run("ansdb", "cron", "orchestrate", "--crontab", "tab", "--dir", store, "--work-root", filepath.Base(root),
		"--condition", "claude_code_inbox_unread>0 AND trigger <> "+sqltoken.Quote(hostile), "--action", "inject:"+hostile), &plan))
	run("/bin/sh", "-c", plan.Delegate)
	run("/bin/sh", "-c", plan.Delegate)
	line, err := os.ReadFile(tab)
	storetest.Check(t, err)
	command, ok := strings.CutPrefix(string(line), "*/5 * * * * ")
	if !ok || strings.Count(command, "\n") != 1 {
		t.Fatalf("the crontab is %q", line)
	}
	tick := func(debian bool) { run("env", "-i", "/bin/sh", "-c", asCron(t, command, debian)) }

	tick(false)
	if status := run("ansdb", "cron", "status", "--crontab", tab, "--dir", store); !strings.Contains(string(status), `"health":"ok"`) {
		t.Errorf("a test that failed left no run: %s", status)
	}
	storetest.Check(t, os.WriteFile(filepath.Join(inbox, "mail"), nil, 0o600))
	tick(false)
	tick(true)
	sent, err := os.ReadFile(filepath.Join(home, "sent"))
	storetest.Check(t, err)
	if strings.Count(string(sent), "Wake for claude-code") != 2 || strings.Count(string(sent), "- "+hostile+"\n") != 2 {
		t.Errorf("want two wakes with the action, but this was sent:\n%s", sent)
	}
	if _, err := os.Stat(filepath.Join(home, "ran")); err == nil {
		t.Error("the user's text was run as shell")
	}
}
