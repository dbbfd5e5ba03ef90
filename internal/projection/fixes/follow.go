package fixes

import (
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// window is a failure whose error's fix is looked for, up to end.
type window struct {
	trail.Failure
	end trail.Position
}

// fixAfter returns the fix of a failure's error that came soon after it, or nil.
func (s *session) fixAfter(f trail.Failure) (*Fix, error) {
	fixes := map[uint64]*Fix{}
	err := s.findFixes([]trail.Failure{f}, fixes)
	return fixes[f.Seq], err
}

// findFixes puts what fixAfter gives for each failure into fixes, by the failure's seq.
// Failures that are close together share one fold.
func (s *session) findFixes(failures []trail.Failure, fixes map[uint64]*Fix) error {
	slices.SortFunc(failures, func(a, b trail.Failure) int { return a.Compare(b.Position) })
	for len(failures) > 0 {
		near, err := s.nearWindows(failures)
		if err != nil {
			return err
		}
		if err := s.follow(near, fixes); err != nil {
			return err
		}
		failures = failures[len(near):]
	}
	return nil
}

// nearWindows returns the window of the first failure, and of each next one that comes within
// the window before it. The windows overlap, and their steps are read once for all of them.
func (s *session) nearWindows(failures []trail.Failure) ([]window, error) {
	// starts has each failure's place in positions.
	positions, starts := []trail.Position{failures[0].Position}, []int{0}
	for step, err := range s.reader.Own(s.info, failures[0].Position) {
		if err != nil {
			return nil, err
		}
		for len(starts) < len(failures) && failures[len(starts)].Before(step.Position) {
			starts = append(starts, len(positions)-1)
		}
		positions = append(positions, step.Position)
		if len(positions) > starts[len(starts)-1]+passWithin {
			break
		}
	}
	near := make([]window, len(starts))
	for i, start := range starts {
		near[i] = window{failures[i], positions[min(start+passWithin, len(positions)-1)]}
	}
	return near, nil
}

// follow folds once over some failures, which are in order, until each one's error has passed or faded.
func (s *session) follow(failures []window, fixes map[uint64]*Fix) error {
	waiting := map[uint64][]window{}
	for _, f := range failures {
		waiting[f.Error] = append(waiting[f.Error], f)
	}
	for closing, err := range physiology.Closings(s.reader.Through(failures[len(failures)-1].end), s.info, failures[0].Position, isCorrection) {
		if err != nil {
			return err
		}
		if closing.Last == nil || !isPass(closing) && closing.How != physiology.Faded {
			continue
		}
		reply, err := closing.Last.Reply()
		if err != nil {
			return err
		}
		key := trail.Hash(outcome.ErrorKey(reply.Output))
		waiting[key], err = s.settle(waiting[key], closing, fixes)
		if len(waiting[key]) == 0 {
			delete(waiting, key)
		}
		if err != nil || len(waiting) == 0 {
			return err
		}
	}
	return nil
}

// settle gives a closing's fix to the failures of its error that came soon before it. It returns those that come later.
func (s *session) settle(failures []window, closing physiology.Closing, fixes map[uint64]*Fix) (later []window, err error) {
	var seqs []uint64
	for ; len(failures) > 0 && failures[0].Before(closing.At); failures = failures[1:] {
		if !failures[0].end.Before(closing.At) {
			seqs = append(seqs, failures[0].Seq)
		}
	}
	if seqs == nil || !isPass(closing) {
		return failures, nil
	}
	fix, err := s.fixOf(closing)
	for _, seq := range seqs {
		fixes[seq] = fix
	}
	return failures, err
}
