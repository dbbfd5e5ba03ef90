package secret

import (
	"bytes"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Locate calls find on text with its JSON escapes undone, and moves the matches to where
// they are in text. find returns them in order, and must not keep its argument.
// A match never starts or ends inside an escape.
func Locate(text []byte, find func(plain []byte) []Match) []Match {
	if bytes.IndexByte(text, '\\') < 0 {
		return find(text)
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = appendUnescaped((*buffer)[:0], text)
	matches := find(*buffer)
	position := cursor{text: text}
	for i := range matches {
		matches[i].Start = position.advanceTo(matches[i].Start)
		matches[i].End = position.advanceTo(matches[i].End)
	}
	return matches
}

// Unescaped returns text as the find of [Locate] would see it.
func Unescaped(text string) string { return string(appendUnescaped(nil, []byte(text))) }

func appendUnescaped(plain, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(plain, text...)
		}
		r, size := readEscape(text[i:])
		plain = utf8.AppendRune(append(plain, text[:i]...), r)
		text = text[i+size:]
	}
}

// readEscape reads the escape that starts text. Each layer of JSON doubles the backslashes,
// so any run of them counts as one.
func readEscape(text []byte) (r rune, size int) {
	r, size = readCodeUnit(text)
	if !utf16.IsSurrogate(r) {
		return r, size
	}
	if size < len(text) && text[size] == '\\' {
		low, lowSize := readCodeUnit(text[size:])
		pair := utf16.DecodeRune(r, low)
		if pair != utf8.RuneError {
			return pair, size + lowSize
		}
	}
	return utf8.RuneError, size
}

func readCodeUnit(text []byte) (r rune, size int) {
	for size < len(text) && text[size] == '\\' {
		size++
	}
	if size == len(text) {
		return '\\', size
	}
	short := strings.IndexByte(`"/bfnrt`, text[size])
	if short >= 0 {
		return rune("\"/\b\f\n\r\t"[short]), size + 1
	}
	if text[size] == 'u' && size+5 <= len(text) {
		unit, err := strconv.ParseUint(string(text[size+1:size+5]), 16, 16)
		if err == nil {
			return rune(unit), size + 5
		}
	}
	return '\\', size
}

// cursor is one place, as an offset into a text and as one into its unescaped form.
type cursor struct {
	text           []byte
	escaped, plain int
}

func (c *cursor) advanceTo(plain int) (escaped int) {
	for c.plain < plain {
		size, plainSize := 1, 1
		if c.text[c.escaped] == '\\' {
			var r rune
			r, size = readEscape(c.text[c.escaped:])
			plainSize = utf8.RuneLen(r)
		}
		c.escaped += size
		c.plain += plainSize
	}
	return c.escaped
}
