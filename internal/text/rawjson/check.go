package rawjson

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"sync"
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
	o := outlines.Get().(*outline)
	defer outlines.Put(o)
	compact := o.read(text)
	switch {
	case o.deepest > maxDepth:
		return nil, ErrTooDeep
	case o.hasBadString || !o.tokens.IsValid(lenient...):
		return nil, explain(text)
	case !utf8.Valid(text):
		return nil, ErrNotUTF8
	}
	return compact, nil
}

// outline is a text whose strings have been checked and emptied. They are most of a body, and
// jsontext would check them byte by byte.
type outline struct {
	tokens       jsontext.Value
	deepest      int
	hasBadString bool
}

var outlines = sync.Pool{New: func() any { return new(outline) }}

// read outlines a text, and returns it without the white space outside its strings.
func (o *outline) read(text []byte) (compact []byte) {
	*o = outline{tokens: o.tokens[:0]}
	copied, depth := 0, 0
	for i := 0; i < len(text); {
		switch text[i] {
		case '"':
			end, ok := validStringEnd(text, i)
			if !ok {
				o.hasBadString = true
				end, _ = stringEnd(text, i)
			}
			o.tokens, i = append(o.tokens, `""`...), end
			continue
		case '{', '[':
			depth++
			o.deepest = max(o.deepest, depth)
		case '}', ']':
			depth--
		case ' ', '\n', '\r', '\t':
			if compact == nil {
				compact = make([]byte, 0, len(text))
			}
			compact = append(compact, text[copied:i]...)
			copied = i + 1
		}
		o.tokens = append(o.tokens, text[i])
		i++
	}
	if compact == nil {
		return text
	}
	return append(compact, text[copied:]...)
}

// validStringEnd returns the offset after the string that opens at text[i]. It is false if the
// string has a control character or a bad escape, or is never closed.
func validStringEnd(text []byte, i int) (end int, ok bool) {
	for i = skipOrdinary(text, i+1); i < len(text); i = skipOrdinary(text, i) {
		switch {
		case text[i] == '"':
			return i + 1, true
		case text[i] == '\\' && i+1 < len(text) && shortEscapes[text[i+1]] != 0:
			i += 2
		default:
			if _, ok := codeUnit(text[i:]); !ok {
				return 0, false
			}
			i += 6
		}
	}
	return 0, false
}

// skipOrdinary returns the offset of the next quote, backslash or control character, or of the end.
func skipOrdinary(text []byte, i int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		// Each subtraction sets the high bit of the first ASCII byte that it looks for, and of none before.
		eight := binary.LittleEndian.Uint64(text[i:])
		found := (eight - ones*' ') | ((eight ^ ones*'"') - ones) | ((eight ^ ones*'\\') - ones)
		found &= highBits &^ eight
		if found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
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
