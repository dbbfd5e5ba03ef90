package outcome

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// batchKeys has the tools that take a list of commands or files, and the names of that list.
var batchKeys = map[string][]string{
	"run_commands":                 {"commands"},
	"read_files":                   {"files", "file_paths", "paths"},
	"multi_replace_string_in_file": {"replacements"},
}

// Batch returns the items of a tool that takes a list of commands or files, or nil. Such a
// tool also accepts the bare list, and one item in place of a list.
func Batch(tool string, input rawjson.Value) (items []rawjson.Value) {
	keys := batchKeys[tool]
	if keys == nil {
		return nil
	}
	list := input
	if input.Kind() == rawjson.Object {
		list = input.First(keys...)
	}
	if list.Given() && list.Kind() != rawjson.Array {
		return []rawjson.Value{list}
	}
	for _, item := range list.Elements() {
		items = append(items, item)
	}
	return items
}

func describeBatch(name string, input rawjson.Value) (call Call, isBatch bool) {
	isShell := slices.Contains(shellTools, name)
	var targets []string
	for _, item := range Batch(name, input) {
		target := itemTarget(item, isShell)
		if target != "" && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	switch {
	case targets == nil:
		return Call{}, false
	case isShell:
		return Call{Target: strings.Join(targets, "\n"), Shell: true}, true
	case slices.Contains(readTools, name):
		return uses(ReadsFile, targets), true
	}
	return edits(targets), true
}

// itemTarget returns the command or the path of one item of a batch.
func itemTarget(item rawjson.Value, isCommand bool) string {
	if item.Kind() != rawjson.Object {
		return item.Text()
	}
	if !isCommand {
		return item.First(pathKeys...).Text()
	}
	words := []rawjson.Value{item.Get("command")}
	for _, arg := range item.Get("args").Elements() {
		words = append(words, arg)
	}
	if len(words) == 1 {
		return words[0].Text()
	}
	return commandText(rawjson.NewArray(words))
}
