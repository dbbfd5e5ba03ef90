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

// StandIn returns what holds the place of a text or JSON value while its bytes are kept elsewhere,
// under a number from 1. It is no value: only [Value.StandsFor] and [Value.Restored] may be given it.
func (v Value) StandIn(number int) Value { return Value{kind: v.kind, n: int64(number)} }

// StandsFor returns the number of a stand-in, and whether v is one.
func (v Value) StandsFor() (number int, isStandIn bool) { return int(v.n), v.kind >= Text && v.n != 0 }

// Restored returns the value that a stand-in stands for, given its bytes.
func (v Value) Restored(text []byte) Value { return Value{kind: v.kind, s: string(text)} }
