package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/alecthomas/kong"
)

const (
	// dailyGroup has the commands that get a line each in the overview.
	dailyGroup    = "Daily"
	overviewWidth = 80
)

// printHelp gives ansdb itself an overview that fits one screen, and a command its full help.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if ctx.Selected() != nil {
		return kong.DefaultHelpPrinter(options, ctx)
	}
	_, err := io.WriteString(ctx.Stdout, overview(ctx.Model.Node))
	return err
}

func overview(root *kong.Node) string {
	var (
		out     strings.Builder
		groups  []string
		members = map[string][]string{}
	)
	fmt.Fprintf(&out, "Usage: ansdb <command> [flags]\n\n%s\n\nDaily commands:\n", root.Help)
	for _, command := range root.Children {
		group := command.Group.Key
		if group == dailyGroup {
			writeEntry(&out, command.Name, command.Help)
			continue
		}
		if members[group] == nil {
			groups = append(groups, group)
		}
		members[group] = append(members[group], command.Name)
	}
	out.WriteString("\nOther commands (ansdb <command> --help explains any):\n")
	for _, group := range groups {
		writeEntry(&out, group+":", strings.Join(members[group], ", "))
	}
	out.WriteString("\nFlags:\n")
	for _, flag := range root.Flags {
		if flag.Name == "help" {
			continue
		}
		name := "--" + flag.Name
		if !flag.IsBool() {
			name += "=" + flag.PlaceHolder
		}
		writeEntry(&out, name, flag.Help)
	}
	return out.String()
}

// writeEntry writes a name, and beside it text that is wrapped to the overview's width.
func writeEntry(out *strings.Builder, name, text string) {
	const nameWidth = len("  --work-root=DIR ")
	line := fmt.Sprintf("%-*s", nameWidth, "  "+name)
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > overviewWidth {
			out.WriteString(line + "\n")
			line = strings.Repeat(" ", nameWidth)
		}
		line += " " + word
	}
	out.WriteString(line + "\n")
}
