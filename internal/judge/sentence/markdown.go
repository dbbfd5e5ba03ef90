package sentence

import (
	"iter"
	"strings"
)

// statement is a line that an agent says in its own voice, without its marker.
type statement struct {
	text string
	// offset is where its line starts in the message.
	offset int
	// listed says that it is an item of a list, and reported that it is ticked, or stands
	// under a line such as "Verification:".
	listed, reported bool
}

// statements leaves out code, block quotes, unticked boxes, and whatever but a ticked box
// stands under a heading or a lead-in that announces a plan.
func statements(message string) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		var o outline
		offset := 0
		for raw := range strings.Lines(message) {
			st := o.next(raw)
			st.offset = offset
			if st.text != "" && !yield(st) {
				return
			}
			offset += len(raw)
		}
	}
}

// outline is where a line stands in its message.
type outline struct {
	fence     string // what opened the current code block
	planLevel int    // the level of the plan's heading, or 0 outside one
	// drafting says that the headings so far are those of a plan's document, whose
	// "Verification" is still to be done.
	drafting bool
	// title is the heading of the current section.
	title intro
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
	text               string
	read, plan, report bool
}

func (in *intro) parse() *intro {
	if !in.read && in.text != "" {
		in.read, in.report = true, announcesChecks(in.text)
		in.plan = !in.report && announcesPlan(in.text)
	}
	return in
}

func (in *intro) isPlan() bool { return in.parse().plan }

// next takes a line, and returns it as a statement, which has no text if it is none.
func (o *outline) next(raw string) statement {
	line := strings.TrimSpace(raw)
	if line == "" || o.inCode(line) || line[0] == '>' {
		return statement{}
	}
	level := len(line) - len(strings.TrimLeft(line, "#"))
	if level > 0 && strings.HasPrefix(line[level:], " ") {
		return statement{text: o.heading(level, strings.TrimSpace(line[level:]))}
	}
	text, listed := cutMarker(line)
	if listed && len(text) > 3 && strings.EqualFold(text[:3], "[x]") {
		o.leadUsed = true
		return statement{text: strings.TrimSpace(text[3:]), listed: true, reported: true}
	}
	if o.planLevel > 0 {
		return o.inPlan(raw, listed)
	}
	if line[0] == '|' {
		return statement{text: o.row(line)}
	}
	o.header = intro{}
	margin := raw[:len(raw)-len(strings.TrimLeft(raw, " \t"))]
	indent := len(margin) + 3*strings.Count(margin, "\t")
	if listed {
		text = o.item(text, indent)
		// Commands in a numbered list are steps to take.
		numbered := isNumber(line[:1])
		return statement{text: text, listed: true, reported: !numbered && strings.Contains(text, "`") && o.inReport(indent)}
	}
	if indent >= 4 {
		return statement{}
	}
	return statement{text: o.paragraph(text)}
}

// inPlan takes a line under a plan's heading. A paragraph after the plan's list is the
// message's own closing words, since nothing in Markdown ends a last section.
func (o *outline) inPlan(raw string, listed bool) statement {
	if o.leadUsed && isLetter(raw[0]) && !isLead(strings.TrimSpace(raw)) && o.lead.text == "" {
		return statement{text: strings.TrimSpace(raw)}
	}
	o.leadUsed, o.lead = o.leadUsed || listed, intro{}
	if !listed && isLead(strings.TrimSpace(raw)) {
		o.lead = intro{text: raw}
	}
	return statement{}
}

// inReport says that the nearest line which introduces an item announces checks that were run.
func (o *outline) inReport(indent int) bool {
	switch {
	case indent > o.parentIndent:
		return o.parent.parse().report
	case o.lead.text != "":
		return o.lead.parse().report
	}
	return o.title.parse().report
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
	*o = outline{title: intro{text: text}, drafting: o.drafting || headsADraft(text)}
	if o.title.isPlan() || o.drafting && o.title.report {
		o.planLevel = level
		return ""
	}
	return text
}

func headsADraft(heading string) bool {
	heading = strings.ToLower(heading[:min(len(heading), 20)])
	for _, opening := range [...]string{"files to ", "implementation plan", "implementation steps", "proposed ", "plan:"} {
		if strings.HasPrefix(heading, opening) {
			return true
		}
	}
	return heading == "context"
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
		o.lead, o.title = intro{}, intro{}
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
