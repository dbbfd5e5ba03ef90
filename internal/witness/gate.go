package witness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/keep/configure"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// condemns reports whether the gate is on for a skill.
func (w *witness) condemns(s grades.Skill) bool {
	return w.settings.Mode == "gate" && s.Grade == "D" && s.Status != grades.Trusted && s.Path != ""
}

// record appends a grade. With gate it also quarantines a D, whose intent is in the
// grade's own batch. It returns the skill as it then is.
func (w *witness) record(s grades.Skill, id string, gate bool) (grades.Skill, error) {
	var move grades.Move
	if gate && w.condemns(s) && s.Quarantine == "" {
		if folder, err := w.placeFor(s.Path, s.SHA256); err != nil {
			s.Note = err.Error()
		} else {
			move = grades.Move{Path: s.Path, SHA256: s.SHA256, Quarantine: folder}
		}
	}
	entries := []ledger.Entry{gradeEntry(s)}
	entries[0].ID = id
	if move.Path != "" {
		entries = append(entries, entry(kind.WitnessMove, move))
	}
	receipts, err := w.append(entries...)
	if err != nil {
		return s, err
	}
	s.Seq, s.Time = receipts[0].Seq, receipts[0].RecordTime
	if move.Path == "" {
		return s, nil
	}
	move.Seq = receipts[1].Seq
	refusal, err := w.finish(move)
	s.Note = refusal
	if refusal == "" {
		s.Status, s.Quarantine = grades.Quarantined, move.Quarantine
	}
	return s, err
}

// finish carries out a recorded move, unless it has happened, and records the outcome.
// Several processes may do so at once: one rename succeeds, and the others see that.
func (w *witness) finish(m grades.Move) (refusal string, err error) {
	from, to := filepath.Dir(m.Path), m.Quarantine
	if m.Release {
		from, to = to, from
	}
	arrived := func() bool {
		if holds(filepath.Join(to, filepath.Base(m.Path)), m.SHA256) {
			// An agent may have written the skill again since, but nothing refills a quarantine.
			return !m.Release || !exists(from)
		}
		return !exists(from) && exists(to)
	}
	if !arrived() {
		if err := w.carryOut(m, from, to); err != nil && !arrived() {
			refusal = err.Error()
		}
	}
	outcome := entry(kind.WitnessMoved, struct {
		Move uint64 `json:"move"`
		Done bool   `json:"done"`
		Note string `json:"note,omitempty"`
	}{m.Seq, refusal == "", refusal})
	outcome.ID = fmt.Sprintf("witness:moved:%d:%t", m.Seq, refusal == "")
	_, err = w.append(outcome)
	return refusal, err
}

// carryOut checks everything again, since the intent may be old.
func (w *witness) carryOut(m grades.Move, from, to string) error {
	if m.Release {
		if !holds(filepath.Join(from, filepath.Base(m.Path)), m.SHA256) || !isFolder(from) {
			return fmt.Errorf("%s has changed, or is gone", from)
		}
	} else if w.settings.Mode != "gate" || w.grades.Trusts(m.Path, m.SHA256) {
		return errors.New("the gate is no longer on for it")
	} else if quarantine, err := w.quarantineFor(m.Path, m.SHA256); err != nil {
		return err
	} else if quarantine != filepath.Dir(to) {
		return errors.New("witness.dir has changed since the move began")
	}
	return moveFolder(from, to)
}

// Reconcile finishes the moves that a crash cut short, or records that they didn't happen.
func Reconcile(ctx context.Context, db *ansdb.DB) error {
	_, err := openReconciled(ctx, db)
	return err
}

func openReconciled(ctx context.Context, db *ansdb.DB) (*witness, error) {
	w, err := open(ctx, db)
	if err != nil || len(w.grades.Unfinished()) == 0 {
		return w, err
	}
	for _, m := range w.grades.Unfinished() {
		if _, err := w.finish(m); err != nil {
			return nil, err
		}
	}
	return open(ctx, db)
}

// Trust vouches for a skill's present text. It moves nothing.
func Trust(ctx context.Context, db *ansdb.DB, name string) (s grades.Skill, err error) {
	w, err := openReconciled(ctx, db)
	if err != nil {
		return s, err
	} else if s, err = w.find(name); err != nil {
		return s, err
	}
	if file := fileOf(s); exists(file) && !holds(file, s.SHA256) {
		if s, err = Grade(ctx, db, Request{Skill: file}); err != nil {
			return s, err
		}
	}
	if _, err := w.append(entry(kind.WitnessTrust, map[string]string{"path": s.Path, "sha256": s.SHA256})); err != nil {
		return s, err
	}
	return Show(ctx, db, s.Path)
}

// Release puts a skill back from quarantine, and trusts it. Of several versions it
// takes the newest, unless name is another's folder.
func Release(ctx context.Context, db *ansdb.DB, name string) (s grades.Skill, err error) {
	w, err := openReconciled(ctx, db)
	if err != nil {
		return s, err
	}
	held := named(w.grades.Held(), name)
	if len(held) == 0 {
		if s, err = w.find(name); err != nil {
			return s, err
		}
		return s, fmt.Errorf("%.200q is not in quarantine: witness trust vouches for it where it is", name)
	} else if err := ambiguity(name, held); err != nil {
		return s, err
	}
	s = held[max(slices.IndexFunc(held, func(s grades.Skill) bool { return exists(s.Quarantine) }), 0)]
	text, err := readSkill(fileOf(s))
	if errors.Is(err, os.ErrNotExist) {
		return s, fmt.Errorf("%s is gone from quarantine: if you have put it back, grade it and then trust it", s.Quarantine)
	} else if err != nil {
		return s, err
	} else if home := filepath.Dir(s.Path); exists(home) {
		return s, fmt.Errorf("%s has been made again since, and is never overwritten: move it away, or keep it and leave the old one in %s", home, s.Quarantine)
	}
	move := grades.Move{Path: s.Path, SHA256: digest(text), Quarantine: s.Quarantine, Release: true}
	receipts, err := w.append(entry(kind.WitnessMove, move))
	if err != nil {
		return s, err
	}
	move.Seq = receipts[0].Seq
	if refusal, err := w.finish(move); err != nil {
		return s, err
	} else if refusal != "" {
		return s, fmt.Errorf("it stays in %s: %s", s.Quarantine, refusal)
	}
	return Show(ctx, db, s.Path)
}

// Mode returns the gate's mode, after setting it unless set is "".
func Mode(ctx context.Context, db *ansdb.DB, set string) (string, error) {
	if set != "" {
		change, err := configure.Check("witness.mode", rawjson.Quote(set))
		if err != nil {
			return "", err
		} else if err := configure.Apply(ctx, db, []configure.Change{change}); err != nil {
			return "", err
		}
	}
	w, err := openReconciled(ctx, db)
	if err != nil {
		return "", err
	}
	return w.settings.Mode, nil
}

// Dir returns the setting witness.dir.
func Dir(ctx context.Context, db *ansdb.DB) (string, error) {
	w, err := open(ctx, db)
	if err != nil {
		return "", err
	}
	return w.settings.Dir, nil
}

// Quarantined lists the skills that a model is to be warned of, the newest first.
func Quarantined(reader *grades.Reader) []grades.Skill {
	skills := slices.DeleteFunc(reader.Skills(), func(s grades.Skill) bool { return s.Status != grades.Quarantined })
	slices.SortStableFunc(skills, func(a, b grades.Skill) int { return b.Time.Compare(a.Time) })
	return skills
}
