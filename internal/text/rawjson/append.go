package rawjson

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendText is [Value.Text] in the caller's own buffer.
func (v Value) AppendText(dst []byte) []byte {
	if v.Kind() != String || bytes.IndexByte(v, '\\') < 0 {
		return append(dst, v.unquote()...)
	}
	return appendUnquoted(dst, v)
}

// shortEscapes has the byte that each letter stands for after a backslash.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// appendUnquoted appends a string's content.
func appendUnquoted(dst []byte, quoted Value) []byte {
	if inside, isClosed := bytes.CutSuffix(quoted[1:], []byte(`"`)); isClosed && utf8.Valid(inside) {
		if text, ok := appendUnescaped(dst, inside); ok {
			return text
		}
	}
	// The error only says that U+FFFD was substituted.
	dst, _ = jsontext.AppendUnquote(dst, quoted)
	return dst
}

// appendUnescaped copies whole runs between escapes, where jsontext goes byte by byte.
// It gives up at a surrogate or a bad escape.
func appendUnescaped(dst, text []byte) ([]byte, bool) {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...), true
		}
		dst, text = append(dst, text[:i]...), text[i:]
		if len(text) > 1 && shortEscapes[text[1]] != 0 {
			dst, text = append(dst, shortEscapes[text[1]]), text[2:]
		} else if r, ok := codeUnit(text); ok && !utf16.IsSurrogate(r) {
			dst, text = utf8.AppendRune(dst, r), text[6:]
		} else {
			return nil, false
		}
	}
}
