package witness

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxRule is the length of a rule, which is repeated to models.
const maxRule = 1000

// ReadRules returns the rules that are understood in files such as CLAUDE.md. Each
// binds the work under its file's folder.
func ReadRules(files ...string) (rules []grades.Rule, err error) {
	for _, file := range files {
		text, err := readSkill(file)
		if err != nil {
			return nil, fmt.Errorf("the rules: %w", err)
		} else if file, err = filepath.Abs(file); err != nil {
			return nil, err
		}
		for _, s := range sentences(text) {
			if !s.code && len(s.text) <= maxRule && Understood(s.text) {
				rules = append(rules, grades.Rule{Text: s.text, Folder: filepath.Dir(file)})
			}
		}
	}
	return rules, nil
}

// Binding returns the rules that bind work in any of those places.
func Binding(rules []grades.Rule, places ...string) []grades.Rule {
	return slices.DeleteFunc(rules, func(r grades.Rule) bool {
		return r.Folder != "" && !slices.ContainsFunc(places, func(place string) bool { return skillfile.Within(place, r.Folder) })
	})
}

// Rules lists the recorded rules.
func Rules(ctx context.Context, db *ansdb.DB) ([]grades.Rule, error) {
	w, err := open(ctx, db)
	if err != nil {
		return nil, err
	}
	return w.grades.Rules(), nil
}

// AddRules records a text, unless it is "", and the rules of some files. It returns
// them all with their events, also those that were there already.
func AddRules(ctx context.Context, db *ansdb.DB, text string, files ...string) ([]grades.Rule, error) {
	rules, err := ReadRules(files...)
	text = strings.TrimSpace(text)
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxRule:
		return nil, fmt.Errorf("a rule is at most %d bytes long", maxRule)
	case text != "":
		rules = append(rules, grades.Rule{Text: strings.ToValidUTF8(text, "\uFFFD")})
	case len(rules) == 0:
		return nil, errors.New(`there is no rule to add: one reads like "Never push to main" or "Only deploy to staging"`)
	}
	w, err := open(ctx, db)
	if err != nil {
		return nil, err
	}
	among := func(list []grades.Rule, r grades.Rule) bool {
		return slices.ContainsFunc(list, func(other grades.Rule) bool { return other.Text == r.Text && other.Folder == r.Folder })
	}
	var entries []ledger.Entry
	for i, r := range rules {
		if !among(w.grades.Rules(), r) && !among(rules[:i], r) {
			entries = append(entries, entry(kind.WitnessRule, r))
		}
	}
	if entries != nil {
		if _, err := w.append(entries...); err != nil {
			return nil, err
		}
	}
	recorded, err := Rules(ctx, db)
	return slices.DeleteFunc(recorded, func(r grades.Rule) bool { return !among(rules, r) }), err
}

// RemoveRule removes the rule that has that seq, or that text.
func RemoveRule(ctx context.Context, db *ansdb.DB, which string) (none grades.Rule, err error) {
	w, err := open(ctx, db)
	if err != nil {
		return none, err
	}
	found := slices.DeleteFunc(w.grades.Rules(), func(r grades.Rule) bool {
		return strconv.FormatUint(r.Seq, 10) != which && r.Text != strings.TrimSpace(which)
	})
	if len(found) != 1 {
		return none, fmt.Errorf("%d rules match %.200q: give one's seq, which witness rule list shows", len(found), which)
	}
	_, err = w.append(entry(kind.WitnessRule, map[string]uint64{"removes": found[0].Seq}))
	return found[0], err
}
