package skillfile

import (
	"cmp"
	"path"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Touch is what a tool call does with a skill: it uses it, or saves it.
type Touch struct {
	// Name is the skill's as it was called, or else its folder's.
	Name string
	// Path is its file as the call spells it, or "" if it was called by name.
	Path  string
	Saves bool
}

// Touches returns what a call does with skills, which is mostly nothing.
func Touches(tool string, input rawjson.Value) (touches []Touch) {
	if strings.EqualFold(tool, "skill") {
		name := cmp.Or(input.Get("skill").Text(), input.Get("command").Text(), input.Get("name").Text())
		// A plugin's skill is called as PLUGIN:NAME.
		return []Touch{{Name: name[strings.LastIndexAny(name, ":/")+1:]}}
	}
	call := outcome.Describe(tool, input)
	var files []string
	if call.File != outcome.NoFile {
		files = []string{call.Target}
	} else if call.Shell && strings.Contains(call.Target, Name) {
		files = outcome.Printed(call)
	}
	for _, file := range files {
		if Is(file) {
			touches = append(touches, Touch{Folder(file), file, call.File == outcome.EditsFile})
		}
	}
	return touches
}

// Is reports whether the call means the skill of that name and file. A path that is
// relative, or starts from the home folder, means any file that ends with it.
func (t Touch) Is(name, file string) bool {
	if t.Path == "" {
		return t.Name != "" && (t.Name == name || t.Name == Folder(file))
	}
	given, file := Slashed(t.Path), Slashed(file)
	if IsAbs(given) || t.Name == "." {
		return given == file
	}
	for _, start := range []string{"~/", "$/"} {
		given = strings.TrimPrefix(given, start)
	}
	return strings.HasSuffix("/"+file, "/"+given)
}

// Slashed cleans a path of any system, and gives it forward slashes.
func Slashed(file string) string { return path.Clean(strings.ReplaceAll(file, `\`, "/")) }

// Folder returns the name of the folder that a file of any system is in.
func Folder(file string) string { return path.Base(path.Dir(Slashed(file))) }

// IsAbs reports whether a path of any system is absolute.
func IsAbs(file string) bool {
	file = Slashed(file)
	return file[0] == '/' || len(file) > 2 && file[1:3] == ":/"
}

// Within reports whether a path of any system is that folder, or under it.
func Within(file, folder string) bool {
	return file != "" && folder != "" && strings.HasPrefix(Slashed(file)+"/", strings.TrimSuffix(Slashed(folder), "/")+"/")
}
