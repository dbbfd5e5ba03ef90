package value

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// Append appends the value in the form that [Read] takes. It is for temporary files only.
func (v Value) Append(to []byte) []byte {
	if v.kind >= Text {
		return append(binary.AppendVarint(append(to, byte(v.kind)), int64(len(v.s))), v.s...)
	}
	return binary.AppendVarint(append(to, byte(v.kind)), v.n)
}

// Read reads what [Value.Append] wrote.
func Read(from *bufio.Reader) (Value, error) {
	kind, kindErr := from.ReadByte()
	n, err := binary.ReadVarint(from)
	if err := errors.Join(kindErr, err); err != nil || Kind(kind) < Text {
		return Value{kind: Kind(kind), n: n}, err
	}
	text := make([]byte, n)
	_, err = io.ReadFull(from, text)
	return Value{kind: Kind(kind), s: string(text)}, err
}
