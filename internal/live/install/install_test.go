package install

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

const newCommand = "/new/ansdb hook"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, text string, mode os.FileMode) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func settingsFile(t *testing.T, text string) string {
	return write(t, filepath.Join(t.TempDir(), "settings.json"), text, 0o600)
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func TestRemovingGivesBackEveryFormOfSettings(t *testing.T) {
	forms := map[string]string{
		"empty":         "",
		"blank":         " \n",
		"no members":    "{}",
		"one line":      `{"z":1e400,"a":"<\u00e9>"}`,
		"tabs":          "{\n\t\"a\": [1,2]\n}\n",
		"CRLF":          "{\r\n  \"a\": 1\r\n}\r\n",
		"BOM":           "\uFEFF{\n  \"a\": 1\n}\n",
		"null hooks":    `{"hooks": null}`,
		"empty lists":   `{"hooks": {"Stop": [], "stop": null}}`,
		"repeated key":  `{"hooks": {}, "hooks": {}}`,
		"other's hooks": `{"hooks": {"SessionEnd": [{"hooks": [{"command": "say done"}]}], "sessionEnd": [{"command": "say done"}]}}`,
	}
	for _, agent := range Agents {
		for name, text := range forms {
			t.Run(agent.Name+"/"+name, func(t *testing.T) {
				path := settingsFile(t, text)
				done := must(agent.Install(path, newCommand))
				if read(done.Backup) != text {
					t.Errorf("the backup is %q", read(done.Backup))
				}
				f := must(agent.Read(path))
				if len(f.Hooks) != len(agent.events) || f.Missing != nil {
					t.Errorf("it has %d hooks, and lacks %q", len(f.Hooks), f.Missing)
				}
				if name == "CRLF" && strings.Count(read(path), "\n") != strings.Count(read(path), "\r\n") {
					t.Errorf("the line ends are mixed: %q", read(path))
				}
				if must(agent.Install(path, newCommand)).Changed {
					t.Error("installing again changed it")
				}
				must(agent.Remove(path))
				if read(path) != text {
					t.Errorf("removing left %q, want %q", read(path), text)
				}
			})
		}
	}
}

func TestRemovingKeepsCommentsAndLaterEdits(t *testing.T) {
	gemini := must(For("gemini"))
	for _, text := range []string{
		"// Top.\n{\n  \"url\": \"http://x/*\", /* a, */\n  \"theme\": \"dark\" // Last, \"}\n}\n",
		"{\r\n  \"theme\": \"dark\"\r\n  // Last.\r\n}",
		"{\n  \"hooks\": {\n    \"AfterTool\": [\n      {\"hooks\": [{\"command\": \"lint\"}]} // Mine.\n    ]\n  },\n  \"theme\": \"dark\"\n}\n",
	} {
		path := settingsFile(t, text)
		must(gemini.Install(path, newCommand))
		write(t, path, strings.Replace(read(path), "dark", "light", 1), 0o600)
		must(gemini.Remove(path))
		want := strings.Replace(text, "dark", "light", 1)
		if read(path) != want {
			t.Errorf("removing left %q, want %q", read(path), want)
		}
	}
}

func TestAnEarlierHookIsReplacedAndNoOtherIs(t *testing.T) {
	claude := must(For("claude-code"))
	for _, c := range []struct {
		entry string
		// isKept says that the entry stays, and isEnough that its event then gets no other.
		isKept, isEnough bool
	}{
		{entry: `"command": "/old/ansdb hook", "timeout": 10`},
		{entry: `"command": "'/old place/ansdb' hook --dir \"/it's\""`},
		{entry: `"command": "/old place/ansdb", "args": ["hook", "--dir", "/x"]`},
		{entry: `"command": "/old/ansdb-hook"`},
		{entry: `"command": "/old/ansdb-linux-amd64 --dir /x hook"`},
		{entry: `"command": "ANSDB_NO_SERVE=1 /old/ansdb hook"`, isKept: true, isEnough: true},
		{entry: `"command": "tee -a log | /old/ansdb hook 2>>errors"`, isKept: true, isEnough: true},
		{entry: `"command": "/old/ansdb_0.2.0 hook record --from codex"`},
		{entry: `"command": "timeout 5 /old/ansdb hook"`, isKept: true, isEnough: true},
		{entry: `"command": "/usr/bin/env A=b /old/ansdb-hook"`, isKept: true, isEnough: true},
		{entry: `"command": "/old/ansdb hook --rules $ONLY_THE_AGENT_SETS/r.yaml"`, isKept: true, isEnough: true},
		{entry: `"command": "/old/ansdb search hook"`, isKept: true},
		{entry: `"command": "/old/ansdb append --subject hook"`, isKept: true},
		{entry: `"command": "/old/ansdb hook install --settings x.json"`, isKept: true},
		{entry: `"command": "/old/ansdb-notify.sh hook"`, isKept: true},
		{entry: `"command": "/old/ansdb anchor"`, isKept: true},
		{entry: `"command": "echo /old/ansdb hook"`, isKept: true},
	} {
		// Notification is no event of ansdb's, so the user added that one.
		for _, event := range []string{"Stop", "Notification"} {
			before := `{"hooks": {"` + event + `": [{"hooks": [{` + c.entry + `}]}]}}`
			after := string(must(claude.Merge([]byte(before), newCommand)))
			want := len(claude.events)
			if event == "Stop" && c.isEnough {
				want--
			} else if event == "Notification" && !c.isKept {
				want++
			}
			if strings.Contains(after, "/old") != c.isKept || strings.Count(after, newCommand) != want {
				t.Errorf("%s became %s", before, after)
			}
		}
	}
}

func TestSettingsWithNoPlaceForAHookAreRefusedByName(t *testing.T) {
	for _, text := range []string{`{"a": 1,}`, `[]`, `{"hooks": []}`, `{"hooks": {"Stop": {}}}`, "// Claude Code reads no comments.\n{}", `{} {}`} {
		path := settingsFile(t, text)
		_, err := must(For("claude-code")).Install(path, newCommand)
		if err == nil || !strings.Contains(err.Error(), path) || read(path) != text {
			t.Errorf("%s gave %v, and left %s", text, err, read(path))
		}
	}
}

func TestReadOnlySettingsAreRefusedByName(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "settings.json"), "{}", 0o400)
	_, err := must(For("claude-code")).Install(path, newCommand)
	if err == nil || !strings.Contains(err.Error(), path) || read(path) != "{}" {
		t.Errorf("it gave %v, and left %s", err, read(path))
	}
}

