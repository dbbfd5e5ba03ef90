package search

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// searchedKeys lists the keys of a body in which words are found. Any other kind has "text".
var searchedKeys = map[string][]string{
	kind.ToolCall:   {"input"},
	kind.ToolResult: {"input", "output"},
	kind.Session:    {"title"},
	kind.Fact:       {"predicate", "value", "reason"},
	kind.Stage:      {"output", "error"},
	kind.Usage:      {},
	kind.Other:      {},
}

var onlyText = []string{"text"}

func keysOf(kind string) []string {
	if keys, listed := searchedKeys[kind]; listed {
		return keys
	}
	return onlyText
}

// appendText appends the strings in which an event's words are found, each on a line of its own.
func appendText(text []byte, kind string, body rawjson.Value) []byte {
	keys := keysOf(kind)
	if len(keys) == 0 {
		return text
	}
	for key, member := range body.Members() {
		if slices.Contains(keys, string(key)) {
			text = appendStrings(text, member)
		}
	}
	return text
}

// appendAllText is appendText for a scan. It leaves out only the name of the file that the
// event was imported from, which all of a session's events have.
func appendAllText(text []byte, body rawjson.Value) []byte {
	for key, member := range body.Members() {
		if string(key) != "source" {
			text = appendStrings(text, member)
		}
	}
	// After a last line break, ^$ would find an empty line in every event.
	return bytes.TrimRight(text, "\n")
}

// colourCode matches a terminal's control sequence, whose last letter would join the next word.
var colourCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

func appendStrings(text []byte, v rawjson.Value) []byte {
	switch v.Kind() {
	case rawjson.String:
		start := len(text)
		text = v.AppendText(text)
		if bytes.IndexByte(text[start:], '\x1b') >= 0 {
			text = append(text[:start], colourCode.ReplaceAll(text[start:], nil)...)
		}
		return append(text, '\n')
	case rawjson.Array:
		for _, element := range v.Elements() {
			text = appendStrings(text, element)
		}
	case rawjson.Object:
		for _, member := range v.Members() {
			text = appendStrings(text, member)
		}
	default:
	}
	return text
}
