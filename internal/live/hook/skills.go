package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/live/adapter"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/witness"
)

const notVerified = "Don't rely on it, call it verified, or move it back: only the user can release it."

// skills grades a skill that was just saved, and warns of those in quarantine. For a
// call that has nothing to do with a skill it reads nothing.
func (r *router) skills() error {
	if r.Event.Event == adapter.SessionStart {
		return r.warn(func(grades.Skill) bool { return true })
	}
	touches := skillfile.Touches(r.Tool, r.Input)
	switch {
	case len(touches) == 0:
		return nil
	case touches[0].Saves && r.ended == outcome.OK && r.Seq != 0:
		return r.grade(touches[0].Path)
	// A call of a skill that is gone may fail before PreToolUse.
	case !touches[0].Saves && (r.Event.Event == adapter.PreToolUse || r.ended == outcome.Failed):
		return r.warn(func(s grades.Skill) bool {
			return slices.ContainsFunc(touches, func(t skillfile.Touch) bool {
				return t.Is(s.Name, s.Path) || t.Path != "" && t.Is(s.Name, s.Quarantine+"/"+skillfile.Name)
			})
		})
	}
	return nil
}

func (r *router) grade(path string) error {
	s, err := witness.GradeLive(r.ctx, r.db, r.Agent, r.Session, path)
	if s.Path == "" {
		return err
	}
	lines := []string{fmt.Sprintf("ansdb: the skill %s is graded D, since the record contradicts it. Don't call it verified.", quote(s.Name))}
	if s.Status == grades.Quarantined {
		lines[0] = fmt.Sprintf("ansdb: the skill %s is graded D and quarantined in %s. %s", quote(s.Name), quote(s.Quarantine), notVerified)
	}
	for _, f := range s.Findings {
		lines = append(lines, fmt.Sprintf("- %s: %s", f.Rule, f.Detail))
	}
	r.add("witness", strings.Join(append(lines, "Resolve these, and then write the skill again. "+dataNote), "\n"))
	return err
}

func (r *router) grades() (*grades.Reader, error) {
	view, err := r.db.View(r.ctx)
	if err != nil {
		return nil, err
	}
	return grades.Open(view, view.Head().Seq, cmp.Or(r.At, view.Now()))
}

// warn names the quarantined skills that matter, the newest first.
func (r *router) warn(matters func(grades.Skill) bool) error {
	reader, err := r.grades()
	if err != nil {
		return err
	}
	var lines []string
	for _, s := range witness.Quarantined(reader) {
		if matters(s) {
			lines = append(lines, fmt.Sprintf("- The skill %s, from %s, is quarantined (seq %d). %s", quote(s.Name), quote(s.Path), s.Seq, notVerified))
		}
	}
	if lines != nil {
		r.add("quarantine", "ansdb: the witness has set aside skills that the record contradicts. "+dataNote+"\n"+strings.Join(capped(lines), "\n"))
	}
	return nil
}

// userRules returns a line for each of the user's rules that binds this session's work.
func (r *router) userRules() (lines []string, err error) {
	reader, err := r.grades()
	if err != nil {
		return nil, err
	}
	for _, rule := range witness.Binding(reader.Rules(), r.Cwd) {
		lines = append(lines, fmt.Sprintf("- The user has recorded this rule, which still holds: %s (seq %d).", quote(rule.Text), rule.Seq))
	}
	return capped(lines), nil
}

// maxLines leaves room in a reply for the other reflexes.
const maxLines = 12

func capped(lines []string) []string {
	if more := len(lines) - maxLines; more > 0 {
		return append(lines[:maxLines], fmt.Sprintf("- And %d more.", more))
	}
	return lines
}
