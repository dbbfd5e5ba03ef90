package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// A result goes into a model's context, so it is small.
const (
	maxResult = 32 << 10 // bytes of JSON
	maxCell   = 4 << 10  // bytes of one value in a row, or of an error
	maxRows   = 200
)

// reply writes an answer as JSON. One that is too large has its long texts and
// lists shortened, so that it keeps its shape, and a second block says so.
func reply(answer any) (*sdk.CallToolResult, error) {
	text, err := rawjson.Marshal(answer)
	if err != nil {
		return nil, err
	} else if len(text) <= maxResult {
		return blocks(string(text)), nil
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	for length, items := maxCell, maxRows; items > 0; length, items = length/2, items/2 {
		tree = shorten(tree, length, items)
		if text, err = rawjson.Marshal(tree); err != nil {
			return nil, err
		} else if len(text) <= maxResult {
			return blocks(string(text), fmt.Sprintf("This result was cut to fit %d KiB: texts to %d bytes, and lists to %d items. Use query for the rest.", maxResult>>10, length, items)), nil
		}
	}
	return nil, fmt.Errorf("the result can't be cut to %d KiB; use query to ask for a part of it", maxResult>>10)
}

func blocks(texts ...string) *sdk.CallToolResult {
	result := &sdk.CallToolResult{}
	for _, text := range texts {
		result.Content = append(result.Content, &sdk.TextContent{Text: text})
	}
	return result
}

// minFields is how many fields an object keeps, so that only maps lose any, and no record does.
const minFields = 24

// shorten cuts the texts, lists and maps of decoded JSON, in place.
func shorten(v any, length, items int) any {
	switch v := v.(type) {
	case string:
		return clip(v, length)
	case []any:
		v = v[:min(len(v), items)]
		for i := range v {
			v[i] = shorten(v[i], length, items)
		}
		return v
	case map[string]any:
		for i, key := range slices.Sorted(maps.Keys(v)) {
			if i < max(items, minFields) {
				v[key] = shorten(v[key], length, items)
			} else {
				delete(v, key)
			}
		}
	}
	return v
}

// clip cuts text between characters, and marks the place.
func clip(text string, length int) string {
	if len(text) <= length {
		return text
	}
	for length > 0 && !utf8.RuneStart(text[length]) {
		length--
	}
	return text[:length] + "…[cut]"
}
