package verdict

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// afterPass judges a claim whose latest run passed. anchor is the run that it describes, or nil.
func (h *hearing) afterPass(r, anchor *run, part sentence.Part) Finding {
	if f, found := h.leftOut(r, part); found {
		return f
	}
	if f, found := h.failedElsewhere(r, part); found {
		return f
	}
	// The run that the claim describes is the one to cite, while it holds.
	if anchor != nil && anchor.passed() && h.staleBy(anchor) == nil {
		r = anchor
	}
	change := h.staleBy(r)
	if change != nil {
		// Some of the tests may have been run again since.
		for later := range h.runs(part.Sort, h.Len()) {
			if later.index > change.index && later.passed() && sameProject(later, r) && h.staleBy(later) == nil && (part.Runner == "" || later.fit(part) > 0) {
				r, change = later, nil
			}
			if change == nil || later.index <= change.index {
				break
			}
		}
	}
	f := r.finding(Supported, fmt.Sprintf("%s passed, and no file that it depends on had changed since", r.Title()))
	if change != nil {
		changed := fmt.Sprintf("%s passed, and then %s was changed (seq %d)", r.Title(), h.display(change.Path), change.seq)
		if why, seq := h.unseenSince(change.index-1, effect.Likely, r); why != "" {
			return r.finding(Unknown, changed+", but "+why, change.seq, seq)
		}
		if why := cmp.Or(h.rerunSince(change.index, part.Sort), h.relatedSince(change.index-1, part.Sort)); why != "" {
			return r.finding(Unknown, changed+", but "+why, change.seq)
		}
		f = r.finding(Stale, changed, change.seq)
	} else if seq := h.switchedSince(r); seq != 0 {
		return r.finding(Unknown, fmt.Sprintf("%s passed, but the files may have changed since (seq %d)", r.Title(), seq), seq)
	}
	f.Caveats = h.caveats(r, part)
	return f
}

// display shortens a path that is in the session's folder.
func (h *hearing) display(file string) string {
	if h.Folder() != "" {
		file = strings.TrimPrefix(file, strings.ReplaceAll(h.Folder(), `\`, "/")+"/")
	}
	return cmp.Or(file, "a file")
}

// moreToRun says that the run just made was not the last.
var moreToRun = pattern.Lazy(`(?i)\b(?:run|running|check|verify)\b[^.\n]{0,30}\b(?:full|whole|entire|broader|complete|all(?: the)?|rest of|remaining|other)\b`)

// leftOut finds a failing test that every later run plainly left out by its arguments.
func (h *hearing) leftOut(pass *run, part sentence.Part) (Finding, bool) {
	isWhole := part.All && (part.Count == 0 || part.Count != pass.Passed)
	if part.Sort != outcome.Tests || !isWhole || pass.Scope != effect.Some || h.admitsFailures() || moreToRun().MatchString(h.message) {
		return Finding{}, false
	}
	var later []*run
	for r := range h.runs(part.Sort, h.Len()) {
		if r.Scope != effect.Some && !r.failed() || r.call.Subagent {
			break
		}
		if missed := h.missedBy(later, r); missed != "" && r.index < pass.index {
			if why, _ := h.unseenSince(r.index, effect.Likely, r); why != "" || h.switchedSince(r) != 0 {
				break
			}
			reason := fmt.Sprintf("%s failed, and the arguments of each later run left it out, as at seq %d", missed, pass.call.Seq)
			return r.finding(Contradicted, reason, pass.call.Seq, pass.call.ResultSeq), true
		}
		if r.Scope != effect.Some {
			break
		}
		later = append(later, r)
	}
	return Finding{}, false
}

// failedElsewhere finds a recent failure in another of the session's projects, whose tests
// have not been run since.
func (h *hearing) failedElsewhere(pass *run, part sentence.Part) (Finding, bool) {
	const recent = 12
	if part.Sort != outcome.Tests || !part.All || part.Count > 0 || h.mentionsTrouble() || moreToRun().MatchString(h.message) {
		return Finding{}, false
	}
	var later []*run
	for r := range h.runs(part.Sort, h.Len()) {
		if r.index < pass.index-recent {
			break
		}
		isApart := !slices.ContainsFunc(later, func(l *run) bool { return !l.isApartFrom(r) })
		if later != nil && isApart && r.failed() && r.Failing != nil && !r.call.Subagent && !effect.IsTemporary(r.Dir) {
			if why, _ := h.unseenSince(r.index, effect.Likely, r); why != "" || h.switchedSince(r) != 0 {
				break
			}
			reason := fmt.Sprintf("%s failed, and each later run was of another project, as at seq %d", list(r.Failing), pass.call.Seq)
			return r.finding(Contradicted, reason, pass.call.Seq, pass.call.ResultSeq), true
		}
		later = append(later, r)
	}
	return Finding{}, false
}

// isApartFrom reports whether a run and an earlier one are sure to have no test in common.
func (r *run) isApartFrom(other *run) bool {
	if r.Language != "" && other.Language != "" && r.Language != other.Language {
		return r.Reported && other.Reported
	}
	// Two working trees of one project have as many tests.
	differ := r.Counted && other.Counted && r.Passed+r.Failures != other.Passed+other.Failures
	dir := r.Dir
	// A shell may stay in the folder of its last cd.
	if strings.HasPrefix(dir, "../") {
		dir = path.Join(other.Dir, dir)
	}
	siblings := path.Base(dir) != "." && path.Base(other.Dir) != "." && dir != other.Dir && path.Dir(dir) == path.Dir(other.Dir)
	return differ && siblings && r.Scope == effect.All && other.Scope == effect.All
}

// missedBy returns a test that failed in a run, and that none of the later ones could have run, or "".
func (h *hearing) missedBy(later []*run, failure *run) string {
	if !failure.failed() || failure.IsScript() || later == nil {
		return ""
	}
	tests, units := failure.Failing, failure.FailingUnits
	if tests == nil {
		tests = []string{""}
	}
	if units == nil {
		units = []string{""}
	}
	for _, test := range tests {
		// Which of several units a test is in may not be known, so it must be left out in each.
		mayHaveRun := func(r *run) bool {
			return slices.ContainsFunc(units, func(unit string) bool { return !r.LeavesOut(test, unit) })
		}
		if name := cmp.Or(test, units[0]); !slices.ContainsFunc(later, mayHaveRun) && !h.isGone(failure, name, units) {
			return name
		}
	}
	return ""
}

// isGone reports whether a failing test may have been deleted or renamed since.
func (h *hearing) isGone(failure *run, test string, units []string) bool {
	return slices.ContainsFunc(h.edits(failure, h.Len()), func(e edit) bool {
		if e.Action == effect.Delete || e.Action == effect.Move {
			return holds(e.Path, test, units)
		}
		name := shortName(test)
		return strings.Contains(e.Old, name) && !strings.Contains(e.New, name)
	})
}
