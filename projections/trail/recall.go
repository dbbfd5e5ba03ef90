package trail

import (
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/projections/internal/calls"
	"github.com/ansdb/ansdb/projections/internal/recall"
	"github.com/ansdb/ansdb/projections/internal/stream"
)

// Recall is what a session had been told and had done, at the trail's point. It
// takes in what the session inherited by forking, and its agent's events that
// have no session.
type Recall struct {
	// Instruction, Compaction and Wake are the seqs of the last observation,
	// compaction and wake. Each is 0 if there was none.
	Instruction, Compaction, Wake uint64
	// LastCheck is the last check that was begun and not refused, and
	// LastFinishedCheck the last one that passed or failed. Each may be nil.
	LastCheck, LastFinishedCheck *Call
	// Reads and Edits have the last successful call for each file, newest first.
	Reads, Edits []FileCall
	// Events counts the events, and Later how many more those are than there were
	// at the seq given to [Trail.Recall].
	Events, Later int
}

// FileCall is a call that read or edited a file.
type FileCall struct {
	Path string
	Call *Call
}

// Recall folds a session's events since its last snapshot.
func (t *Trail) Recall(s Stream, laterThan uint64) (Recall, error) {
	state, err := stream.StateOf[*recall.State](t.streams, recall.Projection, s.info)
	if err != nil {
		return Recall{}, err
	}
	r := Recall{Instruction: state.Instruction.Seq, Compaction: state.Compaction.Seq, Wake: state.Wake.Seq, LastFinishedCheck: state.Finished}
	var (
		errs        [5]error
		all, before *recall.Count
	)
	r.LastCheck, errs[0] = state.LastCheck()
	r.Reads, errs[1] = newestFirst(state.Reads)
	r.Edits, errs[2] = newestFirst(state.Edits)
	all, errs[3] = stream.StateOf[*recall.Count](t.streams, recall.Counting, s.info)
	if before = all; laterThan < t.streams.Seq {
		before, errs[4] = stream.StateOf[*recall.Count](t.streams.At(laterThan, t.streams.Valid), recall.Counting, s.info)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return Recall{}, err
	}
	r.Events, r.Later = int(*all), max(int(*all)-int(*before), 0)
	if r.LastCheck != nil && r.LastFinishedCheck != nil && r.LastCheck.Seq == r.LastFinishedCheck.Seq {
		r.LastFinishedCheck = r.LastCheck
	}
	return r, nil
}

func newestFirst(files recall.Files) (uses []FileCall, err error) {
	for _, call := range files {
		uses = append(uses, FileCall{Call: call})
	}
	slices.SortFunc(uses, func(a, b FileCall) int {
		return cmp.Or(b.Call.Time.Compare(a.Call.Time), cmp.Compare(b.Call.Seq, a.Call.Seq))
	})
	for i := range uses {
		request, err := uses[i].Call.Request()
		if err != nil {
			return nil, err
		}
		uses[i] = FileCall{request.Target, calls.Forget(uses[i].Call)}
	}
	return uses, nil
}
