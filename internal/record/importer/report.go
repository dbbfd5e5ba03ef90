package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
)

// These keep a report's memory bounded. The totals count everything.
const (
	maxListedDamage  = 10_000
	maxTalliedDamage = 100
	maxOtherTypes    = 100
	maxTypeName      = 80
)

// Report is what an import did.
type Report struct {
	// Files counts the files of a known format.
	Files int `json:"files"`
	// Formats counts them by format, and Unchanged those that didn't have to be read again.
	Formats    map[string]int `json:"formats"`
	Unchanged  int            `json:"unchanged"`
	Appended   int            `json:"appended"`
	Duplicates int            `json:"duplicates"`
	Skipped    []Skipped      `json:"skipped"`
	// SideFiles counts what agents are known to keep beside their logs, which Skipped leaves out.
	SideFiles int `json:"side_files,omitzero"`
	// Found lists the agents' usual places that exist, if no path was given.
	Found []Found `json:"found,omitzero"`
	// Revised counts the events of an older reader that were corrected or withdrawn.
	// Appended leaves those revisions out.
	Revised int `json:"revised,omitzero"`
	// Graded counts the saves of skills that got a grade. Appended leaves those events out.
	Graded int `json:"graded,omitzero"`
	// Damaged lists the first 10,000 of the DamagedLines.
	Damaged      []Problem `json:"damaged"`
	DamagedLines int       `json:"damaged_lines"`
	// Unfinished lists the half-written last lines, which wait for the next run.
	Unfinished []Problem `json:"unfinished"`
	// Other counts, by type, the records that were kept as the kind "other".
	Other    map[string]int `json:"other"`
	Warnings []string       `json:"warnings"`

	// mu guards the damage and the duplicates, which both the reader and the writer find.
	mu         sync.Mutex
	lastDamage Problem
}

// Skipped is a file that was not imported.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Problem is a line that was not imported, or not whole.
type Problem struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

func newReport() *Report {
	return &Report{Formats: map[string]int{}, Skipped: []Skipped{}, Damaged: []Problem{}, Unfinished: []Problem{}, Other: map[string]int{}, Warnings: []string{}}
}

func (r *Report) skip(path string, why error) {
	if pathErr, ok := errors.AsType[*fs.PathError](why); ok {
		why = pathErr.Err
	}
	r.Skipped = append(r.Skipped, Skipped{path, why.Error()})
}

// tally is what was found in one file.
type tally struct {
	Stamp string `json:"stamp"`
	// Reader is the version of the reader that found it.
	Reader int64 `json:"reader"`
	// Format is "" for a file that was skipped, for the reason in Skipped.
	Format         string         `json:"format,omitzero"`
	Skipped        string         `json:"skipped,omitzero"`
	Side           bool           `json:"side,omitzero"`
	Events         int            `json:"events,omitzero"`
	Yielded        bool           `json:"yielded,omitzero"`
	Other          map[string]int `json:"other,omitzero"`
	Damaged        []Problem      `json:"damaged,omitzero"`
	DamagedLines   int            `json:"damaged_lines,omitzero"`
	UnfinishedLine int            `json:"unfinished_line,omitzero"`
	// ClaimsWithoutCalls says that its agent says that checks pass, and calls no tool.
	ClaimsWithoutCalls bool `json:"claims_without_calls,omitzero"`
}

// isOutdated reports whether the file was read by another version of its reader than today's.
func (t *tally) isOutdated() bool { return t.Reader != readerVersion(t.Format) }

func (r *Report) count(format string) {
	r.Files++
	r.Formats[format]++
}

func (r *Report) duplicate(n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Duplicates += n
}

func (r *Report) damage(in *input, line int, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A line may have several faults, or several events that the ledger refuses.
	if r.lastDamage == (Problem{File: in.path, Line: line}) {
		return
	}
	r.lastDamage = Problem{File: in.path, Line: line}
	r.DamagedLines++
	if len(r.Damaged) < maxListedDamage {
		r.Damaged = append(r.Damaged, Problem{in.path, line, reason})
	}
	in.DamagedLines++
	if len(in.Damaged) < maxTalliedDamage {
		in.Damaged = append(in.Damaged, Problem{Line: line, Reason: reason})
	}
}

// conclude adds what is known of a file once it has been read.
func (r *Report) conclude(path string, t *tally) {
	// The order decides which types are named, once there are too many.
	for _, name := range slices.Sorted(maps.Keys(t.Other)) {
		countOther(r.Other, name, t.Other[name])
	}
	if t.UnfinishedLine > 0 {
		r.Unfinished = append(r.Unfinished, Problem{path, t.UnfinishedLine, "the last line is half written, and waits for the next run"})
	}
	if !t.Yielded {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s is of the format %s, but has no messages or calls", path, t.Format))
	}
	if t.ClaimsWithoutCalls {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s says that checks pass, but has no tool calls that the format %s can read, so its claims can't be confirmed", path, t.Format))
	}
}

// repeat reports an unchanged file as reading it again would.
func (r *Report) repeat(path string, t *tally) {
	switch {
	case t.Side:
		r.SideFiles++
	case t.Format == "":
		r.Skipped = append(r.Skipped, Skipped{path, t.Skipped})
	default:
		r.count(t.Format)
		r.recount(path, t)
		r.Unchanged++
		r.conclude(path, t)
	}
}

// recount reports the events and the damage of text that isn't read again.
func (r *Report) recount(path string, t *tally) {
	r.duplicate(t.Events)
	for _, problem := range t.Damaged {
		r.damage(&input{path: path}, problem.Line, problem.Reason)
	}
}

func countOther(counts map[string]int, name string, n int) map[string]int {
	if counts == nil {
		counts = map[string]int{}
	}
	if len(name) > maxTypeName || counts[name] == 0 && len(counts) >= maxOtherTypes {
		name = "further types"
	}
	counts[name] += n
	return counts
}
