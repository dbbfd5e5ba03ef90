package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// logFolder is where an agent keeps its logs.
type logFolder struct {
	agent string
	// variable names the folder. Without it that is standard, under the home folder.
	variable, standard string
	// logs has patterns for the files and folders to import in it. They leave out its keys and settings.
	logs []string
}

var logFolders = []logFolder{
	{"claude-code", "CLAUDE_CONFIG_DIR", ".claude", []string{"projects"}},
	{"claude-code", "XDG_CONFIG_HOME", ".config", []string{"claude/projects"}},
	{"codex", "CODEX_HOME", ".codex", []string{"sessions", "archived_sessions"}},
	{"gemini", "GEMINI_CLI_HOME", "", []string{".gemini/tmp/*/chats"}},
	{"opencode", "XDG_DATA_HOME", ".local/share", []string{"opencode/opencode*.db"}},
	{"copilot", "COPILOT_HOME", ".copilot", []string{"session-state/*/events.jsonl", "session-state/*.jsonl"}},
	{"copilot", "XDG_CONFIG_HOME", ".config", []string{vsCodeTranscripts}},
	{"copilot", "", "Library/Application Support", []string{vsCodeTranscripts}},
	{"copilot", "APPDATA", "AppData/Roaming", []string{vsCodeTranscripts}},
	{"pi", "PI_CODING_AGENT_DIR", ".pi/agent", []string{"sessions"}},
	{"pi", "OPENCLAW_STATE_DIR", ".openclaw", []string{"agents/*/sessions"}},
	{"cline", "CLINE_DIR", ".cline", []string{"data/sessions"}},
	{"cursor", "", ".cursor", []string{"projects/*/agent-transcripts"}},
	{"hermes", "HERMES_HOME", ".hermes", []string{"state.db", "profiles/*/state.db"}},
}

func (h logFolder) folder(home string) string {
	return cmp.Or(os.Getenv(h.variable), filepath.Join(home, h.standard))
}

// Folder returns the folder that an agent's own variable names, or else its standard one under
// home. Gemini CLI's is the one that holds .gemini. It is "" for an unknown agent.
func Folder(agent, home string) string {
	for _, h := range logFolders {
		if h.agent == agent {
			return h.folder(home)
		}
	}
	return ""
}

const vsCodeTranscripts = "Code*/User/workspaceStorage/*/GitHub.copilot-chat/transcripts"

// Found is a place that has an agent's logs.
type Found struct {
	Agent string `json:"agent"`
	// Path has a "*" for any name.
	Path string `json:"path"`
}

// errNoLogs says that no agent's usual folder exists.
var errNoLogs = errors.New("no agent's logs were found in their usual folders")

// usualPaths returns the agents' usual files and folders that exist.
func usualPaths() (paths []string, found []Found, err error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, nil, err
	}
	places, found := usualUnder(home)
	for _, place := range places {
		paths = append(paths, place.Path)
	}
	if paths == nil {
		return nil, nil, fmt.Errorf("%w under %s, such as .claude/projects: name a file or a folder", errNoLogs, home)
	}
	return paths, found, nil
}

// Usual returns the places that Import reads when it is given no path.
func Usual(home string) []Found {
	_, found := usualUnder(home)
	return found
}

// usualUnder returns each file or folder in places, and in found those of one pattern as one.
func usualUnder(home string) (places, found []Found) {
	for _, h := range logFolders {
		folder := h.folder(home)
		for _, pattern := range h.logs {
			// The folder's own name is no pattern.
			matches, _ := fs.Glob(os.DirFS(folder), pattern)
			before := len(places)
			for _, match := range matches {
				place := Found{h.agent, filepath.Join(folder, match)}
				if !slices.Contains(places[:before], place) {
					places = append(places, place)
				}
			}
			if len(places) == before+1 {
				found = append(found, places[before])
			} else if len(places) > before {
				found = append(found, Found{h.agent, filepath.Join(folder, pattern)})
			}
		}
	}
	return places, found
}

// savedOutputs has patterns for the files in which agents save what a tool printed. Such a file
// is never history, though it may be a copy of a log.
var savedOutputs = []string{"tool-results/*", "tool-results/*/*", "tool-outputs/*", "tool-outputs/*/*", "agent-tools/*"}

// sideFiles has patterns for the ends of the paths of what agents keep beside their logs.
var sideFiles = []string{
	// Claude Code
	"*.meta.json", "sessions-index.json", "memory/*.md", "session-memory/*", "bridge-pointer.json",
	// Codex
	"session_index.jsonl", "history.jsonl", "shell_snapshots/*",
	// Gemini CLI
	"logs.json", ".project_root", "shell_history", "checkpoint-*.json", "checkpoints/*.json", "*.jsonl.tmp-*",
	// Copilot
	"workspace.yaml", "plan.md", "checkpoints/*.md", "vscode.metadata.json", "session.db", "session-store.db", "session-state/*/files/*", "rewind-snapshots/*",
	// Pi and OpenClaw
	"sessions.json", "*.lock", "*.trajectory.jsonl", "*.trajectory-path.json",
	// Cline and Cursor
	"data/sessions/*/*.json", "data/sessions/*/hooks.jsonl",
	// SQLite, and macOS
	"*.db-wal", "*.db-shm", "*.db-journal", ".DS_Store",
}

// endsLike reports whether a path's end matches one of the patterns.
func endsLike(file string, patterns []string) bool {
	names := strings.Split(filepath.ToSlash(file), "/")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ending := names[max(len(names)-1-strings.Count(pattern, "/"), 0):]
		matches, _ := path.Match(pattern, path.Join(ending...))
		return matches
	})
}
