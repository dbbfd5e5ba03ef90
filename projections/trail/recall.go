package trail

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/outcome"
	"github.com/ansdb/ansdb/projections/internal/stream"
)

// Recall is what a session had been told and had done, at the trail's point. It
// takes in what the session inherited by forking, and its agent's events that
// have no session.
type Recall struct {
	// Instruction is the seq of the last observation, and Compaction that of the
	// last compaction. Each is 0 if there was none.
	Instruction, Compaction uint64
	// LastCheck is the last check that was begun and not refused, and
	// LastFinishedCheck the last one that passed or failed. Each may be nil.
	LastCheck, LastFinishedCheck *Call
	// Reads and Edits have the last successful call for each file, newest first.
	Reads, Edits []FileCall
	// Events counts the events, and Later those after the seq given to [Trail.Recall].
	Events, Later int
}

// FileCall is a call that read or edited a file.
type FileCall struct {
	Path string
	Call *Call
}

// Recall folds a session's events. It reads the body of each of its calls.
func (t *Trail) Recall(s Stream, laterThan uint64) (Recall, error) {
	var (
		recall Recall
		calls  []*Call
	)
	pairs := pairing{trail: t}
	for step, err := range t.streams.Context(s.info) {
		if err != nil {
			return Recall{}, err
		}
		if recall.Events++; step.Seq > laterThan {
			recall.Later++
		}
		if step.Code == stream.Observation {
			recall.Instruction = step.Seq
		} else if step.Code == stream.Compaction {
			recall.Compaction = step.Seq
		} else if begun, _ := pairs.step(step); begun != nil {
			calls = append(calls, begun)
		}
	}
	return recall, recall.review(calls)
}

// review goes through the calls from the newest, so that only the commands after
// the last finished check are parsed.
func (r *Recall) review(calls []*Call) error {
	files := map[outcome.FileUse]map[string]*Call{outcome.ReadsFile: {}, outcome.EditsFile: {}}
	for _, call := range slices.Backward(calls) {
		request, err := call.Request()
		if err != nil {
			return err
		}
		seen, usesFile := files[request.call.File]
		if usesFile && seen[request.Target] == nil {
			err = noteFile(seen, request.Target, call)
		} else if request.call.Shell && r.LastFinishedCheck == nil {
			err = r.noteCheck(call)
		}
		if err != nil {
			return err
		}
	}
	r.Reads, r.Edits = newestFirst(files[outcome.ReadsFile]), newestFirst(files[outcome.EditsFile])
	return nil
}

func noteFile(seen map[string]*Call, path string, call *Call) error {
	result, err := call.Outcome()
	if result == string(outcome.OK) || result == string(outcome.Unknown) {
		seen[path] = call
	}
	return err
}

func (r *Recall) noteCheck(call *Call) error {
	runner, _, err := call.Check()
	if runner == "" {
		return err
	}
	result, err := call.Outcome()
	if r.LastCheck == nil && result != string(outcome.Rejected) {
		r.LastCheck = call
	}
	if result == string(outcome.OK) || result == string(outcome.Failed) {
		r.LastFinishedCheck = call
	}
	return err
}

func newestFirst(files map[string]*Call) (uses []FileCall) {
	for path := range maps.Keys(files) {
		uses = append(uses, FileCall{path, files[path]})
	}
	slices.SortFunc(uses, func(a, b FileCall) int {
		return cmp.Or(b.Call.Time.Compare(a.Call.Time), cmp.Compare(b.Call.Seq, a.Call.Seq))
	})
	return uses
}
