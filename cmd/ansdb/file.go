package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/show/filetext"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/ledger"
)

// ask opens the store, and fills in what every question about a file has.
func ask(a *app, q *files.Question, flags momentFlags) (view *ledger.View, err error) {
	q.Moment, err = flags.moment(a)
	if err != nil {
		return nil, err
	}
	q.Zone = a.zone
	q.Here, _ = os.Getwd() // Without it, a path is matched by its ending alone.
	return a.view()
}

type fileCommand struct {
	Path    string `arg:"" help:"The file's path, or any ending of it that is unique. Add :LINE or :FIRST-LAST for only those lines."`
	Session string `placeholder:"PREFIX" help:"Whose seeing to mark (default: the session of --at-seq, or else the last to touch the file)."`
	Agent   string `placeholder:"NAME" help:"That session's agent."`
	Raw     bool   `help:"Print only the text, or fail if it is not known whole."`
	momentFlags
}

func (*fileCommand) Help() string {
	return `It is rebuilt from what agents read, wrote and edited. Lines that the record doesn't give are a marked gap, and a ~ marks one that the session had not seen.

Example:

	ansdb file src/upload.py --at-seq 120
	ansdb file upload.py:40-60 --at-seq 120
	ansdb file upload.py --at yesterday --raw > upload.py`
}

func (c *fileCommand) Run(a *app) error {
	path, first, last := splitLines(c.Path)
	if first > 0 && (c.Raw || a.json) {
		return usageError{errors.New("--raw and --json give the whole file: leave out the lines")}
	}
	q := files.Question{Path: path, Agent: c.Agent, Session: c.Session}
	view, err := ask(a, &q, c.momentFlags)
	if err != nil {
		return err
	}
	file, err := files.Rebuild(view, q)
	switch {
	case err != nil:
		return err
	case a.json:
		return render.Object(os.Stdout, file)
	case !c.Raw:
		return filetext.Part(os.Stdout, file, first, last, styleOf(os.Stdout))
	case file.Text == nil:
		return fmt.Errorf("%s is not known whole at that moment: leave out --raw to see what is", file.Path)
	case isTerminal(os.Stdout):
		*file.Text = render.SafeExcept(*file.Text, "\t\n")
	}
	_, err = fmt.Print(*file.Text)
	return err
}

type diffCommand struct {
	Session string `arg:"" help:"The start of the session's name."`
	Path    string `arg:"" optional:"" help:"A file or a folder, or a unique ending of a file's path (default: all)."`
	Agent   string `placeholder:"NAME" help:"The session's agent."`
	FromSeq uint64 `placeholder:"N" help:"Start just after that event."`
	Stat    bool   `help:"List the files, with the numbers of lines added and removed."`
	momentFlags
}

func (*diffCommand) Help() string {
	return `It is a unified diff from the session's folder, with its subagents' changes. git apply takes it. A file that is not known whole is in comments, with the edits that are known.

Example:

	ansdb diff 37f83ec9 --stat
	ansdb diff 37f83ec9 | git apply --reverse`
}

func (c *diffCommand) Run(a *app) error {
	if c.Session == "" {
		return usageError{errors.New("name a session: ansdb sessions lists them")}
	}
	q := files.Question{Path: c.Path, Agent: c.Agent, Session: c.Session}
	view, err := ask(a, &q, c.momentFlags)
	if err != nil {
		return err
	}
	nets, folder, err := files.Change(view, q, c.FromSeq)
	switch {
	case err != nil:
		return err
	case a.json:
		return render.Object(os.Stdout, nets)
	case c.Stat:
		return filetext.Stat(os.Stdout, nets, folder, styleOf(os.Stdout))
	case len(nets) == 0:
		fmt.Fprintln(os.Stderr, "the session left no change on record")
	}
	return filetext.Diff(os.Stdout, nets, folder, isTerminal(os.Stdout), styleOf(os.Stdout))
}

type blameCommand struct {
	File string `arg:"" help:"A file on disk, as FILE, FILE:LINE or FILE:FIRST-LAST."`
	momentFlags
}

func (*blameCommand) Help() string {
	return `Each line is traced to the edit that wrote it, by its content and its neighbours, and to the instruction that the agent was following.

Example:

	ansdb blame src/upload.py:42`
}

// splitLines splits off the lines that an argument asks for, which are 0 for all.
func splitLines(arg string) (path string, first, last int) {
	match := regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`).FindStringSubmatch(arg)
	if _, err := os.Stat(arg); err == nil || match == nil {
		return arg, 0, 0
	}
	first, _ = strconv.Atoi(match[2])
	last, _ = strconv.Atoi(match[3])
	return match[1], max(first, 1), max(first, last)
}

func (c *blameCommand) Run(a *app) error {
	path, first, last := splitLines(c.File)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("%s is a binary file, and has no lines to trace", path)
	}
	q := files.Question{Path: path}
	view, err := ask(a, &q, c.momentFlags)
	if err != nil {
		return err
	}
	lines, recorded, err := files.Trace(view, q, string(text))
	switch {
	case err != nil:
		return err
	case first > len(lines) || first > last:
		return fmt.Errorf("%s has %s, counted from 1", path, render.Count(len(lines), "line"))
	case first > 0:
		lines = lines[first-1 : min(last, len(lines))]
	}
	if a.json {
		return render.Object(os.Stdout, lines)
	}
	if recorded != q.OnDisk() {
		fmt.Fprintln(os.Stderr, "the record has it as", render.Safe(recorded))
	}
	return filetext.Blame(os.Stdout, lines, styleOf(os.Stdout))
}
