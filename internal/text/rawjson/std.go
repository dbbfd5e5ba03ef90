package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Marshal is json.Marshal that leaves <, > and & as they are.
func Marshal(value any) (Value, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// Document is Clean for a whole file, whose error names the line.
func Document(text []byte) (Value, error) {
	v, err := Clean(text, MaxDepth)
	if err == nil {
		return v, nil
	} else if wrong, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return nil, fmt.Errorf("line %d: invalid JSON: %w", 1+bytes.Count(text[:max(wrong.Offset-1, 0)], []byte("\n")), wrong)
	}
	return nil, err
}
