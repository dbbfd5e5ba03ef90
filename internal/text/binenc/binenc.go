// Package binenc writes and reads the varint-framed records of pages, indexes
// and the socket protocol.
package binenc

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed says that a record is shorter than its own fields claim.
var ErrMalformed = errors.New("a record is malformed")

// Writer is a record under construction.
type Writer []byte

// Byte appends one byte.
func (w Writer) Byte(b byte) Writer { return append(w, b) }

// Bool appends 0 or 1.
func (w Writer) Bool(b bool) Writer {
	if b {
		return append(w, 1)
	}
	return append(w, 0)
}

// Uint appends an unsigned varint.
func (w Writer) Uint(n uint64) Writer { return binary.AppendUvarint(w, n) }

// Int appends a zig-zag varint.
func (w Writer) Int(n int64) Writer { return binary.AppendVarint(w, n) }

// Len appends a length or a count.
func (w Writer) Len(n int) Writer { return w.Uint(uint64(n)) }

// Fixed appends bytes whose length the reader knows.
func (w Writer) Fixed(b []byte) Writer { return append(w, b...) }

// Bytes appends a length and the bytes.
func (w Writer) Bytes(b []byte) Writer { return append(w.Len(len(b)), b...) }

// Text appends a length and the text.
func (w Writer) Text(s string) Writer { return append(w.Len(len(s)), s...) }

// Reader takes a record apart. After a read past the end, every read returns
// zero and Err says so, which lets a decoder check once.
type Reader struct {
	rest []byte
	bad  bool
}

// NewReader reads record. Slices that it returns point into record.
func NewReader(record []byte) Reader { return Reader{rest: record} }

// Err is ErrMalformed if any read failed.
func (r *Reader) Err() error {
	if r.bad {
		return ErrMalformed
	}
	return nil
}

// More reports whether unread bytes remain.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Left returns how many bytes are unread.
func (r *Reader) Left() int { return len(r.rest) }

// Rest takes all unread bytes.
func (r *Reader) Rest() []byte { return r.Fixed(len(r.rest)) }

// Fixed takes n bytes, or returns nil.
func (r *Reader) Fixed(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.fail()
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Byte takes one byte.
func (r *Reader) Byte() byte {
	if b := r.Fixed(1); b != nil {
		return b[0]
	}
	return 0
}

// Bool takes what Writer.Bool wrote.
func (r *Reader) Bool() bool { return r.Byte() != 0 }

// Uint takes an unsigned varint.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// Int takes a zig-zag varint.
func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Len takes the length or count of what follows in this record, so it is safe
// to allocate by: it is never more than the bytes that remain.
func (r *Reader) Len() int {
	n := r.Uint()
	if n > uint64(len(r.rest)) {
		r.fail()
		return 0
	}
	return int(n)
}

// Bytes takes what Writer.Bytes wrote.
func (r *Reader) Bytes() []byte { return r.Fixed(r.Len()) }

// Text takes what Writer.Text wrote.
func (r *Reader) Text() string { return string(r.Bytes()) }

func (r *Reader) fail() { r.rest, r.bad = nil, true }
