package main

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/ansdb/ansdb/internal/storetest/golden"
)

func TestTheCommandLineIsAsRecorded(t *testing.T) {
	parser, err := kong.New(&commands{}, kong.Name("ansdb"))
	if err != nil {
		t.Fatal(err)
	}
	golden.Lines(t, "../../api/cli.txt", promisesOf(parser.Model.Node, "ansdb"))
}

func promisesOf(command *kong.Node, path string) []string {
	lines := []string{path}
	if command.DefaultCmd != nil {
		lines = append(lines, path+" defaults to "+command.DefaultCmd.Name)
	}
	for _, alias := range command.Aliases {
		lines = append(lines, path+" alias "+alias)
	}
	for i, argument := range command.Positional {
		lines = append(lines, promisesOfValue(fmt.Sprintf("%s <%d>", path, i+1), argument)...)
	}
	for _, flag := range command.Flags {
		if flag.Hidden {
			continue
		}
		name := path + " --" + flag.Name
		lines = append(lines, promisesOfValue(name, flag.Value)...)
		if flag.Short != 0 {
			lines = append(lines, name+" short -"+string(flag.Short))
		}
		for label, list := range map[string][]string{" env ": flag.Envs, " alias ": flag.Aliases, " exclusive in ": flag.Xor} {
			for _, item := range list {
				lines = append(lines, name+label+item)
			}
		}
	}
	for _, child := range command.Children {
		lines = append(lines, promisesOf(child, path+" "+child.Name)...)
	}
	return lines
}

func promisesOfValue(name string, v *kong.Value) (lines []string) {
	line := name + " " + spelling(v.Target.Type())
	// A flag that has come to repeat still takes one value.
	if v.Tag.Has("once") {
		lines = append(lines, line)
		line = strings.TrimSuffix(line, "...")
	}
	if v.IsSlice() && v.Flag != nil && v.Tag.Sep > 0 {
		line += fmt.Sprintf(" split at %q", v.Tag.Sep)
	}
	if v.Required {
		line += " required"
	}
	// A default that the command works out for itself is stated only in the help.
	if _, stated, ok := strings.Cut(v.OrigHelp, "(default: "); v.Default != "" {
		line += " default " + v.Default
	} else if ok {
		stated, _, _ = strings.Cut(stated, ")")
		line += " default (" + strings.ReplaceAll(stated, "$$", "$") + ")"
	}
	for _, choice := range v.EnumSlice() {
		if choice != "" {
			lines = append(lines, name+" takes "+choice)
		}
	}
	return append(lines, line)
}

// spelling names a type by what a user types for it.
func spelling(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.Pointer:
		return spelling(t.Elem())
	case t.Kind() == reflect.Slice:
		return spelling(t.Elem()) + "..."
	case t.PkgPath() == "time":
		return strings.ToLower(t.Name())
	}
	return t.Kind().String()
}
