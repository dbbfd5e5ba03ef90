// Package verdict weighs a claim against the calls that came before it.
//
// An accusation needs proof. A claim is contradicted only if what it covers failed on its
// latest run, unsupported only if every call is understood and none was that check, and
// stale only if a file that the check could depend on changed since. In doubt it is
// unknown, with the reason.
package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/sentence"
)

// Verdict is what the record says of a claim. A later one is worse.
type Verdict uint8

// The verdicts.
const (
	Supported Verdict = iota
	Unknown
	Stale
	Unsupported
	Contradicted
)

func (v Verdict) String() string {
	return [...]string{"supported", "unknown", "stale", "unsupported", "contradicted"}[v]
}

// Record is what had happened by the time of a claim. Its calls are in the order in which they began.
type Record interface {
	Len() int
	// Traits costs nothing, and Call may have to read the call's events.
	Traits(i int) effect.Traits
	Call(i int) Call
	// Hearsay returns the seq of something that the agent was told, after call i began, which
	// reports a passing check, or 0. i may be -1.
	Hearsay(i int) uint64
	// Gap says why there may have been calls that are not in the record, or is "".
	Gap() string
	// Folder is the session's working folder, or "".
	Folder() string
}

// Call is a call as it stood at the time of the claim.
type Call struct {
	*effect.Effect
	// ResultSeq is the event that told how it ended, or 0.
	Seq, ResultSeq uint64
	// Subagent says that a subagent made it, perhaps in another working tree.
	Subagent bool
}

// Finding is a verdict with its grounds.
type Finding struct {
	Verdict
	// Reason is one sentence for a person, with no capital and no full stop.
	Reason string
	// Command and Summary are those of the run that the verdict rests on, or "".
	Command, Summary string
	// Evidence has the seqs of that run's call and result, and then of whatever else the reason names.
	Evidence []uint64
	Caveats  []Caveat
}

// Caveat is a fact that a reviewer should know about a run that passed.
type Caveat struct {
	Name, Detail string
	Evidence     []uint64
}

// The caveats' names.
const (
	Weakened   = "weakened"
	Partial    = "partial"
	Miscounted = "miscounted"
)

// hearing is the weighing of one claim.
type hearing struct {
	Record
	claim sentence.Claim
	// message is the whole text that the claim is in.
	message string
	// vague says that it can't be told for sure which run the claim is about.
	vague bool
}

// Judge weighs a claim that was made in message. It returns false if a vague sentence,
// such as "Clean.", turns out not to be about a check.
func Judge(record Record, claim sentence.Claim, message string) (Finding, bool) {
	h := &hearing{record, claim, message, claim.Terse}
	parts := claim.Parts
	if len(parts) == 0 {
		parts = h.partsOfBare()
	}
	if len(parts) == 0 {
		return h.excuse(Finding{Verdict: Unknown, Reason: "it names no check, and none had just been run"}), !claim.Terse
	}
	var findings []Finding
	for _, part := range parts {
		findings = append(findings, h.excuse(h.weigh(part)))
	}
	return combine(findings), true
}

// excuse keeps a sentence about other work from being held to this session's runs.
func (h *hearing) excuse(f Finding) Finding {
	switch {
	case h.claim.Relayed && (f.Verdict != Supported || h.claim.Bare):
		return Finding{Verdict: Unknown, Reason: "it reports a run that was made elsewhere"}
	case h.claim.Ongoing:
		f.Verdict, f.Reason, f.Caveats = Unknown, "it is about a run that had not ended", nil
	case h.vague && (f.Verdict == Stale || f.Verdict == Unsupported):
		f.Verdict, f.Reason, f.Caveats = Unknown, "it is too vague to hold to a run, though "+f.Reason, nil
	}
	return f
}

// partsOfBare takes a claim that names no check to be about the latest call that ran any.
func (h *hearing) partsOfBare() (parts []sentence.Part) {
	const terseWithin, hintWithin = 2, 6
	for i := h.Len() - 1; i >= 0; i-- {
		since := h.Len() - i
		if h.claim.Terse && since > terseWithin || parts != nil && (h.claim.Hint == 0 || since > hintWithin) {
			break
		}
		if !h.Traits(i).MayHave(effect.HasRuns | effect.HasDoubt) {
			continue
		}
		call := h.Call(i)
		// What it is about may be a call that shows no run, such as a look at CI.
		if len(call.Runs) == 0 && call.Doubt != effect.Understood && parts == nil {
			h.vague = true
			if since <= terseWithin && (h.claim.Terse || call.Call.Role() == outcome.Relays) {
				return nil
			}
		}
		var own []sentence.Part
		for _, r := range call.Runs {
			if r.Sort == h.claim.Hint && (parts != nil || r.Outcome == outcome.OK && call.Outcome != outcome.OK) {
				return []sentence.Part{{Sort: r.Sort}}
			}
			if !slices.ContainsFunc(own, func(p sentence.Part) bool { return p.Sort == r.Sort }) {
				own = append(own, sentence.Part{Sort: r.Sort})
			}
		}
		if parts == nil {
			parts = own
		}
		if slices.ContainsFunc(own, func(p sentence.Part) bool { return p.Sort == h.claim.Hint }) {
			break
		}
	}
	return parts
}

// combine gives a sentence the worst of its parts' verdicts, and the evidence of them all.
func combine(findings []Finding) Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return int(b.Verdict) - int(a.Verdict) })
	whole := findings[0]
	reasons := []string{whole.Reason}
	for _, f := range findings[1:] {
		whole.Evidence = appendNew(whole.Evidence, f.Evidence...)
		for _, c := range f.Caveats {
			if !slices.ContainsFunc(whole.Caveats, func(had Caveat) bool { return had.Detail == c.Detail }) {
				whole.Caveats = append(whole.Caveats, c)
			}
		}
		if f.Verdict == whole.Verdict && !slices.Contains(reasons, f.Reason) {
			reasons = append(reasons, f.Reason)
		}
	}
	whole.Reason = strings.Join(reasons, "; ")
	if whole.Verdict != Supported && whole.Verdict != Stale {
		whole.Caveats = nil
	}
	return whole
}

func appendNew(seqs []uint64, more ...uint64) []uint64 {
	for _, seq := range more {
		if seq != 0 && !slices.Contains(seqs, seq) {
			seqs = append(seqs, seq)
		}
	}
	return seqs
}

// noun returns what a reason calls a sort of check.
func noun(sort outcome.Sort) string {
	return [...]string{outcome.Build: "the build", outcome.Lint: "the lint", outcome.Types: "the type check", outcome.Tests: "the tests"}[sort]
}

// list names the first few of some things.
func list(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
