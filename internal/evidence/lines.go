package evidence

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/sys/git"
)

// fileChange is a changed file, with the lines that count. All are without their indentation.
type fileChange struct {
	git.Change
	lines []string
	// added has positions in lines, and removed the lines that are gone.
	added   []int
	removed []string
	// times has how often each line is in the file, and timesBefore how often it was.
	times, timesBefore map[string]int
}

// changesOf returns what a commit changed. For a merge, that is what differs from every parent.
func changesOf(ctx context.Context, repo *git.Repo, commit git.Commit) ([]fileChange, error) {
	if commit.Shallow {
		return nil, nil
	}
	parents := commit.Parents
	if len(parents) == 0 {
		parents = []string{""}
	}
	var common []fileChange
	for i, parent := range parents {
		changes, err := repo.Changes(ctx, parent, commit.Hash)
		if err != nil {
			return nil, err
		}
		var own []fileChange
		for _, change := range changes {
			own = append(own, compare(change))
		}
		if i > 0 {
			own = intersect(common, own)
		}
		common = own
	}
	return common, nil
}

func intersect(first, second []fileChange) (both []fileChange) {
	for _, a := range first {
		i := slices.IndexFunc(second, func(b fileChange) bool { return b.Path == a.Path })
		if i < 0 {
			continue
		}
		a.added = slices.DeleteFunc(a.added, func(line int) bool { return !slices.Contains(second[i].added, line) })
		a.removed = slices.DeleteFunc(a.removed, func(line string) bool { return !slices.Contains(second[i].removed, line) })
		if len(a.added)+len(a.removed) > 0 || a.Opaque {
			both = append(both, a)
		}
	}
	return both
}

// compare finds the lines that a change added and removed. A line that is as often in the file
// as before has only moved, and whoever once wrote it did not write this change.
func compare(change git.Change) fileChange {
	before := trimmedLines(change.Before)
	c := fileChange{Change: change, lines: trimmedLines(change.After)}
	c.times, c.timesBefore = count(c.lines), count(before)
	surplus := count(c.lines)
	for _, line := range before {
		surplus[line]--
	}
	delete(surplus, "")
	for _, d := range lcs.DiffLines(before, c.lines) {
		for _, line := range before[d.Start:d.End] {
			if surplus[line] < 0 {
				surplus[line]++
				c.removed = append(c.removed, line)
			}
		}
		for i := d.ReplStart; i < d.ReplEnd; i++ {
			if surplus[c.lines[i]] > 0 {
				surplus[c.lines[i]]--
				c.added = append(c.added, i)
			}
		}
	}
	return c
}

func trimmedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func count(lines []string) map[string]int {
	times := map[string]int{}
	for _, line := range lines {
		times[line]++
	}
	return times
}

// commonWords are in so many programs that they say nothing of who wrote a line.
const commonWords = "import from package use using include require export default module main name def func fn function class public private static void const let var " +
	"if else elif for while in is not and or try catch except finally end return break continue pass raise throw new async await " +
	"err error e nil null none undefined true false self this int string bool ok usr bin env sh bash python python3 os sys re json fmt strict"

// isDistinctive reports whether a line says enough to tell who wrote it. "return nil, err" doesn't.
func isDistinctive(line string) bool {
	const enough = 8
	size := 0
	for _, word := range strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !shell.OneOf(word, commonWords) {
			size += len(word)
		}
	}
	return size >= enough
}
