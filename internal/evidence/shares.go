package evidence

import (
	"context"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/sys/git"
)

// share is the part of a commit that one family wrote.
type share struct {
	Lines
	edits []trail.Position
}

// workplace is a family, and a folder in which it may have had the project.
type workplace struct {
	*family
	root string
}

// grounds are the reasons to think that a workplace's edits are those of a commit.
type grounds struct {
	// distinctive says that it wrote something that is no coincidence.
	distinctive bool
	// shared has the distinctive lines that its files and the commit's have in common.
	shared map[string]bool
}

// changedLine is an added line of a file, by its position in lines, or a removed one, by its position in removed.
type changedLine struct {
	file, line int
	isRemoved  bool
}

// credit says that an edit explains a changed line.
type credit struct {
	changedLine
	place workplace
	edit  trail.Position
}

// tracer finds the edits behind one commit's lines.
type tracer struct {
	*attributor
	finder *files.Finder
	tree   tree
	// before is the end of the commit's second. An edit that began later is never credited.
	before  time.Time
	credits []credit
	grounds map[workplace]*grounds
}

// sharesOf gives each changed line to the latest edit that explains it, of those made in this project.
func (a *attributor) sharesOf(ctx context.Context, commit git.Commit, changes []fileChange) (map[*family]*share, error) {
	// A call that edits and commits has its result after the commit.
	const longestCall = time.Hour
	paths, err := a.repo.Files(ctx, commit.Hash)
	if err != nil {
		return nil, err
	}
	t := &tracer{attributor: a, tree: tree{}, before: commit.Committed.Add(time.Second), grounds: map[workplace]*grounds{}}
	t.finder = files.NewFinder(a.trail.Reader.At(a.trail.Reader.Seq, t.before.Add(longestCall).UnixMicro()))
	for _, path := range slices.Concat(paths, a.present) {
		t.tree[path] = true
	}
	for _, change := range changes {
		t.tree[change.OldPath] = true
	}
	for i := range changes {
		if err := t.traceFile(i, &changes[i]); err != nil {
			return nil, err
		}
	}
	accepted := map[workplace]bool{}
	for place, g := range t.grounds {
		accepted[place] = t.accepts(ctx, commit, place, g)
	}
	slices.SortStableFunc(t.credits, func(a, b credit) int { return b.edit.Compare(a.edit) })
	shares, taken := map[*family]*share{}, map[changedLine]bool{}
	for _, c := range t.credits {
		if !accepted[c.place] || taken[c.changedLine] {
			continue
		}
		taken[c.changedLine] = true
		if shares[c.place.family] == nil {
			shares[c.place.family] = &share{}
		}
		s := shares[c.place.family]
		s.edits = append(s.edits, c.edit)
		if c.isRemoved {
			s.Removed++
		} else {
			s.Added++
		}
	}
	return shares, nil
}

// accepts reports whether a workplace wrote some of the commit. A folder that is not known to be
// this project's must look like it, in its files' names and in their text.
func (t *tracer) accepts(ctx context.Context, commit git.Commit, place workplace, g *grounds) bool {
	const enoughShared = 3
	switch {
	case place.maker(commit) != nil:
		return true
	case !g.distinctive:
		return false
	case t.isOwn(place.root):
		return true
	}
	isAlike := len(g.shared) >= enoughShared || place.root == "" || t.hasName(place.root)
	return isAlike && t.tree.fits(place.family, place.root, t.before.UnixMicro()) && !t.isUnrelated(ctx, place.root)
}

func (t *tracer) traceFile(index int, change *fileChange) error {
	if len(change.added)+len(change.removed) == 0 {
		return nil
	}
	for _, file := range slices.Compact([]string{change.Path, change.OldPath}) {
		paths, err := t.finder.Paths(file)
		if err != nil {
			return err
		}
		for _, recorded := range paths {
			root := rootOf(recorded, file)
			if !t.isOwn(root) && t.tree.hasLonger(recorded, file) {
				continue
			}
			authors, err := t.finder.Authors(recorded, change.After, t.before)
			if err == nil && (authors.Resembles || t.isOwn(root)) {
				err = t.addCredits(index, change, root, &authors)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tracer) addCredits(index int, change *fileChange, root string, authors *files.Authorship) error {
	involved := map[*grounds]bool{}
	add := func(line changedLine, edit *files.Edit, distinctive bool) error {
		if edit == nil {
			return nil
		}
		f, err := t.familyOf(edit.Agent, edit.Session)
		place := workplace{f, root}
		if t.grounds[place] == nil {
			t.grounds[place] = &grounds{shared: map[string]bool{}}
		}
		g := t.grounds[place]
		g.distinctive, involved[g] = g.distinctive || distinctive, true
		t.credits = append(t.credits, credit{line, place, positionOf(&edit.Use)})
		return err
	}
	for _, i := range change.added {
		edit, line := authors.Wrote[i], change.lines[i]
		if err := add(changedLine{index, i, false}, edit, change.timesBefore[line] == 0 && isDistinctive(line) || t.isOwn(root) && isWhole(edit, change)); err != nil {
			return err
		}
	}
	for i, line := range change.removed {
		edit, distinctive := authors.Removed[line], change.times[line] == 0 && isDistinctive(line)
		if change.Deleted && authors.Deleted != nil {
			edit, distinctive = authors.Deleted, true
		}
		if err := add(changedLine{index, i, true}, edit, distinctive); err != nil {
			return err
		}
	}
	for _, line := range trimmedLines(authors.Known) {
		if change.times[line] > 0 && isDistinctive(line) {
			for g := range involved {
				g.shared[line] = true
			}
		}
	}
	return nil
}

// isWhole reports whether an edit left a file just as the commit has it, which tells however short its lines are.
func isWhole(edit *files.Edit, change *fileChange) bool {
	return edit != nil && edit.After != nil && *edit.After == change.After
}
