package erasure

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/keep/redact"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/secret"
)

// Text is something that is to go from every body.
type Text struct {
	Value string
	// Rule is what its mask names.
	Rule string
	// Before and After, if set, must stand round it.
	Before, After string
}

func (t Text) whole() string { return t.Before + t.Value + t.After }

// matchRule is the Rule of a text that the user gave.
const matchRule = "match"

// texts finds some texts, and ansdb's quotations of them.
type texts struct {
	all    []Text
	quotes quotations
}

func newTexts(all []Text) *texts {
	t := &texts{all: all}
	for _, text := range all {
		t.quotes.add(text.whole(), text.Rule)
	}
	return t
}

// areIn reports whether a body has any of the texts, as it stands or escaped.
func (t *texts) areIn(body []byte) bool {
	if len(t.all) == 1 && rawjson.Holds(body, t.all[0].whole()) {
		return true
	}
	// Holds would undo the escapes once for each text.
	return slices.ContainsFunc(t.all, func(text Text) bool { return bytes.Contains(body, []byte(text.whole())) }) || t.find(body) != nil
}

func (t *texts) find(body []byte) []secret.Match {
	return secret.Locate(body, func(plain []byte) (matches []secret.Match) {
		for _, text := range t.all {
			value := []byte(secret.Unescaped(text.whole()))
			for _, start := range occurrences(plain, value) {
				matches = append(matches, secret.Match{Rule: text.Rule, Start: start + len(text.Before), End: start + len(value) - len(text.After)})
			}
		}
		return merged(matches)
	})
}

// mask returns body with the texts masked, or nil if they aren't simply inside its strings.
func (t *texts) mask(body json.RawMessage) json.RawMessage {
	masked := secret.Replace(body, t.find(body))
	masked = secret.Replace(masked, t.quotes.find("", masked))
	if bytes.Equal(masked, body) {
		return body
	}
	if !json.Valid(masked) || t.areIn(masked) {
		return nil
	}
	return redact.WithoutDigest(masked)
}

func (t *texts) areInHeader(header string) bool {
	return slices.ContainsFunc(t.all, func(text Text) bool { return strings.Contains(header, text.whole()) })
}

// hide keeps the texts out of a listing, which may go to a terminal that an agent reads.
func (t *texts) hide(header string) string {
	for _, text := range t.all {
		header = strings.ReplaceAll(header, text.whole(), "…")
	}
	return secret.Mask(header)
}
