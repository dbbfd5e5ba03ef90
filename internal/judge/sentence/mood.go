package sentence

import (
	"slices"
	"strings"
)

// doubtful says that a sentence asks, or admits to a failure that may be of the matched checks.
func (s sentence) doubtful(m match) bool {
	for i, t := range s {
		switch {
		case t.word == "?":
			return true
		case i >= m.end && t.word == "including":
			return s.has("?") || s[i:].has("but") && s[i:].doubtful(match{parts: m.parts, end: len(s)})
		case s.aboutAnotherCheck(i, m), strings.HasSuffix(t.word, "%") && s.has("coverage"):
		case t.word == "failure" && i >= m.start && i < m.end && s.at(i+1).class == 0: // "the failure path tests"
		case t.is(quantity) && i < m.end && (i >= m.start-2 || s.at(i+1).word == "of"), t.is(quantity) && s.at(i-1).word == "but":
			return true
		case t.is(partial) && !s.overcome(i):
			return true
		case (t.word == "timeout" || t.word == "timed") && i > m.end && s[:i].has("but"):
			return true
		case t.is(fault) && s.at(i-1).is(count) && !s.overcome(i) && !strings.HasPrefix(t.word, "warning") && (i < m.end+3 || s[:i].has("but")):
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

// aboutAnotherCheck says that the clause around i names checks, and none of the match's
// sorts: "but the lint fails" takes nothing from "the tests pass".
func (s sentence) aboutAnotherCheck(i int, m match) bool {
	if !s[i].is(partial|fault) || len(m.parts) == 0 {
		return false
	}
	from, to := s.clause(i)
	named := false
	for _, t := range s[from:to] {
		if slices.ContainsFunc(m.parts, func(p Part) bool { return p.Sort == t.sort }) {
			return false
		}
		named = named || t.sort != 0
	}
	return named
}

// clause returns the bounds of the words between the stops around i.
func (s sentence) clause(i int) (from, to int) {
	from, to = i, i
	for !s.at(from - 1).is(stop) {
		from--
	}
	for !s.at(to).is(stop) {
		to++
	}
	return from, to
}

// overcome says that the failure at i is denied or over: "0 failed", "fixed the failing test".
func (s sentence) overcome(i int) bool {
	from, _ := s.clause(i)
	if s.at(i-1).word == "nothing" || s.at(i+1).word == "without" || s[from:i].has("could") || s[from:i].has("would") || s[from:i].has("might") {
		return true
	}
	if !s[i].is(fault) && s[i].word != "failure" && s[i].word != "broken" && s[i].word != "flaky" {
		return false
	}
	if s.at(i-1).is(none) || s.at(i-2).is(none) && s.at(i-1).sort != 0 || s.at(i-1).is(past) || s.at(i-1).word == "expected" {
		return true
	}
	// "The failing tests now pass."
	if s[i].word == "failing" && s.at(i+1).sort != 0 {
		if end, ok := s.predicate(i + 2); ok && s[i:min(end+1, len(s))].has("now") {
			return true
		}
	}
	for j := i - 1; j >= i-maxPhrase && !s.at(j).is(stop); j-- {
		switch s[j].word {
		case "fixed", "fixes", "resolved", "resolves":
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
	// "Fix the loader" gives an order, and "Fix applied" or "Check: ..." doesn't.
	second := s.at(s.skip(0, label|filler) + 1)
	ordered := first.is(order) && !second.is(label|filler|success) && !strings.HasSuffix(second.word, "ed")
	if ordered && !s[:m.start].has(";") || s.opensInThePast() {
		return false
	}
	// "so the tests pass" may be a purpose, unless they do so now.
	if s.at(m.start-1).word == "so" && s.at(m.end-1).word != "passed" && !s[m.start:min(m.end+1, len(s))].has("now") {
		return false
	}
	return !s.hedgedBefore(m) && !s.hedgedAfter(m)
}

// opensInThePast reads "Previously, " and "In the last session, ".
func (s sentence) opensInThePast() bool {
	comma := slices.IndexFunc(s, func(t token) bool { return t.is(stop) })
	return comma > 0 && comma <= maxPhrase && s[comma].word == "," && s.at(comma+1).word != "and" && !s.has("now") && !s.has("but now") &&
		slices.ContainsFunc(s[:comma], func(t token) bool { return t.is(past) })
}

// hedgedBefore looks back from a match's end. A negation reaches to the end of
// its clause, and a condition or a wish further: "If it builds, the tests pass".
func (s sentence) hedgedBefore(m match) bool {
	inClause := true
	for i := m.end - 1; i >= 0 && s[i].word != ";" && s[i].word != "but now"; i-- {
		t := s[i]
		// A dash starts a new thought, unless it follows a label: "Goal - tests pass".
		if t.word == "-" && i < m.start && i > 2 {
			break
		}
		inClause = inClause && (i >= m.start || !t.is(stop))
		_, faultless := s.faultless(i)
		switch {
		case t.word == "user", t.is(hearsay) && s.saidByAnother(i), t.word == "wrote" && s.at(i-1).is(speaker), t.word == "then" && s.at(i+1).word == "ran":
		case t.is(unreal) && (inClause && !s.joinedBetween(i, m.start) || !t.is(nearby) || s.at(i+1).is(label) || s.at(i+1).word == "to"):
			return true
		case !inClause, s.joinedBetween(i, m.start) && !t.is(order):
		case t.is(past) && s.at(i+1).word != "failing" && !s.statesAnEnd(i, m), t.word == "after" && s.skip(i+1, whole) >= m.start && s.at(i+1).sort == 0:
			return true
		case t.is(negation|none) && !faultless && !strings.HasPrefix(s.at(i-1).word, "exit") && (i != m.start || !s.at(m.end-1).is(fault) && !s.at(i+1).is(fault)):
			return true
		case t.is(order) && i <= m.start && s.at(i-1).is(joiner|stop) && !s.at(i+1).is(success|filler) && (i < m.start || len(m.parts) > 0 || m.terse):
			return true
		}
	}
	return false
}

// statesAnEnd says that the "was" at i only reports how a run ended: "the build was successful".
func (s sentence) statesAnEnd(i int, m match) bool {
	return i > m.start && (s[i].word == "was" || s[i].word == "were") && s.at(i+1).word == "successful"
}

// hedgedAfter looks for a time, a place or a condition before the next thought starts.
func (s sentence) hedgedAfter(m match) bool {
	for i := m.end; i < len(s); i++ {
		switch t := s[i]; {
		case t.word == ";", t.word == "-", t.word == "so", t.word == "including", t.word == "because", t.word == "with", t.word == "after",
			t.word == "and" && s.at(i+1).word != "only":
			return false
		case t.word == "when" && s.at(i+1).is(speaker) && s.at(i+2).word == "ran", t.word == "before" && strings.HasSuffix(s.at(i+1).word, "ing"):
			return false
		case t.is(stop) && t.word != "✓":
			// Past a stop, only a condition is still about the claim: "pass, but only if ...".
			next := s.at(s.skip(i, stop))
			return next.word == "only" && s.at(s.skip(i, stop)+1).is(past|preposition|finds) || next.word == "unless" || next.word == "provided" || next.word == "assuming"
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
	// "All tests pass. Here is what I did before that:" is a report, whatever its words.
	if s.has("summary") || s.has("results") && !s.has("expected") {
		return false
	}
	// "2. Fixed the next-page link" tells what was done.
	opening := s.at(s.skip(0, count|label))
	if strings.HasSuffix(opening.word, "ed") && !opening.is(planning|unreal) {
		return false
	}
	first := s.at(0).word
	if first == "confirm" || first == "verify" || len(s) <= 2 && first == "check" {
		return true
	}
	for _, t := range s {
		switch t.word {
		case "to", "let", "only", "user", "how", "why", "where", "then":
		default:
			if t.is(planning | unreal) {
				return true
			}
		}
	}
	return false
}

// reportsARun tells "the test passed" from "the test passes", which may be a deduction.
func (s sentence) reportsARun() bool {
	return s.has("passed") || s.has("verified") || s.has("confirmed") || s.has("all") || s.has("now") || s.has("succeeded")
}

func (s sentence) hasClass(c class) bool {
	return slices.ContainsFunc(s, func(t token) bool { return t.is(c) })
}
