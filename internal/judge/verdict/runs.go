package verdict

import (
	"iter"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/judge/shell"
)

// run is one check of one call, which is at index in the record. It is the nth of that call.
type run struct {
	*effect.Run
	call       Call
	index, nth int
}

func (r *run) is(other *run) bool { return r.index == other.index && r.nth == other.nth }

func (r *run) passed() bool { return r.Outcome == outcome.OK }
func (r *run) failed() bool { return r.Outcome == outcome.Failed }

// finding returns a verdict that rests on the run.
func (r *run) finding(v Verdict, reason string, more ...uint64) Finding {
	evidence := appendNew(appendNew(nil, r.call.Seq, r.call.ResultSeq), more...)
	return Finding{Verdict: v, Reason: reason, Command: r.call.Call.Title(), Summary: r.Summary, Evidence: evidence}
}

// compilers lists the languages whose tests and linters can't pass unless the code builds.
const compilers = "go rust java dotnet swift c"

// asEvidence returns what a call's run shows of a sort of check, or nil.
func asEvidence(call Call, r *effect.Run, sort outcome.Sort) *effect.Run {
	isCompiled := r.Language != "" && shell.OneOf(r.Language, compilers) && !strings.Contains(r.Runner+r.Name, "fmt")
	switch {
	case r.NotRun || r.Baseline:
	case r.Sort == sort:
		return r
	case sort != outcome.Build && sort != outcome.Types:
	// "It compiles" is said of a type check, in TypeScript.
	case r.Outcome == outcome.OK && (isCompiled || sort == outcome.Build && r.Sort == outcome.Types && r.Language == "javascript"):
		return r
	// A test can fail only once it has been compiled.
	case isCompiled && r.Failing != nil && !slices.ContainsFunc(call.Runs, func(other effect.Run) bool { return other.Sort == outcome.Build && other.Failed }):
		compiled := *r
		compiled.Outcome, compiled.Failing, compiled.FailingUnits = outcome.OK, nil, nil
		return &compiled
	}
	return nil
}

