// Package witness grades a skill against the tool trail of the session that wrote it,
// and keeps a contradicted one in quarantine. It reads tool results, never the agent's
// summary. A false accusation costs more than a miss, so doubt yields no finding.
package witness

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/suggest"
	"github.com/ansdb/ansdb/ledger"
)

// witness is the store as it was when one operation began.
type witness struct {
	ctx      context.Context
	db       *ansdb.DB
	view     *ledger.View
	grades   *grades.Reader
	trail    *streams.Trail
	settings settings.Witness
}

func open(ctx context.Context, db *ansdb.DB) (*witness, error) {
	view, err := db.View(ctx)
	if err != nil {
		return nil, err
	}
	w, seq, now := &witness{ctx: ctx, db: db, view: view}, view.Head().Seq, view.Now()
	if w.grades, err = grades.Open(view, seq, now); err != nil {
		return nil, err
	} else if w.trail, err = streams.Open(view, seq, now); err != nil {
		return nil, err
	}
	settings, _, err := settings.Read(view, seq, now)
	w.settings = settings.Witness
	return w, err
}

func (w *witness) append(entries ...ledger.Entry) ([]ledger.Receipt, error) {
	result, err := w.db.Append(w.ctx, entries, ledger.KeepFirst())
	return result.Receipts, err
}

// entry makes an event of no agent or session, since being graded is no one's activity.
func entry(kind string, body any) ledger.Entry {
	text, _ := rawjson.Marshal(body) // These bodies have only text, numbers and lists.
	return ledger.Entry{Kind: kind, Body: []byte(text)}
}

// Report lists every skill's grade, the worst first. It changes nothing.
func Report(ctx context.Context, db *ansdb.DB) ([]grades.Skill, error) {
	w, err := open(ctx, db)
	if err != nil {
		return nil, err
	}
	skills := w.grades.Skills()
	for i, s := range skills {
		if skills[i], err = w.grades.WithUses(s, w.view.Now()); err != nil {
			return nil, err
		}
	}
	return skills, nil
}

// Show returns the recorded grade of the skill of that name or path. It changes nothing.
func Show(ctx context.Context, db *ansdb.DB, name string) (grades.Skill, error) {
	w, err := open(ctx, db)
	if err != nil {
		return grades.Skill{}, err
	}
	s, err := w.find(name)
	if err != nil {
		return s, err
	}
	return w.grades.WithUses(s, w.view.Now())
}

// find returns the one graded skill that a person means.
func (w *witness) find(name string) (grades.Skill, error) {
	skills := w.grades.Skills()
	if found := named(skills, name); len(found) > 0 {
		return found[0], ambiguity(name, found)
	}
	var names []string
	for _, s := range skills {
		names = append(names, s.Name)
	}
	return grades.Skill{}, fmt.Errorf("no skill called %.200q has been graded%s: grade it by the path of its %s", name, suggest.Hint(name, names), skillfile.Name)
}

// named returns the skills that have that path, or else that name or folder name.
func named(skills []grades.Skill, name string) []grades.Skill {
	absolute, _ := filepath.Abs(name)
	for _, matches := range []func(s grades.Skill) bool{
		func(s grades.Skill) bool { return s.Path == name },
		func(s grades.Skill) bool { return s.Name == name },
		func(s grades.Skill) bool {
			return s.Path == absolute || filepath.Dir(s.Path) == absolute || s.Quarantine != "" && (s.Quarantine == absolute || fileOf(s) == absolute)
		},
		func(s grades.Skill) bool { return skillfile.Folder(s.Path) == name },
	} {
		if found := slices.DeleteFunc(slices.Clone(skills), func(s grades.Skill) bool { return !matches(s) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func ambiguity(name string, found []grades.Skill) error {
	var paths []string
	for _, s := range found {
		if !slices.Contains(paths, s.Path) {
			paths = append(paths, s.Path)
		}
	}
	if len(paths) > 1 {
		return fmt.Errorf("%d skills are called %.200q, so give the path: %s", len(paths), name, strings.Join(paths, ", "))
	}
	return nil
}

// fileOf returns where a skill's file is now.
func fileOf(s grades.Skill) string {
	if s.Quarantine != "" {
		return filepath.Join(s.Quarantine, filepath.Base(s.Path))
	}
	return s.Path
}

// Failing counts the skills with that grade or a worse one, less those that are trusted.
func Failing(skills []grades.Skill, grade string) (n int) {
	for _, s := range skills {
		if grade != "" && s.Grade >= strings.ToUpper(grade) && s.Status != grades.Trusted {
			n++
		}
	}
	return n
}
