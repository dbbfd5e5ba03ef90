package outcome

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// Error is what a failed call's output says went wrong.
type Error struct {
	// Printed has its most telling lines, as they were printed.
	Printed string
	// Signature is the same each time that one call fails in one way.
	Signature string
	// Key is the same for one error under any command. It is "" for an error that is too
	// general to tell from others, such as "Exit code 1" or "Permission denied".
	Key   string
	Cause Cause
	// MissesPath says that a relative path was not found, as happens in the wrong folder.
	MissesPath bool
}

// ReadError reads the output of a call that failed.
func ReadError(output string) Error {
	lines, telling := errorLines(output)
	e := Error{Signature: signatureOf(lines, telling), Cause: causeOf(lines, telling)}
	if len(lines) == 0 {
		return e
	}
	lines, telling = ownLines(lines, telling)
	message := messageOf(lines, telling[0])
	printed := slices.Compact(slices.Clone(telling[:min(len(telling), printedLines)]))
	if !strings.Contains(strings.Join(printed, "\n"), withoutSpeaker(message)) {
		printed = slices.Insert(printed, 1, message)
	}
	e.Printed, e.Key = strings.Join(printed, "\n"), errorKey(telling[0], message)
	e.MissesPath = len(lines) <= 2*shortOutput && slices.ContainsFunc(lines, missesRelativePath)
	return e
}

// ErrorKey returns the Key of [ReadError], and spares working out the rest.
func ErrorKey(output string) string {
	lines, telling := errorLines(output)
	if len(lines) == 0 {
		return ""
	}
	lines, telling = ownLines(lines, telling)
	return errorKey(telling[0], messageOf(lines, telling[0]))
}

// ownLines takes a task runner's words out of some lines. At least one of those left is telling.
func ownLines(lines, telling []string) (_, _ []string) {
	if own := withoutTaskRunner(lines); len(own) > 0 && !slices.Equal(own, lines) {
		lines, telling = own, mostTelling(own)
	}
	if len(telling) == 0 {
		telling = []string{complaintIn(lines)}
	}
	return lines, telling
}

// errorKey returns the key of an error, given its first telling line and the line that says why.
func errorKey(first, message string) string {
	if epilogue().MatchString(message) {
		return ""
	}
	key := keyOf(message)
	if key == "" || expectation().MatchString(message) {
		// What a test expected is nothing without the test's name.
		return keyOf(strings.Join(slices.Compact([]string{first, message}), " "))
	}
	return key
}

var (
	// epilogue is what a task runner adds to any failure, and taskName what it puts before each line.
	epilogue = pattern.Lazy(`^error: script ".*" exited|^ERROR task failed|^g?make(?:\[\d+\])?: \*\*\* \[|ELIFECYCLE|^FAIL$|^exit status \d+$|^error Command failed|^error: test failed, to rerun|^\$ `)
	taskName = pattern.Lazy(`^\[[a-z][\w:-]*\] +`)
)

func withoutTaskRunner(lines []string) (own []string) {
	for _, line := range lines {
		line = taskName().ReplaceAllString(line, "")
		if !epilogue().MatchString(line) {
			own = append(own, line)
		}
	}
	return own
}

// refusalLine is how a program refuses, when it uses none of an error's words.
var refusalLine = pattern.Lazy(`^(?:[a-z][\w.-]*: \S|Unknown |Unrecogni[sz]ed )`)

// complaintIn picks a line when none is telling. What follows a complaint is mostly help.
func complaintIn(lines []string) string {
	if refusalLine().MatchString(lines[0]) {
		return lines[0]
	}
	return fallback(lines)
}

// printedLines is how many telling lines are quoted, besides a test's message.
const printedLines = 2

var (
	// testMessage is how Go's tests report a line, and how Jest begins a failed assertion.
	testMessage = pattern.Lazy(`^\w+_test\.go:\d+: \S|^expect\(.*\)\.\w`)
	// rustPanic has its message on the next line.
	rustPanic = pattern.Lazy(`^thread '.*panicked at \S+:$`)
)

// messageOf returns the line that says why. That is the first telling line, unless it only names a test.
func messageOf(lines []string, first string) string {
	if !tellingLines[0]().MatchString(first) {
		return first
	}
	if i := slices.IndexFunc(lines[:len(lines)-1], rustPanic().MatchString); i >= 0 {
		return lines[i+1]
	}
	isMessage := func(line string) bool {
		return !tellingLines[0]().MatchString(line) && (testMessage().MatchString(line) || tellingLines[1]().MatchString(line))
	}
	// Most runners name the test first. pytest names it at the end, and Bun and "go test -v" straight after.
	at := slices.Index(lines, first)
	isNamedAfter := strings.HasPrefix(first, "(fail)") || at > 0 && testMessage().MatchString(lines[at-1]) && (at+1 == len(lines) || !isMessage(lines[at+1]))
	parts := [][]string{lines[at:], lines[:at]}
	if isNamedAfter {
		before := slices.Clone(lines[:at])
		slices.Reverse(before)
		parts = [][]string{before}
	}
	for _, part := range parts {
		if i := slices.IndexFunc(part, isMessage); i >= 0 {
			return part[i]
		}
	}
	return first
}

// speaker is what a shell, or pytest, puts before a message.
var speaker = pattern.Lazy(`^(?:E {2,}|(?:\S*/)?(?:(?:ba|z|da)?sh|\(eval\)):(?: ?(?:line |eval:)?\d+:)? ?)`)

func withoutSpeaker(line string) string { return speaker().ReplaceAllString(line, "") }

// generalWords say that something failed, and not what.
const generalWords = "a an the to of in on at by for with from or and is was are be has have had it this that no not non zero n hex s ms m " +
	"error errors err fatal panic exception fail fails failed failure failures unknown unexpected occurred something went wrong invalid " +
	"exit exited code status returned command commands process script task recipe job step run running ran test tests check checks build lint " +
	"passed pass skipped warning warnings problem problems found assert assertion assertionerror expect expected received want got true false none " +
	"timed out timeout after seconds permission denied such file files directory killed aborted terminated signal make npm elifecycle " +
	"traceback most recent call last see above details more information"

// keyOf folds a message's numbers, and keeps its paths, which tell one missing file from another.
func keyOf(message string) string {
	key := foldNumbers(strings.ToLower(withoutSpeaker(message)))
	words := strings.FieldsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) })
	specific := 0
	for _, word := range words {
		if !shell.OneOf(word, generalWords) {
			specific++
		}
	}
	if specific == 0 || specific == 1 && len(words) < 3 {
		return ""
	}
	return strings.ToValidUTF8(key[:min(len(key), signatureLength)], "")
}

var (
	notFound = pattern.Lazy(`(?i)no such file or directory|file or directory not found|pathspec .* did not match|can't open file|can't cd to|` +
		`directory not found|cannot find main module|go\.mod file not found|could not find .cargo\.toml|no makefile found|no rule to make target .[\w-]+.\.|not a git repository`)
	absolutePath = pattern.Lazy(`(?:^|[\s'"(])(?:/|~/|[A-Za-z]:[\\/])\w`)
	// resolved is a message in which the program has made the path whole.
	resolved = pattern.Lazy(`(?i)can't open file|package\.json|cargo\.toml|directory not found`)
)

func missesRelativePath(line string) bool {
	line = withoutSpeaker(line)
	return notFound().MatchString(line) && (!absolutePath().MatchString(line) || resolved().MatchString(line))
}
