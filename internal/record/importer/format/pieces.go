package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/ansdb/ansdb/ledger"
)

// maxDocumentBytes is the most that a file may hold, unless it is JSON Lines.
const maxDocumentBytes = 1 << 30

var errTooLarge = errors.New("the document is too large")

// pieces holds a document while it is being read. One growing buffer would take several
// times the limit before a document could be refused.
type pieces struct {
	list [][]byte
	size int
}

// readFirstLine reads up to the end of the first line that isn't blank, or until that is too
// long for JSON Lines.
func (p *pieces) readFirstLine(in *bufio.Reader) error {
	var text []byte
	defer func() { p.list, p.size = [][]byte{text}, len(text) }()
	for blank := true; len(text) <= ledger.MaxBodyBytes; {
		piece, err := in.ReadSlice('\n')
		text, blank = append(text, piece...), blank && len(bytes.TrimSpace(piece)) == 0
		if !errors.Is(err, bufio.ErrBufferFull) && (err != nil || !blank) {
			return err
		}
	}
	return nil
}

// readRest reads to the end. expected is a guess at the whole text's length.
func (p *pieces) readRest(in io.Reader, expected int64) error {
	const minPiece, maxPiece = 64 << 10, 32 << 20
	if expected > maxDocumentBytes {
		return errTooLarge
	}
	// If the guess is right, the text is in one piece, and needs no joining.
	piece := append(make([]byte, 0, max(int(expected), p.size)+1), p.join()...)
	p.list, p.size = nil, 0
	for {
		n, err := in.Read(piece[len(piece):cap(piece)])
		piece = piece[:len(piece)+n]
		if err == nil && len(piece) < cap(piece) {
			continue
		}
		p.list, p.size = append(p.list, piece), p.size+len(piece)
		switch {
		case p.size > maxDocumentBytes:
			return errTooLarge
		case err != nil:
			return err
		}
		piece = make([]byte, 0, min(max(p.size, minPiece), maxPiece))
	}
}

func (p *pieces) join() []byte {
	if len(p.list) != 1 {
		p.list = [][]byte{bytes.Join(p.list, nil)}
	}
	return p.list[0]
}
