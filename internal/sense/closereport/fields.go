package closereport

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// field is something that a report can state.
type field uint8

const (
	artifact field = iota + 1
	proof
	title
	firstHeading
	docType
	agent
)

// maxFieldRunes bounds a field, which may be a whole section.
const maxFieldRunes = 1000

var labels = map[string]field{
	"artifact": artifact, "artifacts": artifact, "artefact": artifact, "artefacts": artifact, "artifact path": artifact,
	"proof": proof, "proofs": proof, "title": title, "type": docType, "kind": docType, "agent": agent,
}

var (
	closeWords   = []string{"close", "closed", "closure", "closeout", "closereport"}
	placeholders = []string{"", "none", "null", "n/a", "na", "tbd", "todo", "missing", "pending", "false",
		"none yet", "not yet", "nothing yet", "no", "to do", "to follow", "unknown", "not run", "not available"}
)

// fields has what a file states. A field that is there but names nothing is "".
type fields map[field]string

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}

func fieldOf(label string) field { return labels[strings.Join(words(label), " ")] }

// set keeps the first value that names something.
func (f fields) set(which field, value string) {
	if which == 0 || f[which] != "" {
		return
	}
	value = strings.Join(strings.Fields(value), " ")
	if slices.Contains(placeholders, strings.ToLower(strings.Trim(value, "-—.?~*_`()[]{}\"' "))) {
		value = ""
	}
	f[which] = fmt.Sprintf("%.*s", maxFieldRunes, value)
}

func (f fields) isCloseReport(fileName string) bool {
	_, hasArtifact := f[artifact]
	_, hasProof := f[proof]
	return hasArtifact || hasProof || slices.ContainsFunc(words(fileName+" "+f[title]+" "+f[firstHeading]+" "+f[docType]), func(word string) bool {
		return slices.Contains(closeWords, word)
	})
}

func readJSON(text []byte) (fields, error) {
	v, err := rawjson.Clean(text, rawjson.MaxDepth)
	if err != nil {
		return nil, err
	}
	f := fields{}
	for key, value := range v.Members() {
		f.set(fieldOf(string(key)), display(value))
	}
	// A report may come in an envelope, whose own keys count first.
	for _, inner := range v.Members() {
		for key, value := range inner.Members() {
			if which := fieldOf(string(key)); which == artifact || which == proof {
				f.set(which, display(value))
			}
		}
	}
	return f, nil
}

func display(v rawjson.Value) string {
	if v.Kind() != rawjson.Array {
		return v.Display()
	}
	var items []string
	for _, item := range v.Elements() {
		items = append(items, item.Display())
	}
	return strings.Join(items, ", ")
}
