package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/witness"
)

// Admission is a bad verdict that the signer's store has, and the bundle's events don't give,
// because a body is withheld. It can't be checked, but it can only count against the signer.
type Admission struct {
	Seq uint64 `json:"seq"`
	// Findings has the claim's verdict, and then the names of its caveats.
	Findings []string `json:"findings"`
}

func findingsOf(claim witness.Claim) []string {
	findings := []string{claim.Verdict}
	for _, caveat := range claim.Caveats {
		findings = append(findings, caveat.Name)
	}
	return findings
}

// admissions returns one for each stored claim that needs a look, and that the bundle lacks or judges otherwise.
func admissions(stored, bundled []witness.Claim) (all []Admission) {
	for _, claim := range stored {
		isSame := func(other witness.Claim) bool {
			return other.Seq == claim.Seq && other.Text == claim.Text && slices.Equal(findingsOf(other), findingsOf(claim))
		}
		if witness.NeedsALook(claim.Claim) && !slices.ContainsFunc(bundled, isSame) {
			all = append(all, Admission{claim.Seq, findingsOf(claim)})
		}
	}
	return all
}

// String says it in words. The findings are the signer's text.
func (a Admission) String() string {
	return fmt.Sprintf("in the signer's store, the claim at seq %d is %s", a.Seq, strings.Join(a.Findings, " and "))
}
