package rawjson

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendString appends text as a JSON string, with U+FFFD for invalid UTF-8.
func AppendString(dst []byte, text string) []byte {
	// The error only says that U+FFFD was substituted.
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

// Quote returns text as a JSON string.
func Quote(text string) Value { return AppendString(make([]byte, 0, len(text)+2), text) }

// JoinStrings concatenates JSON strings with a newline between them. Their
// escapes stay as they are, so a lone surrogate survives.
func JoinStrings(parts []Value) Value {
	if len(parts) == 1 {
		return parts[0]
	}
	joined := Value{'"'}
	for i, part := range parts {
		if i > 0 {
			joined = append(joined, `\n`...)
		}
		joined = append(joined, part[1:len(part)-1]...)
	}
	return append(joined, '"')
}

// NewArray returns an array of the items, or the absent Value if there are none.
func NewArray(items []Value) Value {
	var array Value
	separator := byte('[')
	for _, item := range items {
		array = append(append(array, separator), item...)
		separator = ','
	}
	if array == nil {
		return nil
	}
	return append(array, ']')
}

// Builder writes an object member by member. The zero Builder is an empty one.
type Builder []byte

// Raw adds a member, unless the value is absent.
func (b Builder) Raw(key string, v Value) Builder {
	if len(v) == 0 {
		return b
	}
	return append(b.key(key), v...)
}

// Text adds a string member, unless the text is empty.
func (b Builder) Text(key, text string) Builder {
	if text == "" {
		return b
	}
	return AppendString(b.key(key), text)
}

// Int adds an integer member.
func (b Builder) Int(key string, n int64) Builder { return strconv.AppendInt(b.key(key), n, 10) }

// Done closes the object.
func (b Builder) Done() Value {
	if len(b) == 0 {
		return Value("{}")
	}
	return Value(append(b, '}'))
}

func (b Builder) key(key string) Builder {
	separator := byte(',')
	if len(b) == 0 {
		separator = '{'
	}
	return append(AppendString(append(b, separator), key), ':')
}
