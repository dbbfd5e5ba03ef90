package effect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Action is what was done to a file.
type Action uint8

// The actions.
const (
	// Edit replaces a part, Write the whole, and Script runs a program's text on it, as sed does.
	Edit Action = iota
	Write
	Script
	Delete
	Move
	// Revert puts back what git has.
	Revert
)

// Change is one change to one file. A formatter's work is none.
type Change struct {
	// Path is absolute, or relative to the session's folder. It is "" if a patch doesn't show it.
	Path   string
	Action Action
	// Old and New are the text before and after, with any lines of context, as far as the call
	// gives them. New is a Script's text, and where a Move leads.
	Old, New string
	// AfterRuns says that it came after all that the same call ran.
	AfterRuns bool
}

func changesOf(call outcome.Call, input rawjson.Value, folder string, output func() string) (changes []Change) {
	if call.File == outcome.EditsFile {
		return toolChanges(call, input)
	}
	commands := call.Commands()
	for i, c := range commands {
		afterRuns := !slices.ContainsFunc(commands[i+1:], func(later shell.Command) bool { return call.Tools.RoleOf(later) != outcome.Inert })
		for _, change := range commandChanges(c, call.Tools, output) {
			if change.Path != "" {
				change.Path = shell.Resolve(shell.Resolve(folder, c.Dir), change.Path)
			}
			change.AfterRuns = afterRuns
			if !strings.HasPrefix(change.Path, "/dev/") {
				changes = append(changes, change)
			}
		}
	}
	return changes
}

func toolChanges(call outcome.Call, input rawjson.Value) (changes []Change) {
	patch := cmp.Or(input.Text(), input.First("input", "patch", "patchText", "command", "cmd").Text())
	for _, arg := range input.Get("command").Elements() {
		patch = arg.Text()
	}
	if changes = patchChanges(patch); changes != nil {
		return changes
	}
	for file, change := range input.Get("changes").Members() {
		old, added := hunkTexts(change.Get("unified_diff").Text())
		changes = append(changes, Change{Path: shell.Resolve("", string(file)), Old: old, New: cmp.Or(added, change.Get("content").Text())})
	}
	if changes != nil {
		return changes
	}
	file := shell.Resolve("", call.Target)
	if call.Deletes() {
		return []Change{{Path: file, Action: Delete}}
	}
	edits := []rawjson.Value{input}
	for _, edit := range input.First("edits", "replacements").Elements() {
		edits = append(edits, edit)
	}
	for _, edit := range edits {
		old := edit.First("old_string", "old_str", "oldString", "oldText", "old_text", "search")
		replacement := edit.First("new_string", "new_str", "newString", "newText", "new_text", "replace")
		if old.Given() || replacement.Given() {
			edited := shell.Resolve("", cmp.Or(edit.Get("filePath").Text(), call.Target))
			changes = append(changes, Change{Path: edited, Old: old.Text(), New: replacement.Text()})
		}
	}
	if whole := input.First("content", "file_text", "contents"); changes == nil && whole.Given() {
		return []Change{{Path: file, Action: Write, New: whole.Text()}}
	} else if changes == nil {
		return []Change{{Path: file}}
	}
	return changes
}

// patchChanges reads a unified diff, or the patch format of Codex.
func patchChanges(patch string) (changes []Change) {
	var (
		hunks    []string
		previous string
	)
	finish := func() {
		if n := len(changes); n > 0 && changes[n-1].Action != Move {
			changes[n-1].Old, changes[n-1].New = hunkTexts(strings.Join(hunks, ""))
		}
		hunks = nil
	}
	begin := func(file string, action Action) {
		finish()
		changes = append(changes, Change{Path: shell.Resolve("", strings.TrimSpace(file)), Action: action})
	}
	diffPath := func(line string) string {
		file, _, _ := strings.Cut(line[len("+++ "):], "\t")
		return strings.TrimPrefix(strings.TrimPrefix(file, "b/"), "a/")
	}
	for line := range strings.Lines(patch) {
		label, file, _ := strings.Cut(line, ": ")
		switch isHeader := strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- "); {
		case label == "*** Update File":
			begin(file, Edit)
		case label == "*** Add File":
			begin(file, Write)
		case label == "*** Delete File":
			begin(file, Delete)
		case label == "*** Move to" && len(changes) > 0:
			changes[len(changes)-1].Action, changes[len(changes)-1].New = Move, strings.TrimSpace(file)
			begin(file, Edit)
		case isHeader && strings.HasPrefix(line, "+++ /dev/null"):
			begin(diffPath(previous), Delete)
		case isHeader:
			begin(diffPath(line), Edit)
		case !strings.HasPrefix(line, "--- "):
			hunks = append(hunks, line)
		}
		previous = line
	}
	finish()
	return changes
}

func hunkTexts(hunks string) (old, added string) {
	var before, after strings.Builder
	for line := range strings.Lines(hunks) {
		// What follows "@@" names the function that the hunk is in.
		if strings.HasPrefix(line, "@@") {
			line = " " + line[strings.LastIndex(line, "@@")+2:]
		}
		if line[0] == ' ' || line[0] == '-' {
			before.WriteString(line[1:])
		}
		if line[0] == ' ' || line[0] == '+' {
			after.WriteString(line[1:])
		}
	}
	return before.String(), after.String()
}