// runs yields the runs of a sort in the calls before index, the latest first. It leaves out
// those that never started, and those made on other code than the agent's.
func (h *hearing) runs(sort outcome.Sort, before int) iter.Seq[*run] {
	return func(yield func(*run) bool) {
		for i := before - 1; i >= 0; i-- {
			if !h.Traits(i).MayHave(effect.HasRuns) {
				continue
			}
			call := h.Call(i)
			var own []*run
			for j := len(call.Runs) - 1; j >= 0; j-- {
				if r := asEvidence(call, &call.Runs[j], sort); r != nil {
					own = append(own, &run{r, call, i, j})
				}
			}
			if own == nil || own[0].failed() && h.whileStashed(i) {
				continue
			}
			for _, r := range failuresFirst(own, sort) {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// failuresFirst orders one call's runs, which come with the latest first. They were made
// together, so a failure has the last word unless the same command was run again.
func failuresFirst(runs []*run, sort outcome.Sort) []*run {
	rank := func(r *run) int {
		again := r.isRepeated() && slices.ContainsFunc(runs[:slices.Index(runs, r)], func(later *run) bool { return sameCommand(later, r) && later.Runner == r.Runner })
		switch {
		case r.failed() && !again:
			return 0
		case r.Sort == sort && r.Reported:
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(runs), func(a, b *run) int { return rank(a) - rank(b) })
}

// isRepeated reports whether a later report of the run's command takes its place. That of a
// task or a loop is of another part, such as one of tox's environments, unless the call asks twice.
func (r *run) isRepeated() bool {
	if !r.MayHideOthers() && !r.Command.Looped {
		return true
	}
	times := 0
	for _, c := range r.call.Call.Commands() {
		if slices.Equal(c.Args, r.Command.Args) {
			times++
		}
	}
	return times > 1
}

// whileStashed reports whether the next change after a call brings stashed changes back.
func (h *hearing) whileStashed(index int) bool {
	for i := index + 1; i < h.Len(); i++ {
		if h.Traits(i).MayHave(effect.HasChanges) && h.Call(i).Traits()&effect.HasChanges != 0 {
			return h.Call(i).Tree == effect.TreeUnstashed
		}
	}
	return false
}

func sameCommand(a, b *run) bool {
	return slices.Equal(a.Command.Args, b.Command.Args) && a.Dir == b.Dir
}

// sameProject reports whether nothing shows two runs to be of different languages or folders.
func sameProject(a, b *run) bool {
	return (a.Language == "" || b.Language == "" || a.Language == b.Language) && (a.Dir == "" || b.Dir == "" || a.Dir == b.Dir)
}

// mayInclude reports whether a run may have taken in all that another did.
func (r *run) mayInclude(other *run) bool {
	if sameCommand(r, other) {
		return true
	} else if !sameProject(r, other) || r.Sort == outcome.Lint && r.Runner != other.Runner && r.Reported && other.Reported {
		return false
	}
	covered := func(picked string) bool {
		return slices.ContainsFunc(r.Paths, func(own string) bool { return strings.HasPrefix(picked, own) })
	}
	return r.Scope != effect.Some || r.Filter == "" && other.Paths != nil && !slices.ContainsFunc(other.Paths, func(p string) bool { return !covered(p) })
}

// mentions reports whether any of the texts has one of the names, in any case.
func mentions(names []string, texts ...[]string) bool {
	for _, name := range names {
		name = strings.ToLower(name)
		for _, text := range slices.Concat(texts...) {
			if strings.Contains(strings.ToLower(text), name) {
				return true
			}
		}
	}
	return false
}

// fit scores how well a run matches what a claim says of it. 0 is no match.
func (r *run) fit(part sentence.Part) (score int) {
	if n := part.Count; n > 0 && (r.Passed == n || r.Passed+r.Failures == n || r.Passed+r.Skipped == n || len(r.Passing) == n) {
		score += 4
	}
	if mentions(part.Names, r.Command.Args, r.Asked, []string{r.Dir[strings.LastIndexByte(r.Dir, '/')+1:]}) {
		score += 2
	} else if mentions(part.Names, r.Passing, r.Failing, r.PassingUnits, r.FailingUnits) {
		score++
	}
	if part.Runner != "" && mentions([]string{part.Runner}, []string{r.Runner, r.Name, strings.Join(r.Command.Args, " ")}) {
		score += 2
	}
	return score
}

// anchor returns the run that a claim's count, runner or names point to, or nil.
func (h *hearing) anchor(part sentence.Part) (best *run) {
	if part.Count == 0 && part.Runner == "" && part.Names == nil {
		return nil
	}
	const furthest = 24
	bestFit, seen := 0, 0
	for r := range h.runs(part.Sort, h.Len()) {
		if fit := r.fit(part); fit > bestFit {
			best, bestFit = r, fit
		}
		seen++
		if seen == furthest {
			break
		}
	}
	return best
}

// edit is a change to a file, with its call.
type edit struct {
	effect.Change
	seq   uint64
	index int
}

// edits returns the changes after a run began, up to the call at last. Those in that call
// count only if they came before its runs. An edit that a later one undid is left out.
func (h *hearing) edits(r *run, last int) (edits []edit) {
	for i := r.index; i <= min(last, h.Len()-1); i++ {
		if !h.Traits(i).MayHave(effect.HasChanges) {
			continue
		}
		call := h.Call(i)
		for _, c := range call.Changes {
			if i == r.index && !c.AfterRuns || i == last && c.AfterRuns {
				continue
			}
			undone := slices.IndexFunc(edits, func(e edit) bool { return undoes(c, e.Change) })
			if undone >= 0 {
				edits = slices.Delete(edits, undone, undone+1)
			} else {
				edits = append(edits, edit{c, call.Seq, i})
			}
		}
	}
	return edits
}

func undoes(later, earlier effect.Change) bool {
	swapped := later.Action == effect.Edit && earlier.Action == effect.Edit && later.Old == earlier.New && later.New == earlier.Old && later.Old != later.New
	return later.Path == earlier.Path && (swapped || later.Action == effect.Delete && earlier.Action == effect.Write)
}

// staleBy returns the latest change that the run could depend on, or nil.
func (h *hearing) staleBy(r *run) *edit {
	for _, e := range slices.Backward(h.edits(r, h.Len())) {
		switch {
		case !r.DependsOn(e.Path, h.Folder()):
		// A file that the session both made and deleted was scratch.
		case e.Action == effect.Delete && h.hadChanged(e, effect.Write):
		// Putting back a file that only a formatter had touched is no edit.
		case e.Action == effect.Revert && !h.hadChanged(e, effect.Edit, effect.Write, effect.Script):
		default:
			return &e
		}
	}
	return nil
}

// hadChanged reports whether the session had done one of those things to an edit's file.
func (h *hearing) hadChanged(e edit, actions ...effect.Action) bool {
	file := shell.Resolve(h.Folder(), e.Path)
	for i := e.index; i >= 0; i-- {
		if h.Traits(i).MayHave(effect.HasChanges) && slices.ContainsFunc(h.Call(i).Changes, func(c effect.Change) bool {
			return slices.Contains(actions, c.Action) && shell.Resolve(h.Folder(), c.Path) == file
		}) {
			return true
		}
	}
	return false
}
