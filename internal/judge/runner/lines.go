package runner

import "strings"

const (
	// window is how much is read at each end of the output.
	window = 512 << 10
	// maxLineLength is how much of a line is matched.
	maxLineLength = 600
)

// line is a plain line that some rule could match.
type line struct {
	// number counts the lines that have text.
	number int
	// label is what a wrapper put before the line. Lines of tasks that run at once are
	// mixed, and their labels tell them apart.
	label string
	// heading is the latest that npm printed, to name a package and its script.
	heading string
	text    string
	// rules has the positions in the index of the rules that it could match.
	rules []int
}

// candidateLines returns the lines that some rule could match, and reports whether
// all of output was read.
func candidateLines(output string) (lines []line, whole bool) {
	s := scanner{index: theIndex()}
	if len(output) <= 2*window {
		s.scan(output)
		return s.lines, true
	}
	head, tail := output[:window], output[len(output)-window:]
	s.scan(head[:strings.LastIndexByte(head, '\n')+1])
	_, tail, _ = strings.Cut(tail, "\n")
	s.scan(tail)
	return s.lines, false
}

type scanner struct {
	index   *index
	lines   []line
	number  int
	heading string
	// room is where the next line's rules go, to save an allocation for each.
	room []int
}

func (s *scanner) scan(output string) {
	var quotes quotations
	hasControls := strings.IndexByte(output, '\x1b') >= 0 || strings.IndexByte(output, '\r') >= 0
	for text := range strings.Lines(output) {
		text = strings.TrimSuffix(text, "\n")
		if hasControls {
			text = withoutControls(text)
		}
		if text == "" || quotes.inDiff(text) {
			continue
		}
		s.lines = quotes.withoutFenced(text, s.number, s.lines)
		s.add(text[:min(len(text), maxLineLength)])
	}
}

func (s *scanner) add(text string) {
	label, text := unwrap(text)
	text, indent := trim(text)
	if text == "" {
		return
	}
	s.number++
	if isScriptHeading(text) {
		s.heading = text
	}
	if cap(s.room) < 16 {
		s.room = make([]int, 0, 128)
	}
	rules := s.index.candidates(s.room, text, indent)
	if len(rules) == 0 || isExcerpt(text) {
		return
	}
	s.room = rules[len(rules):]
	s.lines = append(s.lines, line{s.number, label, s.heading, text, rules})
}

// isScriptHeading recognises the line "> name@1.0.0 test" that npm prints for each package.
func isScriptHeading(text string) bool {
	rest, found := strings.CutPrefix(text, "> ")
	if !found {
		return false
	}
	name, script, _ := strings.Cut(rest, " ")
	return script != "" && strings.LastIndexByte(name, '@') > 0
}

// trim removes the space around text, and the rules of "=" around a title.
func trim(text string) (trimmed string, indent int) {
	for text != "" && (text[0] == ' ' || text[0] == '\t') {
		indent++
		if text[0] == '\t' {
			indent += maxIndent
		}
		text = text[1:]
	}
	for text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	if text != "" && text[0] == '=' && text[len(text)-1] == '=' {
		text = strings.Trim(text, "= ")
	}
	return text, indent
}

// withoutControls returns what a terminal would show of a line: the text after the last
// carriage return, without escape sequences.
func withoutControls(text string) string {
	text = strings.TrimRight(text, "\r")
	if strings.IndexByte(text, '\x1b') >= 0 {
		text = strings.TrimRight(withoutEscapes(text), "\r")
	}
	if strings.IndexByte(text, '\r') >= 0 {
		text = text[strings.LastIndexByte(text, '\r')+1:]
	}
	return text
}

func withoutEscapes(text string) string {
	var plain strings.Builder
	plain.Grow(len(text))
	for text != "" {
		before, after, _ := strings.Cut(text, "\x1b")
		plain.WriteString(before)
		length := escapeLength(after)
		switch after[:length] {
		case "[G", "[1G":
			// A move to the first column is a carriage return by another name.
			plain.WriteByte('\r')
		case "[K", "[0K", "[2K":
			// These erase the line, if the cursor is at its start.
			if strings.HasSuffix(plain.String(), "\r") {
				plain.Reset()
			}
		}
		text = after[length:]
	}
	return plain.String()
}

// escapeLength returns the length of the sequence that follows an escape character.
func escapeLength(text string) int {
	end := 0
	switch {
	case strings.HasPrefix(text, "["):
		end = 1 + strings.IndexFunc(text[1:], func(r rune) bool { return r >= '@' })
	case strings.HasPrefix(text, "]"):
		// A link or a title ends with a bell, or with another escape sequence.
		end = strings.IndexAny(text, "\a\x1b")
		if end > 0 && text[end] == '\x1b' {
			return end
		}
	case strings.HasPrefix(text, "("):
		end = 1
	}
	return min(end+1, len(text))
}
