// Package grades folds the witness's events into each skill's grade and status,
// keyed by the skill's path. It never grades: a grade is what its event says.
package grades

import (
	"cmp"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections"
)

// The statuses of a skill.
const (
	Active      = projections.SkillActive
	Quarantined = projections.SkillQuarantined
	Trusted     = projections.SkillTrusted
)

// Skill is the public type.
type Skill = projections.Skill

// Finding is the public type.
type Finding = projections.Finding

// Rule is something that the user has told agents to do, or never to do.
type Rule struct {
	Text string `json:"text"`
	// Folder is that of the work which it binds, or "" for all.
	Folder string `json:"folder,omitempty"`
	Seq    uint64 `json:"seq,omitzero"`
}

// Move is the intent to move a skill's folder to its quarantine, or back.
type Move struct {
	Path       string `json:"path"`
	SHA256     string `json:"sha256"`
	Quarantine string `json:"quarantine"`
	Release    bool   `json:"release"`
	Seq        uint64 `json:"-"`
}

// Reader reads one point of a ledger's history. Like its view, it is not safe for
// concurrent use.
type Reader struct {
	view   *ledger.View
	index  kv.Reader
	seq    uint64
	valid  time.Time
	events []ledger.Event
	state  *fold
	failed map[session]bool
}

// Open folds the witness's events up to seq that had happened by valid. It reads no others.
func Open(view *ledger.View, seq uint64, valid time.Time) (*Reader, error) {
	reader, err := view.Index(Indexer())
	if err != nil {
		return nil, err
	}
	r := &Reader{view: view, index: reader, seq: min(seq, view.Head().Seq), valid: valid, state: newFold(), failed: map[session]bool{}}
	if r.events, err = r.posted(kv.Tag(familyEvents)); err != nil {
		return nil, err
	}
	for _, e := range r.events {
		r.state.step(e)
	}
	return r, nil
}

// posted returns a list's events that count at the reader's point, in a fold's order.
func (r *Reader) posted(term kv.Key) (events []ledger.Event, err error) {
	for seq, err := range index.Seqs(r.index, term, 1, r.seq, false) {
		if err != nil {
			return nil, err
		}
		if e, err := r.view.Event(seq, ledger.Bodies); err != nil {
			return nil, err
		} else if !e.ValidFrom.After(r.valid) {
			events = append(events, e)
		}
	}
	slices.SortStableFunc(events, func(a, b ledger.Event) int { return a.ValidFrom.Compare(b.ValidFrom) })
	return events, nil
}

// Skills lists every skill, the worst first.
func (r *Reader) Skills() []Skill { return r.state.list() }

// History returns each skill as it was at first, and again after each later change.
func (r *Reader) History(first time.Time) []Skill {
	f, events := newFold(), r.events
	for ; len(events) > 0 && !events[0].ValidFrom.After(first); events = events[1:] {
		f.step(events[0])
	}
	history, latest := f.list(), map[string]int{}
	for _, e := range events {
		s := f.step(e)
		if s == nil {
			continue
		} else if i, ok := latest[s.Path]; ok && history[i].Time.Equal(s.Time) {
			history[i] = *s
		} else {
			latest[s.Path], history = len(history), append(history, *s)
		}
	}
	return history
}

// Held lists the versions of skills that are in quarantine, the newest first. A skill
// that has been rewritten since may have several.
func (r *Reader) Held() []Skill {
	held := slices.Clone(r.state.held)
	slices.Reverse(held)
	return held
}

// Trusts reports whether a person has vouched for that text at that path.
func (r *Reader) Trusts(path, sha256 string) bool { return r.state.trusted[version{path, sha256}] }

// Rules lists the user's rules, the oldest first.
func (r *Reader) Rules() []Rule { return append([]Rule{}, r.state.rules...) }

// Unfinished lists the moves whose outcome is not recorded.
func (r *Reader) Unfinished() (moves []Move) {
	for _, m := range r.state.moves {
		if !m.settled {
			moves = append(moves, m.Move)
		}
	}
	slices.SortFunc(moves, func(a, b Move) int { return cmp.Compare(a.Seq, b.Seq) })
	return moves
}
