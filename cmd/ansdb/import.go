package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/ansdb/ansdb/internal/importer"
	"github.com/ansdb/ansdb/internal/render"
)

// maxListed is how many skipped files, and how many damaged lines, are shown without --json.
const maxListed = 20

type importCommand struct {
	Paths  []string `arg:"" name:"path" help:"Files or folders. Each file's format is detected."`
	Agent  string   `placeholder:"NAME" help:"The agent to record (default: the format's name, such as claude-code)."`
	Strict bool     `help:"Exit 1 if any line is damaged. The rest is still imported."`
}

func (*importCommand) Help() string {
	return `It reads Claude Code transcripts, also compressed with gzip or zstd. A file that was copied, resumed or has grown adds only what is new.

Example:

	ansdb import ~/.claude/projects`
}

func (c *importCommand) Run(a *app) error {
	dir, err := a.dir()
	if err != nil {
		return err
	}
	options := importer.Options{Agent: c.Agent, Store: dir}
	var bar *progressbar.ProgressBar
	if isTerminal(os.Stderr) {
		options.Progress = func(done, total int64) {
			if bar == nil {
				bar = progressbar.NewOptions64(max(total, 1), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("importing"),
					progressbar.OptionShowBytes(true), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(20))
			}
			_ = bar.Set64(done) // Progress that can't be shown is no failure.
		}
	}
	report, err := importer.Import(a.ctx, c.Paths, a.create, options)
	if bar != nil {
		_ = bar.Clear()
	}
	if err != nil && report.Appended > 0 {
		return fmt.Errorf("%w; %s had been imported, and running it again carries on", err, render.Count(report.Appended, "event"))
	} else if err != nil {
		return err
	}
	if !a.json {
		printImportNotes(report)
	}
	err = a.print(report, "imported %s: %s, %s, %s skipped, %s", render.Count(report.Files, "file"), render.Count(report.Appended, "new event"),
		render.Count(report.Duplicates, "duplicate"), render.Count(len(report.Skipped), "file"), render.Count(report.DamagedLines, "damaged line"))
	if err == nil && c.Strict && report.DamagedLines > 0 {
		return fmt.Errorf("--strict: there was damage, in %s", render.Count(report.DamagedLines, "line"))
	}
	return err
}

func printImportNotes(report *importer.Report) {
	list := func(label string, total int, line func(i int) string) {
		for i := range min(total, maxListed) {
			fmt.Fprintf(os.Stderr, "%s: %s\n", label, render.Safe(line(i)))
		}
		if total > maxListed {
			fmt.Fprintf(os.Stderr, "%s: %d more, which --json lists\n", label, total-maxListed)
		}
	}
	problems := func(of []importer.Problem) func(int) string {
		return func(i int) string { return fmt.Sprintf("%s:%d: %s", of[i].File, of[i].Line, of[i].Reason) }
	}
	list("skipped", len(report.Skipped), func(i int) string { return report.Skipped[i].File + ": " + report.Skipped[i].Reason })
	list("damaged", len(report.Damaged), problems(report.Damaged))
	list("unfinished", len(report.Unfinished), problems(report.Unfinished))
	list("warning", len(report.Warnings), func(i int) string { return report.Warnings[i] })
	if report.Graded > 0 {
		fmt.Fprintf(os.Stderr, "graded %s of skills: see ansdb witness\n", render.Count(report.Graded, "save"))
	}
	var others []string
	for _, name := range slices.Sorted(maps.Keys(report.Other)) {
		others = append(others, fmt.Sprint(report.Other[name], " ", name))
	}
	if others != nil {
		fmt.Fprintln(os.Stderr, `kept as the kind "other":`, render.Safe(strings.Join(others, ", ")))
	}
}
