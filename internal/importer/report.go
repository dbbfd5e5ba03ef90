package importer

import (
	"errors"
	"io/fs"
	"sync"
)

// These keep a report's memory bounded. The totals count everything.
const (
	maxListedDamage = 10_000
	maxOtherTypes   = 100
	maxTypeName     = 80
)

// Report is what an import did.
type Report struct {
	// Files counts the files of a known format.
	Files      int       `json:"files"`
	Appended   int       `json:"appended"`
	Duplicates int       `json:"duplicates"`
	Skipped    []Skipped `json:"skipped"`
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

	// mu guards the damage, which both the reader and the writer find.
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
	return &Report{Skipped: []Skipped{}, Damaged: []Problem{}, Unfinished: []Problem{}, Other: map[string]int{}, Warnings: []string{}}
}

func (r *Report) skip(path string, why error) {
	if pathErr, ok := errors.AsType[*fs.PathError](why); ok {
		why = pathErr.Err
	}
	r.Skipped = append(r.Skipped, Skipped{path, why.Error()})
}

func (r *Report) damage(path string, line int, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A line may have several faults, or several events that the ledger refuses.
	if r.lastDamage == (Problem{File: path, Line: line}) {
		return
	}
	r.lastDamage = Problem{File: path, Line: line}
	if r.DamagedLines++; len(r.Damaged) < maxListedDamage {
		r.Damaged = append(r.Damaged, Problem{path, line, reason})
	}
}

func (r *Report) countOther(name string) {
	if len(name) > maxTypeName || r.Other[name] == 0 && len(r.Other) >= maxOtherTypes {
		name = "further types"
	}
	r.Other[name]++
}
