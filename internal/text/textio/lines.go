package textio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// ErrLineTooLong is returned for a line over the reader's limit. Reading can
// go on, with the line after it.
var ErrLineTooLong = errors.New("the line is too long")

// Line is one line that isn't blank.
type Line struct {
	Number int
	// Text has no white space around it, and is valid until the next read.
	Text []byte
	// Ended is false for a last line that has no newline.
	Ended bool
}

// Lines reads lines of any length up to a limit, in memory bounded by that.
type Lines struct {
	in       *bufio.Reader
	limit    int
	number   int
	long     []byte
	skipping bool
}

// NewLines reads in, refusing lines of more than limit bytes.
func NewLines(in *bufio.Reader, limit int) *Lines { return &Lines{in: in, limit: limit} }

// Next returns the next line that isn't blank, or io.EOF. With any other
// error, the line's Number is set.
func (l *Lines) Next() (Line, error) {
	for l.skipping {
		_, err := l.in.ReadSlice('\n')
		l.skipping = errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !l.skipping {
			return Line{Number: l.number}, err
		}
	}
	for {
		l.number++
		text, err := l.read()
		if err != nil && !errors.Is(err, io.EOF) {
			return Line{Number: l.number}, err
		}
		// Files joined by cat have a byte order mark in the middle.
		text = bytes.Trim(bytes.TrimPrefix(text, utf8BOM), " \t\r\n")
		if len(text) > 0 {
			return Line{Number: l.number, Text: text, Ended: err == nil}, nil
		}
		if err != nil {
			return Line{Number: l.number}, io.EOF
		}
	}
}

func (l *Lines) read() ([]byte, error) {
	text, err := l.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		l.long = append(l.long[:0], text...)
		for errors.Is(err, bufio.ErrBufferFull) && len(l.long) <= l.limit+1 {
			text, err = l.in.ReadSlice('\n')
			l.long = append(l.long, text...)
		}
		text = l.long
	}
	l.skipping = errors.Is(err, bufio.ErrBufferFull)
	if l.skipping || len(bytes.TrimRight(text, "\r\n")) > l.limit {
		return nil, ErrLineTooLong
	}
	return text, err
}
