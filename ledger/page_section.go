package ledger

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"github.com/ansdb/ansdb/internal/text/binenc"
)

// codec says how a section's bytes are stored. A reader takes any codec for any section.
type codec uint8

const (
	codecNone codec = iota
	// codecZstd is one zstd frame. Its entropy coding halves ids in hex, so headers have it.
	codecZstd
	// codecS2 is one S2 block. It is three times as fast to write and twice as fast
	// to read, so bodies have it.
	codecS2
)

const (
	// maxSection is part of the format, so that pages of any size up to 1 MiB can be read.
	maxSection = MaxBodyBytes + 1<<20
	// A smaller section is left to Pebble's block compression, which also sees
	// its neighbours.
	compressFrom = 2 << 10
)

// With constant, valid options these constructors can't fail.
var (
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
		return e
	})
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
		return d
	})
)

// section is the headers or the bodies of a page, as stored.
//
//	section = size ‖ u8 codec ‖ stored size ‖ bytes
type section struct {
	size   uint64
	codec  codec
	stored []byte
}

// pack compresses plain, if that makes it smaller, into the space that it is lent.
func pack(plain []byte, c codec, space *[]byte) section {
	if len(plain) >= compressFrom {
		if c == codecZstd {
			*space = zstdEncoder().EncodeAll(plain, (*space)[:0])
		} else {
			*space = s2.Encode((*space)[:cap(*space)], plain)
		}
		if len(*space) < len(plain) {
			return section{uint64(len(plain)), c, *space}
		}
	}
	return section{uint64(len(plain)), codecNone, plain}
}

func (s section) append(w binenc.Writer) binenc.Writer {
	return w.Uint(s.size).Byte(byte(s.codec)).Bytes(s.stored)
}

func readSection(r *binenc.Reader) section { return section{r.Uint(), codec(r.Byte()), r.Bytes()} }

// unpack returns the section's bytes. If they are compressed, they go into space.
func (s section) unpack(space *[]byte) (plain []byte, err error) {
	if s.size > maxSection {
		return nil, binenc.ErrMalformed
	}
	switch s.codec {
	case codecNone:
		plain = s.stored
	case codecZstd:
		// The decoder copies faster when it may overshoot a little.
		*space = slices.Grow((*space)[:0], int(s.size)+16)
		plain, err = zstdDecoder().DecodeAll(s.stored, *space)
	case codecS2:
		if size, err := s2.DecodedLen(s.stored); err != nil || uint64(size) != s.size {
			return nil, binenc.ErrMalformed
		}
		*space, err = s2.Decode((*space)[:cap(*space)], s.stored)
		plain = *space
	default:
		return nil, binenc.ErrMalformed
	}
	if err == nil && uint64(len(plain)) != s.size {
		err = binenc.ErrMalformed
	}
	return plain, err
}
