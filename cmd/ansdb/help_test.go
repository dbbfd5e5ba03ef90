package main

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestTheOverviewFitsOneScreenAndNamesEveryCommand(t *testing.T) {
	parser, err := kong.New(&commands{}, kong.Name("ansdb"), kong.Description(description))
	storetest.Check(t, err)
	text := overview(parser.Model.Node)
	if lines := strings.Count(text, "\n"); lines > 40 {
		t.Errorf("it has %d lines:\n%s", lines, text)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if len(line) > 80 {
			t.Errorf("%q is wider than 80 columns", line)
		}
	}
	words := strings.Fields(strings.ReplaceAll(text, ",", " "))
	for _, command := range parser.Model.Children {
		if !slices.Contains(words, command.Name) {
			t.Errorf("it doesn't name %s", command.Name)
		}
	}
}

func TestHelpIntoAClosedPipeIsNoError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a closed pipe is not EPIPE there")
	}
	reader, writer, err := os.Pipe()
	storetest.Check(t, err)
	defer func() { storetest.Check(t, writer.Close()) }()
	storetest.Check(t, reader.Close())
	for _, args := range [][]string{{"--help"}, {"fact", "set", "--help"}} {
		var complaint strings.Builder
		command := exec.CommandContext(t.Context(), "ansdb", args...)
		command.Stdout, command.Stderr = writer, &complaint
		if err := command.Run(); err != nil || complaint.Len() > 0 {
			t.Errorf("%q ended with %v, and said %q", args, err, complaint.String())
		}
	}
}
