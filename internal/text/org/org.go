// Package org reads the tasks in Org files, line by line. It knows the syntax that
// an agenda needs, and no markup.
package org

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Task is a headline that has a keyword, a deadline or a scheduled date.
type Task struct {
	Line int
	// Title has no keyword, priority, statistics cookie or tags.
	Title string
	// Parent is the title of the headline above, and ID the property of that name.
	Parent, ID        string
	Keyword, Priority string
	// Tags are the headline's own.
	Tags []string
	Done bool
	// Deadline and Scheduled are nil unless they are active stamps.
	Deadline, Scheduled *Stamp
	// Noted is the stamp of the newest note of a change to the present keyword, or nil.
	Noted *Stamp
}

// Problem is something that could not be read. Line is 0 for a whole file or folder.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitzero"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s, line %d: %s", p.File, p.Line, p.Message)
}

// entry is a headline as the first pass leaves it. Its text can't be taken apart
// yet, since keywords may be declared further down.
type entry struct {
	line, level         int
	text, id            string
	deadline, scheduled *Stamp
	closed              bool
	notes               []note
	problems            []Problem
	// misplaced reports planning lines that are not in their place.
	misplaced []Problem
}

type note struct {
	keyword string
	stamp   *Stamp
}

type line struct {
	number int
	text   string
}

type parser struct {
	file     string
	entries  []entry
	keywords keywords
	archived bool
	// blockEnd is the line that would close the open block, and held the lines since
	// it began. They count after all if it is never closed.
	blockEnd string
	held     []line
}

// Parse returns the tasks in a file's text, but for those in COMMENT and ARCHIVE
// trees. It reads on after a problem.
func Parse(file, text string) ([]Task, []Problem) {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	p := parser{file: file, keywords: keywords{}, entries: make([]entry, 0, 1+strings.Count(text, "\n*"))}
	number := 0
	for raw := range strings.Lines(text) {
		number++
		// Files joined by cat have a byte order mark in the middle.
		raw = strings.TrimRight(strings.TrimSuffix(strings.TrimPrefix(raw, "\uFEFF"), "\n"), "\r")
		if level := stars(raw); level > 0 {
			p.endSection()
			p.entries = append(p.entries, entry{line: number, level: level, text: raw[level:]})
		} else {
			p.sectionLine(line{number, trimLeft(trimRight(raw))})
		}
	}
	p.endSection()
	return p.tasks()
}

// verbatim lists the blocks whose lines are not Org.
var verbatim = []string{"src", "example", "export", "comment", "verse"}

func (p *parser) sectionLine(l line) {
	if p.blockEnd != "" {
		p.held = append(p.held, l)
		if strings.EqualFold(l.text, p.blockEnd) {
			p.blockEnd, p.held = "", p.held[:0]
		}
		return
	}
	if rest, ok := cutPrefixFold(l.text, "#+begin_"); ok {
		if name, _ := cutWord(rest); slices.Contains(verbatim, strings.ToLower(name)) {
			p.blockEnd = "#+end_" + name
		}
	}
	p.read(l)
}

func (p *parser) endSection() {
	for _, l := range p.held {
		p.read(l)
	}
	p.blockEnd, p.held = "", p.held[:0]
}

func (p *parser) read(l line) {
	if setting, ok := strings.CutPrefix(l.text, "#+"); ok {
		p.readSetting(setting)
		return
	} else if len(p.entries) == 0 {
		return
	}
	e := &p.entries[len(p.entries)-1]
	complain := func(format string, args ...any) {
		e.problems = append(e.problems, Problem{p.file, l.number, fmt.Sprintf(format, args...)})
	}
	word, rest := cutWord(l.text)
	switch keyword := planningKeyword(l.text); {
	case keyword != "" && l.number == e.line+1:
		e.readPlanning(l.text, complain)
	case keyword != "" && keyword != closed && strings.HasPrefix(rest, "<"):
		e.misplaced = append(e.misplaced, Problem{p.file, l.number, keyword + " is ignored, since it is not on the line straight after its headline"})
	case word == "-" || word == "+":
		e.readNote(rest, complain)
	case strings.EqualFold(word, ":ID:") && e.id == "":
		e.id = rest
	}
}

