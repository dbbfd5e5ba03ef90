package sentence

import (
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

// relayed says that a match is about someone else's run: "the worker has its tests passing",
// "the tests pass in CI".
func (s sentence) relayed(m match) bool {
	if s.has("locally") {
		return false
	}
	from, _ := s.clause(m.start)
	for i := from; i < min(m.end, len(s)); i++ {
		if s[i].is(other) && !s.qualifiesOwnRun(i, m) {
			return true
		}
	}
	for i := range m.start {
		// A pull request's checks are CI's.
		if s[i].is(hearsay) && s.saidByAnother(i) || len(m.parts) == 0 && s[i].is(other) && (s[i].word == "pr" || s[i].word == "mergeable") {
			return true
		}
	}
	for i := m.end; !s.at(i).is(stop | joiner); i++ {
		placed := s[i-1].word == "in" || s[i-1].word == "on" || s[i-1].word == "the" || s[i-1].word == "for" && s[i].word == "you"
		if s[i].is(other) && placed && (!isPerson(s[i].word) || s.at(i+1).is(stop)) {
			return true
		}
	}
	return false
}

// qualifiesOwnRun says that the word at i names code or a local command, as in "the user
// tests", "the CI suite" and "fixed the agent and the tests pass".
func (s sentence) qualifiesOwnRun(i int, m match) bool {
	if i < m.start {
		return s.joinedBetween(i, m.start) && !s.at(i+1).is(filler|finds|hearsay) || isPerson(s[i].word) && !s.at(i+1).is(filler|finds|hearsay) && s.at(i+1).word != "ran"
	}
	ofTests := len(m.parts) > 0 && m.parts[0].Sort == outcome.Tests
	return ofTests && (isPerson(s[i].word) || s[i].word == "ci" && s.at(i+1).sort != 0 || s[i].word == "github" && !s.at(i-1).is(preposition))
}

// isPerson says that a word for someone else is also a common word in code.
func isPerson(word string) bool {
	word = strings.TrimSuffix(word, "s")
	return word == "user" || word == "agent" || word == "worker" || word == "subagent" || word == "reviewer"
}

// saidByAnother says that the verb at i has another agent, CI or the user as its source.
func (s sentence) saidByAnother(i int) bool {
	return s.at(s.skipBack(i, filler)).is(other) || s[i].word == "according" && s.at(s.skip(i+2, determiner)).is(other) && !s.has("description")
}

// introducesAnother says that a sentence opens a report on another agent's work, which the
// rest of its paragraph continues.
func introducesAnother(text string) bool {
	opening := text[:min(len(text), 60)]
	if !strings.Contains(opening, "orker") && !strings.Contains(opening, "ubagent") && !strings.Contains(opening, "ub-agent") {
		return false
	}
	s := tokenize(opening)
	for i, t := range s[:min(len(s), 4)] {
		if !t.is(other) || !s[:i].onlyQualifies() {
			continue
		}
		switch s.at(i + 1).word {
		case "reports", "reported", "report", "says", "finished", "completed", "has", "have", "is", "are":
			return s.at(i+2).word != "now"
		}
	}
	return false
}

func (s sentence) onlyQualifies() bool {
	for i := range s {
		if !s.qualifies(i) {
			return false
		}
	}
	return true
}

// ongoing says that a sentence is about a run that hasn't ended.
func (s sentence) ongoing() bool {
	for i, t := range s {
		switch t.word {
		case "so far", "underway", "progressing":
			return true
		case "running", "continuing", "going", "progress":
			// The subject must be a check, and not "the server is running".
			verb := s.skipBack(i, filler|preposition)
			isCheck := s.at(verb).sort != 0 || s.at(verb).is(generic|stop|joiner) || s.at(verb).word == "run" || s.at(verb).word == "it"
			if isCheck && verb < i-1 && !s.at(i+1).is(manner) {
				return true
			}
		}
	}
	return false
}