func TestAVariableThatOnlyTheAgentSetsIsNotGuessed(t *testing.T) {
	hook := hookWithin(rawjson.Builder{}.Text("command", `"$ONLY_THE_AGENT_SETS"/ansdb hook --dir $ONLY_THE_AGENT_SETS/store`).Done())
	if hook.Flag("--dir") != "$ONLY_THE_AGENT_SETS/store" || hook.Check() != nil {
		t.Errorf("the hook is %q: %v", hook, hook.Check())
	}
}

func TestALinkAndAModeAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links and modes")
	}
	target := write(t, filepath.Join(t.TempDir(), "dotfile"), "{}", 0o700)
	link := filepath.Join(t.TempDir(), "settings.json")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	claude := must(For("claude-code"))
	must(claude.Install(link, newCommand))
	if !strings.Contains(read(target), newCommand) {
		t.Errorf("the link's target is %s", read(target))
	}
	must(claude.Remove(link))
	if must(os.Readlink(link)) != target || must(os.Stat(target)).Mode() != 0o700 || read(target) != "{}" {
		t.Errorf("the target is %s, with mode %s", read(target), must(os.Stat(target)).Mode())
	}
}

func TestACommandIsReadAsItWasWritten(t *testing.T) {
	for _, folder := range []string{"/a b", "/it's", `/say "hi"`, "/$HOME/`id`;*", "/é\\"} {
		hook := Hook{folder + "/ansdb", "hook", "--dir", folder}
		got := hookOf(rawjson.Builder{}.Text("command", must(hook.Command())).Done())
		if !slices.Equal(got, hook) {
			t.Errorf("%q came back as %q", hook, got)
		}
	}
}

func TestTheQuickProgramIsUsedIfItIsBesideTheWhole(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its programs end in .exe")
	}
	t.Setenv("PATH", "")
	folder := t.TempDir()
	whole := write(t, filepath.Join(folder, wholeProgram), "", 0o700)
	if !slices.Equal(NewHook(whole), Hook{whole, "hook"}) {
		t.Errorf("alone, the hook is %q", NewHook(whole))
	}
	quick := write(t, filepath.Join(folder, quickProgram), "", 0o700)
	hook := NewHook(whole)
	if !slices.Equal(hook, Hook{quick}) || hook.Check() != nil {
		t.Errorf("the hook is %q: %v", hook, hook.Check())
	}
	if os.Remove(whole) != nil || hook.Check() == nil {
		t.Error("it passes its check without ansdb")
	}
}

func TestEachAgentsFileFollowsItsVariable(t *testing.T) {
	for _, c := range []struct{ agent, variable, standard, moved string }{
		{"claude-code", "CLAUDE_CONFIG_DIR", "h/.claude/settings.json", "x/settings.json"},
		{"codex", "CODEX_HOME", "h/.codex/hooks.json", "x/hooks.json"},
		{"gemini", "GEMINI_CLI_HOME", "h/.gemini/settings.json", "x/.gemini/settings.json"},
		{"copilot", "COPILOT_HOME", "h/.copilot/hooks/ansdb.json", "x/hooks/ansdb.json"},
	} {
		for value, want := range map[string]string{"": c.standard, "x": c.moved} {
			t.Setenv(c.variable, value)
			got := filepath.ToSlash(must(For(c.agent)).Settings("h"))
			if got != want {
				t.Errorf("with %s=%s the file is %s, want %s", c.variable, value, got, want)
			}
		}
	}
}
