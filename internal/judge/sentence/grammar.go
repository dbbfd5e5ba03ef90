package sentence

import (
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

// maxPhrase is the most words in a phrase that qualifies a subject.
const maxPhrase = 6

// match is a run of tokens that has the form of a claim. A bare one has no parts.
type match struct {
	start, end int
	parts      []Part
	hint       outcome.Sort
	terse      bool
}

// matchAt tries each form of a claim at position i.
func (s sentence) matchAt(i int) (match, bool) {
	for _, form := range [...]func(sentence, int) (match, bool){
		sentence.checkPasses, sentence.theyPass, sentence.passesCheck, sentence.verifiedBy, sentence.noFaults,
		sentence.compiles, sentence.cleanCheck, sentence.tally, sentence.bare,
	} {
		m, ok := form(s, i)
		if ok {
			return m, true
		}
	}
	return match{}, false
}

// checkPasses reads "the tests and the lint both pass" and "Tests: 42/42".
func (s sentence) checkPasses(i int) (match, bool) {
	if s.sortAt(i) == 0 {
		return match{}, false
	}
	m := s.subject(i)
	from := m.end
	end, ok := s.predicate(from)
	if !ok {
		return m, false
	}
	// "a final lint pass" is a noun, and a ticked test's name may only have been written.
	noun := len(m.parts) == 1 && s.at(from).word == "pass" && s[m.start].is(determiner|count) && s[from-1].sort != 0 && !strings.HasSuffix(s[from-1].word, "s")
	if noun || s[i].selects != nil && !s[i].is(runner) && s.at(end-1).word == "✓" {
		return m, false
	}
	m.end = end
	if m.parts[0].Sort == outcome.Tests && s.saysCompiled(from, end) {
		m.parts = []Part{{Sort: outcome.Build}}
	}
	s.readDetails(&m, from)
	return m, true
}

// saysCompiled reads the predicate of "the tests compile cleanly", which says nothing of a run.
func (s sentence) saysCompiled(from, end int) bool {
	verb := s.at(s.skip(from, filler)).word
	return (strings.HasPrefix(verb, "compil") || strings.HasPrefix(verb, "buil")) && !s[from:min(end, len(s))].has("and")
}

// theyPass reads "I ran the tests and the lint, and they all pass", from the first name.
func (s sentence) theyPass(i int) (match, bool) {
	if s.sortAt(i) == 0 {
		return match{}, false
	}
	m := s.subjects(i, true)
	from := m.end
	for s.at(from).is(joiner|label) || s.at(from).word == ";" || s.at(from).word == "again" {
		from++
	}
	if from == m.end {
		return m, false
	}
	switch t := s.at(from); {
	case t.word == "they", t.word == "it", t.word == "everything", t.word == "which":
		from++
	case t.word != "all" && t.word != "both" && !t.is(count):
		return m, false
	}
	end, ok := s.predicate(from)
	m.end = end
	s.readDetails(&m, from)
	return m, ok
}

// skipBack returns the last position before i that has none of the classes.
func (s sentence) skipBack(i int, c class) int {
	for i--; i >= 0 && s[i].is(c); {
		i--
	}
	return i
}

// predicate reads what says that a subject passes, and returns its end.
func (s sentence) predicate(i int) (end int, ok bool) {
	from, status := i, false
	for ; i < len(s) && (s.at(i-1).word != "✓" || i == from || s[i].sort == 0); i++ {
		t := s[i]
		if t.is(success) {
			// "clean and simple" is a matter of taste.
			if next := s.at(i + 2); t.word == "clean" && s.at(i+1).word == "and" && next.sort == 0 && !next.is(determiner|speaker|product|count|none) {
				return 0, false
			}
			return i + 1, s.closes(i+1) || s.at(i+1).is(count) && s.closes(s.skip(i+2, count)) && isRatio(s[i+1].word) || s.at(i-1).word == "✓"
		}
		if end, ok := s.faultless(i); ok {
			return end, true
		}
		if t.is(action) && s.at(i+1).is(manner) || strings.HasPrefix(t.word, "exit") && s.at(i+1).word == "0" {
			return i + 2, s.closes(i + 2)
		}
		// "are fixed and passing", "is still running and remains green"
		if and := s.skipWord(i); s.at(and).word == "and" && s.at(s.skip(and+1, filler)).is(success) {
			i = and
			continue
		}
		// "Ruff: all checks passed"
		if t.word == "checks" && s.at(i-1).word == "all" && i > from {
			continue
		}
		if !t.is(filler|label|count|action|finds) && t.word != ")" && t.word != "of" && (t.word != "`" || i == from) {
			break
		}
		status = status || t.word == "✓" || t.is(count) && isRatio(t.word)
	}
	// A bare tick counts only where the name is the whole label: "Tests: ✅", not "Added tests ✅".
	ends := i == len(s) || s.at(i-1).word == "✓" && s.at(s.skip(i, joiner)).sort != 0
	return i, status && ends && s.at(s.skipBack(from-1, whole|count)).is(stop)
}

// skipWord steps over one word of a predicate such as "are fixed and passing", or returns -1.
func (s sentence) skipWord(i int) int {
	switch t := s.at(i); {
	case t.word == "in" && s.at(i+1).word == "progress":
		return i + 2
	case t.is(action), t.word == "fixed", t.word == "updated", t.word == "added", t.word == "done":
		return i + 1
	}
	return -1
}

// faultless reads "with no errors".
func (s sentence) faultless(i int) (end int, ok bool) {
	if !s.at(i).is(none) {
		return 0, false
	}
	if s.at(i+1).word == "new" {
		i++
	}
	if !s.at(i + 1).is(fault) {
		return 0, false
	}
	return i + 2, s.closes(i+2) || s.at(i+2).word == "or" || s.at(i+2).is(finds)
}

// closes says that no object follows, as one does in "the tests pass a mock".
func (s sentence) closes(i int) bool {
	t := s.at(i)
	if t.word == "in" || t.word == "on" {
		// "pass in a mock"
		next := s.at(i + 1).word
		return next != "a" && next != "an" && next != "their" && (next != "`" || t.word == "on")
	}
	return t.is(stop | follower)
}

// passesCheck reads "the code passes all tests".
func (s sentence) passesCheck(i int) (match, bool) {
	if w := s[i].word; w != "passes" && w != "passed" && (w != "pass" || s.at(s.skipBack(i, filler)).word != "changes") {
		return match{}, false
	}
	for j := i + 1; j <= i+maxPhrase && s.qualifies(j); j++ {
		if s[j].sort != 0 {
			m := s.subjects(j, true)
			m.start = i
			return m, s.closes(m.end) && s[j].word != "types"
		}
	}
	return match{}, false
}

// verifiedBy reads "verified by lint and focused tests". After "is", one plain name says only
// that a test exists: "this is verified by the tests".
func (s sentence) verifiedBy(i int) (match, bool) {
	verb, by := s[i].word, s.at(i+1).word
	if verb != "verified" && verb != "validated" && verb != "tested" || by != "by" && by != "with" && by != "via" && by != "using" {
		return match{}, false
	}
	from := i + 2
	if s.at(from).word == "running" {
		from++
	}
	for j := from; j <= from+maxPhrase && s.qualifies(j); j++ {
		if s[j].sort != 0 {
			m := s[from:].subjects(j-from, true)
			m.start, m.end = i, from+m.end
			ran := len(m.parts) > 1 || s[j].is(runner) || from > i+2
			return m, ran && s.closes(m.end)
		}
	}
	return match{}, false
}

// cleanCheck reads "Clean lint." and "Green build, ...".
func (s sentence) cleanCheck(i int) (match, bool) {
	if i > 0 || s[i].word != "clean" && s[i].word != "green" || s.at(1).sort == 0 || !s.at(2).is(stop) || s.at(2).word == ":" {
		return match{}, false
	}
	return match{end: 2, parts: []Part{{Sort: s[1].sort}}}, s[1].sort != outcome.Tests && s[1].word != "types"
}

// tally reads a runner's count that stands alone: "212 passed, 3 skipped".
func (s sentence) tally(i int) (match, bool) {
	n := countOf(s[i])
	if n == 0 || !s.at(i-1).is(stop) || !strings.HasPrefix(s.at(i+1).word, "pass") || !s.closes(i+2) && !s.at(i+2).is(none) {
		return match{}, false
	}
	next := s.skip(i+2, joiner)
	fromRunner := s.at(next).is(none) || s.at(next+1).word == "skipped" || s.at(next).word == "in" && s.at(next+1).is(count)
	return match{start: i, end: i + 2, parts: []Part{{Sort: outcome.Tests, Count: n}}}, fromRunner
}

// noFaults reads "no lint errors" and "no failing tests".
func (s sentence) noFaults(i int) (match, bool) {
	before := s.at(s.skipBack(i, filler))
	if !s[i].is(none) || !before.is(stop|joiner|finds) && before.word != "there" && !s[i].is(follower) {
		return match{}, false
	}
	m := match{start: i}
	if s.at(i+1).word == "failing" && s.at(i+2).sort == outcome.Tests && s.at(i+3).is(stop) {
		m.end, m.parts = i+3, []Part{{Sort: outcome.Tests}}
		return m, true
	}
	for i++; ; i++ {
		switch t := s.at(i); {
		case t.word == "type", t.word == "typescript":
			m.parts = append(m.parts, Part{Sort: outcome.Types})
		case t.word == "compiler":
			m.parts = append(m.parts, Part{Sort: outcome.Build})
		case t.sort != 0:
			m.parts = append(m.parts, Part{Sort: t.sort, Runner: t.program})
		case t.word != "or":
			m.end = i + 1
			next := s.at(m.end)
			return m, len(m.parts) > 0 && t.is(fault) && (s.closes(m.end) || next.is(finds|filler) || next.word == "or" || next.word == "left")
		}
	}
}

// compiles reads "it builds cleanly" and "everything compiles".
func (s sentence) compiles(i int) (match, bool) {
	t := s[i]
	part := Part{Sort: t.sort}
	switch t.word {
	case "compiles", "compiled", "built", "compiling", "building":
		part.Sort = outcome.Build
	case "linted":
		part.Sort = outcome.Lint
	}
	if !t.is(action) || part.Sort == 0 || part.Sort == outcome.Tests {
		return match{}, false
	}
	subject := s.at(s.skipBack(i, filler))
	known := subject.is(product) || subject.word == "typescript"
	if subject.word == "typescript" {
		part.Sort = outcome.Types
	}
	if !known && !subject.is(stop|joiner|whole) {
		part.narrow(subject)
	}
	m := match{start: i, end: i + 1, parts: []Part{part}}
	finite := strings.HasSuffix(t.word, "s")
	if _, ok := s.faultless(s.skip(i+1, finds)); ok || s.at(i+1).is(manner) && s.closes(i+2) {
		return m, finite || known || t.word == "compiled" || t.word == "linted" || t.word == "built" && subject.is(stop)
	}
	next := s.at(s.skip(i+1, filler))
	return m, finite && known && (next.is(stop) || next.word == "and")
}
