package rawjson

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendText is [Value.Text] in the caller's own buffer.
func (v Value) AppendText(dst []byte) []byte {
	if v.Kind() != String || bytes.IndexByte(v, '\\') < 0 {
		return append(dst, v.unquote()...)
	}
	// The error only says that U+FFFD was substituted.
	dst, _ = jsontext.AppendUnquote(dst, v)
	return dst
}
