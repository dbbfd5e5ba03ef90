// Package completion completes a command line from kong's model of it.
//
// A shell's script runs "ansdb __complete WORD…", with the words up to the cursor,
// of which the last may be empty. The reply's first line is "files", "folders" or
// "words". After "words", each line is a candidate, a tab and a description. People
// keep the scripts across upgrades, so this exchange must not change.
package completion

import (
	"embed"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/text/render"
)

// Request is the first argument with which a script asks for candidates.
const Request = "__complete"

const (
	files   = "files\n"
	folders = "folders\n"
	words   = "words\n"
)

// paths has the placeholders of flags, and the names of arguments, that take a path.
var paths = map[string]string{"file": files, "path": files, "skill": files, "vkey": files, "export": files, "dir": folders}

// choices has the placeholders and names whose fixed values kong doesn't know, since
// the command checks them itself.
var choices = map[string]func() []string{"format": render.Formats, "key": settingKeys}

func settingKeys() (keys []string) {
	for _, setting := range settings.Keys() {
		keys = append(keys, setting.Key)
	}
	return keys
}

//go:embed scripts
var scripts embed.FS

// Script returns the script for bash, zsh or fish.
func Script(shell string) (string, error) {
	text, err := scripts.ReadFile("scripts/ansdb." + shell)
	return string(text), err
}

// Reply returns what may take the place of the last word.
func Reply(root *kong.Node, line []string) string {
	at, last := position{command: root}, ""
	for i, word := range line {
		last = word
		if i < len(line)-1 {
			at.advance(word)
		}
	}
	name, value, joined := strings.Cut(last, "=")
	switch {
	case at.awaited != nil:
		return values(at.awaited.Value, at.awaited.PlaceHolder, strings.TrimPrefix(last, "="))
	case at.literal || !strings.HasPrefix(last, "-"):
		return at.argument(last)
	case joined:
		if flag := at.flag(name); flag != nil {
			return values(flag.Value, flag.PlaceHolder, value)
		}
		return words
	}
	reply := words
	for _, flag := range at.flags() {
		if !flag.Hidden {
			reply += candidate("--"+flag.Name, flag.Help, last)
		}
	}
	return reply
}

// position is how far the words before the cursor have got.
type position struct {
	command   *kong.Node
	arguments int
	// awaited is the flag whose value comes next.
	awaited *kong.Flag
	// literal says that "--" has ended the flags.
	literal bool
}

func (p *position) advance(word string) {
	switch {
	case p.awaited != nil:
		// Bash splits --flag=value into three words.
		if word != "=" {
			p.awaited = nil
		}
	case p.literal:
		p.arguments++
	case word == "--":
		p.literal = true
	case len(word) > 1 && word[0] == '-':
		if flag := p.flag(word); flag != nil && !flag.IsBool() {
			p.awaited = flag
		}
	default:
		if i := slices.IndexFunc(p.command.Children, func(c *kong.Node) bool { return c.Name == word }); i >= 0 && p.arguments == 0 {
			p.command = p.command.Children[i]
		} else if word != "help" || p.command.Parent != nil {
			p.arguments++
		}
	}
}

// innermost is the command that would run if no other were named.
func (p *position) innermost() *kong.Node {
	if p.command.DefaultCmd != nil {
		return p.command.DefaultCmd
	}
	return p.command
}

func (p *position) flags() []*kong.Flag { return slices.Concat(p.innermost().AllFlags(false)...) }

func (p *position) flag(word string) *kong.Flag {
	for _, flag := range p.flags() {
		if word == "--"+flag.Name || word == "-"+string(flag.Short) {
			return flag
		}
	}
	return nil
}

func (p *position) argument(prefix string) string {
	reply := words
	for _, child := range p.command.Children {
		if !child.Hidden && p.arguments == 0 {
			reply += candidate(child.Name, child.Help, prefix)
		}
	}
	for i, argument := range p.innermost().Positional {
		if reply == words && (i == p.arguments || i < p.arguments && argument.IsSlice()) {
			return values(argument, argument.Name, prefix)
		}
	}
	return reply
}

func values(v *kong.Value, placeholder, prefix string) string {
	if reply, ok := paths[strings.ToLower(placeholder)]; ok {
		return reply
	}
	reply, all := words, v.EnumSlice()
	if list, ok := choices[strings.ToLower(placeholder)]; ok {
		all = list()
	}
	for _, choice := range all {
		reply += candidate(choice, "", prefix)
	}
	return reply
}

// candidate returns the line for a word, or nothing if it lacks the prefix.
func candidate(word, help, prefix string) string {
	if word == "" || !strings.HasPrefix(word, prefix) {
		return ""
	}
	sentence, _, _ := strings.Cut(help, ". ")
	sentence, _, _ = strings.Cut(sentence, " (default")
	return word + "\t" + strings.TrimSuffix(sentence, ".") + "\n"
}
