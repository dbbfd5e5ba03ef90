package textio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxWindow is the zstd program's own default limit.
const maxWindow = 128 << 20

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
	// pzstdMagic opens the skippable frame with which pzstd starts a file.
	pzstdMagic = []byte{0x50, 0x2a, 0x4d, 0x18}
)

// ErrCompression marks a compressed stream that is cut short or damaged.
var ErrCompression = errors.New("the compressed data is cut short or damaged")

// Unpack is [Decode] for a log or an export, which may be compressed with gzip or
// zstd. It goes by content, not by file name, and waits for no more than four bytes.
func Unpack(r io.Reader) (*bufio.Reader, error) {
	plain, err := decompress(bufio.NewReaderSize(r, bufferSize))
	if err != nil {
		return nil, err
	}
	return Decode(plain)
}

// decompress returns in itself if that is not compressed.
func decompress(in *bufio.Reader) (io.Reader, error) {
	head, err := peek(in, len(zstdMagic))
	if err != nil {
		return nil, err
	}
	var plain io.Reader
	switch {
	case bytes.HasPrefix(head, gzipMagic):
		plain, err = gzip.NewReader(in)
	case bytes.HasPrefix(head, zstdMagic), bytes.HasPrefix(head, pzstdMagic):
		// At concurrency 1 the decoder starts no goroutine, so it needs no Close.
		plain, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	default:
		return in, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCompression, err)
	}
	return damageMarker{plain}, nil
}

type damageMarker struct{ io.Reader }

func (d damageMarker) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", ErrCompression, err)
	}
	return n, err
}
