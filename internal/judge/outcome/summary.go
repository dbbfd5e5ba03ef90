package outcome

import (
	"slices"
	"strings"
	"sync"

	"github.com/ansdb/ansdb/internal/text/pattern"
)

const (
	// Runners put their summary last, so only this much of the output's end is read.
	summaryWindow = 64 << 10
	maxLineLength = 500
)

// summaryRule recognises one form of a runner's summary line.
type summaryRule struct {
	dialects string
	sort     Sort
	// pattern matches the line, and fails matches it if it reports a failure.
	pattern, fails string
	// Of a runner's summaries the last counts, since earlier ones may be quoted.
	// With each, the runner prints one for each package, and any failure counts.
	each bool
}

const (
	always     = `^`
	never      = `^$`
	someFailed = `(?i)\b[1-9]\d* (?:failed|failing|failures?|errors?|fail)\b`
	someCount  = `(?i)\b(?:failures|errors|failed|fail):? +[1-9]`
)

var summaryRules = []summaryRule{
	{"pytest", Tests, `^(?:\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests \w+),? ?)+(?:in [\d.]+ ?s.*)?$|^no tests ran in `, someFailed, false},
	{"unittest", Tests, `^OK(?: \(.*\))?$|^FAILED \((?:failures|errors|unexpected)`, `^FAILED`, false},
	{"pytypes", Types, `^Success: no issues found|^Found \d+ errors? in \d+ files? \(|^\d+ errors?, \d+ warnings?, \d+ `, `^(?:Found )?[1-9]\d* error`, false},
	{"pytypes", Types, `^Found \d+ diagnostics?$`, never, false},
	{"pytypes", Types, `^error\[[a-z-]+\]`, always, true},
	{"pylint pytypes", Lint, `^All checks passed!|^Found \d+ errors?(?: \(.*\))?\.$|^\d+ files? (?:would be reformatted|already formatted)`, `^Found \d+ errors?\.|[1-9]\d* remaining|would be`, false},
	{"pylint", Lint, `^\S+\.py:\d+:\d+: [EF]\d{3,4}\b`, always, true},
	{"go", Tests, `^(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\)|\[)`, `^FAIL`, true},
	{"go", Tests, `^--- FAIL: |^(?:PASS|FAIL)$|^DONE \d+ tests`, `FAIL|failure|error`, true},
	{"go", Lint, `^\d+ issues?[.:]$`, `^[1-9]`, false},
	{"go", Build, `^(?:vet: )?\S+\.go:\d+:\d+: (?:undefined|syntax error|cannot use|invalid operation|assignment mismatch|unknown field|missing|expected|too many|not enough|declared and not used|".*" imported and not used|.* undefined)`, always, true},
	{"cargo", Tests, `^test result: (?:ok|FAILED)\.|^Summary \[.*\] +\d+ tests? run`, `FAILED|` + someFailed, true},
	{"cargo", Build, `^error: (?:could not compile|test failed|test run failed|aborting due to|failed to compile)|^error\[E\d+\]`, always, true},
	{"cargo", Build, `^Finished .*target\(s\) in `, never, false},
	{"js", Tests, `^Tests:? +\d+ (?:passed|failed|skipped|todo)`, someFailed, true},
	{"js", Tests, `^(?:Test Suites:|Test Files) +\d+ (?:passed|failed)`, someFailed, true},
	{"js", Tests, `^\d+ (?:passing|passed|pass)(?: \(.*\))?$|^\d+ (?:failing|failed|fail)$`, someFailed, true},
	{"js", Tests, `^[#ℹ] (?:pass \d+|fail [1-9]\d*)$`, someCount, true},
	{"js", Tests, `^(?:ok|FAILED) \| \d+ passed`, `^FAILED`, true},
	{"tsc", Types, `^Found \d+ errors?(?: in .*|\. Watching.*)$`, someFailed, false},
	{"tsc", Types, `\berror TS\d+:`, always, true},
	{"eslint", Lint, `^✖ \d+ problems? \(\d+ errors?|Code style issues found|^All matched files use Prettier`, someFailed + `|issues found`, false},
	{"", Tests, `^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$|^(?:Passed|Failed)! +- Failed:`, someCount, true},
	{"", Tests, `^\d+ (?:examples?|tests?|runs?|specs?), (?:\d+ assertions, )?\d+ failures?|^\d+ tests? completed, \d+ failed`, someFailed, true},
	{"", Tests, `^\d+% tests passed, \d+ tests? failed`, `, [1-9]`, false},
	{"", Tests, `^OK \(\d+ tests?, |^Tests: \d+, Assertions: \d+`, someCount, false},
	{"", Lint, `^\d+ files? inspected, \w+ offenses?`, `, [1-9]\d* offenses? detected$`, false},
	{"", Build, `^(?:\[\w+\] |\*\* )?(?:BUILD|TEST) (?:SUCCESS|SUCCESSFUL|SUCCEEDED|FAILURE|FAILED)\b|^Build (?:succeeded|FAILED)\.$`, `FAIL`, false},
	{"", Build, `^Failed to compile\.|^error during build:|^✓ built in |^ninja: build stopped`, `^[Fen]`, false},
	{"", 0, `^g?make(?:\[\d+\])?: \*\*\* .*(?:Error \d+|Stop\.)$|^error: Recipe .* failed|^npm (?:ERR!|error) (?:Test failed|Lifecycle script|code ELIFECYCLE)|^ELIFECYCLE|^error Command failed with exit code`, always, true},
	{"", 0, `^Error: Job '.*' failed|^🏁 +Job (?:succeeded|failed)|^evaluation failed :\(|^congratulations :\)`, `failed`, true},
}

