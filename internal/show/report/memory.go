package report

import (
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/recall"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query"
)

// memory keeps the parts of an answer that come from the session's recall. It reads
// an event only when that becomes the last of its sort, and keeps the first error.
type memory struct {
	*builder
	k *query.Knowledge
	// read and edited have the citations of the answer's lists of files, in their order.
	read, edited []query.Citation
	// checks has the last two that were described, by their state.
	checks [2]describedCheck
	err    error
}

type checkState struct {
	call, result uint64
	outcome      string
}

type describedCheck struct {
	checkState
	check *query.Check
}

func newMemory(b *builder, k *query.Knowledge) *memory {
	k.Files = query.Files{Read: []string{}, Edited: []string{}, LastRead: map[string]query.Citation{}, LastEdit: map[string]query.Citation{}}
	return &memory{builder: b, k: k}
}

func (m *memory) update(r recall.Recall) error {
	k := m.k
	if r.Instruction != 0 && (k.Instruction == nil || k.Instruction.Seq != r.Instruction) {
		citation, body := m.cite(r.Instruction)
		k.Instruction = &query.Instruction{Text: body.Get("text").Display(), Citation: citation}
	}
	if r.Compaction != 0 && (k.LastCompaction == nil || k.LastCompaction.Seq != r.Compaction) {
		citation, body := m.cite(r.Compaction)
		k.LastCompaction = &query.Compaction{Trigger: body.Get("trigger").Display(), Citation: citation}
	}
	if r.Wake != 0 && (k.LastWake == nil || k.LastWake.Seq != r.Wake) {
		citation, body := m.cite(r.Wake)
		k.LastWake = &query.Wake{Trigger: body.Get("trigger").Display(), Mode: body.Get("mode").Display(), Citation: citation}
	}
	if k.LastCheck, k.LastFinishedCheck = m.check(r.LastCheck, &m.checks[0]), nil; r.LastFinishedCheck != r.LastCheck {
		k.LastFinishedCheck = m.check(r.LastFinishedCheck, &m.checks[1])
	}
	files := &k.Files
	m.touch(r.Reads, &files.Read, &m.read, files.LastRead)
	m.touch(r.Edits, &files.Edited, &m.edited, files.LastEdit)
	since := 0
	if k.LastCheck != nil {
		since, _ = slices.BinarySearchFunc(m.edited, k.LastCheck.Citation, newerFirst)
	}
	files.EditedSinceCheck = files.Edited[:since]
	return m.err
}

func newerFirst(a, b query.Citation) int {
	return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Seq, a.Seq))
}

// touch moves files to their new places in a list.
func (m *memory) touch(uses []recall.FileCall, paths *[]string, order *[]query.Citation, last map[string]query.Citation) {
	for _, use := range slices.Backward(uses) {
		if old, listed := last[use.Path]; listed {
			// One call can have touched several files.
			i, _ := slices.BinarySearchFunc(*order, old, newerFirst)
			i += slices.Index((*paths)[i:], use.Path)
			*paths, *order = slices.Delete(*paths, i, i+1), slices.Delete(*order, i, i+1)
		}
		citation, _ := m.cite(use.Call.Seq)
		if m.err != nil {
			return
		}
		i, _ := slices.BinarySearchFunc(*order, citation, newerFirst)
		*paths, *order, last[use.Path] = slices.Insert(*paths, i, use.Path), slices.Insert(*order, i, citation), citation
	}
}

func (m *memory) check(call *calls.Call, held *describedCheck) *query.Check {
	if call == nil {
		return nil
	}
	ended, err := call.Outcome()
	state := checkState{call.Seq, call.ResultSeq, ended}
	if m.keep(err); state == held.checkState {
		return held.check
	}
	request, err := call.Request()
	m.keep(err)
	check := &query.Check{Command: request.Target}
	check.Runner, check.Summary, err = call.Check()
	m.keep(err)
	check.Outcome, err = call.CheckOutcome()
	m.keep(err)
	if check.Citation, _ = m.cite(call.Seq); call.ResultSeq != 0 {
		result, _ := m.cite(call.ResultSeq)
		check.Result = &result
	}
	*held = describedCheck{state, check}
	return check
}

func (m *memory) cite(seq uint64) (query.Citation, rawjson.Value) {
	e, err := m.view.Event(seq, ledger.Bodies)
	m.keep(err)
	body := rawjson.Value(e.Body)
	return query.Citation{Seq: seq, Time: m.local(e.ValidFrom), Source: body.Get("source").Display()}, body
}

func (m *memory) keep(err error) { m.err = cmp.Or(m.err, err) }
