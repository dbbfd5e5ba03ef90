package format

import (
	"bytes"
	"unicode/utf8"

	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// stringOrNonNumber matches strings too, so that the words inside them are passed over.
var stringOrNonNumber = pattern.Lazy(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// mend is rawjson.Clean for a record with a flaw that need not cost the rest of it.
// It says what it changed, if anything.
func mend(text []byte) (clean rawjson.Value, changed string, err error) {
	if clean, err = rawjson.Clean(text, rawjson.MaxDepth); err == nil {
		return clean, "", nil
	}
	if !utf8.Valid(text) {
		text, changed = bytes.ToValidUTF8(text, []byte("\uFFFD")), "it has bytes that are not UTF-8, which were imported as U+FFFD"
		clean, err = rawjson.Clean(text, rawjson.MaxDepth)
	}
	// Python writes these where JSON has no number.
	if err != nil && (bytes.Contains(text, []byte("NaN")) || bytes.Contains(text, []byte("Infinity"))) {
		text = stringOrNonNumber().ReplaceAllFunc(text, func(token []byte) []byte {
			if token[0] == '"' {
				return token
			}
			return []byte("null")
		})
		if mended, still := rawjson.Clean(text, rawjson.MaxDepth); still == nil {
			return mended, "it has NaN or Infinity, which was imported as null", nil
		}
	}
	return clean, changed, err
}
