package runner

import (
	"strconv"
	"strings"
)

// counts has the numbers that a part states.
type counts struct {
	passed, failed, skipped, filtered, total int
	// complete says that the number that passed was stated, or can be worked out.
	complete, statedPassed bool
}

// add counts that number of what word means, if it means anything.
func (c *counts) add(word, number string) {
	n, err := strconv.ParseInt(number, 10, 32)
	if err != nil {
		return
	}
	switch strings.ToLower(word) {
	case "passed", "pass", "passing", "succeeded", "flaky", "xpassed":
		c.passed += int(n)
		c.statedPassed, c.complete = true, true
	case "failed", "fail", "failing", "failure", "failures", "error", "errors", "errored", "exceptions", "cancelled", "invalid", "timed":
		c.failed += int(n)
	case "skipped", "skip", "skips", "ignored", "pending", "todo", "xfailed", "incomplete", "expected":
		c.skipped += int(n)
	case "deselected", "filtered", "excluded":
		c.filtered += int(n)
	case "total", "test", "tests", "run", "runs", "example", "examples", "spec", "specs", "doctest", "doctests", "property", "properties":
		c.total += int(n)
		c.complete = true
	case "outof":
		c.failed += max(int(n)-c.passed, 0)
	}
}

// addTally reads a list such as "1 failed, 2 passed", "Failures: 1, Errors: 0" or
// "failures=1, skipped=2". Of several words the first counts, so that "expected
// failures=1" is no failure, and "3 subtests passed" is not counted.
func (c *counts) addTally(tally string) {
	c.complete = true
	for item := range strings.FieldsFuncSeq(tally, func(r rune) bool { return strings.ContainsRune(",;|()", r) }) {
		words := strings.FieldsFunc(item, func(r rune) bool { return strings.ContainsRune(" \t:=.", r) })
		switch {
		case len(words) < 2:
		case isNumber(words[0]):
			c.add(words[1], words[0])
		default:
			c.add(words[0], words[len(words)-1])
		}
	}
}

// passes returns the number of tests that passed, which some runners leave to be worked out.
func (c *counts) passes() int {
	if c.statedPassed {
		return c.passed
	}
	return max(c.total-c.failed-c.skipped, 0)
}
