package claim

import "strings"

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
	if s.at(i-1).is(none) || s.at(i-2).is(none) && s.at(i-1).sort != 0 || s.at(i-1).word == "previously" {
		return true
	}
	for j := i - 1; j >= i-maxPhrase && !s.at(j).is(stop); j-- {
		if w := s[j].word; w == "fixed" || w == "resolved" {
			return true
		}
	}
	return false
}

// asserted says that the words around a match leave it a statement about now.
func (s sentence) asserted(m match) bool {
	if first := s.at(s.skip(0, label|filler)); first.is(order) {
		return false
	}
	// A condition or a wish reaches past commas: "If it builds, the tests pass".
	inClause := true
	for i := m.end - 1; i >= 0 && s[i].word != ";"; i-- {
		t := s[i]
		inClause = inClause && (i >= m.start || !t.is(stop))
		_, faultless := s.faultless(i)
		switch {
		case t.is(unreal) && (inClause && !s.joinedBetween(i, m.start) || t.word != "to" && t.word != "only"):
			return false
		case !inClause:
		case t.is(past) && s.at(i+1).word != "failing":
			return false
		case t.is(negation|none) && !faultless && (i != m.start || !s.at(m.end-1).is(fault)):
			return false
		case t.is(order) && i < m.start+1 && s.at(i-1).is(joiner|stop):
			return false
		}
	}
	for i := m.end; i < len(s) && s[i].word != ";" && s[i].word != "-" && s[i].word != "so"; i++ {
		if s[i].is(past) {
			return false
		}
	}
	return true
}

// joinedBetween says that a new clause starts at the match: "renamed it to x and the tests pass".
func (s sentence) joinedBetween(from, start int) bool {
	i := s.skipBack(start, determiner|whole)
	return i > from && s[i].word == "and" && !s.at(from+1).is(order)
}

// announcesPlan says whether a heading or a lead-in introduces what is wanted,
// foreseen or quoted, and not what is so.
func announcesPlan(lead string) bool {
	if len(lead) > maxSentence {
		lead = lead[len(lead)-maxSentence:]
	}
	var last string
	for last = range sentences(lead) {
	}
	for _, t := range tokenize(last) {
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
