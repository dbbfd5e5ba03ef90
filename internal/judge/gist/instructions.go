// Package gist compares words: it picks out the sentences of a prompt that instruct, and says
// whether a summary has them. It reads English by word lists, and takes a sentence in another
// language by its words alone. It knows nothing of meaning, so a paraphrase can pass for a loss.
package gist

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/ansdb/ansdb/internal/text/words"
)

// Sentence is one instruction.
type Sentence struct {
	Text string
	// Key is the same for two sentences that differ only in case and punctuation.
	Key string
	// Prohibits says that it forbids something.
	Prohibits bool

	terms []string
}

const (
	// All that a short prompt says was worth typing. A longer one also describes, so only its
	// orders count. A long one is mostly a plan or a pasted log, so beyond its first paragraph
	// only prohibitions and rules do.
	shortPrompt, longPrompt = 300, 1500
	// maxRead is how much of a prompt's start, and of its end, is read.
	maxRead     = 16 << 10
	maxSentence = 500
	// A sentence that a long prompt has so many times is a program's.
	echoes = 3
	// These leave out a "push it" and a "fair enough", which have too few words to compare.
	minOrderTerms, minRemarkTerms = 2, 3
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	bullet      = pattern(`^(?:[-*•]|\d+[.)])\s+`)
	sentenceEnd = pattern(`[.!?]+\s+|[。！？]`)
	// pasted matches the lines of logs, code, tables, quotations and headings.
	pasted = pattern(`^(?:[\[{}<>|#$/+=❯⏺⎿│✓✗]|---|at |\S+:\d+|\d\d[:\d-]+\d\d)|[{};]$|\S {3,}\S|\t`)
	// prohibition needs the words as an order: "don't push", but not "I don't know".
	prohibition = pattern(`(?:^|[,;:(*—-] ?|\b(?:and|but|so|please|just|also|then|you|let's|lets) )(?:never|don'?t|do not|no need to)\b` +
		`|(?:^|\b(?:please|let'?s) )(?:avoid\b|stop \w+ing\b|no more\b)` +
		`|\b(?:must|should|shall|may) ?(?:not|n't|never)\b|\blet'?s not\b|\bnot allowed\b|\bunder no\b|\bwithout (?:asking|changing|touching|modifying)\b|不要|禁止`)
	rule    = pattern(`\b(?:always|must|make sure|remember|important|from now on|only (?:use|ever|edit|change|touch))\b|^(?:please )?(?:use|prefer|only)\b`)
	request = pattern(`\b(?:(?:can|could|would|will) (?:you|we)|please|let'?s)\b`)
	wish    = pattern(`\b(?:(?:i|we|you) (?:\w+ )?(?:want|need|should|have to|prefer)|(?:i|we)'d (?:like|rather)|should be|needs? to|has to)\b`)
)

// These open an order: a verb, perhaps after some leading words.
var (
	leads = setOf("also and but first finally just next now ok okay so then yeah yes")
	verbs = setOf(`add address adjust analyse analyze apply ask avoid branch build bump call change check clean commit compare convert copy create debug
		delete deploy disable do document drop edit enable ensure explain extract find finish fix follow generate give handle ignore implement include
		install investigate keep leave list log look make merge migrate move name open port prefer print push put read rebase refactor remove rename
		replace report return revert review rewrite run save send set show skip sort split start stick store switch tell test treat try update upgrade use verify wait wrap write`)
)

// isOrder reports whether a sentence, in lower case, asks for something.
func isOrder(lower string, all words.Text) bool {
	first := slices.IndexFunc(all, func(word string) bool { return !leads[word] })
	return first >= 0 && verbs[all[first]] || request().MatchString(lower) || wish().MatchString(lower)
}

// Instructions returns the sentences of a prompt that may tell the agent what to do, in order.
// It leaves out questions, pasted code and logs, and remarks of a word or two.
func Instructions(prompt string) (found []Sentence) {
	isShort, isLong := len(prompt) <= shortPrompt, len(prompt) > longPrompt
	if len(prompt) > 2*maxRead {
		prompt = strings.ToValidUTF8(prompt[:maxRead]+"\n\n"+prompt[len(prompt)-maxRead:], "")
	}
	for i, paragraph := range paragraphs(prompt) {
		for _, text := range sentences(paragraph) {
			lower := strings.ToLower(strings.ReplaceAll(text, "’", "'"))
			if len(text) > maxSentence || !isProse(text) || strings.HasSuffix(text, "?") && !request().MatchString(lower) {
				continue
			}
			all := words.Split(lower)
			s := Sentence{Text: text, Key: strings.Join(all, " "), Prohibits: prohibition().MatchString(lower), terms: termsOf(all)}
			isRule := s.Prohibits || rule().MatchString(lower)
			switch {
			case isRule && len(s.terms) > 0,
				isShort && len(s.terms) >= minRemarkTerms,
				(!isLong || i == 0) && len(s.terms) >= minOrderTerms && isOrder(lower, all):
				found = append(found, s)
			}
		}
	}
	return slices.DeleteFunc(found, func(s Sentence) bool { return isLong && strings.Count(prompt, s.Text) >= echoes })
}

// paragraphs returns the runs of prose, with the lines that were only wrapped joined again.
func paragraphs(text string) (all []string) {
	var fenced, open bool
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		if fenced || line == "" || strings.HasPrefix(line, "```") || pasted().MatchString(line) {
			open = false
			continue
		}
		if open && unicode.IsLower([]rune(line)[0]) {
			all[len(all)-1] += " " + line
		} else {
			all = append(all, bullet().ReplaceAllString(line, ""))
		}
		// A short line ended because its writer meant it to.
		open = len(line) >= 60 && len(all[len(all)-1]) < maxRead
	}
	return all
}

func sentences(paragraph string) (all []string) {
	start := 0
	for _, end := range sentenceEnd().FindAllStringIndex(paragraph, -1) {
		before := strings.ToLower(paragraph[max(end[0]-3, 0):end[0]])
		if !slices.Contains([]string{"e.g", "i.e", " vs"}, before) {
			all, start = append(all, strings.TrimSpace(paragraph[start:end[1]])), end[1]
		}
	}
	return append(all, strings.TrimSpace(paragraph[start:]))
}

// isProse reports whether a text is mostly letters.
func isProse(text string) bool {
	letters, others := 0, 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
		} else if r != ' ' {
			others++
		}
	}
	return letters > 2*others
}
