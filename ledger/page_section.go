package ledger

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/ansdb/ansdb/internal/text/binenc"
)

// codec says how a section's bytes are stored. A reader takes any codec for any section.
type codec uint8

const (
	codecNone codec = iota
	// codecZstd is one zstd frame. Its entropy coding halves ids in hex, so headers have it.
	codecZstd
	// codecS2 is one S2 block, which bodies have in store format 1.
	codecS2
	// codecLZ4 is one LZ4 block. It is smaller than S2's, and twice as fast to
	// read, so bodies have it. Store format 1 doesn't know it.
	codecLZ4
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

// LZ4's level 2 takes twice the time of its fastest, and saves a twelfth of the bytes.
var lz4Compressors = sync.Pool{New: func() any { return &lz4.CompressorCCompatHC{Level: lz4.CCompatLevel2} }}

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
		*space = c.compress((*space)[:0], plain)
		if len(*space) < len(plain) {
			return section{uint64(len(plain)), c, *space}
		}
	}
	return section{uint64(len(plain)), codecNone, plain}
}

// compress returns plain in this codec. It uses the capacity of space, if that is enough.
func (c codec) compress(space, plain []byte) []byte {
	switch c {
	case codecZstd:
		return zstdEncoder().EncodeAll(plain, space)
	case codecS2:
		return s2.Encode(space[:cap(space)], plain)
	case codecLZ4:
		bound := lz4.CompressBlockBound(len(plain))
		space = slices.Grow(space, bound)[:bound]
		compressor := lz4Compressors.Get().(*lz4.CompressorCCompatHC)
		defer lz4Compressors.Put(compressor)
		size, _ := compressor.CompressBlock(plain, space) // It can't fail with that much room.
		return space[:size]
	default:
		return append(space, plain...)
	}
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
	case codecLZ4:
		*space = slices.Grow((*space)[:0], int(s.size))[:s.size]
		size, err := lz4.UncompressBlock(s.stored, *space)
		if err != nil {
			return nil, err
		}
		plain = (*space)[:size]
	default:
		return nil, binenc.ErrMalformed
	}
	if err == nil && uint64(len(plain)) != s.size {
		err = binenc.ErrMalformed
	}
	return plain, err
}
