// Package rawjson reads JSON in place. Stored bodies are checked once, at the
// door, and then read many times for a key or two, so a Value skips over what
// it isn't asked for and never re-encodes. On text that isn't valid JSON its
// methods give partial answers, and never panic.
package rawjson

import (
	"bytes"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Value is the text of one JSON value, with no white space around it. The nil
// Value stands for one that is absent.
type Value []byte

// Kind is a JSON type.
type Kind uint8

// The kinds of Value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// String names the kind for an error message.
func (k Kind) String() string {
	return [...]string{"nothing", "null", "true or false", "a number", "a string", "an array", "an object"}[k]
}

// Kind reports the value's type.
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return Absent
	}
	switch v[0] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

// Given reports whether the value is neither absent nor null.
func (v Value) Given() bool { return v.Kind() > Null }

// True reports whether the value is the literal true.
func (v Value) True() bool { return string(v) == "true" }

// Text returns a string's content, with U+FFFD for a lone surrogate, or "" for
// any other kind.
func (v Value) Text() string { return string(v.unquote()) }

// Display returns a string's content, "" for null, and the JSON text otherwise.
func (v Value) Display() string {
	if v.Kind() == String || !v.Given() {
		return v.Text()
	}
	return string(v)
}

// ExactText is Text that fails where Text would substitute.
func (v Value) ExactText() (string, bool) {
	text, err := jsontext.AppendUnquote(nil, v)
	return string(text), err == nil
}

func (v Value) unquote() []byte {
	if len(v) < 2 || v[0] != '"' {
		return nil
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	return appendUnquoted(make([]byte, 0, len(v)), v)
}

// Int returns a whole number, also one that is written as 3.0 or 1e3.
func (v Value) Int() (int64, bool) {
	if v.Kind() != Number {
		return 0, false
	}
	if n, err := strconv.ParseInt(string(v), 10, 64); err == nil {
		return n, true
	}
	f, ok := v.Float()
	if !ok || f != math.Trunc(f) || math.Abs(f) >= 1<<53 { // From there on, f may have been rounded.
		return 0, false
	}
	return int64(f), true
}

// Float returns a number that fits a float64.
func (v Value) Float() (float64, bool) {
	if v.Kind() != Number {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(v), 64)
	return f, err == nil
}

// Get returns an object's member. Of duplicate keys, the last counts.
func (v Value) Get(name string) Value {
	var found Value
	for key, member := range v.Members() {
		if string(key) == name {
			found = member
		}
	}
	return found
}

// First returns the first of those members that the object gives, or the absent Value.
func (v Value) First(names ...string) (found Value) {
	best := len(names)
	for key, member := range v.Members() {
		if i := slices.Index(names, string(key)); i >= 0 && i <= best && member.Given() {
			best, found = i, member
		}
	}
	return found
}

// Members yields an object's unescaped keys and its values, in order.
func (v Value) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		if v.Kind() != Object {
			return
		}
		for i := skipSpace(v, 1); i < len(v) && v[i] == '"'; {
			end, _ := stringEnd(v, i)
			key := v[i:end].unquote()
			if i = skipSpace(v, end); i == len(v) || v[i] != ':' {
				return
			}
			i = skipSpace(v, i+1)
			end, _ = valueEnd(v, i)
			if !yield(key, v[i:end:end]) {
				return
			}
			i = nextItem(v, end)
		}
	}
}

// Elements yields an array's positions and values.
func (v Value) Elements() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.Kind() != Array {
			return
		}
		for n, i := 0, skipSpace(v, 1); i < len(v) && v[i] != ']'; n++ {
			end, _ := valueEnd(v, i)
			if !yield(n, v[i:end:end]) {
				return
			}
			i = nextItem(v, end)
		}
	}
}

// Cut splits the first value off text, skipping white space on both sides of
// it. whole is false if the text ends inside a string, array or object.
func Cut(text []byte) (v Value, rest []byte, whole bool) {
	start := skipSpace(text, 0)
	end, whole := valueEnd(text, start)
	return text[start:end:end], text[skipSpace(text, end):], whole
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func skipSpace(b []byte, i int) int {
	for i < len(b) && isSpace(b[i]) {
		i++
	}
	return i
}

// nextItem steps over the comma after an item, or to the end if there is none.
func nextItem(b []byte, i int) int {
	if i = skipSpace(b, i); i < len(b) && b[i] == ',' {
		return skipSpace(b, i+1)
	}
	return len(b)
}

// stringEnd returns the offset after the string that opens at b[i].
func stringEnd(b []byte, i int) (end int, closed bool) {
	for i++; ; i++ {
		n := bytes.IndexByte(b[i:], '"')
		if n < 0 {
			return len(b), false
		}
		i += n
		slashes := 0
		for b[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i + 1, true
		}
	}
}

var structural = [256]bool{'"': true, '{': true, '[': true, '}': true, ']': true}

// valueEnd returns the offset after the value that starts at b[i].
func valueEnd(b []byte, i int) (end int, closed bool) {
	if i == len(b) {
		return i, false
	}
	switch b[i] {
	case '"':
		return stringEnd(b, i)
	case '{', '[':
		for depth := 0; i < len(b); {
			if !structural[b[i]] {
				i++
				continue
			}
			switch b[i] {
			case '"':
				i, _ = stringEnd(b, i)
				continue
			case '{', '[':
				depth++
			case '}', ']':
				if depth--; depth == 0 {
					return i + 1, true
				}
			}
			i++
		}
		return i, false
	}
	for i++; i < len(b) && !isSpace(b[i]) && b[i] != ',' && b[i] != '}' && b[i] != ']'; {
		i++
	}
	return i, true
}
