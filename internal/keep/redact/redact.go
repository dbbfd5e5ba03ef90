// Package redact masks secrets before they are stored, where the setting ans.redact is on.
package redact

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/secret"
)

// noteName is a file that is in the store's folder while the setting is on. A hook reads it
// when it can't have the store in time, and has to spool.
const noteName = "REDACT"

// IsOn reads the setting.
func IsOn(ctx context.Context, db *ansdb.DB) (bool, error) {
	view, err := db.View(ctx)
	if err != nil {
		return false, err
	}
	current, _, err := settings.Read(view, view.Head().Seq, view.Now())
	return current.Redact, err
}

// Note reads the setting, and leaves it in the store's folder for [IsNoted].
func Note(ctx context.Context, db *ansdb.DB, dir string) (on bool, err error) {
	on, err = IsOn(ctx, db)
	switch {
	case err != nil || on == IsNoted(dir):
		return on, err
	case on:
		return on, os.WriteFile(filepath.Join(dir, noteName), nil, 0o600)
	}
	err = os.Remove(filepath.Join(dir, noteName))
	if errors.Is(err, fs.ErrNotExist) {
		return on, nil
	}
	return on, err
}

// IsNoted returns the setting as [Note] last saw it, without opening the store.
func IsNoted(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, noteName))
	return err == nil
}

// Body returns a body as it is to be stored.
func Body(body []byte) []byte {
	masked := secret.MaskJSON(body)
	if !bytes.Contains(masked, []byte(digestKey)) {
		return masked
	}
	// Without the file's text, there is no telling whether its digest is that of a secret.
	if secret.HasMask(masked) || rawjson.Value(masked).Get("file").Get("before") == nil {
		return WithoutDigest(masked)
	}
	return masked
}

const digestKey = "before_sha256"

// WithoutDigest drops a result's digest of a file, which would confirm a guess at a secret in the file.
func WithoutDigest(body []byte) []byte {
	file := rawjson.Value(body).Get("file")
	if file.Get(digestKey) == nil {
		return body
	}
	var rest rawjson.Builder
	for key, value := range file.Members() {
		if string(key) != digestKey {
			rest = rest.Raw(string(key), value)
		}
	}
	return bytes.Replace(body, file, rest.Done(), 1)
}
