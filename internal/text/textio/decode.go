// Package textio reads files as people save them: compressed, with a byte
// order mark, with CRLF or without a last newline.
package textio

import (
	"bufio"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const bufferSize = 256 << 10

var utf8BOM = []byte{0xef, 0xbb, 0xbf}

// Decode returns r's text without its byte order mark, and as UTF-8 if the mark says
// UTF-16. Bytes with no mark pass through as they are, valid or not. It waits for no
// more than three bytes, so it suits a pipe.
func Decode(r io.Reader) (*bufio.Reader, error) {
	in := bufio.NewReaderSize(r, bufferSize)
	head, err := peek(in, 1)
	if err != nil {
		return nil, err
	}
	// No mark starts with a lower byte, and the transformer would copy every byte twice.
	if len(head) == 0 || head[0] < utf8BOM[0] {
		return in, nil
	}
	return bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), bufferSize), nil
}

// peek returns fewer than n bytes only at the end of the input.
func peek(in *bufio.Reader, n int) ([]byte, error) {
	head, err := in.Peek(n)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}
