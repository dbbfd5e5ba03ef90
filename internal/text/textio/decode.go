// Package textio reads files as people save them: compressed, with a byte
// order mark, in UTF-16, with CRLF or without a last newline.
package textio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bufferSize = 256 << 10
	// maxWindow is the zstd program's own default limit.
	maxWindow = 128 << 20
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
	// pzstdMagic opens the skippable frame with which pzstd starts a file.
	pzstdMagic = []byte{0x50, 0x2a, 0x4d, 0x18}
	utf8BOM    = []byte{0xef, 0xbb, 0xbf}
)

// ErrCompression marks a compressed stream that is cut short or damaged.
var ErrCompression = errors.New("the compressed data is cut short or damaged")

// Decode returns r's text as UTF-8. It goes by content, not by file name, and
// waits for no more than four bytes, so it suits a pipe.
func Decode(r io.Reader) (*bufio.Reader, error) {
	in := bufio.NewReaderSize(r, bufferSize)
	head, err := peek(in)
	if err != nil {
		return nil, err
	}
	if plain, err := decompress(in, head); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCompression, err)
	} else if plain != nil {
		in = bufio.NewReaderSize(damageMarker{plain}, bufferSize)
		if head, err = peek(in); err != nil {
			return nil, err
		}
	}
	if bytes.HasPrefix(head, utf8BOM) {
		_, err := in.Discard(len(utf8BOM))
		return in, err
	}
	if order, ok := utf16Order(head); ok {
		decoder := unicode.UTF16(order, unicode.UseBOM).NewDecoder()
		return bufio.NewReaderSize(transform.NewReader(in, decoder), bufferSize), nil
	}
	return in, nil
}

func peek(in *bufio.Reader) ([]byte, error) {
	head, err := in.Peek(4)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// decompress returns nil if the input is not compressed.
func decompress(in io.Reader, head []byte) (io.Reader, error) {
	switch {
	case bytes.HasPrefix(head, gzipMagic):
		return gzip.NewReader(in)
	case bytes.HasPrefix(head, zstdMagic), bytes.HasPrefix(head, pzstdMagic):
		// At concurrency 1 the decoder starts no goroutine, so it needs no Close.
		return zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}
	return nil, nil
}

// utf16Order recognises a byte order mark, or two ASCII characters in UTF-16.
func utf16Order(head []byte) (unicode.Endianness, bool) {
	switch {
	case bytes.HasPrefix(head, []byte{0xff, 0xfe}):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(head, []byte{0xfe, 0xff}):
		return unicode.BigEndian, true
	case len(head) < 4:
		return unicode.LittleEndian, false
	case head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0:
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, head[0] == 0 && head[1] != 0 && head[2] == 0 && head[3] != 0
}

type damageMarker struct{ io.Reader }

func (d damageMarker) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", ErrCompression, err)
	}
	return n, err
}
