package outcome

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// FileUse is what a call does to its target.
type FileUse uint8

// The uses of a file.
const (
	NoFile FileUse = iota
	ReadsFile
	EditsFile
)

// Call is what a tool call acts on.
type Call struct {
	// Tool is the tool's name, without its server's.
	Tool string
	// Target is the command, path, URL or search term, or "".
	Target string
	// Shell says that Target is a shell command.
	Shell bool
	File  FileUse
	// RunsCode says that the call runs a program's text, which may start any command.
	RunsCode bool
	// Declared is the sort of check that Tools says the tool runs, or 0.
	Declared Sort
	Tools    *Tools
	// Others has its files after the first, each after a newline.
	Others string
}

// Title returns a shell's command, or else the tool's name and its target.
func (c Call) Title() string {
	if c.Shell {
		return c.Target
	}
	return strings.TrimSpace(c.Tool + " " + c.Target)
}

// Commands lists what the call runs, if it is a shell's.
func (c Call) Commands() []shell.Command {
	if !c.Shell {
		return nil
	}
	return shell.Commands(c.Target)
}

// Files returns each file that the call reads or edits.
func (c Call) Files() []string {
	if c.File == NoFile {
		return nil
	}
	return append([]string{c.Target}, strings.Split(c.Others, "\n")[1:]...)
}

// Describe reads a call's input, by the names that agents' tools have in common.
func Describe(tool string, input rawjson.Value) Call {
	tool = tool[strings.LastIndexAny(tool, ".:")+1:]
	if i := strings.LastIndex(tool, "__"); i >= 0 {
		tool = tool[i+2:]
	}
	call := describe(strings.ToLower(tool), input)
	call.Tool = tool
	return call
}

func describe(name string, input rawjson.Value) Call {
	if input.Kind() == rawjson.String {
		text := input.Text()
		object, err := rawjson.Clean([]byte(text), rawjson.MaxDepth)
		if err != nil || object.Kind() != rawjson.Object {
			if files := patchedBy(text); files != nil {
				return edits(files)
			}
			return Call{Target: text, Shell: slices.Contains(shellTools, name)}
		}
		input = object
	}
	batch, isBatch := describeBatch(name, input)
	if isBatch {
		return batch
	}
	path := input.First(pathKeys...).Text()
	verb := input.First("command", "cmd", "keystrokes")
	command := commandText(verb)
	if name == "apply_patch" || name == "applypatch" || name == "patch" || strings.Contains(command, "apply_patch") {
		if files := patched(input, verb); files != nil {
			return edits(files)
		}
	}
	if command != "" && (path == "" || slices.Contains(shellTools, name)) {
		if name == "bash_command" {
			command = strings.TrimSuffix(command, "\n") // It is the key that enters it.
		}
		return Call{Target: command, Shell: true}
	}
	switch {
	case path == "":
		return Call{Target: input.First("url", "pattern", "query", "skill", "file_name", "search_term", "dir_path", "glob_pattern").Text(), RunsCode: runsCode(input)}
	case slices.Contains(readTools, name) || verb.Text() == "view":
		return Call{Target: path, File: ReadsFile}
	case slices.Contains(editTools, name):
		return Call{Target: path, File: EditsFile}
	}
	return Call{Target: path}
}

// Deletes reports whether the call is of a tool that deletes its file.
func (c Call) Deletes() bool { return slices.Contains(deleteTools, strings.ToLower(c.Tool)) }

var (
	pathKeys   = []string{"file_path", "notebook_path", "absolute_path", "filePath", "target_file", "target_notebook", "filename", "path", "open_file"}
	shellTools = []string{
		"bash", "sh", "shell", "terminal", "powershell", "exec", "exec_command", "execute_bash", "run_shell_command", "local_shell", "shell_command",
		"run_commands", "execute_command", "run_terminal_cmd", "run_in_terminal",
	}
	readTools   = []string{"read", "read_file", "read_files", "readfile", "read_text_file", "notebookread", "view", "view_file", "open", "open_file"}
	deleteTools = []string{"delete", "delete_file"}
	editTools   = append([]string{
		"edit", "multiedit", "write", "notebookedit", "write_file", "writefile", "edit_file", "create_file", "create", "replace",
		"patch", "apply_patch", "insert", "str_replace", "str_replace_editor", "str_replace_based_edit_tool",
		"editor", "write_to_file", "replace_in_file", "strreplace", "search_replace", "editnotebook",
		"replace_string_in_file", "insert_edit_into_file", "edit_notebook_file",
	}, deleteTools...)
)

// runsCode reports whether an input is a cell of code, or a line typed into a running program.
func runsCode(input rawjson.Value) bool {
	return input.Get("code").Kind() == rawjson.String || strings.Trim(input.Get("chars").Text(), " \n\x03\x04") != ""
}

func (c Call) readsFile() bool { return c.File == ReadsFile }

// commandText returns a command that is given as a string or as a list of arguments.
func commandText(v rawjson.Value) string {
	if v.Kind() != rawjson.Array {
		return v.Text()
	}
	var args []string
	for _, arg := range v.Elements() {
		args = append(args, arg.Display())
	}
	if script, ok := shell.InlineScript(args); ok {
		return script
	}
	for i, arg := range args {
		if quoted, err := syntax.Quote(arg, syntax.LangBash); err == nil {
			args[i] = quoted
		}
	}
	return strings.Join(args, " ")
}
