package wake

import (
	"cmp"
	"time"

	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/witness"
	"github.com/ansdb/ansdb/ledger"
)

const maxSkills = 8

// Skill is a skill in quarantine. Seq is its grade's event.
type Skill struct {
	Name, Path Text
	Findings   []Word
	Seq        uint64
}

// addQuarantined lists every agent's, since agents share skills.
func (d *Data) addQuarantined(view *ledger.View, at time.Time) error {
	reader, err := grades.Open(view, view.Head().Seq, cmp.Or(at, view.Now()))
	if err != nil {
		return err
	}
	skills := witness.Quarantined(reader)
	d.MoreQuarantined = max(len(skills)-maxSkills, 0)
	for _, s := range skills[:len(skills)-d.MoreQuarantined] {
		shown := Skill{Name: Text(s.Name), Path: Text(s.Path), Seq: s.Seq}
		for _, f := range s.Findings {
			shown.Findings = append(shown.Findings, Word(f.Rule))
		}
		d.Quarantined = append(d.Quarantined, shown)
	}
	return nil
}
