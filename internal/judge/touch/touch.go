// Package touch says what one tool call showed of files, and what it did to them, in enough
// detail to rebuild their text. What a call doesn't give to the letter, it leaves out.
package touch

import (
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/partial"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Action is what a call did with a file.
type Action uint8

// The actions.
const (
	Read Action = iota
	Write
	Edit
	Delete
	Rename
	// Disturb may have changed a file in any way, or not at all, as a formatter does.
	Disturb
)

// Touch is one call's use of one file.
type Touch struct {
	// Path is absolute, or relative to the shell's folder. That of a Disturb is a folder or a
	// pattern too, and is "" for any file.
	Path   string
	Action Action
	Shown  Shown
	// Changes are those of a Write or an Edit, in order.
	Changes []effect.Change
	// To is where a Rename leads.
	To string
	// Created says that there was no such file before.
	Created bool
	// Before is the call's own copy of the text before an edit, or nil. BeforeSHA256 may be given without it.
	Before       *string
	BeforeSHA256 string
}

// Shown is what a read showed.
type Shown struct {
	// First and Last are the lines that it showed, or 0 if that is unknown.
	First, Last int
	Whole       bool
	// Excerpt has no lines if the output doesn't give them for sure.
	Excerpt partial.Excerpt
}

// Result is how a call ended.
type Result struct {
	Outcome outcome.Outcome
	// Body is the result's, or nil.
	Body rawjson.Value
	// Checked says that a check in the call ran, and so all that came before it did.
	Checked bool
}

// Of returns a call's touches, in order.
func Of(call outcome.Call, input rawjson.Value, result Result) (touches []Touch) {
	if result.Outcome == outcome.Rejected || result.Outcome == outcome.Failed && !call.Shell {
		return nil
	}
	output := result.Body.Get("output").Display()
	// A source that has no flags leaves even a plain success unknown.
	succeeded := result.Outcome == outcome.OK || result.Outcome == outcome.Unknown && output != ""
	changes := changesOf(call, input, result, output, succeeded)
	switch {
	case call.File == outcome.ReadsFile && (succeeded || result.Outcome == outcome.Unknown):
		return toolReads(call, input, output, result.Body.Get("file"))
	case !call.Shell:
		return changes
	case succeeded:
		touches = shellReads(call, effect.FolderOf(call, input), output)
	}
	touches = append(touches, changes...)
	touches = append(touches, disturbances(call, input, output)...)
	// Which came first, a read or a change of the same file, is not kept.
	for i, t := range touches {
		if t.Action == Read && slices.ContainsFunc(touches, func(other Touch) bool { return other.Action != Read && other.Covers(t.Path) }) {
			touches[i].Shown.Excerpt = partial.Excerpt{}
		}
	}
	return touches
}

// Covers reports whether a touch is of a file, or may be.
func (t Touch) Covers(file string) bool {
	if t.Action != Disturb {
		return t.Path == file
	}
	// Nothing is known of a variable's value.
	glob, _, hasVariable := strings.Cut(t.Path, "$")
	if hasVariable {
		return strings.HasPrefix(file, glob)
	}
	inFolder := strings.HasPrefix(file, path.Dir(glob)+"/")
	matches, _ := path.Match(path.Base(glob), path.Base(file))
	return glob == "" || glob == "." || file == glob || strings.HasPrefix(file, glob+"/") || isPattern(glob) && matches && (inFolder || !strings.Contains(glob, "/"))
}

func isPattern(file string) bool { return strings.ContainsAny(file, "*?$") }

// Paths returns the paths that a call may touch, whatever its result. wide says that it may
// also touch files that it doesn't name.
func Paths(call outcome.Call, input rawjson.Value) (paths []string, wide bool) {
	if !call.Shell {
		return call.Files(), false
	}
	for _, t := range Of(call, input, Result{Outcome: outcome.OK}) {
		if t.Action == Disturb {
			wide = true
		} else {
			paths = append(paths, t.Path)
		}
		if t.To != "" {
			paths = append(paths, t.To)
		}
	}
	return paths, wide
}

// changesOf gathers a call's changes by file.
func changesOf(call outcome.Call, input rawjson.Value, result Result, output string, succeeded bool) (touches []Touch) {
	movedTo := ""
	for _, c := range effect.Asked(call, input, func() string { return output }) {
		t := Touch{Path: c.Path, Action: Edit, Changes: []effect.Change{c}}
		last := len(touches) - 1
		isArrival := c.Path == movedTo
		movedTo = ""
		switch {
		case c.Path == "" || call.Shell && isPattern(c.Path), !succeeded && (!result.Checked || c.AfterRuns):
			t = Touch{Path: c.Path, Action: Disturb}
		case c.Conditional, call.Shell && isRefused(c, output):
			t = Touch{Path: c.Path, Action: Disturb}
		case c.Action == effect.Delete:
			t.Action = Delete
		case c.Action == effect.Move:
			t, movedTo = Touch{Path: c.Path, Action: Rename, To: c.New}, c.New
		// A move is followed by a change to its destination, which may be no more than that.
		case isArrival && c.Exact == nil && c.New == "":
			continue
		case c.Action == effect.Write:
			t.Action, t.Created = Write, c.Exact != nil && c.Exact.Creates
		case last >= 0 && touches[last].Path == c.Path && touches[last].Changes != nil && touches[last].Action != Delete:
			touches[last].Changes = append(touches[last].Changes, c)
			continue
		}
		touches = append(touches, t)
		// What is deleted or moved may be a folder.
		if call.Shell && (t.Action == Delete && c.Recursive || t.Action == Rename && path.Ext(c.Path) == "") {
			touches = append(touches, Touch{Path: c.Path + "/*", Action: Disturb})
		}
	}
	if len(touches) == 1 && !call.Shell {
		touches[0].noteFile(result.Body.Get("file"), output)
	}
	return touches
}

// complaint is a line in which the shell, or a program that changes files, says that it could not.
var complaint = pattern.Lazy(`(?m)^(?:(?:\S*/)?(?:(?:ba|z|da)?sh|mv|rm|tee|mkdir)|\(eval\)|fatal|error: patch failed):.*`)

// isRefused reports whether an output complains of a change's file or folder, although a later command hid the failure.
func isRefused(c effect.Change, output string) bool {
	const mostRead = 64
	return slices.ContainsFunc(complaint().FindAllString(output, mostRead), func(line string) bool {
		return strings.Contains(line, path.Base(c.Path)) || strings.Contains(line, "cd:")
	})
}

// creations are the openings of what tools say on making a new file.
var creations = []string{"File created successfully", "Successfully created and wrote", "Created file"}

func (t *Touch) noteFile(file rawjson.Value, output string) {
	t.BeforeSHA256 = file.Get("before_sha256").Text()
	if before := file.Get("before"); before.Kind() == rawjson.String {
		t.Before = new(before.Text())
	}
	t.Created = t.Created || file.Get("created").True() || slices.ContainsFunc(creations, func(opening string) bool { return strings.HasPrefix(output, opening) })
}

// changedNothing is what formatters and git say when they have left every file as it was.
var changedNothing = []string{"No fixes applied", "All checks passed!", "Already up to date", "No local changes to save", "Already on '"}

// disturbances returns what a line's formatters, and its changes to the whole tree, may have touched.
func disturbances(call outcome.Call, input rawjson.Value, output string) (touches []Touch) {
	commands := call.Commands()
	isAlone := len(slices.DeleteFunc(slices.Clone(commands), func(c shell.Command) bool { return c.Is("cd head tail") })) == 1
	unchanged := strings.Contains(output, "left unchanged") && !strings.Contains(output, "reformatted") ||
		slices.ContainsFunc(changedNothing, func(words string) bool { return strings.Contains(output, words) })
	if isAlone && unchanged {
		return nil
	}
	for _, c := range commands {
		dir := shell.Resolve(effect.FolderOf(call, input), c.Dir)
		files := slices.DeleteFunc(c.Operands(""), func(word string) bool { return path.Ext(word) == "" || strings.HasSuffix(word, ".") })
		switch {
		case effect.Formats(c) && len(files) > 0, c.Is("git") && shell.OneOf(c.Verb(), "restore checkout") && len(files) > 0 && !c.Has("--staged -b -B"):
			for _, file := range files {
				touches = append(touches, Touch{Path: shell.Resolve(dir, file), Action: Disturb})
			}
		case c.Is("find") && (c.Has("-delete") || c.Has("-exec") && c.Has("rm mv") || slices.ContainsFunc(c.Pipe, func(c shell.Command) bool { return c.Is("rm") })):
			touches = append(touches, foundBy(c, dir)...)
		case effect.Formats(c), effect.TreeChange(c) != effect.TreeKept, c.Is("git") && (c.Verb() == "restore" && !c.Has("--staged") || c.Verb() == "checkout" && c.Has("-- .")):
			touches = append(touches, Touch{Action: Disturb})
		}
	}
	return touches
}

// foundBy returns the files that find may have picked.
func foundBy(c shell.Command, dir string) (touches []Touch) {
	if len(c.Args) > 1 && !strings.HasPrefix(c.Args[1], "-") {
		dir = shell.Resolve(dir, c.Args[1])
	}
	names := c.Values("-name")
	if names == nil || c.Has("! -not") {
		names = []string{"*"}
	}
	for _, name := range names {
		// The star makes it a pattern, which is looked for at any depth.
		touches = append(touches, Touch{Path: path.Join(dir, "*"+strings.TrimPrefix(name, "*")), Action: Disturb})
	}
	return touches
}
