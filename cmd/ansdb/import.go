package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/schedule/cron"
	"github.com/ansdb/ansdb/internal/text/render"
)

// Without --json, maxListed notes of a sort are shown, and maxListedAlike of one file or reason.
const maxListed, maxListedAlike = 20, 5

// maxCounted is how many formats, or types of record, one line names.
const maxCounted = 6

type importCommand struct {
	Paths  []string `arg:"" optional:"" name:"path" help:"Files or folders, or - for standard input. With none, it looks in each agent's usual folder. Each file's format is detected."`
	Agent  string   `placeholder:"NAME" help:"The agent to record (default: the format's name, such as claude-code)."`
	Strict bool     `help:"Exit 1 if any line is damaged. The rest is still imported."`
	Watch  bool     `short:"w" help:"Keep following the paths, and import what changes, until interrupted. With --json, each round that has news prints one line."`
}

func (*importCommand) Help() string {
	return `It reads the logs and headless output of Claude Code, Codex, Gemini CLI, OpenCode, Copilot and Pi, the logs of Cline, Cursor and Hermes, OpenAI chat messages, OpenTelemetry traces and logs, and ATIF trajectories, also compressed with gzip or zstd. A file that was copied, resumed or has grown adds only what is new.

Example:

	ansdb import
	ansdb import --watch ~/.codex/sessions
	codex exec --json 'Fix the build' | ansdb import -`
}

// Validate refuses what can't be done with standard input.
func (c *importCommand) Validate() error {
	i := slices.Index(c.Paths, importer.Stdin)
	if i >= 0 && (c.Watch || slices.Contains(c.Paths[i+1:], importer.Stdin)) {
		return errors.New("standard input can be read only once, and can't be watched")
	}
	return nil
}

func (c *importCommand) Run(a *app) error {
	dir, err := a.dir()
	if err != nil {
		return err
	}
	if slices.Contains(c.Paths, importer.Stdin) && isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "reading standard input; end it with Ctrl-D")
	}
	progress, clearBar := importProgress()
	options := importer.Options{Agent: c.Agent, Store: dir, Progress: progress}
	if c.Watch {
		first := true
		return importer.Watch(a.ctx, c.Paths, a.create, options, func(report *importer.Report) error {
			clearBar()
			err := c.show(a, report, first)
			if first && !a.json && err == nil {
				fmt.Fprintln(os.Stderr, "watching for changes: Ctrl-C stops")
			}
			first = false
			return err
		})
	}
	ctx := a.ctx
	// What has come of standard input is stored even after Ctrl-C, so the store must still open.
	advice := ", and running it again carries on"
	if slices.Equal(c.Paths, []string{importer.Stdin}) {
		a.ctx, advice = context.WithoutCancel(ctx), ""
	}
	report, err := importer.Import(ctx, c.Paths, a.create, options)
	clearBar()
	if err == nil {
		err = c.show(a, report, true)
	} else if report.Appended > 0 {
		err = fmt.Errorf("%w; %s had been imported%s", err, render.Count(report.Appended, "event"), advice)
	}
	c.noteRun(a, dir, err)
	return err
}

// noteRun tells "cron status" how the import ended, if there is a store.
func (c *importCommand) noteRun(a *app, dir string, failure error) {
	if failure != nil {
		if _, err := a.open(); err != nil {
			return
		}
	}
	if err := cron.NoteImport(dir, c.Paths, failure); err != nil {
		fmt.Fprintln(os.Stderr, "warning: cron status won't know of this import:", render.Safe(err.Error()))
	}
}

// importProgress draws a bar on a terminal. Elsewhere progress is nil.
func importProgress() (progress func(done, total int64), clearBar func()) {
	var bar *progressbar.ProgressBar
	if isTerminal(os.Stderr) {
		progress = func(done, total int64) {
			if bar == nil {
				bar = progressbar.NewOptions64(max(total, 1), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("importing"),
					progressbar.OptionShowBytes(true), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(20))
			}
			_ = bar.Set64(done) // Progress that can't be shown is no failure.
		}
	}
	return progress, func() {
		if bar != nil {
			_, bar = bar.Clear(), nil
		}
	}
}

// show prints a report, which is whole unless it is a later one of a watch.
func (c *importCommand) show(a *app, report *importer.Report, whole bool) (err error) {
	if !whole {
		report.Other, report.Unfinished, report.Warnings, report.Found = map[string]int{}, []importer.Problem{}, []string{}, nil
	}
	if !a.json {
		printImportNotes(report)
	}
	files := render.Count(report.Files, "file")
	if len(report.Formats) > 1 {
		files += " (" + listCounts(report.Formats) + ")"
	}
	switch {
	case a.json && c.Watch:
		err = json.NewEncoder(os.Stdout).Encode(report)
	case whole:
		err = a.print(report, "imported %s: %s, %s, %s skipped, %s", files, render.Count(report.Appended, "new event"),
			render.Count(report.Duplicates, "duplicate"), render.Count(len(report.Skipped), "file"), render.Count(report.DamagedLines, "damaged line"))
	case report.Appended > 0:
		err = a.print(report, "%s  %s from %s", time.Now().Format(time.TimeOnly), render.Count(report.Appended, "new event"), files)
	}
	if err == nil && c.Strict && report.DamagedLines > 0 {
		return fmt.Errorf("--strict: there was damage, in %s", render.Count(report.DamagedLines, "line"))
	}
	return err
}

// listCounts puts the largest first.
func listCounts(counts map[string]int) string {
	var parts []string
	for i, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		if i == maxCounted {
			parts = append(parts, "and "+render.Count(len(counts)-i, "more type")+", which --json lists")
			break
		}
		parts = append(parts, fmt.Sprint(counts[name], " ", name))
	}
	return strings.Join(parts, ", ")
}

// printNotes prints the first few notes of each group, so that none crowds out another.
func printNotes[T any](label string, notes []T, describe func(T) (group, text string)) {
	inGroup, shown := map[string]int{}, 0
	for _, note := range notes {
		group, text := describe(note)
		inGroup[group]++
		if inGroup[group] <= maxListedAlike && shown < maxListed {
			fmt.Fprintf(os.Stderr, "%s: %s\n", label, render.Safe(text))
			shown++
		}
	}
	if shown < len(notes) {
		fmt.Fprintf(os.Stderr, "%s: %d more, which --json lists\n", label, len(notes)-shown)
	}
}

func printImportNotes(report *importer.Report) {
	problem := func(p importer.Problem) (string, string) {
		return p.File, fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Reason)
	}
	for _, found := range report.Found {
		fmt.Fprintf(os.Stderr, "found %s: %s\n", found.Agent, render.Safe(found.Path))
	}
	printNotes("skipped", report.Skipped, func(s importer.Skipped) (string, string) { return s.Reason, s.File + ": " + s.Reason })
	printNotes("damaged", report.Damaged, problem)
	printNotes("unfinished", report.Unfinished, problem)
	printNotes("warning", report.Warnings, func(warning string) (string, string) { return "", warning })
	if report.Revised > 0 {
		fmt.Fprintf(os.Stderr, "revised %s that an earlier release had read differently\n", render.Count(report.Revised, "event"))
	}
	if report.Graded > 0 {
		fmt.Fprintf(os.Stderr, "graded %s of skills: see ansdb witness\n", render.Count(report.Graded, "save"))
	}
	if len(report.Other) > 0 {
		fmt.Fprintln(os.Stderr, `kept as the kind "other":`, render.Safe(listCounts(report.Other)))
	}
}
