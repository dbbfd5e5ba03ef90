package sessions

import (
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Problem is something in a session that needs a look.
type Problem struct {
	// Name is CheckFailed, or a claim's verdict or caveat.
	Name string `json:"name"`
	Seq  uint64 `json:"seq"`
	// Text is the check's summary, or the claim.
	Text string `json:"text"`
}

// CheckFailed names the problem that the last check which finished had failed.
const CheckFailed = "check_failed"

// problemNames has the worst first.
var problemNames = []string{
	verdict.Contradicted.String(), verdict.Unsupported.String(), CheckFailed, verdict.Stale.String(),
	verdict.Weakened, verdict.Partial, verdict.Miscounted,
}

func worstFirst(a, b Problem) int {
	return slices.Index(problemNames, a.Name) - slices.Index(problemNames, b.Name)
}

func failedCheck(state *fold) ([]Problem, error) {
	for _, call := range slices.Backward(state.checks) {
		ended, err := call.CheckOutcome()
		if err != nil || ended == string(outcome.OK) {
			return []Problem{}, err
		}
		if ended == string(outcome.Failed) {
			runner, summary, err := call.Check()
			return []Problem{{CheckFailed, call.Seq, cmp.Or(summary, runner)}}, err
		}
	}
	return []Problem{}, nil
}

// A summary judges the claims of at most maxClaims events among a session's last maxSteps, so
// that a very long session costs no more than a long one.
const maxClaims, maxSteps = 100, 5000

// doubtfulClaims returns a session's claims that are accused or have a caveat. total is how many
// of its events make claims, and unjudged how many of those were too early to be looked at.
func doubtfulClaims(r *trail.Reader, session trail.Info, total int) (problems []Problem, unjudged int, err error) {
	if total == 0 {
		return nil, 0, nil
	}
	var positions []trail.Position
	steps := 0
	for step, err := range r.Backward(session) {
		if err != nil {
			return nil, 0, err
		}
		if step.Claims {
			positions = append(positions, step.Position)
		}
		steps++
		if steps == maxSteps || len(positions) == min(total, maxClaims) {
			break
		}
	}
	judge := claims.Open(r, session)
	for _, at := range slices.Backward(positions) {
		made, err := judge.At(at)
		if err != nil {
			return nil, 0, err
		}
		for _, c := range made {
			if slices.Contains(problemNames, c.Verdict) {
				problems = append(problems, Problem{c.Verdict, c.Seq, c.Text})
			}
			for _, caveat := range c.Caveats {
				problems = append(problems, Problem{caveat.Name, c.Seq, c.Text})
			}
		}
	}
	// A claim may have one caveat for several reasons.
	return slices.Compact(problems), total - len(positions), nil
}
