package outcome

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func edits(files []string) Call { return uses(EditsFile, files) }

func uses(use FileUse, files []string) Call {
	call := Call{Target: files[0], File: use}
	for _, file := range files[1:] {
		call.Others += "\n" + file
	}
	return call
}

// patched returns the files that a patch changes, or nil. The patch may be a tool's
// argument, or all that a shell command does.
func patched(input, verb rawjson.Value) (files []string) {
	for file := range input.Get("changes").Members() {
		files = append(files, string(file))
	}
	if files != nil {
		return files
	}
	text := cmp.Or(input.First("input", "patch", "patchText").Text(), verb.Text())
	for _, arg := range verb.Elements() {
		text = arg.Text()
	}
	return patchedBy(text)
}

var wholePatch = pattern.Lazy(`^\s*(?:(?:cd \S+ && )?apply_patch *<<-? *\S+\n)?\*\*\* Begin Patch`)

func patchedBy(text string) (files []string) {
	const longestOpening, mostFiles = 512, 256
	_, after, _ := strings.Cut(text, "\n*** End Patch")
	if !strings.Contains(text, "*** Begin Patch") || len(strings.Fields(after)) > 1 || !wholePatch().MatchString(text[:min(len(text), longestOpening)]) {
		return nil
	}
	for line := range strings.Lines(text) {
		label, file, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ": ")
		if slices.Contains([]string{"*** Add File", "*** Update File", "*** Delete File", "*** Move to"}, label) && len(files) < mostFiles {
			files = append(files, strings.TrimSpace(file))
		}
	}
	return files
}
