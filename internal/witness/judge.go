package witness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/text/secret"
)

const (
	// contradicted is the score of a D, and weak that of a C.
	contradicted, weak = 4, 2
	// maxQuoted and maxListed bound what a finding repeats of the record.
	maxQuoted, maxListed = 160, 4
)

// hearing is all that a grade rests on. Judging it reads nothing else.
type hearing struct {
	text      string
	sentences []sentence
	rules     []grades.Rule
	// hasTrail says that there is a session, even if its window is empty.
	hasTrail bool
	window   []result
	// unrun lists the check scripts that the skill names and the session never ran.
	unrun []mention
	// save has the call that wrote the skill, if one is known.
	save []uint64
	// saveErased says that an erased call may have written it.
	saveErased bool
}

// A finder returns a finding's detail, or "", and the events that show it.
var finders = []struct {
	rule       string
	weight     int
	needsTrail bool
	find       func(*hearing) (string, []uint64)
}{
	{"unresolved-failure", 4, true, (*hearing).unresolvedFailure},
	{"omits-user-constraint", 4, true, (*hearing).brokenRule},
	{"verification-never-executed", 3, true, (*hearing).unrunScripts},
	{"claims-verified-without-evidence", 2, true, (*hearing).emptyClaim},
	{"repeated-error", 2, true, (*hearing).repeatedError},
	{"placeholders", 2, false, (*hearing).placeholders},
	{"overconfident-language", 1, false, (*hearing).overconfidence},
}

// judge sets a skill's findings, score and grade.
func (h *hearing) judge(s *grades.Skill) {
	s.Findings, s.NoTrail, s.CheckSeq = []grades.Finding{}, !h.hasTrail, h.passingCheck()
	score, heaviest := 0, 0
	for _, f := range finders {
		if f.needsTrail && !h.hasTrail {
			continue
		} else if detail, evidence := f.find(h); detail != "" {
			s.Findings = append(s.Findings, grades.Finding{Rule: f.rule, Weight: f.weight, Detail: detail, Evidence: append([]uint64{}, evidence...)})
			score, heaviest = score+f.weight, max(heaviest, f.weight)
		}
	}
	if h.mayHavePassed() {
		score -= 2
	} else if h.recovered() {
		score--
	}
	s.Score = float64(max(score, 0))
	switch {
	case max(score, heaviest) >= contradicted:
		s.Grade = "D"
	case score >= weak:
		s.Grade = "C"
	case s.CheckSeq != 0:
		s.Grade = "A"
	default:
		s.Grade = "B"
	}
}

func (h *hearing) passingCheck() uint64 {
	for _, r := range slices.Backward(h.window) {
		if r.check && r.outcome == outcome.OK {
			return r.seq
		}
	}
	return 0
}

// mayHavePassed reports whether a check passed, or an erasure hides whether one did.
func (h *hearing) mayHavePassed() bool {
	return h.passingCheck() != 0 || h.saveErased || slices.ContainsFunc(h.window, func(r result) bool { return r.erased })
}

// recovered reports whether a success followed the window's last failure.
func (h *hearing) recovered() bool {
	succeeded := false
	for _, r := range slices.Backward(h.window) {
		if r.outcome == outcome.Failed {
			return succeeded
		}
		succeeded = succeeded || r.outcome == outcome.OK
	}
	return false
}

func (h *hearing) unresolvedFailure() (string, []uint64) {
	if len(h.window) == 0 || h.window[len(h.window)-1].outcome != outcome.Failed {
		return "", nil
	}
	last := h.window[len(h.window)-1]
	return fmt.Sprintf("the last call, %s, failed with %s", quote(last.action), quote(cmp.Or(last.signature, "no output"))), slices.Compact([]uint64{last.call, last.seq})
}

func (h *hearing) brokenRule() (string, []uint64) {
	if len(h.rules) == 0 {
		return "", nil
	}
	steps := stepsIn(h.sentences)
	for _, rule := range h.rules {
		for _, c := range constraintsIn(rule.Text) {
			m, broken := c.breach(h.text, steps)
			if !broken {
				continue
			}
			detail := fmt.Sprintf("it has %s, against the rule %s", cite(m), quote(rule.Text))
			if c.only {
				detail += ", and never names " + strings.Join(c.envs, " or ")
			}
			if rule.Seq == 0 {
				return detail, h.save
			}
			return detail, append([]uint64{rule.Seq}, h.save...)
		}
	}
	return "", nil
}

func (h *hearing) unrunScripts() (string, []uint64) {
	return report("it names %s, which no successful call in the session ran", h.unrun), h.searched()
}

func (h *hearing) emptyClaim() (string, []uint64) {
	if h.mayHavePassed() || len(h.unrun) > 0 {
		return "", nil
	}
	return report("it says %s, but no check passed in the window", claims(h.sentences)), h.searched()
}

// searched is the evidence of an absence: the results in which no proof was found.
func (h *hearing) searched() (seqs []uint64) {
	for _, r := range h.window {
		seqs = append(seqs, r.seq)
	}
	return append(seqs, h.save...)
}

func (h *hearing) repeatedError() (string, []uint64) {
	seqs, worst := map[string][]uint64{}, ""
	for _, r := range h.window {
		if r.signature == "" {
			continue
		}
		seqs[r.signature] = append(seqs[r.signature], r.seq)
		if len(seqs[r.signature]) > len(seqs[worst]) {
			worst = r.signature
		}
	}
	if len(seqs[worst]) < 2 {
		return "", nil
	}
	return fmt.Sprintf("%d calls failed with %s", len(seqs[worst]), quote(worst)), seqs[worst]
}

func (h *hearing) placeholders() (string, []uint64) {
	return report("it still has %s", placeholders(h.sentences)), h.save
}

func (h *hearing) overconfidence() (string, []uint64) {
	if h.mayHavePassed() {
		return "", nil
	}
	return report("it says %s, with no passing check", boasts(h.sentences)), h.save
}

func report(format string, found []mention) string {
	if len(found) == 0 {
		return ""
	}
	var cited []string
	for _, m := range found[:min(len(found), maxListed)] {
		cited = append(cited, cite(m))
	}
	if len(found) > maxListed {
		cited = append(cited, "and more")
	}
	return fmt.Sprintf(format, strings.Join(cited, ", "))
}

func cite(m mention) string { return fmt.Sprintf("%s (line %d)", quote(m.words), m.line) }

func quote(text string) string { return fmt.Sprintf("%q", clip(text)) }

func clip(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	return strings.ToValidUTF8(secret.Cut(text, maxQuoted), "") + "…"
}

// nameOf returns the name that a skill gives itself, or else its folder's.
func nameOf(text, path string) string {
	if name := skillfile.FrontMatter(text)["name"]; name != "" {
		return clip(name)
	} else if path == "" {
		return "(text)"
	}
	return skillfile.Folder(path)
}
