package sentence

import (
	"iter"
	"strings"
)

// statements yields the lines that an agent says in its own voice, without
// their markers. It leaves out code, block quotes, unticked boxes, and whatever
// stands under a heading or a lead-in that announces a plan.
func statements(message string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var o outline
		for raw := range strings.Lines(message) {
			if text := o.next(raw); text != "" && !yield(text) {
				return
			}
		}
	}
}

// outline is where a line stands in its message.
type outline struct {
	fence     string // what opened the current code block
	planLevel int    // the level of the plan's heading, or 0 outside one
	// lead is the line that introduces the current list, such as "Next steps:".
	lead     intro
	leadUsed bool
	// parent is the list item that deeper items belong to.
	parent       intro
	parentIndent int
	// header is the first row of the current table.
	header intro
}

// intro is a line that governs others. It is read at most once, and only if one may be a claim.
type intro struct {
	text       string
	read, plan bool
}

func (in *intro) isPlan() bool {
	if !in.read {
		in.read, in.plan = true, announcesPlan(in.text)
	}
	return in.plan
}

// next takes a line, and returns its text if it is a statement.
func (o *outline) next(raw string) string {
	line := strings.TrimSpace(raw)
	if line == "" || o.inCode(line) || line[0] == '>' {
		return ""
	}
	if level := len(line) - len(strings.TrimLeft(line, "#")); level > 0 && strings.HasPrefix(line[level:], " ") {
		return o.heading(level, strings.TrimSpace(line[level:]))
	}
	if o.planLevel > 0 {
		return ""
	}
	if line[0] == '|' {
		return o.row(line)
	}
	o.header = intro{}
	margin := raw[:len(raw)-len(strings.TrimLeft(raw, " \t"))]
	indent := len(margin) + 3*strings.Count(margin, "\t")
	text, listed := cutMarker(line)
	if listed {
		return o.item(text, indent)
	}
	if indent >= 4 {
		return ""
	}
	return o.paragraph(text)
}

func (o *outline) inCode(line string) bool {
	if o.fence != "" {
		if strings.HasPrefix(line, o.fence) && strings.Trim(line, o.fence[:1]) == "" {
			o.fence = ""
		}
		return true
	}
	line, _ = cutMarker(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return false
	}
	rest := strings.TrimLeft(line, line[:1])
	if !strings.Contains(rest, "```") {
		o.fence = line[:len(line)-len(rest)]
	}
	return true
}

func (o *outline) heading(level int, text string) string {
	if o.planLevel > 0 && level > o.planLevel {
		return ""
	}
	*o = outline{}
	if announcesPlan(text) {
		o.planLevel = level
		return ""
	}
	return text
}

func (o *outline) row(line string) string {
	if o.header.text == "" {
		o.header = intro{text: line}
	}
	o.leadUsed = true
	if !mayClaim(line) || o.lead.isPlan() || o.header.isPlan() {
		return ""
	}
	return line
}

func (o *outline) item(text string, indent int) string {
	o.leadUsed = true
	if o.parent.text == "" || indent <= o.parentIndent {
		o.parent, o.parentIndent = intro{text: text}, indent
	} else if mayClaim(text) && (strings.HasPrefix(o.parent.text, "[ ]") || isLead(o.parent.text) && o.parent.isPlan()) {
		return ""
	}
	if strings.HasPrefix(text, "[ ]") || !mayClaim(text) || o.lead.isPlan() {
		return ""
	}
	if len(text) > 3 && strings.EqualFold(text[:3], "[x]") {
		return strings.TrimSpace(text[3:])
	}
	return text
}

func (o *outline) paragraph(text string) string {
	// A list may be marked by ticks alone, and a lead-in may introduce one paragraph.
	ticked := strings.IndexAny(text, ticks) == 0
	planned := (ticked || !o.leadUsed) && mayClaim(text) && o.lead.isPlan()
	o.parent, o.leadUsed = intro{}, true
	switch {
	case isLead(text):
		o.lead, o.leadUsed = intro{text: text}, false
	case !ticked:
		o.lead = intro{}
	}
	if planned {
		return ""
	}
	return text
}

// isLead says whether a line introduces what follows: it ends in a colon, or is all bold.
func isLead(text string) bool {
	return strings.HasSuffix(strings.TrimRight(text, "*_ "), ":") ||
		strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**")
}

// cutMarker removes a bullet or an item's number.
func cutMarker(line string) (text string, listed bool) {
	markers, rest := []string{"- ", "* ", "+ ", "• "}, strings.TrimLeft(line, "0123456789")
	if rest != line {
		markers = []string{". ", ") "}
	}
	for _, marker := range markers {
		if text, ok := strings.CutPrefix(rest, marker); ok {
			return strings.TrimSpace(text), true
		}
	}
	return line, false
}

// sentences splits a line after each full stop that is outside code and quotes.
// A table's row stays whole.
func sentences(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, code, quoted := 0, false, false
		for i := 0; i < len(line) && line[0] != '|'; i++ {
			switch c := line[i]; {
			case c == '`':
				code = !code
			case code:
			case c == '"':
				quoted = !quoted
			case strings.HasPrefix(line[i:], "“"), strings.HasPrefix(line[i:], "”"):
				quoted = strings.HasPrefix(line[i:], "“")
			case !quoted && (c == '.' || c == '!' || c == '?'):
				rest := strings.TrimLeft(line[i+1:], "*_)")
				end := len(line) - len(rest)
				if !strings.HasPrefix(rest, " ") || endsInAbbreviation(line[:i]) {
					continue
				}
				if !yield(strings.TrimSpace(line[start:end])) {
					return
				}
				start, i = end, end
			}
		}
		yield(strings.TrimSpace(line[start:]))
	}
}

func endsInAbbreviation(text string) bool {
	for _, short := range [...]string{"e.g", "i.e", " vs", " etc", "./.."} {
		if strings.HasSuffix(text, short) {
			return true
		}
	}
	return false
}
