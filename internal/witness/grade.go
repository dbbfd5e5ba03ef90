package witness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Request asks for a grade.
type Request struct {
	// Skill is the path of a SKILL.md or its folder, or the name of a graded skill.
	// Text is graded instead if that is "".
	Skill, Text string
	// Session is a prefix. Without one, the trail is that of the skill's last save,
	// by Agent if that is given.
	Agent, Session string
	// RuleFiles, such as CLAUDE.md, bind work under their folders, for this grade only.
	RuleFiles []string
	// Gate lets a D be quarantined, if the mode says so. Without it no file is moved.
	Gate bool
}

// subject is what is graded. Given text has no path.
type subject struct{ path, quarantine, text string }

// basis is the trail that it is graded against, which is none without a session.
type basis struct {
	session *session
	save    *save
	// end is how many of the session's calls may have run its scripts.
	end int
}

// Grade grades a skill, and records the grade.
func Grade(ctx context.Context, db *ansdb.DB, r Request) (none grades.Skill, err error) {
	begin := open
	if r.Gate {
		begin = openReconciled
	}
	w, err := begin(ctx, db)
	if err != nil {
		return none, err
	}
	sub, err := w.subjectOf(r)
	if err != nil {
		return none, err
	}
	rules, err := ReadRules(r.RuleFiles...)
	if err != nil {
		return none, err
	}
	b, err := w.basisOf(sub, r)
	if err != nil {
		return none, err
	}
	skill, err := w.judge(sub, b, rules)
	if err != nil {
		return none, err
	} else if skill, err = w.record(skill, "", r.Gate); err != nil || skill.Path == "" {
		return skill, err
	}
	return w.grades.WithUses(skill, w.view.Now())
}

func (w *witness) subjectOf(r Request) (sub subject, err error) {
	switch {
	case (r.Skill == "") == (strings.TrimSpace(r.Text) == ""):
		return sub, errors.New("give either a skill, by its path or its name, or some text to grade")
	case len(r.Text) > maxText:
		return sub, errTooLong
	case r.Skill == "":
		return subject{text: normalize(r.Text)}, nil
	}
	file, err := filepath.Abs(r.Skill)
	if err != nil {
		return sub, err
	} else if !skillfile.Is(file) {
		file = filepath.Join(file, skillfile.Name)
	}
	if _, err := os.Stat(file); err == nil {
		sub = w.subjectAt(file)
	} else if s, findErr := w.find(r.Skill); findErr == nil {
		sub, file = subject{path: s.Path, quarantine: s.Quarantine}, fileOf(s)
	} else if strings.ContainsAny(r.Skill, `/\.`) {
		return sub, fmt.Errorf("there is no skill at %s: give a %s, or its folder", r.Skill, skillfile.Name)
	} else {
		return sub, findErr
	}
	if sub.text, err = readSkill(file); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is not there to be graded again: witness show has its last grade", file)
	}
	return sub, err
}

// subjectAt gives a file the path that it is already known by, which for one in
// quarantine is where it came from.
func (w *witness) subjectAt(file string) subject {
	if info, err := os.Stat(filepath.Dir(file)); err == nil {
		for _, s := range slices.Concat(w.grades.Held(), w.grades.Skills()) {
			if known, err := os.Stat(filepath.Dir(fileOf(s))); err == nil && filepath.IsAbs(s.Path) && os.SameFile(info, known) {
				return subject{path: s.Path, quarantine: s.Quarantine}
			}
		}
	}
	return subject{path: file}
}

func (w *witness) basisOf(sub subject, r Request) (b basis, err error) {
	if r.Agent+r.Session != "" {
		stream, err := w.trail.Choose(r.Agent, r.Session)
		if err != nil {
			return b, err
		} else if r.Session != "" {
			if b.session, err = readSession(w.trail, stream); err != nil {
				return b, err
			}
			b.end = len(b.session.calls)
			b.save, err = b.session.lastSave(sub.path)
			return b, err
		}
	}
	if sub.path == "" {
		return b, nil
	} else if b, err = w.savedBasis(sub, r.Agent); err != nil || b.session != nil {
		return b, err
	}
	return w.earlierBasis(sub, r.Agent)
}

// savedBasis finds the last save of a skill. A text that has been changed since is
// not held to that session's failures.
func (w *witness) savedBasis(sub subject, agent string) (basis, error) {
	calls, err := w.grades.Saves(sub.path)
	for _, e := range slices.Backward(calls) {
		if agent != "" && e.Agent != agent {
			continue
		}
		s, err := findSession(w.trail, e.Agent, e.Session)
		if s == nil {
			return basis{}, err
		}
		if saved, err := s.lastSave(sub.path); err != nil {
			return basis{}, err
		} else if saved != nil && saved.text != "" && strings.TrimSpace(saved.text) != strings.TrimSpace(sub.text) {
			break
		} else if saved != nil {
			return basis{s, saved, len(s.calls)}, nil
		}
	}
	return basis{}, err
}

// earlierBasis keeps the trail that the same text was last graded against, so that
// merely asking again doesn't clear a D.
func (w *witness) earlierBasis(sub subject, agent string) (b basis, err error) {
	for _, s := range w.grades.Skills() {
		if s.Path != sub.path || s.SHA256 != digest(sub.text) || s.NoTrail || agent != "" && s.Agent != agent {
			continue
		}
		t, err := streams.Open(w.view, s.Seq, s.Time)
		if err != nil {
			return b, err
		} else if b.session, err = findSession(t, s.Agent, s.Session); b.session == nil {
			return b, err
		}
		b.end = len(b.session.calls)
		b.save, err = b.session.lastSave(sub.path)
		return b, err
	}
	return b, nil
}

// judge gathers the evidence, and grades.
func (w *witness) judge(sub subject, b basis, extra []grades.Rule) (skill grades.Skill, err error) {
	skill = grades.Skill{Name: nameOf(sub.text, sub.path), Path: sub.path, SHA256: digest(sub.text), Quarantine: sub.quarantine, Status: grades.Active}
	if w.grades.Trusts(skill.Path, skill.SHA256) {
		skill.Status = grades.Trusted
	} else if sub.quarantine != "" {
		skill.Status = grades.Quarantined
	}
	h := hearing{text: sub.text, sentences: sentences(sub.text), hasTrail: b.session != nil}
	if s := b.session; s != nil {
		skill.Agent, skill.Session = s.stream.Agent(), s.stream.Session()
		h.rules = Binding(append(w.grades.Rules(), extra...), sub.path, s.cwd)
		before := len(s.calls)
		if b.save != nil {
			before, h.save = b.save.at, []uint64{s.calls[b.save.at].Seq}
		}
		if h.window, err = s.window(before, sub.path); err != nil {
			return skill, err
		} else if h.unrun, err = s.unrun(checkScripts(h.sentences), b.end); err != nil {
			return skill, err
		}
		if h.saveErased, err = s.hidesSave(b.save, sub.text); err != nil {
			return skill, err
		} else if h.saveErased {
			h.window = nil // Nobody can tell where it ends.
		}
	}
	h.judge(&skill)
	return skill, nil
}

func gradeEntry(s grades.Skill) ledger.Entry {
	return entry(kind.Grade, struct {
		grades.Skill
		GivenText bool `json:"given_text,omitempty"`
		// These hide the skill's own, which are counted when they are asked for.
		Uses     *int  `json:"uses,omitempty"`
		Degraded *bool `json:"degraded,omitempty"`
	}{Skill: s, GivenText: s.Path == ""})
}
