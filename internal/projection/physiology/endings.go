package physiology

import (
	"iter"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Sidestepped is no closure of the fold's. It says that a corrected command succeeded soon
// after a lesion's last failure, which leaves the lesion to fade.
const Sidestepped Closure = "sidestepped"

// correctedWithin is how many results after a failure its correction may come.
const correctedWithin = 3

// Closing is an Ending with the place of the step that brought it.
type Closing struct {
	Ending
	At trail.Position
}

// IsCorrection reports whether a command that succeeded is one that failed with some output, put right.
type IsCorrection func(failed, output, succeeded string) bool

// Closings yields the lesions that a session's own steps closed or sidestepped after a position.
// It costs a seek and a short tail, and then only the steps that are read. An error is the last thing that it yields.
func Closings(r *trail.Reader, session trail.Info, after trail.Position, isCorrection IsCorrection) iter.Seq2[Closing, error] {
	return func(yield func(Closing, error) bool) {
		state, err := trail.StateOf[*State](r.Through(after), Projection, session)
		if err != nil {
			yield(Closing{}, err)
			return
		}
		w := &closingWatch{state: state, recent: slices.Collect(maps.Keys(state.lesions.byID)), isCorrection: isCorrection, sidestepped: map[uint64]bool{}}
		state.onChange = func(id ID) { w.recent = append(w.recent, id) }
		state.OnClose = func(e Ending) { w.endings = append(w.endings, e) }
		state.onAnswer = func(e *Ended) { w.answered = e }
		for step, err := range r.Context(session, after) {
			if err == nil {
				err = w.step(step)
			}
			if err != nil {
				yield(Closing{}, err)
				return
			}
			for _, e := range w.endings {
				if !step.Inherited && !step.Shared && !yield(Closing{e, step.Position}, nil) {
					return
				}
			}
		}
	}
}

// closingWatch folds a state, and keeps what its last step brought.
type closingWatch struct {
	state        *State
	isCorrection IsCorrection
	endings      []Ending
	answered     *Ended
	// recent has the lesions that may have changed in the last few results.
	recent []ID
	// sidestepped has the results of the failures that have been corrected.
	sidestepped map[uint64]bool
}

func (w *closingWatch) step(step *trail.Step) error {
	w.endings, w.answered = nil, nil
	err := w.state.Step(step)
	if err != nil || w.answered == nil || w.answered.Outcome != outcome.OK || !w.answered.acts.Shell {
		return err
	}
	w.recent = slices.DeleteFunc(w.recent, func(id ID) bool {
		l := w.state.lesions.get(id)
		return l == nil || w.state.results-l.results > correctedWithin
	})
	for _, l := range w.state.lesions.among(w.recent) {
		if l.Last == nil || l.Loop != "" || l.Failing.Len() > 0 || w.sidestepped[l.Last.ResultSeq] {
			continue
		}
		failure, err := Examine(l.Last)
		if err != nil {
			return err
		}
		if failure.acts.Shell && w.isCorrection(failure.acts.Target, failure.Output, w.answered.acts.Target) {
			w.sidestepped[l.Last.ResultSeq] = true
			w.endings = append(w.endings, Ending{Lesion: l.ID.String(), How: Sidestepped, Proof: step.Seq, Last: l.Last})
		}
	}
	return nil
}
