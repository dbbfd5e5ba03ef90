// Package crontab reads and edits a user's crontab as Vixie cron understands it. An
// edit leaves every other line as it was, byte for byte.
package crontab

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/textio"
)

const (
	// MaxBytes is the largest crontab that is read.
	MaxBytes = 1 << 20
	blanks   = " \t"
	bom      = "\ufeff"
)

// Table is a parsed crontab.
type Table struct {
	// File names it in messages.
	File    string
	Entries []*Entry
	// Problems are the lines that could not be read. Hazards were read, but cron may differ.
	Problems, Hazards []Problem

	raw   []byte
	lines []string
	// recoded says that lines is not raw cut up, as for UTF-16, so no edit can keep the bytes.
	recoded bool
	// env is what holds after the last line.
	env Environment
}

// Problem is something wrong with one line.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (p Problem) String() string { return fmt.Sprintf("%s, line %d: %s", p.File, p.Line, p.Message) }

// Parse reads a crontab whose schedules are in zone, until it sets CRON_TZ. A bad line
// is a Problem, and an error means that there is no text to read.
func Parse(file string, raw []byte, zone *time.Location) (*Table, error) {
	text, err := decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	t := &Table{File: file, raw: raw, lines: slices.Collect(strings.Lines(text)), recoded: text != strings.TrimPrefix(string(raw), bom)}
	for i, line := range t.lines {
		if zone, err = t.read(i+1, content(line), zone); err != nil {
			t.Problems = append(t.Problems, Problem{file, i + 1, err.Error()})
		}
	}
	t.findHazards()
	return t, nil
}

func decode(raw []byte) (string, error) {
	in, err := textio.Decode(bytes.NewReader(raw))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(in, MaxBytes+1))
	if len(text) > MaxBytes || len(raw) > MaxBytes {
		return "", errors.New("it is over the limit of 1 MiB for a crontab")
	}
	return string(text), err
}

// content is a line without its ending.
func content(line string) string { return strings.TrimRight(line, "\r\n") }

// read takes in one line, and returns the zone of the lines after it.
func (t *Table) read(number int, line string, zone *time.Location) (*time.Location, error) {
	if strings.ContainsAny(line, "\r\x00") {
		return zone, errors.New("it has a carriage return or a NUL inside it: save the file as text with LF line endings")
	}
	text := strings.TrimLeft(line, blanks)
	if text == "" {
		return zone, nil
	} else if v, ok, err := parseVariable(text); err != nil {
		return zone, err
	} else if ok {
		t.env = append(t.env, v)
		return zoneAfter(v, zone)
	}
	text, commented := strings.CutPrefix(text, "#")
	e, err := parseEntry(text, zone)
	// Only its name tells a disabled job from the example in a comment.
	if err == nil && (!commented || e.Name != "") {
		e.Line, e.Disabled, e.Env = number, commented, slices.Clip(t.env)
		t.Entries = append(t.Entries, e)
	}
	if commented {
		return zone, nil
	}
	return zone, err
}

// zoneAfter returns nil for a zone that is unknown, so that no time is guessed.
func zoneAfter(v Variable, zone *time.Location) (*time.Location, error) {
	if v.Name != "CRON_TZ" {
		return zone, nil
	}
	zone, err := time.LoadLocation(v.Value)
	if err != nil {
		return nil, fmt.Errorf("CRON_TZ is %.60q, which is no time zone: use a name such as Europe/Paris", v.Value)
	}
	return zone, nil
}

func (t *Table) findHazards() {
	add := func(line int, message string) { t.Hazards = append(t.Hazards, Problem{t.File, line, message}) }
	if t.recoded || bytes.HasPrefix(t.raw, []byte(bom)) {
		add(1, "cron reads only plain text, without a byte order mark")
	}
	if i := slices.IndexFunc(t.lines, func(line string) bool { return strings.HasSuffix(line, "\r\n") }); i >= 0 {
		add(i+1, "it ends with CRLF, and cron takes the CR for part of a command or a value")
	}
	if n := len(t.lines); n > 0 && !strings.HasSuffix(t.lines[n-1], "\n") {
		add(n, "it has no newline at its end, so cron may ignore it or the whole crontab")
	}
	first := map[string]int{}
	for _, e := range t.Active() {
		if line, taken := first[e.Name]; taken {
			add(e.Line, fmt.Sprintf("the job on line %d is also named %s", line, e.Name))
		} else if e.Name != "" {
			first[e.Name] = e.Line
		}
	}
}

// Active returns the entries that are not disabled. It is never nil.
func (t *Table) Active() []*Entry {
	return slices.DeleteFunc(append([]*Entry{}, t.Entries...), func(e *Entry) bool { return e.Disabled })
}

// Named returns the active entries of that name, or else the disabled ones.
func (t *Table) Named(name string) []*Entry {
	other := func(e *Entry) bool { return name == "" || e.Name != name }
	if active := slices.DeleteFunc(t.Active(), other); len(active) > 0 {
		return active
	}
	return slices.DeleteFunc(slices.Clone(t.Entries), other)
}
