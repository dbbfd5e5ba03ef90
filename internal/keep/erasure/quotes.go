package erasure

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/projections/kind"
)

// ansdb quotes errors, commands and prompts in events of its own, and changes them as it does:
// it cuts them short, lowers their case, and folds numbers, hex runs and paths. So the error
// "Bad key Horse42Battery" may be in a wake's prompt as "bad key horse<n>batt…". An agent's log
// then has what the hook told it. This file finds such quotations, as every release made them.

// ownKinds are the events in which ansdb may quote another.
var ownKinds = []string{
	kind.Reflex, kind.Wake, "wake.skipped", "send.failed", "cron.run", kind.Signal, kind.PainClose, kind.SlowTrace, kind.CloseReport,
	kind.Turn, kind.Narrative, kind.Memory, kind.Influence, kind.CogState, kind.Grade, kind.WitnessMoved,
	kind.Stage, kind.Intervention, kind.RunEnd,
}

const (
	// leastLetters is what folding must leave of a text, or it has hidden the text already.
	leastLetters = 6
	// leastMarkedCut and leastCut are the shortest parts that count, with an ellipsis and with none.
	leastMarkedCut, leastCut = 6, 12
	// leastLine is the shortest line or piece of a text that is looked for alone.
	leastLine = 12
)

var (
	digitRuns    = pattern.Lazy(`\d+(?:\.\d+)*`)
	placeholders = pattern.Lazy(`<n>|<hex>|<path>`)
)

// quotations has the forms in which ansdb may have quoted some texts, in lower case.
type quotations struct {
	forms []form
}

type form struct {
	text []byte
	rule string
	// isFolded says that only ansdb would write it, so it counts in any event.
	isFolded bool
}

func (q *quotations) add(text, rule string) {
	parts := []string{text}
	for line := range strings.Lines(text) {
		if len(line) >= leastLine && line != text {
			parts = append(parts, strings.TrimSpace(line))
		}
	}
	for _, part := range parts {
		part = secret.Unescaped(part)
		lower := strings.Join(strings.Fields(strings.ToLower(part)), " ")
		folded := outcome.Fold(part)
		variants := []string{string(lowerASCII([]byte(part))), lower, digitRuns().ReplaceAllString(lower, "<n>"), folded}
		for piece := range strings.SplitSeq(folded, "<path>") {
			// The path that swallowed one end of the text may have gone on beyond it.
			if len(piece) >= leastLine {
				variants = append(variants, piece)
			}
		}
		for _, variant := range variants {
			q.addForm(variant, rule)
		}
	}
}

func (q *quotations) addForm(text, rule string) {
	kept := placeholders().ReplaceAllString(text, "")
	letters := 0
	for _, r := range kept {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			letters++
		}
	}
	isKnown := slices.ContainsFunc(q.forms, func(f form) bool { return string(f.text) == text })
	if letters >= leastLetters && !isKnown {
		q.forms = append(q.forms, form{[]byte(text), rule, kept != text})
	}
}

// find returns the quotations in a body of that kind.
func (q *quotations) find(eventKind string, body []byte) []secret.Match {
	// The hook's and the wake's words name ansdb, and so does a command that printed a quotation.
	isOwn := slices.Contains(ownKinds, eventKind) || bytes.Contains(body, []byte("ansdb"))
	if len(q.forms) == 0 || !isOwn && !mayBeFolded(body) {
		return nil
	}
	return secret.Locate(body, func(plain []byte) (matches []secret.Match) {
		lower := lowerASCII(plain)
		for _, f := range q.forms {
			if isOwn || f.isFolded {
				matches = append(append(matches, f.beginnings(lower)...), f.endings(lower)...)
			}
		}
		return merged(matches)
	})
}

func mayBeFolded(body []byte) bool {
	return slices.ContainsFunc([]string{"<n>", "<hex>", "<path>", `\u003c`}, func(mark string) bool { return bytes.Contains(body, []byte(mark)) })
}

// beginnings finds the form whole, or cut short.
func (f form) beginnings(text []byte) (matches []secret.Match) {
	for _, start := range occurrences(text, f.text[:leastMarkedCut]) {
		n := 0
		for n < len(f.text) && start+n < len(text) && text[start+n] == f.text[n] {
			n++
		}
		rest := text[start+n:]
		isMarked := bytes.HasPrefix(rest, []byte("…")) || bytes.HasPrefix(rest, []byte("..."))
		if n == len(f.text) || isMarked || n >= leastCut && endsQuotation(rest, f.text[n]) {
			matches = append(matches, secret.Match{Rule: f.rule, Start: start, End: start + n})
		}
	}
	return matches
}

// endsQuotation reports whether a quotation breaks off at rest, where its form goes on with next.
func endsQuotation(rest []byte, next byte) bool {
	return len(rest) == 0 || next != ' ' && bytes.IndexByte([]byte("\"'`\n).,; "), rest[0]) >= 0
}

// endings finds the form with its start cut off, as the end of a job's output may have it.
func (f form) endings(text []byte) (matches []secret.Match) {
	if len(f.text) <= leastCut {
		return nil
	}
	for _, start := range occurrences(text, f.text[len(f.text)-leastCut:]) {
		end := start + leastCut
		for start > 0 && end-start < len(f.text) && text[start-1] == f.text[len(f.text)-(end-start)-1] {
			start--
		}
		if bytes.HasSuffix(text[:start], []byte("…")) || bytes.HasSuffix(text[:start], []byte(`"`)) {
			matches = append(matches, secret.Match{Rule: f.rule, Start: start, End: end})
		}
	}
	return matches
}

func occurrences(text, part []byte) (starts []int) {
	for from := 0; ; {
		i := bytes.Index(text[from:], part)
		if i < 0 {
			return starts
		}
		starts = append(starts, from+i)
		from += i + 1
	}
}

// merged sorts matches, and joins those that overlap.
func merged(matches []secret.Match) []secret.Match {
	slices.SortStableFunc(matches, func(a, b secret.Match) int { return cmp.Compare(a.Start, b.Start) })
	return secret.JoinOverlapping(matches)
}

// lowerASCII lowers the case of a copy of text, in which every byte keeps its place.
func lowerASCII(text []byte) []byte {
	lower := bytes.Clone(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return lower
}
