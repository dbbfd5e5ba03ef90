package effect

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/partial"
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
	// Conditional says that its command may not have run, and Recursive that a Delete takes a folder too.
	Conditional, Recursive bool
	// InPlace says that a Script edits the file, as sed does, and doesn't write it afresh.
	InPlace bool
	// Exact is nil unless the call gives an Edit's or a Write's text to the letter.
	Exact *Exact
}

// Exact says how to make a change again.
type Exact struct {
	// Hunks are those of a patch. An Edit that has none replaces Old with New.
	Hunks []partial.Hunk
	// All says that it replaces every occurrence, Appends that it adds New to the end, and
	// Creates that there was no such file.
	All, Appends, Creates bool
}

// Asked returns the changes that a call asks for, whether or not they were made. output may name a patch's files.
func Asked(call outcome.Call, input rawjson.Value, output func() string) []Change {
	return changesOf(call, input, FolderOf(call, input), output)
}

// FolderOf returns the folder that a shell's call names to run in, or "".
func FolderOf(call outcome.Call, input rawjson.Value) string {
	if !call.Shell {
		return ""
	}
	folder := input.First("workdir", "cwd", "directory", "dir_path").Text()
	// Codex gives it as a URL.
	if !strings.HasPrefix(folder, "file://") {
		return folder
	}
	address, err := url.Parse(folder)
	if err != nil {
		return folder
	}
	if len(address.Path) > 2 && address.Path[2] == ':' {
		return address.Path[1:]
	}
	return address.Path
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
			if change.Action == Move {
				change.New = shell.Resolve(shell.Resolve(folder, c.Dir), change.New)
			}
			change.AfterRuns, change.Conditional = afterRuns, c.Conditional
			if !strings.HasPrefix(change.Path, "/dev/") {
				changes = append(changes, change)
			}
		}
	}
	return changes
}

var (
	// writesAFile is how a script that is given inline saves one, and quotedPath is a file that it names.
	writesAFile = pattern.Lazy(`open\([^()]*,\s*(?:mode=)?['"][wa]b?\+?['"]|\.write_text\(|writeFileSync\(|Bun\.write\(`)
	quotedPath  = pattern.Lazy(`['"]([\w./@~-]+\.\w{1,6})['"]`)
	patching    = pattern.Lazy(`(?m)^patching file '?([^'\n]+)`)
)

var recursiveFlag = pattern.Lazy(`^(?:-[a-zA-Z]*[rR][a-zA-Z]*|--recursive)$`)

func commandChanges(c shell.Command, tools *outcome.Tools, output func() string) (changes []Change) {
	each := func(files []string, action Action, text string) {
		for _, file := range files {
			changes = append(changes, Change{Path: file, Action: action, New: text, InPlace: editsInPlace(c)})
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
		if printed, known := printedBy(c); known && !write.Shared && !c.Looped {
			last := &changes[len(changes)-1]
			last.New, last.Exact = printed, &Exact{Appends: write.Appends}
		}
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
	case c.Is("tee") && c.Input != "" && !c.InputExpands && !c.Has("-a --append"):
		for _, file := range operands {
			changes = append(changes, Change{Path: file, Action: Write, New: c.Input, Exact: &Exact{}})
		}
	case c.Is("tee"):
		each(operands, Script, c.Input)
	case c.Is("rm"):
		recursive := slices.ContainsFunc(c.Args[1:], func(arg string) bool { return recursiveFlag().MatchString(arg) })
		for _, file := range operands {
			changes = append(changes, Change{Path: file, Action: Delete, Recursive: recursive})
		}
	case c.Is("mv") && n == 2:
		each(operands[:1], Move, destination(operands[0], operands[1]))
		each([]string{destination(operands[0], operands[1])}, Script, "")
	case c.Is("cp") && n == 2:
		each([]string{destination(operands[0], operands[1])}, Script, "")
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

// printedBy returns all that a command prints, if its own text shows that.
func printedBy(c shell.Command) (text string, known bool) {
	words := strings.Join(c.Args[1:], " ")
	switch {
	case c.Is("cat"):
		return c.Input, words == "" && c.Input != "" && !c.InputExpands
	// Shells differ over escapes, and an unquoted pattern would be expanded.
	case c.Is("echo") && !strings.HasPrefix(words, "-"):
		return words + "\n", !strings.ContainsAny(words, `$\*?~`) && (len(c.Args) == 2 || !strings.ContainsAny(words, "[{"))
	}
	return "", false
}

// destination returns where a copy or a move puts a file, if it is given a folder.
func destination(from, to string) string {
	if strings.HasSuffix(to, "/") || to == "." || to == ".." || path.Ext(from) != "" && path.Ext(to) == "" {
		return path.Join(to, path.Base(from))
	}
	return to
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
	changes := patchChanges(cmp.Or(c.Input, strings.Join(c.Args[1:], "\n")))
	for i := range changes {
		if c.InputExpands || c.Has("-R --reverse") {
			changes[i].Exact = nil
		}
	}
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

// Formats reports whether a command rewrites files into a style, or mends what a linter found.
func Formats(c shell.Command) bool {
	isTask := slices.ContainsFunc(c.Args[1:min(len(c.Args), 3)], func(word string) bool {
		return shell.OneOf(word, "fmt format") || strings.HasSuffix(word, ":fix") || strings.HasSuffix(word, "-fix")
	})
	return !c.Has("--check --diff") && (isTask && !c.Is("echo git grep rg") || c.Is("black isort rustfmt") || c.Has("--fix --write") || c.Is("gofmt goimports gofumpt") && c.Has("-w"))
}
