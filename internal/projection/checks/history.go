// Package checks lists a session's runs of tests, builds, type checkers and linters, and
// keeps the history of calls that a claim is weighed against.
package checks

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// History is a session's calls, with those of its subagents. Loading it reads only the
// index. A call's events are read when it is first asked about, and the first error is kept.
type History struct {
	reader  *trail.Reader
	session trail.Info
	tools   *outcome.Tools
	// entries are in the order in which the calls began.
	entries []*entry
	// told has the prompts and the harness's notices.
	told []*notice
	// Claims has the session's own steps that make any.
	Claims []trail.Step
	// from is the position that it was loaded after. compaction and stray are the first
	// compaction, and the first result that has no call. Their Seq is 0 if there is none.
	from, compaction, stray trail.Position
	folder                  *string
	err                     error
}

// Err returns the first error in reading a call. Any answer given since is worthless.
func (h *History) Err() error { return h.err }

func (h *History) keep(err error) { h.err = cmp.Or(h.err, err) }

// Load reads a session's steps after a position.
func Load(r *trail.Reader, session trail.Info, after trail.Position) (*History, error) {
	tools, err := declaredTools(r)
	if err != nil {
		return nil, err
	}
	h := &History{reader: r, session: session, tools: tools, from: after}
	return h, h.add(r.Context(session, after), false)
}

// AddSubagents takes in the calls of the session's subagents.
func (h *History) AddSubagents() error {
	if h.session.Session == "" {
		return nil
	}
	for info, err := range h.reader.Directory(h.session.Session+"/", false) {
		if err == nil && info.Agent == h.session.Agent && info.LastTime >= h.from.Time {
			err = h.add(h.reader.Own(info, h.from), true)
		}
		if err != nil {
			return err
		}
	}
	slices.SortStableFunc(h.entries, func(a, b *entry) int { return calls.Begun(a.call).Compare(calls.Begun(b.call)) })
	return nil
}

func (h *History) add(steps trail.Steps, subagent bool) error {
	pairs := calls.Pairing{Reader: h.reader}
	for step, err := range steps {
		if err != nil {
			return err
		}
		begun, answered := pairs.Step(step)
		if begun != nil {
			h.entries = append(h.entries, &entry{call: begun, subagent: subagent, own: !subagent && !step.Inherited && !step.Shared})
		}
		switch {
		case subagent:
		case step.Claims && !step.Inherited && !step.Shared:
			h.Claims = append(h.Claims, *step)
		case step.Code == trail.Observation, step.Code == trail.System, step.Code == trail.Message && step.Name == "system":
			h.told = append(h.told, &notice{Position: step.Position, fromHarness: step.Code != trail.Observation})
		case step.Code == trail.Compaction && h.compaction.Seq == 0:
			h.compaction = step.Position
		case step.Code == trail.Result && answered == nil && h.stray.Seq == 0:
			h.stray = step.Position
		}
	}
	return nil
}

// declaredTools reads the settings that describe an agent's own tools. They say what the
// tools are, and so hold for calls of any valid time.
func declaredTools(r *trail.Reader) (*outcome.Tools, error) {
	always := *r
	always.Valid = math.MaxInt64
	steps, err := always.Settings()
	s := settings.Default()
	for _, step := range steps {
		s.Apply(step.Name, json.RawMessage(step.Value))
	}
	if s.Tools.Empty() {
		return nil, err
	}
	return &s.Tools, err
}

// Folder returns the folder in which the session began, or "".
func (h *History) Folder() string {
	if h.folder == nil {
		folder, err := h.reader.Folder(h.session)
		h.keep(err)
		h.folder = &folder
	}
	return *h.folder
}
