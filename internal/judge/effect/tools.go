package effect

import (
	"cmp"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/partial"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// toolChanges reads the input of a tool that edits files.
func toolChanges(call outcome.Call, input rawjson.Value) []Change {
	input = unquoted(input)
	patch := cmp.Or(input.Text(), input.First("input", "patch", "patchText", "command", "cmd").Text())
	for _, arg := range input.Get("command").Elements() {
		patch = arg.Text()
	}
	if changes := append(patchChanges(patch), listedChanges(input.Get("changes"))...); changes != nil {
		return changes
	}
	file := shell.Resolve("", call.Target)
	if call.Deletes() {
		return []Change{{Path: file, Action: Delete}}
	}
	if changes := replacements(file, input); changes != nil {
		return changes
	}
	if whole := input.First("content", "file_text", "contents"); whole.Given() {
		return []Change{{Path: file, Action: Write, New: whole.Text(), Exact: &Exact{}}}
	}
	return []Change{{Path: file}}
}

// unquoted returns the object that a string holds as JSON, or else the input as it is.
func unquoted(input rawjson.Value) rawjson.Value {
	if !strings.HasPrefix(string(input[:min(len(input), 2)]), `"{`) {
		return input
	}
	object, err := rawjson.Clean([]byte(input.Text()), rawjson.MaxDepth)
	if err != nil {
		return input
	}
	return object
}

// listedChanges reads the changes that Codex lists by path.
func listedChanges(listed rawjson.Value) (changes []Change) {
	for name, about := range listed.Members() {
		file := shell.Resolve("", string(name))
		switch about.Get("type").Text() {
		case "add":
			change := Change{Path: file, Action: Write, New: about.Get("content").Text()}
			if about.Get("content").Given() {
				change.Exact = &Exact{Creates: true}
			}
			changes = append(changes, change)
		case "delete":
			changes = append(changes, Change{Path: file, Action: Delete, Old: about.Get("content").Text()})
		default:
			if to := about.Get("move_path").Text(); to != "" {
				changes, file = append(changes, Change{Path: file, Action: Move, New: shell.Resolve("", to)}), shell.Resolve("", to)
			}
			change := Change{Path: file}
			change.setHunks(partial.Split(about.Get("unified_diff").Text()))
			changes = append(changes, change)
		}
	}
	return changes
}

// replacements reads the pairs of an old and a new text, of which an input may have one or a list.
func replacements(file string, input rawjson.Value) (changes []Change) {
	edits := []rawjson.Value{input}
	for _, edit := range input.First("edits", "replacements").Elements() {
		edits = append(edits, edit)
	}
	for _, edit := range edits {
		old := edit.First("old_string", "old_str", "oldString", "oldText", "old_text", "search")
		replacement := edit.First("new_string", "new_str", "newString", "newText", "new_text", "replace")
		if !old.Given() && !replacement.Given() {
			continue
		}
		change := Change{Path: shell.Resolve("", cmp.Or(edit.Get("filePath").Text(), file)), Old: old.Text(), New: replacement.Text()}
		times, _ := edit.Get("expected_replacements").Int()
		after, inserts := edit.Get("insert_line").Int()
		switch {
		case change.Old != "":
			change.Exact = &Exact{All: times > 1 || edit.First("replace_all", "replaceAll", "allow_multiple").True()}
		// An empty old text asks for a new file.
		case old.Given():
			change.Action, change.Exact = Write, &Exact{}
		case inserts && edit.Get("command").Text() == "insert":
			change.Exact = &Exact{Hunks: []partial.Hunk{{Line: int(after) + 1, New: change.New + "\n"}}}
		}
		changes = append(changes, change)
	}
	return changes
}
