package window

import (
	"slices"
	"sort"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// droppedBy returns the cut that has dropped a call, or nil.
func (l *losses) droppedBy(at trail.Position) *cut {
	for i, c := range slices.Backward(l.cuts) {
		if !c.undone && c.covers(at) {
			return &l.cuts[i]
		}
	}
	return nil
}

// lostFiles returns those of which no read is left in the context.
func (l *losses) lostFiles(files knew.Files) []string {
	// All the files whose last read is before some time are lost, and a report asks at every moment.
	old := len(files.Read)
	if compaction, _ := l.standing(); compaction != nil {
		old = sort.Search(old, func(i int) bool { return compaction.covers(files.LastRead[files.Read[i]].Position()) })
	}
	if !slices.ContainsFunc(l.cuts, func(c cut) bool { return c.isRewind }) {
		return files.Read[old:]
	}
	var lost []string
	for _, path := range files.Read[:old] {
		if l.droppedBy(files.LastRead[path].Position()) != nil && l.droppedBy(files.Lines[path].Since) != nil {
			lost = append(lost, path)
		}
	}
	return append(lost, files.Read[old:]...)
}

// findFailures lists the checks whose last run failed, was dropped, and is not in the summary.
func (l *losses) findFailures(a *knew.Answer) error {
	a.Lost.Failures = nil
	for _, failure := range a.Failing {
		by := l.droppedBy(failure.Result)
		if by == nil || !by.isRewind && l.summary == nil {
			continue
		}
		if _, known := l.failures[failure.Result.Seq]; !known {
			check, checks, err := failure.Read()
			if err != nil {
				return err
			}
			if !by.isRewind && slices.ContainsFunc(checks, func(c outcome.Check) bool { return c.Outcome == outcome.Failed && l.summary.Mentions(c) }) {
				check = nil
			}
			l.failures[failure.Result.Seq] = check
		}
		if check := l.failures[failure.Result.Seq]; check != nil {
			a.Lost.Failures = append(a.Lost.Failures, *check)
		}
	}
	return nil
}
