package intake

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/ansdb/ansdb/ledger"
)

// maxEventText has room for the largest body, and headers escaped throughout.
const maxEventText = ledger.MaxBodyBytes + 256<<10

var errTooLong = errors.New("the event is too long: its body has a limit of 64 MiB")

// position is where an event starts. The zero position is nowhere.
type position struct {
	// nth counts the events that start on the line, since an array may be all on one.
	line, nth int
}

func (p position) String() string {
	if p.nth > 1 {
		return fmt.Sprintf("line %d, event %d", p.line, p.nth)
	}
	return fmt.Sprintf("line %d", p.line)
}

// scanner cuts its input into events. It takes JSON Lines, an array of events, and
// objects that are indented over several lines, as jq prints them.
type scanner struct {
	in   *bufio.Reader
	line int
	last position
	// inArray is set between an array's brackets, and wantsComma after each event there.
	inArray, wantsComma, wantsEvent bool
}

// next returns an event's text, which may yet be invalid JSON, and where it starts.
func (s *scanner) next() (text []byte, at position, err error) {
	if err = s.open(); s.last.line != s.line {
		s.last = position{line: s.line}
	}
	s.last.nth++
	if err == nil {
		text, err = s.object()
	}
	return text, s.last, err
}

// open reads up to and including the next event's opening brace.
func (s *scanner) open() error {
	for {
		c, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && s.inArray:
			return errors.New("the array is never closed")
		case err != nil:
			return err
		case c == '\n':
			s.line++
		case c == ' ' || c == '\t' || c == '\r':
		case c == 0xef && s.skip("\xbb\xbf"): // a byte order mark, from files joined by cat
		case c == '[' && !s.inArray:
			s.inArray = true
		case c == ']' && s.inArray && !s.wantsEvent:
			s.inArray, s.wantsComma = false, false
		case c == ',' && s.wantsComma:
			s.wantsComma, s.wantsEvent = false, true
		case s.wantsComma:
			return errors.New("invalid JSON: a comma or ] must follow each event of the array")
		case c != '{':
			return errors.New(`an event must be a JSON object, such as {"kind":"note"}`)
		default:
			s.wantsComma, s.wantsEvent = s.inArray, false
			return nil
		}
	}
}

func (s *scanner) skip(text string) bool {
	if next, _ := s.in.Peek(len(text)); string(next) != text {
		return false
	}
	_, err := s.in.Discard(len(text))
	return err == nil
}

// object reads on from an opening brace. In JSON Lines it stops before a line that
// starts with another, so that one broken line can't swallow the next.
func (s *scanner) object() ([]byte, error) {
	text := []byte{'{'}
	depth, inString, escaped := 1, false, false
	indented, blank, lineStart := s.inArray, true, false
	for depth > 0 {
		if _, err := s.in.Peek(1); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		chunk, _ := s.in.Peek(s.in.Buffered())
		n := 0
		for ; n < len(chunk) && depth > 0; n++ {
			c := chunk[n]
			if c == '\n' && inString || c == '{' && lineStart && !indented {
				return append(text, chunk[:n]...), nil
			}
			lineStart = c == '\n'
			switch {
			case lineStart:
				indented = indented || blank
				s.line++
			case escaped:
				escaped = false
			case inString:
				inString, escaped = c != '"', c == '\\'
			case c == '"':
				inString, blank = true, false
			case c == '{' || c == '[':
				depth++
			case c == '}' || c == ']':
				depth--
			}
		}
		text = append(text, chunk[:n]...)
		if len(text) > maxEventText {
			return nil, errTooLong
		}
		if _, err := s.in.Discard(n); err != nil {
			return nil, err
		}
	}
	return text, nil
}
