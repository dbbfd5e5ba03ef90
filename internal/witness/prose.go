package witness

import (
	"strings"

	"github.com/ansdb/ansdb/internal/text/pattern"
)

// sentence is a sentence of a Markdown text, or a line of its code.
type sentence struct {
	text string
	line int
	code bool
	// warned says that a heading or a lead-in gives it as an example of what not to do.
	warned bool
	// unticked says that it is an item of a checklist that is yet to be done.
	unticked bool
}

var (
	sentenceEnd = pattern.Lazy(`[.!?;]+["')*_]*\s+`)
	listMarker  = pattern.Lazy(`^(?:[-*+>]\s+|\d+[.)]\s+|\[[ xX]\]\s+)+`)
	negation    = pattern.Lazy(`(?i)\b(?:never|not|no|nor|none|nothing|cannot|dont|without|avoid\w*|instead of|rather than|forbid\w*|prohibit\w*|refuse\w*)\b|n['’]t\b|❌|🚫`)
	warning     = pattern.Lazy(`(?i)\b(?:never|do not|must not|don['’]?ts?|avoid|forbidden|prohibited|mistakes?|pitfalls?|anti-?patterns?|red flags?|what not)\b|❌|🚫|` +
		`^\W*(?:bad|wrong|incorrect)\b|\b(?:bad|wrong|incorrect)(?:\W*$| (?:examples?|usage|ways?|practices?)\b)`)
	// falseNegation has the form of one, and forbids nothing that follows it.
	falseNegation = pattern.Lazy(`(?i)(?:\bnever|\bnot|n['’]t) (?:forget|skip|omit)\b|-no-\w+|^\W*(?:if|when|once|unless)\b[^,]*,`)
	newClause     = pattern.Lazy(`(?i)^.*(?:, (?:(?:and|but|so) )?(?:it|this|these)\b|, but\b)`)
)

// clause returns the part of a sentence's start that governs what comes next.
func clause(before string) string { return newClause().ReplaceAllString(before, "") }

// negated reports whether the start of a sentence denies or forbids what comes next.
func negated(before string) bool {
	return negation().MatchString(falseNegation().ReplaceAllString(clause(before), ""))
}

func warns(lead string) bool {
	return warning().MatchString(falseNegation().ReplaceAllString(lead, ""))
}

// sentences splits a text. A line that only carries on the one before is joined to it,
// so that wrapping doesn't part a "never" from what it forbids.
func sentences(text string) (all []sentence) {
	var code, section, leadIn, afterBlank bool
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line, number := strings.TrimSpace(lines[i]), i+1
		switch {
		case isFence(line):
			code = !code
			leadIn = leadIn && code
			continue
		case line == "":
			afterBlank = true
			continue
		case code:
			if line[0] == '#' {
				leadIn = leadIn || warns(line)
			}
			all = append(all, sentence{text: line, line: number, code: true, warned: section || leadIn})
			continue
		case line[0] == '#':
			section, leadIn = warns(line), false
			all = append(all, sentence{text: line, line: number, warned: section})
			continue
		}
		if afterBlank && !listMarker().MatchString(line) && !strings.HasPrefix(lines[i], "    ") {
			leadIn = false
		}
		joined := []string{listMarker().ReplaceAllString(line, "")}
		for ; i+1 < len(lines) && carriesOn(lines[i], lines[i+1]); i++ {
			joined = append(joined, strings.TrimSpace(lines[i+1]))
		}
		// The last dot of "e.g." ends no sentence.
		parts := sentenceEnd().Split(strings.ReplaceAll(strings.Join(joined, " "), "e.g. ", "e.g., "), -1)
		for _, part := range parts {
			all = append(all, sentence{text: part, line: number, warned: section || leadIn, unticked: strings.Contains(listMarker().FindString(line), "[ ]")})
		}
		if last := strings.TrimRight(parts[len(parts)-1], "*_ "); strings.HasSuffix(last, ":") || strings.HasPrefix(last, "<") {
			leadIn = warns(last)
		}
		afterBlank = false
	}
	return all
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 || strings.HasPrefix(line, "~~~")
}

var (
	hangingWord = pattern.Lazy(`(?i)(?:\b(?:never|not|to|into|or|and|the|run|is|been)|n['’]t|,)\s*$`)
	blockStart  = pattern.Lazy("^\\s*(?:$|#|\\||```|~~~|[-*+>]\\s|\\d+[.)]\\s|[\\w-]+:\\s)")
)

func carriesOn(line, next string) bool {
	return hangingWord().MatchString(line) && !blockStart().MatchString(next)
}
