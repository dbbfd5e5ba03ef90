package rawjson

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Fingerprint hashes what a run of values says, not how it is written: white space,
// escapes, the order of members and the spelling of a fraction make no difference.
// It reads the text once. Imported events' ids are made from it, so it must not change.
func Fingerprint(text []byte) [sha256.Size]byte {
	f := fingerprinter{text: text, form: make([]byte, 0, min(len(text), 1<<16)+64)}
	for f.at < len(text) {
		f.value(0)
	}
	return sha256.Sum256(f.form)
}

// fingerprinter turns text into a form in which each object is replaced by its hash.
type fingerprinter struct {
	text, form []byte
	at         int
}

// value reads the next value, or reports false at the end of the array or object that it is in.
func (f *fingerprinter) value(depth int) bool {
	for f.at < len(f.text) && (isSpace(f.text[f.at]) || f.text[f.at] == ',' || f.text[f.at] == ':') {
		f.at++
	}
	if f.at == len(f.text) {
		return false
	}
	start := f.at
	switch f.at++; {
	case f.text[start] == ']' || f.text[start] == '}':
		return false
	case f.text[start] == '{' && depth <= MaxDepth:
		f.object(depth + 1)
	case f.text[start] == '[' && depth <= MaxDepth:
		f.form = append(f.form, '[')
		for more := true; more; {
			more = f.value(depth + 1)
		}
		f.form = append(f.form, ']')
	default:
		f.at, _ = valueEnd(f.text, start)
		f.scalar(f.text[start:f.at])
	}
	return true
}

func (f *fingerprinter) object(depth int) {
	start := len(f.form)
	members := make([][2]int, 0, 8)
	for from := start; f.value(depth); from = len(f.form) {
		f.value(depth) // The first was the key.
		members = append(members, [2]int{from, len(f.form)})
	}
	slices.SortFunc(members, func(a, b [2]int) int { return bytes.Compare(f.form[a[0]:a[1]], f.form[b[0]:b[1]]) })
	hash := sha256.New()
	for _, member := range members {
		hash.Write(f.form[member[0]:member[1]])
	}
	f.form = hash.Sum(append(f.form[:start], '{'))
}

// scalar writes a kind, a length and the content.
func (f *fingerprinter) scalar(v Value) {
	f.form = append(f.form, byte(v.Kind()), 0, 0, 0, 0)
	start := len(f.form)
	if v.Kind() == String {
		// The error only says that U+FFFD was substituted.
		f.form, _ = jsontext.AppendUnquote(f.form, v)
	} else if number, ok := v.Float(); ok && bytes.ContainsAny(v, ".eE") {
		f.form = strconv.AppendFloat(f.form, number, 'f', -1, 64)
	} else {
		f.form = append(f.form, v...)
	}
	binary.BigEndian.PutUint32(f.form[start-4:], uint32(len(f.form)-start))
}
