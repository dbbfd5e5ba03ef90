package shell

import (
	"path"
	"slices"
	"strings"
)

// Exit says what becomes of a command's exit code.
type Exit uint8

// The fates of an exit code.
const (
	ExitSeen   Exit = iota // it is the whole line's, if it isn't 0
	ExitHidden             // a pipe, "||" or a later command replaces it
	ExitLater              // the command runs in the background
)

// Command is one program that a shell line runs, with its wrappers taken off.
type Command struct {
	// Args has the program and its arguments, with "$" for each expansion.
	Args []string
	Exit Exit
	// Muted says that its output goes to a file, or that its failure is waved away.
	Muted bool
	// Substituted says that its output goes into another command's arguments.
	Substituted bool
	// Looped says that it is in a loop, and may run many times.
	Looped bool
	// Conditional says that it may not have run, even if the whole line succeeded.
	Conditional bool
	// Dir is where the line's own cd has led, or "".
	Dir string
	// Writes lists the files that its output goes to, and Input is its here-document.
	Writes []Write
	Input  string
	// InputExpands says that the shell changes Input before the command gets it.
	InputExpands bool
	// Pipe has the commands that its output passes through.
	Pipe []Command
}

// Write is a redirection to a file.
type Write struct {
	Path    string
	Appends bool
	// Shared says that it is a group's, so other commands' output goes there too.
	Shared bool
}

// Program returns the program's name, without its folder or a suffix such as ".exe".
func (c Command) Program() string { return ProgramName(c.Args[0]) }

// ProgramName is [Command.Program] for a path.
func ProgramName(path string) string {
	name := path[strings.LastIndexByte(path, '/')+1:]
	name = name[strings.LastIndexByte(name, '\\')+1:]
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	for _, suffix := range [...]string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// Is reports whether the program is one of the space-separated names.
func (c Command) Is(programs string) bool { return OneOf(c.Program(), programs) }

// Has reports whether any of the space-separated flags or words is an argument.
func (c Command) Has(flags string) bool {
	return slices.ContainsFunc(c.Args[1:], func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return OneOf(name, flags)
	})
}

// Values returns what is given to those flags, as "-k x" or as "-k=x".
func (c Command) Values(flags string) (values []string) {
	for i, arg := range c.Args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case i == 0 || !OneOf(name, flags):
		case joined:
			values = append(values, value)
		case i+1 < len(c.Args):
			values = append(values, c.Args[i+1])
		}
	}
	return values
}

// Operands returns the arguments that are no flags. valued lists the flags that take the next word.
func (c Command) Operands(valued string) (operands []string) {
	for args := SkipFlags(c.Args[1:], valued); len(args) > 0; args = SkipFlags(args[1:], valued) {
		operands = append(operands, args[0])
	}
	return operands
}

// Verb returns the first operand, such as "commit", or "".
func (c Command) Verb() string {
	const valued = "-C -c -R --repo --config --manifest-path --color --git-dir --work-tree"
	if rest := SkipFlags(c.Args[1:], valued); len(rest) > 0 {
		return rest[0]
	}
	return ""
}

// OneOf reports whether word is among the space-separated words.
func OneOf(word, words string) bool {
	if word == "" {
		return false
	}
	// Every call is held against long lists, so they are searched and not split.
	for from := 0; ; {
		i := strings.Index(words[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || words[start-1] <= ' ') && (end == len(words) || words[end] <= ' ') {
			return !strings.ContainsAny(word, " \t\n")
		}
		from = start + 1
	}
}

// IsAbs reports whether a path, with forward slashes, doesn't depend on the working folder.
func IsAbs(file string) bool {
	return strings.HasPrefix(file, "/") || strings.HasPrefix(file, "~") || strings.HasPrefix(file, "$") || len(file) > 2 && file[1:3] == ":/"
}

// Resolve returns a path as seen from dir, which may be "", with forward slashes.
func Resolve(dir, file string) string {
	file = strings.ReplaceAll(file, `\`, "/")
	if IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(strings.ReplaceAll(dir, `\`, "/"), file)
}
