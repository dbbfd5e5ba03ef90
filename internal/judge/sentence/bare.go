package sentence

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

// bare reads a claim whose subject is no one sort of check: "All green", "the checks pass".
// If it goes on to list the checks, as "Hooks passed (tests, lint)" does, they are its parts.
func (s sentence) bare(i int) (match, bool) {
	m, from, ok := s.bareSubject(i)
	if !ok {
		return m, false
	}
	if s.at(from).word == "(" && s.sortAt(from+1) != 0 {
		list := s.subjects(from+1, true)
		if s.at(list.end).word == ")" {
			m.parts, from = list.parts, list.end+1
		}
	}
	end, ok := s.predicate(from)
	if !ok || end == from {
		return m, false
	}
	m.end = end
	said := s[from:min(end, len(s))]
	named := s.at(from-1).is(generic) || m.parts != nil
	switch last := s.at(end - 1); {
	case said.hasClass(label) && !named:
		return m, false
	case strings.HasPrefix(last.word, "pass"):
		if !named {
			m.hint = outcome.Tests
		}
	case last.word == "green":
	case last.word == "clean", last.is(fault) && last.word != "regressions":
		if !named {
			m.hint, m.terse = outcome.Lint, true
		}
		// "Clean rebase" and "No issues with that" are about something else.
		if !named && !s.at(s.skip(end, filler)).is(stop) {
			return m, false
		}
	case !named || m.terse:
		return m, false
	}
	// With no subject at all, the word must be the whole sentence: "Clean."
	if from == i && (s.skip(end, filler|label|manner) < len(s) || s[i:].has(":") || s.at(end-1).is(fault) && s[i].word != "0") {
		return m, false
	}
	if s.at(end).is(label) && s.sortAt(end+1) != 0 && m.parts == nil && named {
		list := s.subjects(end+1, true)
		if s.at(s.skip(list.end, filler|success)).is(stop) {
			m.parts, m.end = list.parts, list.end
		}
	}
	return m, true
}

// bareSubject reads the subject of a bare claim at i, and returns its end.
func (s sentence) bareSubject(i int) (m match, end int, ok bool) {
	t := s[i]
	m.start = i
	opensSentence := i == 0 || i == 2 && s[0].is(interjection) && s[1].is(stop)
	opensClause := s.at(i-1).is(stop|joiner) || s.at(i-1).word == "now" && s.at(i-2).is(stop|joiner)
	switch {
	case t.is(generic) && !s.at(i+1).is(generic) && s.at(i+1).sort == 0:
		m.start = s.phraseStart(i)
		subject := s[m.start : i+1]
		// "The null check passes" and "validation succeeds" may describe code.
		describesCode := slices.ContainsFunc(subject[:len(subject)-1], func(t token) bool { return !t.is(whole|generic|count|other) && t.word != "quality" })
		singular := t.word == "check" || t.word == "hook" || t.word == "gate" || t.word == "rerun" || t.word == "re-run" || t.word == "validation"
		if describesCode || singular && (s.at(i+1).word == "passes" || s.at(i+1).word == "succeeds") && !subject.has("pre-commit") {
			return m, 0, false
		}
		usual := subject.has("all") || subject.has("pre-commit") || t.is(runner|other) || strings.HasPrefix(t.word, "v")
		m.terse = !usual
		return m, i + 1, true
	case t.word == "everything" && (opensClause || s.at(i-1).word == "verified" || s.at(i-1).word == "confirmed"):
		return m, i + 1, true
	case t.word == "all" && opensClause:
		// After a list of other things, "all passed" is about those.
		m.terse = !opensSentence && !s.at(i-1).is(joiner) || s.at(i+1).is(count)
		return m, s.skip(i+1, count), true
	case opensSentence && (t.word == "both" || t.word == "they" || t.word == "it" || t.word == "that" || t.word == "those"):
		m.terse = true
		return m, i + 1, !s.has("clean")
	case opensSentence && (t.is(success|none) || t.word == "still" || t.word == "now"):
		m.terse = true
		return m, i, true
	}
	return m, 0, false
}

// listedCommands reads a sentence that only lists commands, as having passed: after a tick,
// after a label such as "Tested:", or on a line that is part of a report.
func (s sentence) listedCommands(reported bool) (parts []Part) {
	first := slices.IndexFunc(s, func(t token) bool { return t.word == "`" })
	if first < 0 {
		return nil
	}
	opening := s[:first]
	ticked := opening.has("✓") && s.skip(0, label) == first
	labelled := s.at(first-1).word == ":" && opening.announcesChecks()
	if !ticked && !labelled && (!reported || first > 1 || first == 1 && s[0].word != "ran") {
		return nil
	}
	i := first
	for ; s.at(i).word == "`" || s.at(i).is(joiner) || s.at(i).word == ";"; i++ {
		if s[i].sort != 0 && s[i].is(runner) {
			part := Part{Sort: s[i].sort}
			part.take(s[i])
			parts = append(parts, part)
		}
	}
	// A remark may be that it failed, or wasn't run.
	if i < len(s) && (s[i].word != "✓" || i+1 < len(s)) {
		return nil
	}
	return parts
}

// announcesChecks says whether a heading or a lead-in introduces checks that were run.
func announcesChecks(lead string) bool {
	return len(lead) <= maxSentence && mayClaim(lead) && tokenize(lead).announcesChecks()
}

func (s sentence) announcesChecks() bool {
	for i := range s {
		m, ok := s.bare(i)
		if ok && !s.doubtful(m) && s.asserted(m) {
			return true
		}
	}
	named := false
	for _, t := range s {
		switch t.word {
		case "verification", "validation", "verified", "validated", "tested", "testing", "tests", "checks", "test run", "test results":
			named = true
		case "run", "ran", "with", "by", "via", "i", "locally", "local", "performed", "done", "completed", "passed", "passing", "and", ":", "✓":
		default:
			return false
		}
	}
	return named && s.at(0).word != "run"
}