var (
	// writesAFile is how a script that is given inline saves one, and quotedPath is a file that it names.
	writesAFile = pattern.Lazy(`open\([^()]*,\s*(?:mode=)?['"][wa]b?\+?['"]|\.write_text\(|writeFileSync\(|Bun\.write\(`)
	quotedPath  = pattern.Lazy(`['"]([\w./@~-]+\.\w{1,6})['"]`)
	patching    = pattern.Lazy(`(?m)^patching file '?([^'\n]+)`)
)

func commandChanges(c shell.Command, tools *outcome.Tools, output func() string) (changes []Change) {
	each := func(files []string, action Action, text string) {
		for _, file := range files {
			changes = append(changes, Change{Path: file, Action: action, New: text})
		}
	}
	for _, write := range c.Writes {
		action, text := Write, c.Input
		if write.Appends {
			action = Edit
		}
		if c.Is("echo printf") {
			text = strings.Join(c.Args[1:], " ")
		} else if !c.Is("cat") || text == "" {
			action, text = Script, strings.Join(c.Args, " ")
		}
		each([]string{write.Path}, action, text)
	}
	operands := c.Operands("-C -e -f --expression")
	if c.Is("git") && shell.OneOf(c.Verb(), "rm mv apply") && !c.Has("--cached --check --stat") {
		c.Args, operands = slices.Concat([]string{c.Verb()}, c.Args[1:]), operands[1:]
	}
	executed, executes := executedBy(c)
	switch n := len(operands); {
	case editsInPlace(c):
		each(slices.DeleteFunc(operands, func(word string) bool { return !looksLikeFile(word) }), Script, strings.Join(c.Args, " "))
	case c.Is("find") && n > 0 && (executes && editsInPlace(executed) || slices.ContainsFunc(c.Pipe, editsInPlace)):
		for _, name := range c.Values("-name -iname") {
			each([]string{path.Join(operands[0], name)}, Script, "")
		}
	case c.Is("tee"):
		each(operands, Script, c.Input)
	case c.Is("rm"):
		each(operands, Delete, "")
	case c.Is("mv") && n == 2:
		each(operands[:1], Move, operands[1])
		each(operands[1:], Script, "")
	case c.Is("cp") && n == 2:
		each(operands[1:], Script, "")
	case c.Is("git") && shell.OneOf(c.Verb(), "restore checkout") && !c.Has("--staged -b -B"):
		each(slices.DeleteFunc(operands, func(word string) bool { return !isSource(word) }), Revert, "")
	case c.Is("patch apply apply_patch") && !c.Has("--dry-run"):
		changes = append(changes, appliedPatch(c, output)...)
	case tools != nil && outcome.Begins(c, tools.Edit):
		each(slices.DeleteFunc(operands, func(word string) bool { return !looksLikeFile(word) }), Script, "")
	case shell.IsPython(c.Program()) || c.Is("node bun"):
		code := c.Input + strings.Join(c.Values("-c -e"), "\n")
		if file := quotedPath().FindStringSubmatch(code); writesAFile().MatchString(code) && file != nil && isSource(file[1]) {
			each(file[1:], Script, "")
		}
	}
	return changes
}

func editsInPlace(c shell.Command) bool {
	return c.Is("sed gsed perl") && slices.ContainsFunc(c.Args[1:], func(arg string) bool {
		return strings.HasPrefix(arg, "--in-place") || len(arg) > 1 && arg[0] == '-' && strings.HasPrefix(strings.TrimLeft(arg[1:], "0nprEzl"), "i")
	})
}

// executedBy returns the command that find runs on each file.
func executedBy(c shell.Command) (shell.Command, bool) {
	i := slices.Index(c.Args, "-exec")
	if !c.Is("find") || i < 0 || i+1 == len(c.Args) {
		return shell.Command{}, false
	}
	return shell.Command{Args: c.Args[i+1:]}, true
}

func looksLikeFile(word string) bool {
	return path.Ext(word) != "" && !strings.ContainsAny(word, " ;{}()\\\n") && !strings.HasPrefix(word, "s/")
}

func appliedPatch(c shell.Command, output func() string) []Change {
	changes := patchChanges(c.Input + strings.Join(c.Args[1:], "\n"))
	if changes != nil {
		return changes
	}
	const mostFiles = 256
	for _, match := range patching().FindAllStringSubmatch(output(), mostFiles) {
		changes = append(changes, Change{Path: match[1], Action: Script})
	}
	if changes == nil {
		return []Change{{Action: Script}}
	}
	return changes
}

// formats reports whether a command rewrites files into a style, or mends what a linter found.
func formats(c shell.Command) bool {
	isTask := slices.ContainsFunc(c.Args[1:min(len(c.Args), 3)], func(word string) bool {
		return shell.OneOf(word, "fmt format") || strings.HasSuffix(word, ":fix") || strings.HasSuffix(word, "-fix")
	})
	return !c.Has("--check --diff") && (isTask && !c.Is("echo git grep rg") || c.Is("black isort rustfmt") || c.Has("--fix --write") || c.Is("gofmt goimports gofumpt") && c.Has("-w"))
}
