package sentence

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

// maxAside is the most words in brackets that a subject may have before its verb.
const maxAside = 16

// sortAt returns the sort of check that the word at i names there, or 0.
func (s sentence) sortAt(i int) outcome.Sort {
	t, next := s.at(i), s.at(i+1)
	switch {
	case t.word == "format" && (next.is(joiner) && s.at(s.skip(i+1, joiner)).sort != 0 || s.at(i-1).is(joiner) && s.at(s.skipBack(i, joiner)).sort != 0):
		return outcome.Lint
	case t.sort != 0 && !t.is(runner) && next.sort == outcome.Tests && t.sort != outcome.Tests && !next.is(runner):
		return 0 // "the formatter tests" are tests
	case t.word == "typescript" && next.sort != 0:
		return 0
	}
	return t.sort
}

// subject reads the list of checks whose first name is at i. After a verb it reads only that
// one, since "added tests, and the build passes" says nothing of the tests.
func (s sentence) subject(i int) match { return s.subjects(i, false) }

func (s sentence) subjects(i int, afterVerb bool) match {
	m := match{start: s.phraseStart(i)}
	opensClause := s.at(s.skipBack(m.start, determiner|whole)).is(stop|joiner) || s.at(m.start-1).is(hearsay)
	for from := m.start; ; {
		var part Part
		part, m.end = s.phrase(from, i)
		m.parts = append(m.parts, part)
		from = s.skip(m.end, joiner)
		if from == m.end || !opensClause && !afterVerb {
			return m
		}
		// Other things may stand between two checks: "lint, docs and tests".
		for i = from; i < from+maxPhrase && s.sortAt(i) == 0 && (s.qualifies(i) || s.at(i).is(joiner) && i > from); {
			i++
		}
		if s.sortAt(i) == 0 {
			m.end = s.skipOtherCheck(from, m.end)
			return m
		}
		// "All tests and linting pass" is not about some of the linting.
		from = max(from, s.phraseStart(i))
	}
}

// skipOtherCheck steps over the end of "lint and whitespace checks", from its second subject.
func (s sentence) skipOtherCheck(from, otherwise int) int {
	if s.qualifies(from) && s.at(from+1).is(generic) {
		return from + 2
	}
	return otherwise
}

// phraseStart returns where the words that qualify the name at i begin.
func (s sentence) phraseStart(i int) int {
	start := i
	for start > i-maxPhrase && s.qualifies(start-1) {
		start--
		if s[start].is(determiner) && s.at(start-1).word != "all" && s.at(start-1).word != "of" {
			return start
		}
	}
	if start == i || s[i].sort != outcome.Tests || s.at(start-1).word != "and" && s.at(start-1).word != "+" {
		return start
	}
	// "Core, SDK and adapter tests" is one phrase if only names lead up to it.
	first, words := start-1, 0
	for ; first > 0 && words <= 2; first-- {
		t := s[first-1]
		switch {
		case t.is(joiner):
			words = 0
		case t.is(stop):
			return first
		case t.sort != 0 || !t.is(determiner|whole|count|vague) && t.class != 0 || !s.qualifies(first-1) || t.word == "done":
			return start
		case t.is(determiner):
			if t.word != "all" && t.word != "both" || s[start].is(determiner) {
				return start
			}
			return first - 1
		default:
			words++
		}
	}
	if words > 2 {
		return start
	}
	return first
}

// qualifies says whether the word at i can be part of a subject.
func (s sentence) qualifies(i int) bool {
	t := s.at(i)
	if t.is(whole|count) || t.word == "both" {
		return true
	}
	verb := (strings.HasSuffix(t.word, "ed") && !t.is(vague) || t.word == "ran" || t.word == "wrote" || t.word == "added" || t.word == "fixed") &&
		s.at(i-1).is(stop|joiner|speaker|filler) && !s.at(i-1).is(determiner)
	verb = verb || t.word == "ran" || t.word == "confirmed" || t.word == "verified" || t.word == "by" || t.word == "updated" && s.at(i+1).is(determiner)
	return !verb && !t.is(stop|joiner|preposition|success|finds|negation|filler|hearsay|speaker)
}

// phrase reads one check, whose qualifiers start at from and whose name is at i.
func (s sentence) phrase(from, i int) (part Part, end int) {
	part.Sort = s.sortAt(i)
	all := false
	for j := from; j < i; j++ {
		t := s[j]
		switch {
		case t.word == "both" && s.at(i+1).is(joiner), t.word == "both" && s[j:i].hasClass(joiner):
		case t.word == "both":
			part.Count, part.Subset = 2, true
		case t.is(count):
			part.Count = countOf(t)
		case t.word == "all", t.word == "every", t.word == "full", t.word == "whole", t.word == "entire", t.word == "complete":
			all = true
		case t.word == "that" && !s.at(j-1).is(stop|joiner), t.is(joiner):
		case strings.HasPrefix(t.word, "project") && (part.Sort != outcome.Tests || strings.HasSuffix(s[i].word, "suite")):
		case strings.HasPrefix(t.word, "project"), !t.is(whole):
			part.narrow(t)
		}
	}
	// Several words may name one check: "the pytest suite", "the lint step".
	head := s[i]
	for end = i; end == i || s.at(end).sort == part.Sort && !s[end].is(action) || isCheckWord(s.at(end).word); end++ {
		part.take(s[end])
		if s[end].sort != 0 {
			head = s[end]
		}
	}
	switch head.word {
	case "test", "test case", "test file", "test function", "spec":
		// One test is not the suite, though "Test: passed" is.
		part.Subset = part.Subset || !all && (from < i || !s.at(end).is(label|joiner))
	case "suites", "test suites", "test files":
		part.Count = 0
	}
	end = s.readAside(&part, s.readNarrowing(&part, end))
	all = all || s.at(s.skip(end, label)).word == "all" && !s.at(end).is(joiner)
	part.All = all && !part.Subset && part.Sort == outcome.Tests
	if part.Sort != outcome.Tests {
		part.Count = 0
	}
	return part, end
}

