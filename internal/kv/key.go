package kv

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Key is built part by part, so that keys sort by their parts in order. Every
// method returns a new Key, so one prefix can be extended many times.
type Key []byte

// textEnd closes a text part. It never occurs in UTF-8.
const textEnd = 0xff

// Tag starts a key with one byte that names its family.
func Tag(family byte) Key { return Key{family} }

// Text adds a UTF-8 string. The keys with one string are contiguous, and come
// after those with a longer string that starts with it.
func (k Key) Text(s string) Key { return AppendText(k.grow(len(s)+1), s) }

// Uint adds an unsigned integer.
func (k Key) Uint(n uint64) Key { return AppendUint(k.grow(8), n) }

// Int adds a signed integer.
func (k Key) Int(n int64) Key { return AppendInt(k.grow(8), n) }

// AppendText is Text in the caller's own buffer.
func AppendText(buffer []byte, s string) Key { return append(append(buffer, s...), textEnd) }

// AppendUint is Uint in the caller's own buffer.
func AppendUint(buffer []byte, n uint64) Key { return binary.BigEndian.AppendUint64(buffer, n) }

// AppendInt is Int in the caller's own buffer.
func AppendInt(buffer []byte, n int64) Key { return AppendUint(buffer, uint64(n)^1<<63) }

// Bytes adds bytes as they are.
func (k Key) Bytes(b []byte) Key { return append(k.grow(len(b)), b...) }

// Next returns the first key after k.
func (k Key) Next() Key { return append(k.grow(1), 0) }

// End returns the first key after all that start with k. It is nil, which
// stands for no bound, if there is none.
func (k Key) End() Key {
	for i, b := range slices.Backward(k) {
		if b != 0xff {
			return append(k[:i].grow(1), b+1)
		}
	}
	return nil
}

// CutText splits off a leading text part.
func (k Key) CutText() (text string, rest Key) {
	before, after, _ := bytes.Cut(k, []byte{textEnd})
	return string(before), after
}

// CutUint splits off a leading unsigned integer, or returns 0 if k is too short.
func (k Key) CutUint() (n uint64, rest Key) {
	if len(k) < 8 {
		return 0, nil
	}
	return binary.BigEndian.Uint64(k), k[8:]
}

// CutInt splits off a leading signed integer.
func (k Key) CutInt() (n int64, rest Key) {
	u, rest := k.CutUint()
	return int64(u ^ 1<<63), rest
}

func (k Key) grow(n int) Key { return append(make(Key, 0, len(k)+n), k...) }
