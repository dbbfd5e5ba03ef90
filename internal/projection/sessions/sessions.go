// Package sessions says what each session was: its parent, span, project and title, its counts
// of prompts and calls, and what in it needs a look.
package sessions

import (
	"cmp"
	"iter"
	"time"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Session is the state of a session after some of its events.
type Session struct {
	// Parent is the session that started this subagent, or that this one forked from.
	Parent string
	Cwd    string
	// Started is the time of its first event, and Ended that of its last so far.
	Started, Ended time.Time
	// Calls and Failures count its own calls, not those that it inherited.
	Calls, Failures int

	// folder is the first Cwd. The others are the latest that the source gave.
	folder, sourceTitle, branch, model string
	prompts                            int
	// openings has the seqs of its first prompts, and inheritedOpening that of the first that
	// it inherited. They are read only if a title is wanted. 0 is none.
	openings         [openings]uint64
	inheritedOpening uint64
}

// openings is how many of a session's first prompts its title is chosen from.
const openings = 4

// History yields a session's state after each moment at which it had events.
func History(t *streams.Trail, s streams.Stream) iter.Seq2[Session, error] {
	return func(yield func(Session, error) bool) {
		f := fold{pairing: calls.Pairing{Reader: t.Reader}}
		for step, err := range t.Reader.Lineage(s.Info, trail.Start) {
			if err == nil {
				if f.begun && !step.Inherited && step.Time != f.Ended.UnixMicro() && !yield(f.Session, nil) {
					return
				}
				err = f.Step(step)
			}
			if err != nil {
				yield(Session{}, err)
				return
			}
		}
		if f.begun {
			yield(f.Session, nil)
		}
	}
}

var snapshots = trail.Projection{Name: "sessions", Version: 1, New: func(r *trail.Reader) trail.Fold {
	return &fold{pairing: calls.Pairing{Reader: r, Limit: calls.SnapshotLimit}}
}}

// keptChecks is how many calls that ran a check are kept, since the last may have no result to tell.
const keptChecks = 8

type fold struct {
	Session
	pairing           calls.Pairing
	begun, isSubagent bool
	// checks has its last calls that may have run one, and claims counts its events that make any.
	checks []*calls.Call
	claims int
}

// Step implements trail.Fold.
func (f *fold) Step(s *trail.Step) error {
	if s.Code == trail.Config {
		return nil
	}
	if !s.Inherited {
		f.noteOwn(s)
	}
	switch {
	case s.Code == trail.Session:
		return f.noteSession(s)
	case s.Code == trail.Fork && !f.isSubagent:
		f.Parent = s.Name
	case s.Code == trail.Usage:
		f.model = cmp.Or(s.Name, f.model)
	case s.Code == trail.Observation && s.Inherited:
		f.inheritedOpening = cmp.Or(f.inheritedOpening, s.Seq)
	}
	return f.noteCall(s)
}

func (f *fold) noteOwn(s *trail.Step) {
	f.Ended = when.FromMicros(s.Time)
	if !f.begun {
		f.Started, f.begun = f.Ended, true
	}
	if s.Claims {
		f.claims++
	}
	if s.Code != trail.Observation {
		return
	}
	if f.prompts < len(f.openings) {
		f.openings[f.prompts] = s.Seq
	}
	f.prompts++
}

func (f *fold) noteSession(s *trail.Step) error {
	body, err := f.pairing.Reader.Body(s.Seq)
	f.Cwd = cmp.Or(body.Get("cwd").Text(), f.Cwd)
	f.folder = cmp.Or(f.folder, f.Cwd)
	f.sourceTitle = cmp.Or(asTitle(body.Get("title").Text()), f.sourceTitle)
	f.branch = cmp.Or(body.Get("git_branch").Text(), f.branch)
	if parent := body.Get("parent").Text(); parent != "" {
		f.Parent, f.isSubagent = parent, true
	}
	return err
}

func (f *fold) noteCall(s *trail.Step) error {
	begun, answered := f.pairing.Step(s)
	if begun != nil && !calls.Inherited(begun) {
		f.Calls++
	}
	if answered == nil || calls.Inherited(answered) {
		return nil
	}
	result, err := answered.Outcome()
	if result == string(outcome.Failed) {
		f.Failures++
	}
	if calls.Traits(answered).MayHave(effect.HasRuns) {
		f.checks = append(f.checks[max(len(f.checks)+1-keptChecks, 0):], calls.Forget(answered))
	}
	return err
}

// Absorb implements trail.Fold. The events of the agent as a whole are no session's.
func (*fold) Absorb(trail.Fold) bool { return true }

func (f *fold) texts() []*string {
	return []*string{&f.Parent, &f.Cwd, &f.folder, &f.sourceTitle, &f.branch, &f.model}
}

func (f *fold) counts() []*int { return []*int{&f.Calls, &f.Failures, &f.prompts, &f.claims} }

// Append implements trail.Fold.
func (f *fold) Append(w binenc.Writer) binenc.Writer {
	w = w.Bool(f.begun).Bool(f.isSubagent).Int(f.Started.UnixMicro()).Int(f.Ended.UnixMicro()).Uint(f.inheritedOpening)
	for _, text := range f.texts() {
		w = w.Text(*text)
	}
	for _, count := range f.counts() {
		w = w.Int(int64(*count))
	}
	for _, seq := range f.openings {
		w = w.Uint(seq)
	}
	w = w.Len(len(f.checks))
	for _, call := range f.checks {
		w = calls.Append(w, call)
	}
	return f.pairing.Append(w)
}

// Restore implements trail.Fold.
func (f *fold) Restore(r *binenc.Reader) {
	f.begun, f.isSubagent = r.Bool(), r.Bool()
	f.Started, f.Ended, f.inheritedOpening = when.FromMicros(r.Int()), when.FromMicros(r.Int()), r.Uint()
	for _, text := range f.texts() {
		*text = r.Text()
	}
	for _, count := range f.counts() {
		*count = int(r.Int())
	}
	for i := range f.openings {
		f.openings[i] = r.Uint()
	}
	for range r.Len() {
		if call := calls.Read(r, f.pairing.Reader); call != nil {
			f.checks = append(f.checks, call)
		}
	}
	f.pairing.Restore(r)
}
