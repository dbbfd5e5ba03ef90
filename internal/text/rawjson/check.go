package rawjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply a body's arrays and objects may nest.
const MaxDepth = 1000

// Errors from Clean that callers tell apart.
var (
	ErrTooDeep = errors.New("JSON is nested deeper than the limit of 1,000")
	ErrNotUTF8 = errors.New("the text is not valid UTF-8")
	ErrCut     = errors.New("invalid JSON: it ends before its value does")
)

// jsontext has to allow invalid UTF-8 in order to allow an escaped lone
// surrogate, so Clean checks the raw bytes itself.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Clean checks that text is one UTF-8 JSON value, nested at most maxDepth deep,
// and returns it without white space between tokens. No other byte changes.
// The result is text itself if that had no such white space.
func Clean(text []byte, maxDepth int) (Value, error) {
	compact, depth := squeeze(text)
	switch {
	case depth > maxDepth:
		return nil, ErrTooDeep
	case !jsontext.Value(text).IsValid(lenient...):
		return nil, explain(text)
	case !utf8.Valid(text):
		return nil, ErrNotUTF8
	}
	return compact, nil
}

// squeeze drops white space outside strings, and measures the deepest nesting.
func squeeze(text []byte) (compact []byte, deepest int) {
	copied, depth := 0, 0
	for i := 0; i < len(text); {
		switch text[i] {
		case '"':
			i, _ = stringEnd(text, i)
			continue
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		case ' ', '\n', '\r', '\t':
			if compact == nil {
				compact = make([]byte, 0, len(text))
			}
			compact = append(compact, text[copied:i]...)
			copied = i + 1
		}
		i++
	}
	if compact == nil {
		return text, deepest
	}
	return append(compact, text[copied:]...), deepest
}

func explain(text []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), lenient...)
	_, err := decoder.ReadValue()
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return ErrCut
	case errors.As(err, &syntax):
		return fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	}
	return fmt.Errorf("invalid JSON at byte %d: more text follows the value", decoder.InputOffset()+1)
}
