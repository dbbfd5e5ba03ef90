package recall

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Folds: []trail.Projection{Projection, Counting}}

// Recall is what a session had been told and had done, at the trail's point. It
// takes in what the session inherited by forking, and its agent's events that
// have no session.
type Recall struct {
	// Instruction, Compaction and Wake are the seqs of the last observation,
	// compaction and wake. Each is 0 if there was none.
	Instruction, Compaction, Wake uint64
	// LastCheck is the last check that was begun and not refused, and
	// LastFinishedCheck the last one that passed or failed. Each may be nil.
	LastCheck, LastFinishedCheck *calls.Call
	// Reads and Edits have the last successful call for each file, newest first.
	Reads, Edits []FileCall
	// Events counts the events, and Later how many more those are than there were
	// at the seq given to [Of].
	Events, Later int
}

// FileCall is a call that read or edited a file.
type FileCall struct {
	Path string
	Call *calls.Call
}

// Of folds a session's events since its last snapshot.
func Of(t *streams.Trail, s streams.Stream, laterThan uint64) (Recall, error) {
	state, err := trail.StateOf[*State](t.Reader, Projection, s.Info)
	if err != nil {
		return Recall{}, err
	}
	var (
		r           Recall
		errs        [3]error
		all, before *Count
	)
	r, errs[0] = recallOf(state, state.Reads, state.Edits)
	all, errs[1] = trail.StateOf[*Count](t.Reader, Counting, s.Info)
	if before = all; laterThan < t.Reader.Seq {
		before, errs[2] = trail.StateOf[*Count](t.Reader.At(laterThan, t.Reader.Valid), Counting, s.Info)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return Recall{}, err
	}
	r.Events, r.Later = int(*all), max(int(*all)-int(*before), 0)
	return r, nil
}

// At yields a session's recall at each of some moments, which are in order, in
// one pass. Reads and Edits have only the files whose last call has changed since the
// moment before, and no events are counted. What the session has inherited by the
// trail's point counts at every moment. A recall is valid only until the next.
func At(t *streams.Trail, s streams.Stream, moments []time.Time) iter.Seq2[Recall, error] {
	return func(yield func(Recall, error) bool) {
		state, _ := Projection.New(t.Reader).(*State)
		reads, edits, left := Files{}, Files{}, moments
		state.OnFile = func(path uint64, call *calls.Call, edit bool) {
			if edit {
				edits[path] = call
			} else {
				reads[path] = call
			}
		}
		showBefore := func(limit int64) (more bool) {
			for ; len(left) > 0 && left[0].UnixMicro() < limit; left = left[1:] {
				r, err := recallOf(state, reads, edits)
				if reads, edits = (Files{}), (Files{}); !yield(r, err) || err != nil {
					return false
				}
			}
			return len(left) > 0
		}
		for step, err := range t.Reader.Context(s.Info, trail.Start) {
			if err == nil && !showBefore(step.Time) {
				return
			} else if err == nil {
				err = state.Step(step)
			}
			if err != nil {
				yield(Recall{}, err)
				return
			}
		}
		showBefore(math.MaxInt64)
	}
}

func recallOf(state *State, reads, edits Files) (Recall, error) {
	r := Recall{Instruction: state.Instruction.Seq, Compaction: state.Compaction.Seq, Wake: state.Wake.Seq, LastFinishedCheck: state.Finished}
	var errs [3]error
	r.LastCheck, errs[0] = state.LastCheck()
	r.Reads, errs[1] = newestFirst(reads)
	r.Edits, errs[2] = newestFirst(edits)
	if r.LastCheck != nil && r.LastFinishedCheck != nil && r.LastCheck.Seq == r.LastFinishedCheck.Seq {
		r.LastFinishedCheck = r.LastCheck
	}
	return r, cmp.Or(errs[:]...)
}

func newestFirst(files Files) (uses []FileCall, err error) {
	newest := slices.SortedFunc(maps.Values(files), func(a, b *calls.Call) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Seq, a.Seq))
	})
	for _, call := range slices.CompactFunc(newest, func(a, b *calls.Call) bool { return a.Seq == b.Seq }) {
		request, err := call.Request()
		if err != nil {
			return nil, err
		}
		// A patch may change several files, of which a later call has changed some again.
		for _, path := range calls.Acts(request).Files() {
			if last := files[trail.Hash(path)]; last != nil && last.Seq == call.Seq {
				uses = append(uses, FileCall{path, calls.Forget(call)})
			}
		}
	}
	return uses, nil
}
