package secrets

import (
	"context"
	"errors"
	"slices"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/keep/configure"
	"github.com/ansdb/ansdb/internal/keep/erasure"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/ledger"
)

// Allow records that the findings with those fingerprints are false alarms.
func Allow(ctx context.Context, db *ansdb.DB, fingerprints []string) error {
	view, err := db.View(ctx)
	if err != nil {
		return err
	}
	findings, err := List(ctx, view)
	if err != nil {
		return err
	}
	allowed, err := allowedIn(view)
	if err != nil {
		return err
	}
	for _, fingerprint := range fingerprints {
		if slices.Contains(allowed, fingerprint) {
			continue
		}
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.isNamed(fingerprint) }) {
			// What was given may be the secret itself, so it isn't repeated.
			return errors.New("no secret has that fingerprint: ansdb secrets lists them")
		}
		allowed = append(allowed, fingerprint)
	}
	change, err := configure.Check("ans.secrets.allow", rawjson.Texts(allowed))
	if err != nil {
		return err
	}
	return configure.Apply(ctx, db, []configure.Change{change})
}

// Plan plans the erasure of findings, also from events in which the scanner doesn't know them.
func Plan(view *ledger.View, findings []Finding) (*erasure.Plan, error) {
	var texts []erasure.Text
	for _, f := range findings {
		text := erasure.Text{Value: f.value, Rule: f.Rule}
		if len(f.value) < secret.LeastEverywhere {
			// Only a URL's password is so short.
			text.Before, text.After = ":", "@"
		}
		texts = append(texts, text)
	}
	return erasure.FindTexts(view, nil, texts)
}
