package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Agent is where an agent keeps its hooks, and in what shape.
type Agent struct {
	Name string
	// Advice is what the user has to do before a new hook runs, or "".
	Advice string
	// Caution is what the user should know before the settings are changed, or "".
	Caution string

	// folder is under importer.Folder, and settings under that.
	folder, settings string
	events           []string
	// entry returns the hook for one event.
	entry func(command, event string) rawjson.Builder
	// isFlat says that an event lists hooks, not groups of them, and that the file has a version.
	isFlat bool
	// needsEvent says that payloads don't name their event, so the command must.
	needsEvent  bool
	hasComments bool
	// deniesOnFailure is an event at which the agent denies the tool if the command fails, as it
	// does once ansdb has been moved or deleted.
	deniesOnFailure string
}

const (
	// timeoutSeconds is the agent's limit for the hook, far above the 3 that the gate may take.
	timeoutSeconds = 10
	// codexEndSeconds is the most that Codex allows at the end of a session.
	codexEndSeconds = 3
	// neverFail ends a shell command that must exit 0.
	neverFail = " || true"
)

// Agents are those whose settings can be changed.
var Agents = []Agent{
	{
		Name: "claude-code", settings: "settings.json",
		Caution: "it needs Claude Code 2.1.101 or later: an earlier one would ignore the whole file",
		events: []string{
			"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop", "SubagentStop", "PostCompact",
			"PostToolBatch", "PermissionDenied", "Interrupt", "StopFailure", "SessionEnd",
		},
		entry: func(command, _ string) rawjson.Builder { return commandEntry(command, timeoutSeconds) },
	},
	{
		Name: "codex", settings: "hooks.json",
		Advice: "Codex runs a new or changed hook only once you approve it: start codex, and type /hooks",
		events: []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SubagentStop", "PostCompact", "SessionEnd"},
		entry: func(command, event string) rawjson.Builder {
			if event == "SessionEnd" {
				return commandEntry(command, codexEndSeconds)
			}
			return commandEntry(command, timeoutSeconds)
		},
	},
	{
		Name: "gemini", folder: ".gemini", settings: "settings.json", hasComments: true,
		// PreCompress is left out, since it fires before every request.
		events: []string{"SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"},
		// Its timeout is in milliseconds.
		entry: func(command, _ string) rawjson.Builder { return commandEntry(command, timeoutSeconds*1000) },
	},
	{
		Name: "copilot", settings: "hooks/ansdb.json", isFlat: true, needsEvent: true, deniesOnFailure: "preToolUse",
		events: []string{"sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "postToolUseFailure", "preCompact", "agentStop", "sessionEnd"},
		entry: func(command, _ string) rawjson.Builder {
			return rawjson.Builder{}.Text("type", "command").Text("bash", command).Int("timeoutSec", timeoutSeconds)
		},
	},
	{
		Name: "cursor", settings: "hooks.json", isFlat: true,
		events: []string{
			"sessionStart", "sessionEnd", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "afterAgentResponse", "preCompact", "stop",
		},
		entry: func(command, _ string) rawjson.Builder { return rawjson.Builder{}.Text("command", command) },
	},
}

func commandEntry(command string, timeout int64) rawjson.Builder {
	return rawjson.Builder{}.Text("type", "command").Text("command", command).Int("timeout", timeout)
}

// For returns the agent of that name.
func For(name string) (Agent, error) {
	var names []string
	for _, agent := range Agents {
		if agent.Name == name {
			return agent, nil
		}
		names = append(names, agent.Name)
	}
	return Agent{}, fmt.Errorf("there is no hook for %q: the agents are %s", name, strings.Join(names, ", "))
}

// Present returns the agents that have a folder.
func Present(home string) (agents []Agent) {
	for _, agent := range Agents {
		if info, err := os.Stat(agent.Folder(home)); err == nil && info.IsDir() {
			agents = append(agents, agent)
		}
	}
	return agents
}

// Folder returns the folder that the agent makes when it first runs.
func (a Agent) Folder(home string) string {
	return filepath.Join(importer.Folder(a.Name, home), a.folder)
}

// Settings returns the file for the hooks that apply to all of a user's projects.
func (a Agent) Settings(home string) string { return filepath.Join(a.Folder(home), a.settings) }

func (a Agent) commandFor(command, event string) string {
	if a.needsEvent {
		command += " --event " + event
	}
	if event != "" && event == a.deniesOnFailure {
		command += neverFail
	}
	return command
}
