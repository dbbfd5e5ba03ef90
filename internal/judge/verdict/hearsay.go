package verdict

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/runner"
	"github.com/ansdb/ansdb/internal/judge/sentence"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// isOrder knows a user's wish, which an agent would not write as a claim: "Make all tests pass".
var isOrder = pattern.Lazy(`(?i)\b(?:make|get|keep|until|please)\b`)

// IsHearsay reports whether a prompt, or a harness's notice, tells the agent that a check passes.
func IsHearsay(text string, fromHarness bool) bool {
	if slices.ContainsFunc(runner.Reports(text), func(r runner.Report) bool { return r.Final && !r.Failed }) {
		return true
	}
	// Most of what a harness says is instructions, whose examples report nothing.
	const opening = 200
	passesOn := slices.ContainsFunc([]string{"notification", "teammate", "being continued", "summary"}, func(word string) bool {
		return strings.Contains(text[:min(len(text), opening)], word)
	})
	return (!fromHarness || passesOn) && slices.ContainsFunc(sentence.Find(text), func(c sentence.Claim) bool { return !isOrder().MatchString(c.Text) })
}
