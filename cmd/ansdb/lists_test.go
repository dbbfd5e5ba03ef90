package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/ansdb/ansdb/internal/live/adapter"
	"github.com/ansdb/ansdb/internal/live/install"
	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/storetest"
)

// The lists in help and in the manual are written out, which costs nothing at start-up.
// These tests hold them to the code.

// wantListed checks that a list, such as "a, b and c", has just those names. The list is
// what the group of pattern matches in text.
func wantListed(t *testing.T, text, pattern string, names []string) {
	t.Helper()
	var listed []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		listed = append(listed, regexp.MustCompile(`, (?:which is assumed, or )?| and | or `).Split(strings.ReplaceAll(match[1], "`", ""), -1)...)
	}
	slices.Sort(listed)
	want := slices.Sorted(slices.Values(names))
	if !slices.Equal(listed, want) {
		t.Errorf("%s lists %v, want %v", pattern, listed, want)
	}
}

// manualSection returns what a page of the manual has under a heading.
func manualSection(t *testing.T, page, heading string) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + page)
	storetest.Check(t, err)
	_, section, _ := strings.Cut(string(text), "\n## "+heading)
	section, _, _ = strings.Cut(section, "\n## ")
	return section
}

// allValues returns every flag and argument, under names such as "replay name" and "cost since".
func allValues(t *testing.T) map[string]*kong.Value {
	t.Helper()
	parser, err := kong.New(&commands{})
	storetest.Check(t, err)
	values := map[string]*kong.Value{}
	var walk func(path string, node *kong.Node)
	walk = func(path string, node *kong.Node) {
		for _, flag := range node.Flags {
			values[path+flag.Name] = flag.Value
		}
		for _, argument := range node.Positional {
			values[path+argument.Name] = argument
		}
		for _, child := range node.Children {
			walk(path+child.Name+" ", child)
		}
	}
	walk("", parser.Model.Node)
	return values
}

func TestReplayListsEveryIndex(t *testing.T) {
	var indexes []string
	section := manualSection(t, "store.md", "Replay")
	for name, index := range projection.ReplayNames() {
		if name == index {
			indexes = append(indexes, name)
		}
		if !strings.Contains(section, "`"+name+"`") {
			t.Errorf("store.md doesn't say that replay takes %s", name)
		}
	}
	wantListed(t, allValues(t)["replay name"].Help, `Indexes \((.*?)\)`, indexes)
}

func TestHelpListsEveryAgentThatHasAHook(t *testing.T) {
	var installed []string
	for _, agent := range install.Agents {
		installed = append(installed, agent.Name)
	}
	values := allValues(t)
	for flag, names := range map[string][]string{"hook record from": adapter.Names(), "hook install for": installed} {
		if values[flag] == nil {
			t.Fatalf("there is no flag %q", flag)
		}
		wantListed(t, values[flag].Help, `: (.*)\.$`, names)
	}
}

// A flag's help may give one of its choices as an example. With more, it reads as the list.
func TestAListOfChoicesIsWhole(t *testing.T) {
	word := regexp.MustCompile(`\w+`)
	for name, value := range allValues(t) {
		words := word.FindAllString(value.Help, -1)
		choices := word.FindAllString(value.Enum, -1)
		missing := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return slices.Contains(words, choice) })
		if len(missing) > 0 && len(choices)-len(missing) > 1 {
			t.Errorf("the help of %q leaves out %v", name, missing)
		}
	}
}