func isCheckWord(word string) bool {
	return word == "check" || word == "checks" || word == "step" || word == "job" || word == "command"
}

// readNarrowing reads the end of "the tests in auth.py", "the test I fixed" and "the test `x`".
func (s sentence) readNarrowing(part *Part, i int) (end int) {
	t := s.at(i)
	if t.identifier != "" && part.Sort == outcome.Tests {
		part.narrow(t)
		return i + 1
	}
	if !t.is(preposition|speaker) && (t.word != "that" || !s.at(i+1).is(speaker)) {
		return i
	}
	for end = i + 2; end <= i+maxPhrase && !s.at(end).is(filler|success|stop|negation|unreal|past|action); {
		end++
	}
	end = min(end, len(s))
	for _, t := range s[min(i+1, end):end] {
		if !t.is(whole|count|preposition|joiner|product) && (t.sort == 0 || t.selects != nil) {
			part.narrow(t)
		}
	}
	return end
}

// readAside reads the brackets of "the tests (1309) pass", unless the verdict is inside them.
func (s sentence) readAside(part *Part, i int) (end int) {
	if s.at(i).word != "(" {
		return i
	}
	length := slices.IndexFunc(s[i:min(i+maxAside, len(s))], func(t token) bool { return t.word == ")" })
	if length < 0 || s.at(i+length+1).is(stop) && !s.at(i+length+1).is(joiner|label) {
		return i
	}
	unit := s.at(i + 2)
	if part.Count == 0 && (unit.word == ")" || unit.word == "total" || unit.is(success) || unit.sort == outcome.Tests) {
		part.Count = countOf(s[i+1])
	}
	if s[i+1].sort == part.Sort && s[i+1].is(runner) {
		part.take(s[i+1])
	}
	return i + length + 1
}

// readDetails reads what follows a subject that ends at from: its count ("Tests: 12 passed"),
// its command ("pass with `pytest -k x`") or its scope ("pass for the parser").
func (s sentence) readDetails(m *match, from int) {
	part := &m.parts[len(m.parts)-1]
	after := s.skip(m.end, filler|manner)
	switch t, next := s.at(after), s.at(after+1); {
	case next.sort == part.Sort && (next.is(runner) || next.selects != nil) && (t.is(label|preposition) || t.word == "with" || t.word == "via"):
		part.take(next)
	case t.word == "for", t.word == "in" && !next.is(count) && s.namesCode(after+1):
		s.readNarrowing(part, after)
	}
	part.All = part.All && !part.Subset
	tests := slices.IndexFunc(m.parts, func(p Part) bool { return p.Sort == outcome.Tests })
	if tests < 0 || m.parts[tests].Count > 0 {
		return
	}
	for i := from; i < min(after+3, len(s)); i++ {
		unit := s.at(i + 1)
		counted := unit.is(success) || unit.word == "total" || isRatio(s[i].word) || unit.word == ")" ||
			(unit.word == "tests" || unit.word == "specs") && (s.at(i+2).is(stop|success) || s.at(i+2).word == "total" || s.at(i+2).word == "in")
		if counted && s[i].is(count) && (i < m.end || s[i-1].is(label|success)) {
			m.parts[tests].Count = countOf(s[i])
			return
		}
	}
}

// namesCode tells "in the parser package" and "in auth.py" from "in 2s" and "in a clean shell".
func (s sentence) namesCode(i int) bool {
	_, to := s.clause(i)
	return slices.ContainsFunc(s[min(i, to):min(to, i+maxPhrase, len(s))], func(t token) bool {
		unit := strings.TrimSuffix(t.word, "s")
		return t.identifier != "" || t.selects != nil || unit == "package" || unit == "module" || unit == "crate" || unit == "file"
	})
}

// narrow makes a part a subset, and keeps the word if it tells which.
func (p *Part) narrow(t token) {
	p.Subset = true
	switch {
	case t.selects != nil:
		p.Names = append(p.Names, t.selects...)
	case t.identifier != "":
		p.Names = append(p.Names, t.identifier)
	case t.class&^(generic|product|other|nearby|unreal|order|planning|launcher|taskRunner|action) == 0 && len(t.word) > 1:
		p.Names = append(p.Names, strings.TrimSuffix(strings.TrimSuffix(t.word, "-related"), "-focused"))
	}
}

// take adds what a name of the check says of its runner and its scope.
func (p *Part) take(t token) {
	if t.program != "" {
		p.Runner = t.program
	}
	if t.selects != nil {
		p.narrow(t)
	}
}

// countOf returns the whole number that a word states, or 0.
func countOf(t token) int {
	if !t.is(count) {
		return 0
	}
	digits, _, _ := strings.Cut(strings.ReplaceAll(t.word, ",", ""), "/")
	n, err := strconv.Atoi(digits)
	if err == nil {
		return n
	}
	return 1 + slices.Index([]string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"}, t.word)
}