func (p *parser) readSetting(setting string) {
	switch name, value, _ := strings.Cut(setting, ":"); strings.ToUpper(name) {
	case "TODO", "SEQ_TODO", "TYP_TODO":
		p.keywords.declare(value)
	case "FILETAGS":
		p.archived = p.archived || slices.Contains(splitTags(value), archiveTag)
	}
}

const (
	deadline   = "DEADLINE:"
	scheduled  = "SCHEDULED:"
	closed     = "CLOSED:"
	archiveTag = "ARCHIVE"
)

// planningKeyword returns the one that text starts with, or "".
func planningKeyword(text string) string {
	for _, keyword := range [...]string{deadline, scheduled, closed} {
		if strings.HasPrefix(text, keyword) {
			return keyword
		}
	}
	return ""
}

func (e *entry) readPlanning(text string, complain func(string, ...any)) {
	for text != "" {
		keyword := planningKeyword(text)
		if keyword == "" {
			text = text[1:]
			continue
		}
		stamp, rest, err := cutStamp(trimLeft(text[len(keyword):]))
		text = rest
		switch {
		case err != nil:
			complain("%s %v", keyword, err)
		case keyword == closed:
			e.closed = true
		case keyword == deadline && stamp.Active:
			e.deadline = stamp
		case stamp.Active:
			e.scheduled = stamp
		}
	}
}

// readNote reads a list item such as: State "WAITING" from "TODO" [2025-03-02 Sun 10:00]
func (e *entry) readNote(item string, complain func(string, ...any)) {
	word, rest := cutWord(item)
	rest, quoted := strings.CutPrefix(rest, `"`)
	keyword, rest, _ := strings.Cut(rest, `"`)
	start := strings.IndexAny(rest, "[<")
	if word != "State" || !quoted || start < 0 {
		return
	}
	if stamp, _, err := cutStamp(rest[start:]); err != nil {
		complain("the state change's stamp %v", err)
	} else {
		e.notes = append(e.notes, note{keyword, stamp})
	}
}

func (e *entry) newestNote(keyword string) (newest *Stamp) {
	for _, n := range e.notes {
		if same := n.keyword == keyword || IsWaiting(n.keyword) && IsWaiting(keyword); same && (newest == nil || n.stamp.Wall.After(newest.Wall)) {
			newest = n.stamp
		}
	}
	return newest
}

func (p *parser) tasks() (tasks []Task, problems []Problem) {
	if len(p.keywords) == 0 {
		p.keywords.declare("TODO | DONE")
	}
	type ancestor struct {
		level  int
		title  string
		hidden bool
	}
	above := []ancestor{{hidden: p.archived}}
	tasks = make([]Task, 0, len(p.entries))
	for i := range p.entries {
		e := &p.entries[i]
		for above[len(above)-1].level >= e.level {
			above = above[:len(above)-1]
		}
		parent := above[len(above)-1]
		t := Task{Line: e.line, Parent: parent.title, ID: e.id, Deadline: e.deadline, Scheduled: e.scheduled}
		hidden := t.readHeadline(e.text, p.keywords) || parent.hidden || slices.Contains(t.Tags, archiveTag)
		above = append(above, ancestor{e.level, t.Title, hidden})
		if hidden {
			continue
		}
		problems = append(problems, e.problems...)
		// Emacs closed it, so its first word is a done keyword that only Emacs was told of.
		t.Done = t.Done || t.Keyword == "" && e.closed
		if !t.Done {
			problems = append(problems, e.misplaced...)
		}
		t.Noted = e.newestNote(t.Keyword)
		if t.Keyword != "" || t.Deadline != nil || t.Scheduled != nil {
			tasks = append(tasks, t)
		}
	}
	return tasks, problems
}

func cutPrefixFold(text, prefix string) (rest string, ok bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}
