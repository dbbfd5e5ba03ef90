package recall

import (
	"cmp"
	"math"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/spec"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Spec registers the projection.
var Spec = spec.Projection{ReadFrom: spec.Trail, Folds: []trail.Projection{Projection, Counting}, Knew: knewPart}

// memory follows a session's State, and keeps the fields of an answer that come from
// it. It reads an event only when that becomes the last of its sort.
type memory struct {
	*knew.Span
	state   *State
	session *files.Session
	// steps are those that are yet to be folded.
	steps        []trail.Step
	read, edited fileList
	// last and finished are the checks that were described most recently.
	last, finished describedCheck
}

// knewPart gives what the session had been told and had done. That takes in what it
// inherited by forking, and its agent's events that have no session.
func knewPart(s *knew.Span) (knew.Update, error) {
	first := s.First.UnixMicro()
	state, err := trail.StateOf[*State](s.Trail.At(s.Seq, first), Projection, s.Stream.Info)
	if err != nil {
		return nil, err
	}
	// A session's folder is the same at every moment, whenever it was recorded.
	always, err := trail.Open(s.View, s.Seq, when.Max)
	if err != nil {
		return nil, err
	}
	m := &memory{Span: s, state: state, session: files.Open(always, s.Stream.Info), read: newFileList(state.Reads), edited: newFileList(state.Edits)}
	if s.Instant() {
		return m.update, nil
	}
	state.OnFile = func(file File, edits bool) {
		if edits {
			m.edited.changed[file.name] = file
		} else {
			m.read.changed[file.name] = file
		}
	}
	for step, err := range s.Trail.Context(s.Stream.Info, trail.Position{Time: first, Seq: math.MaxUint64}) {
		if err != nil {
			return nil, err
		}
		m.steps = append(m.steps, *step)
	}
	return m.update, nil
}

func (m *memory) update(a *knew.Answer, at time.Time) error {
	for ; len(m.steps) > 0 && m.steps[0].Time <= at.UnixMicro(); m.steps = m.steps[1:] {
		if err := m.state.Step(&m.steps[0]); err != nil {
			return err
		}
	}
	return cmp.Or(m.updateLasts(a), m.updateChecks(a), m.updateFiles(a), m.updateChanges(a), m.updateCounts(a))
}

func (m *memory) updateLasts(a *knew.Answer) error {
	if seq := m.state.Instruction.Seq; seq != 0 && (a.Instruction == nil || a.Instruction.Seq != seq) {
		citation, body, err := m.Cite(seq)
		if err != nil {
			return err
		}
		a.Instruction = &knew.Instruction{Text: body.Get("text").Display(), Citation: citation}
	}
	if seq := m.state.Compaction.Seq; seq != 0 && (a.LastCompaction == nil || a.LastCompaction.Seq != seq) {
		citation, body, err := m.Cite(seq)
		if err != nil {
			return err
		}
		a.LastCompaction = &knew.Compaction{Trigger: body.Get("trigger").Display(), Citation: citation}
	}
	if seq := m.state.Wake.Seq; seq != 0 && (a.LastWake == nil || a.LastWake.Seq != seq) {
		citation, body, err := m.Cite(seq)
		if err != nil {
			return err
		}
		a.LastWake = &knew.Wake{Trigger: body.Get("trigger").Display(), Mode: body.Get("mode").Display(), Citation: citation}
	}
	return nil
}

// updateFiles needs the answer's last check.
func (m *memory) updateFiles(a *knew.Answer) error {
	folder, err := m.session.Folder()
	if err := cmp.Or(err, m.read.update(m.session, m.Zone), m.edited.update(m.session, m.Zone)); err != nil {
		return err
	}
	since := 0
	if a.LastCheck != nil {
		since = m.edited.newerThan(a.LastCheck.Position())
	}
	a.Files = knew.Files{
		Read: m.read.paths, Edited: m.edited.paths, EditedSinceCheck: m.edited.paths[:since],
		LastRead: m.read.last, LastEdit: m.edited.last, Folder: folder, Lines: m.read.lines,
	}
	return nil
}

// updateChanges finds the files that another session has changed since they were last read.
func (m *memory) updateChanges(a *knew.Answer) error {
	// Each file costs a seek.
	const mostFiles = 50
	if !m.Counts {
		return nil
	}
	finder := files.NewFinder(m.Trail)
	for _, read := range m.read.order[:min(len(m.read.order), mostFiles)] {
		change, err := finder.ChangedElsewhere(read.file, m.Stream.Info, read.uses[0].Position, m.edited.lastOf(read.file))
		if err != nil {
			return err
		} else if change == nil {
			continue
		}
		citation, _, err := m.Cite(change.Seq)
		if err != nil {
			return err
		}
		a.Files.ChangedElsewhere = append(a.Files.ChangedElsewhere, knew.Change{Path: read.path, Agent: change.Agent, Session: change.Session, Citation: citation})
	}
	return nil
}

func (m *memory) updateCounts(a *knew.Answer) error {
	if !m.Counts {
		return nil
	}
	all, err := trail.StateOf[*Count](m.Trail, Counting, m.Stream.Info)
	if err != nil {
		return err
	}
	a.Events = int(*all)
	if m.Recorded >= m.Trail.Seq {
		return nil
	}
	before, err := trail.StateOf[*Count](m.Trail.At(m.Recorded, m.Trail.Valid), Counting, m.Stream.Info)
	if err != nil {
		return err
	}
	a.RecordedLater = max(a.Events-int(*before), 0)
	return nil
}
