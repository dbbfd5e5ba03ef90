package render

import (
	"bufio"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// LargeObject is Object for thousands of structs: it is faster, and doesn't hold the
// whole text. But it writes a nil slice as [], and omitempty keeps a 0 or a false.
func LargeObject(w io.Writer, v any) error {
	out := bufio.NewWriterSize(w, 64<<10)
	encoder := jsontext.NewEncoder(safeWriter{out}, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err := json.MarshalEncode(encoder, v); err != nil {
		return err
	}
	return out.Flush()
}

// safeWriter is for an encoder that writes whole tokens, and so splits no character.
type safeWriter struct{ w io.Writer }

func (s safeWriter) Write(text []byte) (int, error) {
	if _, err := s.w.Write(safeJSON(text)); err != nil {
		return 0, err
	}
	return len(text), nil
}
