package format

import (
	"bytes"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Sized returns a body with room for content, a few short members and the source.
func Sized(content rawjson.Value) rawjson.Builder { return make(rawjson.Builder, 0, len(content)+320) }

// SplitContent returns the text of a list of parts as one string, and its other parts,
// such as images. Content that is no such list is returned as it is.
func SplitContent(content rawjson.Value) (text, attached rawjson.Value) {
	if content.Kind() == rawjson.Object && content.Get("type") != nil && content.Get("text").Kind() == rawjson.String {
		return content.Get("text"), nil
	} else if content.Kind() != rawjson.Array {
		return content, nil
	}
	var texts, others []rawjson.Value
	for _, part := range content.Elements() {
		switch text := part.Get("text"); {
		case part.Kind() == rawjson.String:
			texts = append(texts, part)
		case text.Kind() == rawjson.String:
			texts = append(texts, text)
		default:
			others = append(others, part)
		}
	}
	return rawjson.JoinStrings(texts), rawjson.NewArray(others)
}

// Unquote returns the object or array that a string holds as JSON, or else v.
func Unquote(v rawjson.Value) rawjson.Value {
	if v.Kind() != rawjson.String || !bytes.ContainsAny(v[:min(len(v), 16)], "{[") {
		return v
	}
	// The margin is for the body that it will be a member of.
	inner, err := rawjson.Clean([]byte(v.Text()), rawjson.MaxDepth-2)
	if err != nil || inner.Kind() != rawjson.Object && inner.Kind() != rawjson.Array {
		return v
	}
	return inner
}

// Integer reads a whole number, also one that is in quotes.
func Integer(v rawjson.Value) (int64, bool) {
	if v.Kind() == rawjson.String {
		v = rawjson.Value(v.Text())
	}
	return v.Int()
}

// ExitCode is Integer for an exit code, which is nil if there is none.
func ExitCode(v rawjson.Value) *int64 {
	if code, ok := Integer(v); ok {
		return &code
	}
	return nil
}