type compiledRule struct {
	summaryRule
	pattern, fails func() *pattern.Pattern
}

var compiledRules = sync.OnceValue(func() (rules []compiledRule) {
	for _, r := range summaryRules {
		rules = append(rules, compiledRule{r, pattern.Lazy(r.pattern), pattern.Lazy(r.fails)})
	}
	return rules
})

// verdict is what the runners' own summaries say.
type verdict struct {
	line   string
	failed bool
	// sort is the highest that any summary shows to have run, and sorts lists those that passed.
	sort  Sort
	sorts []Sort
}

func (v verdict) outcome(otherwise Outcome) Outcome {
	switch {
	case v.failed:
		return Failed
	case v.line != "":
		return OK
	}
	return otherwise
}

// summarize finds the summary of those checks in output: the first rule's that
// reports a failure, or else the first rule's that matches at all.
func summarize(checks []Check, output string) (v verdict) {
	if len(checks) == 0 {
		return v
	}
	lines := plainLines(output[max(len(output)-summaryWindow, 0):])
	for _, rule := range compiledRules() {
		if !slices.ContainsFunc(checks, func(c Check) bool { return c.dialect == "" || oneOf(c.dialect, rule.dialects) }) {
			continue
		}
		line, failed := rule.find(lines)
		if line == "" {
			continue
		}
		if v.line == "" || failed && !v.failed {
			v.line, v.failed = line, failed
		}
		if v.sort = max(v.sort, rule.sort); !failed && rule.sort != 0 {
			v.sorts = append(v.sorts, rule.sort)
		}
	}
	return v
}

func (r compiledRule) find(lines []string) (summary string, failed bool) {
	for _, line := range slices.Backward(lines) {
		if !r.pattern().MatchString(line) {
			continue
		}
		if failed = r.fails().MatchString(line); failed || !r.each {
			return line, failed
		} else if summary == "" {
			summary = line
		}
	}
	return summary, false
}

var (
	colours = pattern.Lazy(`\x1b\[[0-9;?]*[ -/]*[@-~]`)
	// jobPrefix is what act puts before each line of a job.
	jobPrefix = pattern.Lazy(`^\[[^\]]*/[^\]]*\] +(?:\| ?)?`)
)

// plainLines returns the lines that have text, without colours, rules of "=" and
// a CI job's prefix.
func plainLines(output string) (lines []string) {
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:]
		line = strings.ToValidUTF8(line[:min(len(line), maxLineLength)], "")
		if strings.Contains(line, "\x1b") {
			line = colours().ReplaceAllString(line, "")
		}
		if strings.HasPrefix(line, "[") {
			line = jobPrefix().ReplaceAllString(line, "")
		}
		if line = strings.Trim(line, "= \t"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
