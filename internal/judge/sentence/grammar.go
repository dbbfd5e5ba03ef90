package sentence

import (
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

// maxPhrase is the most words in a phrase that qualifies a subject.
const maxPhrase = 5

// match is a run of tokens that has the form of a claim.
type match struct {
	start, end int
	sorts      []outcome.Sort
	scoped     bool
}

// matchAt tries each form of a claim at position i.
func (s sentence) matchAt(i int) (match, bool) {
	for _, form := range [...]func(sentence, int) (match, bool){
		sentence.checkPasses, sentence.theyPass, sentence.passesCheck, sentence.noFaults, sentence.compiles,
	} {
		if m, ok := form(s, i); ok {
			m.scoped = m.scoped || s.narrowedAfter(m.end)
			return m, true
		}
	}
	return match{}, false
}

// checkPasses reads "the tests and the lint both pass" and "Tests: 42/42".
func (s sentence) checkPasses(i int) (match, bool) {
	if s[i].sort == 0 {
		return match{}, false
	}
	m := s.subject(i)
	if s.at(m.end).is(preposition) || s.at(m.end).is(speaker) {
		// "the tests in auth.py pass", "the tests I added pass"
		from := m.end + 1
		for m.end = from + 1; m.end < from+maxPhrase && !s.at(m.end).is(filler|success|stop|negation|unreal|past); {
			m.end++
		}
		m.scoped = m.scoped || s.at(s.skip(from, whole)).sort == 0 && s.skip(from, whole) < m.end
	}
	end, ok := s.predicate(m.end)
	m.end = end
	return m, ok
}

// theyPass reads the end of "I ran the tests and they all pass".
func (s sentence) theyPass(i int) (match, bool) {
	name := s.skipBack(i, joiner|label|whole)
	if s[i].word != "they" && s[i].word != "it" && s[i].word != "everything" || s.at(name).sort == 0 {
		return match{}, false
	}
	m := s.subject(name)
	end, ok := s.predicate(i + 1)
	m.end = end
	return m, ok
}

// subject reads the list of checks whose first name is at i.
func (s sentence) subject(i int) match {
	m := match{start: i}
	for m.start > i-maxPhrase && s.qualifies(m.start-1) {
		m.start--
		m.scoped = m.scoped || !s[m.start].is(whole|count)
		if s[m.start].is(determiner) {
			break
		}
	}
	// One test is not the suite.
	if w := s[i].word; (w == "test" || w == "test case" || w == "test file") && s.at(i-1).word != "every" && !s.at(i+1).is(label) {
		m.scoped = true
	}
	// "both tests" are two, and "updated tests" are those that were updated.
	if before := s.at(m.start - 1); s[i].sort == outcome.Tests && !s.at(i+1).is(joiner) &&
		(before.word == "both" || m.start == i && strings.HasSuffix(before.word, "ed") && before.word != "verified" && before.word != "confirmed") {
		m.scoped = true
	}
	for {
		m.sorts, m.scoped = append(m.sorts, s[i].sort), m.scoped || s[i].scoped
		m.end = i + 1
		for t := s.at(m.end); t.sort == s[i].sort && !t.is(action) || t.word == "check" || t.word == "checks" || t.word == "step"; t = s.at(m.end) {
			m.end++
		}
		next := s.skip(m.end, joiner)
		if next == m.end {
			return m
		}
		narrowed := false
		for n := 0; n < maxPhrase && s.at(next).sort == 0 && s.qualifies(next); n, next = n+1, next+1 {
			narrowed = narrowed || !s[next].is(whole|count)
		}
		// "added tests, and the build passes" says nothing of the tests.
		if s.at(next).sort == 0 || !s.at(s.skipBack(m.start, determiner|whole)).is(stop|joiner) {
			return m
		}
		i, m.scoped = next, m.scoped || narrowed
	}
}

// qualifies says whether the word at i can be part of a subject.
func (s sentence) qualifies(i int) bool {
	t := s.at(i)
	if t.is(whole | count) {
		return true
	}
	verb := (strings.HasSuffix(t.word, "ed") || t.word == "ran" || t.word == "wrote") && s.at(i-1).is(stop|joiner|speaker|filler)
	return !verb && !t.is(stop|joiner|preposition|success|finds|negation|filler)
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
	for ; i < len(s); i++ {
		t := s[i]
		if t.is(success) {
			// "clean and simple" is a matter of taste.
			if next := s.at(i + 2); t.word == "clean" && s.at(i+1).word == "and" && next.sort == 0 && !next.is(determiner|speaker|product|count|none) {
				return 0, false
			}
			return i + 1, s.closes(i + 1)
		}
		if end, ok := s.faultless(i); ok {
			return end, true
		}
		if t.is(action) && s.at(i+1).is(manner) || strings.HasPrefix(t.word, "exit") && s.at(i+1).word == "0" {
			return i + 2, s.closes(i + 2)
		}
		if !t.is(filler|label|count|action|finds) && t.word != ")" && t.word != "of" && (t.word != "`" || i == from) {
			break
		}
		status = status || t.word == "✓" || t.is(count) && isRatio(t.word)
	}
	// A bare tick counts only where the name is the whole label: "Tests: ✅", not "Added tests ✅".
	return i, status && i == len(s) && s.at(s.skipBack(from-1, whole|count)).is(stop)
}

// faultless reads "with no errors".
func (s sentence) faultless(i int) (end int, ok bool) {
	if !s.at(i).is(none) || !s.at(i+1).is(fault) {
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
		return next != "a" && next != "an" && next != "`" && next != "their"
	}
	return t.is(stop | follower)
}

// narrowedAfter reads the end of "the tests pass for the parser".
func (s sentence) narrowedAfter(i int) bool {
	i = s.skip(i, filler|manner)
	w := s.at(i).word
	return (w == "for" || w == "in") && !s.at(s.skip(i+1, whole)).is(stop) && !s.at(i+1).is(count)
}

// passesCheck reads "the code passes all tests".
func (s sentence) passesCheck(i int) (match, bool) {
	if w := s[i].word; w != "passes" && w != "passed" && (w != "pass" || s.at(s.skipBack(i, filler)).word != "changes") {
		return match{}, false
	}
	for j := i + 1; j <= i+maxPhrase && s.qualifies(j); j++ {
		if s[j].sort != 0 {
			m := s.subject(j)
			m.start = i
			return m, s.closes(m.end) && s[j].word != "types"
		}
	}
	return match{}, false
}

// noFaults reads "no lint errors" and "no failing tests".
func (s sentence) noFaults(i int) (match, bool) {
	before := s.at(s.skipBack(i, filler))
	if !s[i].is(none) || !before.is(stop|joiner|finds) && before.word != "there" && !s[i].is(follower) {
		return match{}, false
	}
	m := match{start: i}
	if s.at(i+1).word == "failing" && s.at(i+2).sort == outcome.Tests && s.at(i+3).is(stop) {
		m.end, m.sorts = i+3, []outcome.Sort{outcome.Tests}
		return m, true
	}
	for i++; ; i++ {
		switch t := s.at(i); {
		case t.word == "type", t.word == "typescript":
			m.sorts = append(m.sorts, outcome.Types)
		case t.word == "compiler":
			m.sorts = append(m.sorts, outcome.Build)
		case t.sort != 0:
			m.sorts = append(m.sorts, t.sort)
		case t.word != "or":
			m.end = i + 1
			next := s.at(m.end)
			return m, len(m.sorts) > 0 && t.is(fault) && (s.closes(m.end) || next.is(finds|filler) || next.word == "or" || next.word == "left")
		}
	}
}

// compiles reads "it builds cleanly" and "everything compiles".
func (s sentence) compiles(i int) (match, bool) {
	t := s[i]
	m := match{start: i, end: i + 1, sorts: []outcome.Sort{t.sort}}
	if t.word == "compiles" || t.word == "compiled" || t.word == "built" || t.word == "compiling" || t.word == "building" {
		m.sorts[0] = outcome.Build
	}
	if !t.is(action) || m.sorts[0] == 0 || m.sorts[0] == outcome.Tests {
		return match{}, false
	}
	subject := s.at(s.skipBack(i, filler))
	known := subject.is(product)
	if subject.word == "typescript" {
		m.sorts[0] = outcome.Types
	}
	m.scoped = !known && !subject.is(stop|joiner|whole)
	finite := strings.HasSuffix(t.word, "s")
	if _, ok := s.faultless(s.skip(i+1, finds)); ok || s.at(i+1).is(manner) && s.closes(i+2) {
		return m, finite || known || t.word == "compiled" || t.word == "built" && subject.is(stop)
	}
	next := s.at(s.skip(i+1, filler))
	return m, finite && known && (next.is(stop) || next.word == "and")
}
