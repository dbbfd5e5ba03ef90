package agents

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/ansdb/ansdb/conformance/agents/scripted"
)

// agent is how to set up and drive one agent. Each function below returns a new one,
// which a test may change before it calls [start].
type agent struct {
	name    string // as ansdb calls it
	variant string // which of its modes, if it has several
	logs    string // the folder of its logs, under the home

	printsPrompts bool // whether its headless output repeats the prompt

	// In these two, urlMark stands for the model's address.
	env   []string
	files map[string]string // by path under the home

	// Its command is program, then resume unless the prompt is the first, then the prompt.
	program, resume []string
	// trustsHooks has any flags without which it leaves a new hook idle.
	trustsHooks []string

	// These say how its model asks for each kind of work. A path is absolute.
	read func(path string) scripted.Turn
	run  func(command string) scripted.Turn
	edit func(path, oldLine, newLine string) scripted.Turn
}

const (
	urlMark  = "{{URL}}"
	dummyKey = "not-a-key"
	modules  = agentsFolder + "/node_modules"
)

type arguments = map[string]string

func claudeCode() agent {
	// The package's install script, which is not run, would only link to this file.
	binary := modules + "/@anthropic-ai/claude-code-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1) + "/claude"
	return agent{
		name: "claude-code",
		logs: ".claude/projects",
		env: []string{
			"ANTHROPIC_BASE_URL=" + urlMark, "ANTHROPIC_API_KEY=" + dummyKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1",
		},
		files:   map[string]string{".claude/settings.json": "{}"},
		program: []string{binary, "--allowedTools=Bash,Read,Edit", "--permission-mode=default", "--output-format=stream-json", "--verbose", "--print"},
		resume:  []string{"--continue"},
		read: func(path string) scripted.Turn {
			return scripted.Turn{Tool: "Read", Input: arguments{"file_path": path}}
		},
		run: func(command string) scripted.Turn {
			return scripted.Turn{Tool: "Bash", Input: arguments{"command": command}}
		},
		edit: func(path, oldLine, newLine string) scripted.Turn {
			return scripted.Turn{Tool: "Edit", Input: arguments{"file_path": path, "old_string": oldLine, "new_string": newLine}}
		},
	}
}

// codexConfig turns Codex's own sandbox off, since it is already in one.
const codexConfig = `
model = %q
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false }

[model_providers.scripted]
name = "Scripted"
wire_api = "responses"
base_url = "` + urlMark + `/v1"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0
`

// codex has a model that calls each tool directly.
func codex() agent {
	return codexWith("direct", "gpt-5.5", func(tool string, input any) scripted.Turn {
		return scripted.Turn{Tool: tool, Input: input}
	})
}

// codexInCodeMode has a model that calls tools from JavaScript, which Codex logs differently.
func codexInCodeMode() agent {
	return codexWith("code-mode", "gpt-6.3-astra", func(tool string, input any) scripted.Turn {
		return scripted.Turn{Tool: "exec", Input: fmt.Sprintf("text(await tools.%s(%s));", tool, scripted.JSON(input))}
	})
}

func codexWith(variant, model string, call func(tool string, input any) scripted.Turn) agent {
	run := func(command string) scripted.Turn { return call("exec_command", arguments{"cmd": command}) }
	return agent{
		name:    "codex",
		variant: variant,
		logs:    ".codex/sessions",
		env:     []string{"SCRIPTED_KEY=" + dummyKey},
		files:   map[string]string{".codex/config.toml": fmt.Sprintf(codexConfig, model)},
		program: []string{modules + "/.bin/codex", "exec", "--json"},
		resume:  []string{"resume", "--last"},

		trustsHooks: []string{"--dangerously-bypass-hook-trust"},

		read: func(path string) scripted.Turn { return run("cat " + path) },
		run:  run,
		edit: func(path, oldLine, newLine string) scripted.Turn {
			return call("apply_patch", fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", path, oldLine, newLine))
		},
	}
}

const geminiSettings = `{
	"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	"privacy": {"usageStatisticsEnabled": false},
	"telemetry": {"enabled": false},
	"security": {"auth": {"selectedType": "gemini-api-key"}}
}`

func gemini() agent {
	return agent{
		name:          "gemini",
		logs:          ".gemini/tmp",
		printsPrompts: true,
		env:           []string{"GOOGLE_GEMINI_BASE_URL=" + urlMark, "GEMINI_API_KEY=" + dummyKey},
		files:         map[string]string{".gemini/settings.json": geminiSettings},
		program:       []string{modules + "/.bin/gemini", "--model=gemini-2.5-pro", "--skip-trust", "--approval-mode=yolo", "--output-format=stream-json"},
		resume:        []string{"--resume=latest"},
		read: func(path string) scripted.Turn {
			return scripted.Turn{Tool: "read_file", Input: arguments{"file_path": path}}
		},
		run: func(command string) scripted.Turn {
			return scripted.Turn{Tool: "run_shell_command", Input: arguments{"command": command}}
		},
		edit: func(path, oldLine, newLine string) scripted.Turn {
			return scripted.Turn{Tool: "replace", Input: arguments{"file_path": path, "instruction": "Change one line.", "old_string": oldLine, "new_string": newLine}}
		},
	}
}
