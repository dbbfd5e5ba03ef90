package main

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestACommandAloneHasTheHelpThatItHasAmongAll(t *testing.T) {
	var printed strings.Builder
	parserOf := func(grammar any) *kong.Kong {
		parser, err := kong.New(grammar, kong.Name("ansdb"), kong.Writers(&printed, &printed))
		storetest.Check(t, err)
		return parser
	}
	help := func(parser *kong.Kong, args []string) string {
		printed.Reset()
		traced, err := kong.Trace(parser, args)
		storetest.Check(t, err)
		storetest.Check(t, traced.PrintUsage(false))
		return printed.String()
	}
	whole := parserOf(&commands{})
	for _, command := range whole.Model.Children {
		args := []string{"--dir", "store", command.Name}
		grammar, _ := grammarFor(args)
		alone := parserOf(grammar)
		if n := len(alone.Model.Children); n != 1 {
			t.Errorf("the grammar for %s has %d commands", command.Name, n)
		}
		if got, want := help(alone, args), help(whole, args); got != want {
			t.Errorf("the help of %s is\n%s\nwant\n%s", command.Name, got, want)
		}
	}
}

func TestALineThatNamesNoCommandGetsThemAll(t *testing.T) {
	for _, args := range [][]string{nil, {"--help"}, {"help", "knew"}, {"knw"}, {"Knew"}, {"json"}, {"globals"}} {
		grammar, _ := grammarFor(args)
		if _, ok := grammar.(*commands); !ok {
			t.Errorf("the grammar for %q is %T", args, grammar)
		}
	}
}
