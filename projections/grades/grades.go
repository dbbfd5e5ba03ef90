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
)

// The statuses of a skill.
const (
	Active      = "active"
	Quarantined = "quarantined"
	Trusted     = "trusted"
)

// Skill is a skill's latest grade, and what has become of it.
type Skill struct {
	Name string `json:"skill"`
	Path string `json:"path"`
	// Grade is A, B, C or D.
	Grade    string    `json:"grade"`
	Score    float64   `json:"score"`
	Status   string    `json:"status"`
	Findings []Finding `json:"findings"`
	// NoTrail says that only its text was graded.
	NoTrail bool `json:"no_trail"`
	// Agent and Session are those of the trail. Check is its last passing check, or 0.
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Check   uint64 `json:"check_seq,omitzero"`
	// SHA256 is that of the text that was graded.
	SHA256 string `json:"sha256"`
	// Quarantine is the folder that it has been moved to, or "".
	Quarantine string `json:"quarantine,omitempty"`
	// Note says why the gate left a D where it is.
	Note string `json:"note,omitempty"`
	// Uses counts sessions. It and Degraded are set by [Reader.WithUses].
	Uses     int  `json:"uses"`
	Degraded bool `json:"degraded"`
	// Seq is the grade's event, and Time that of the last change to the grade or status.
	Seq  uint64    `json:"seq,omitzero"`
	Time time.Time `json:"time,omitzero"`
}

// Finding is one thing that counts against a skill.
type Finding struct {
	Rule   string `json:"rule"`
	Weight int    `json:"weight"`
	Detail string `json:"detail"`
	// Evidence lists the events that show it.
	Evidence []uint64 `json:"evidence"`
}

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
