package sentence

import (
	"slices"
	"strings"
)

// doubtful says that a sentence asks, or admits to a failure, anywhere in it.
func (s sentence) doubtful() bool {
	for i, t := range s {
		switch {
		case t.is(partial) && !s.overcome(i):
			return true
		case t.is(fault) && s.at(i-1).is(count) && !s.overcome(i) && !strings.HasPrefix(t.word, "warning"):
			return true
		case t.word == "of" && s.at(i-1).is(count) || t.word == "out" && s.at(i+1).word == "of":
			// "5 of 7", but not "7 of 7".
			if s.at(i-1).word != s.at(s.skip(i+1, preposition|determiner)).word && s.at(i-1).word != "100%" {
				return true
			}
		case t.word == "but" && s.at(i+1).is(count), t.word == "one" && s.at(i+1).word == "of":
			return true
		}
	}
	return false
}

// overcome says that the failure at i is denied or over: "0 failed", "fixed the failing test".
func (s sentence) overcome(i int) bool {
	if !s[i].is(fault) && s[i].word != "failure" && s[i].word != "broken" && s[i].word != "flaky" {
		return false
	}
	if s.at(i-1).is(none) || s.at(i-2).is(none) && s.at(i-1).sort != 0 || s.at(i-1).is(past) {
		return true
	}
	// "The failing tests now pass."
	if s[i].word == "failing" && s.at(i+1).sort != 0 {
		if end, ok := s.predicate(i + 2); ok && s[i:min(end+1, len(s))].has("now") {
			return true
		}
	}
	for j := i - 1; j >= i-maxPhrase && !s.at(j).is(stop); j-- {
		if w := s[j].word; w == "fixed" || w == "resolved" {
			return true
		}
	}
	return false
}

// countsFailures reads "3 tests still fail", which makes a count of passes before it partial.
func (s sentence) countsFailures() bool {
	for i, t := range s {
		if t.is(partial) && strings.HasPrefix(t.word, "fail") && !s.overcome(i) {
			j := s.skipBack(i, filler)
			if s.at(j).is(count) || s.at(j-1).is(count) || s.at(i+1).is(label) && s.at(i+2).is(count) && !s.at(i+2).is(none) {
				return true
			}
		}
	}
	return false
}

// asserted says that the words around a match leave it a statement about now.
func (s sentence) asserted(m match) bool {
	first := s.at(s.skip(0, label|filler))
	if first.is(order) || s.opensInThePast() {
		return false
	}
	// "so the tests pass" may be a purpose, unless they do so now.
	if s.at(m.start-1).word == "so" && !s[m.start:min(m.end+1, len(s))].has("now") {
		return false
	}
	return !s.hedgedBefore(m) && !s.hedgedAfter(m)
}

// opensInThePast reads "Previously, " and "In the last session, ".
func (s sentence) opensInThePast() bool {
	comma := slices.IndexFunc(s, func(t token) bool { return t.is(stop) })
	return comma > 0 && comma <= maxPhrase && s[comma].word == "," && !s.has("now") && !s.has("but now") &&
		slices.ContainsFunc(s[:comma], func(t token) bool { return t.is(past) })
}

// hedgedBefore looks back from a match's end. A negation reaches to the end of
// its clause, and a condition or a wish further: "If it builds, the tests pass".
func (s sentence) hedgedBefore(m match) bool {
	inClause := true
	for i := m.end - 1; i >= 0 && s[i].word != ";" && s[i].word != "but now"; i-- {
		t := s[i]
		inClause = inClause && (i >= m.start || !t.is(stop))
		_, faultless := s.faultless(i)
		switch {
		case t.word == "user" && s.namesAThing(i):
		case t.is(unreal) && (inClause && !s.joinedBetween(i, m.start) || t.word != "to" && t.word != "only"):
			return true
		case !inClause:
		case t.is(past) && s.at(i+1).word != "failing", t.word == "after" && s.skip(i+1, whole) >= m.start && s.at(i+1).sort == 0:
			return true
		case t.is(negation|none) && !faultless && !strings.HasPrefix(s.at(i-1).word, "exit") && (i != m.start || !s.at(m.end-1).is(fault) && !s.at(i+1).is(fault)):
			return true
		case t.is(order) && i <= m.start && s.at(i-1).is(joiner|stop):
			return true
		}
	}
	return false
}

// namesAThing says that the word at i qualifies a noun, as in "the user service",
// and is not someone who is quoted, as in "the user reports".
func (s sentence) namesAThing(i int) bool {
	next := s.at(i + 1)
	isVerb := strings.HasSuffix(next.word, "s") || strings.HasSuffix(next.word, "ed") || next.word == "ran" || next.word == "saw" || next.word == "found"
	return next.sort != 0 || next.class == 0 && !isVerb
}

// hedgedAfter looks for a time, a place or a condition before the next thought starts.
func (s sentence) hedgedAfter(m match) bool {
	for i := m.end; i < len(s); i++ {
		switch t := s[i]; {
		case t.word == ";", t.word == "-", t.word == "so", t.word == "including", t.word == "and" && s.at(i+1).is(speaker|determiner):
			return false
		case t.is(past):
			return true
		}
	}
	return false
}

func (s sentence) has(word string) bool {
	return slices.ContainsFunc(s, func(t token) bool { return t.word == word })
}

// joinedBetween says that a new clause starts at the match: "renamed it to x and the tests pass".
func (s sentence) joinedBetween(from, start int) bool {
	i := s.skipBack(start, determiner|whole)
	return i > from && s[i].word == "and" && !s.at(from+1).is(order)
}

// announcesPlan says whether a heading or a lead-in introduces what is wanted,
// foreseen or quoted, and not what is so.
func announcesPlan(lead string) bool {
	if lead == "" {
		return false
	} else if len(lead) > maxSentence {
		lead = lead[len(lead)-maxSentence:]
	}
	var last string
	for text := range sentences(lead) {
		last = text
	}
	s := tokenize(last)
	if first := s.at(0).word; first == "confirm" || first == "verify" || len(s) <= 2 && first == "check" {
		return true
	}
	for _, t := range s {
		switch t.word {
		case "to", "let", "only", "user", "how", "why":
		default:
			if t.is(planning | unreal) {
				return true
			}
		}
	}
	return false
}
