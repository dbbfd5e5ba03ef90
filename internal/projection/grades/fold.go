package grades

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

type version struct{ path, sha256 string }

type move struct {
	Move
	settled, done bool
}

type fold struct {
	skills  map[string]*Skill
	held    []Skill
	trusted map[version]bool
	moves   map[uint64]*move
	rules   []Rule
}

func newFold() *fold {
	return &fold{skills: map[string]*Skill{}, trusted: map[version]bool{}, moves: map[uint64]*move{}}
}

// decode leaves a member of the wrong type zero, since any body can be restored.
func decode[T any](e ledger.Event) (body T) {
	_ = json.Unmarshal(e.Body, &body)
	return body
}

// step returns the skill that the event changed, if any.
func (f *fold) step(e ledger.Event) (changed *Skill) {
	body := rawjson.Value(e.Body)
	switch e.Kind {
	case kind.Grade:
		changed = f.grade(e)
	case kind.WitnessMove:
		m := &move{Move: decode[Move](e)}
		m.Seq, f.moves[e.Seq] = e.Seq, m
	case kind.WitnessMoved:
		intent, _ := body.Get("move").Int()
		changed = f.settle(f.moves[uint64(intent)], body.Get("done").True(), body.Get("note").Text())
	case kind.WitnessTrust:
		v := version{body.Get("path").Text(), body.Get("sha256").Text()}
		f.trusted[v] = true
		if s := f.skills[v.path]; s != nil && s.SHA256 == v.sha256 {
			changed, s.Status = s, Trusted
		}
	case kind.WitnessRule:
		removed, _ := body.Get("removes").Int()
		f.rules = slices.DeleteFunc(f.rules, func(r Rule) bool { return r.Seq == uint64(removed) })
		if rule := decode[Rule](e); rule.Text != "" {
			f.rules = append(f.rules, Rule{rule.Text, rule.Folder, e.Seq})
		}
	}
	if changed != nil {
		changed.Time = e.ValidFrom
	}
	return changed
}

func (f *fold) grade(e ledger.Event) *Skill {
	s := decode[Skill](e)
	// Given text has no file, and must not pass for the skill whose name it takes.
	s.Path = cmp.Or(s.Path, s.Name)
	if s.Path == "" || s.Grade == "" || rawjson.Value(e.Body).Get("given_text").True() {
		return nil
	}
	s.Seq, s.Agent, s.Session, s.Status = e.Seq, cmp.Or(s.Agent, e.Agent), cmp.Or(s.Session, e.Session), cmp.Or(s.Status, Active)
	s.Findings, s.Uses, s.Degraded = append([]Finding{}, s.Findings...), 0, false
	if f.trusted[version{s.Path, s.SHA256}] {
		s.Status = Trusted
	}
	if i := f.holding(s.Quarantine); i >= 0 {
		f.held[i] = s
	}
	f.skills[s.Path] = &s
	return &s
}

func (f *fold) holding(folder string) int {
	return slices.IndexFunc(f.held, func(s Skill) bool { return s.Quarantine == folder })
}

// settle takes a move that was done over one that was given up, in whichever order
// two processes recorded them.
func (f *fold) settle(m *move, done bool, note string) *Skill {
	if m == nil || m.done || f.skills[m.Path] == nil {
		return nil
	}
	s := f.skills[m.Path]
	m.settled, m.done = true, done
	if !done {
		if m.Release || s.Quarantine != "" {
			return nil
		}
		s.Note = note
		return s
	}
	if i := f.holding(m.Quarantine); i >= 0 {
		if m.Release {
			*s = f.held[i]
		}
		f.held = slices.Delete(f.held, i, i+1)
	}
	s.Note = ""
	if m.Release {
		f.trusted[version{m.Path, m.SHA256}] = true
		s.Status, s.Quarantine, s.SHA256 = Trusted, "", m.SHA256
	} else {
		s.Status, s.Quarantine = Quarantined, m.Quarantine
		f.held = append(f.held, *s)
	}
	return s
}

func (f *fold) list() []Skill {
	skills := make([]Skill, 0, len(f.skills))
	for _, s := range f.skills {
		skills = append(skills, *s)
	}
	slices.SortFunc(skills, func(a, b Skill) int {
		return cmp.Or(cmp.Compare(b.Grade, a.Grade), cmp.Compare(b.Score, a.Score), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
	})
	return skills
}
