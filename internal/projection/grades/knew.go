package grades

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// SkillsOf lists those that were graded against an agent's trail or against none, the worst first.
func (r *Reader) SkillsOf(agent string) []Skill {
	return slices.DeleteFunc(r.Skills(), func(s Skill) bool { return s.Agent != agent && s.Agent != "" })
}

// knewPart gives the grades of the agent's skills.
func knewPart(s *knew.Span) (knew.Update, error) {
	changes, err := s.Changes(func(ledger.Event) bool { return true }, kind.Grade, kind.WitnessMove, kind.WitnessMoved, kind.WitnessTrust)
	return func(a *knew.Answer, at time.Time) error {
		if !changes.Passed(at) {
			return nil
		}
		reader, err := Open(s.View, s.Batched, at)
		if err != nil {
			return err
		}
		a.Grades = []Skill{}
		for _, skill := range reader.SkillsOf(a.Agent) {
			if s.Counts {
				if skill, err = reader.WithUses(skill, at); err != nil {
					return err
				}
			}
			skill.Time = when.In(skill.Time, s.Zone)
			a.Grades = append(a.Grades, skill)
		}
		return nil
	}, err
}
