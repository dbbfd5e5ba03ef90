package runner

import "strings"

const (
	// maxWrappers is how many prefixes are taken off one line.
	maxWrappers    = 4
	maxLabelLength = 100
)

// unwrap splits a line into the labels that wrappers put before it, and the runner's own
// text. These are not expressions, since every line of every output comes through here.
func unwrap(text string) (label, rest string) {
	if text[0] <= ' ' {
		return "", text
	}
	label, text = cutJobAndStep(text)
	for range maxWrappers {
		more, after, found := cutPrefix(text)
		if !found {
			break
		}
		label, text = label+more, strings.TrimPrefix(after, " ")
	}
	return label, text
}

func cutPrefix(text string) (label, rest string, found bool) {
	switch {
	case text == "" || text[0] <= ' ':
		return "", text, false
	case text[0] == '[':
		return cutBrackets(text)
	case text[0] == '#':
		return cutBuildStep(text)
	case isDigit(text[0]):
		return cutTime(text)
	case strings.HasPrefix(text, "│ "), strings.HasPrefix(text, "┃ "):
		// lefthook draws a bar beside a job's output.
		return "", text[len("│ "):], true
	}
	return cutTask(text)
}

// cutBrackets cuts the "[task]" of mise and concurrently, and the "[CI/test]   |" of act.
func cutBrackets(text string) (label, rest string, found bool) {
	end := strings.IndexByte(text, ']')
	if end < 2 || end > maxLabelLength || !isWordByte(text[1]) && text[1] != '@' && text[1] != '/' {
		return "", text, false
	}
	label, rest = text[:end+1], text[end+1:]
	switch label {
	case "[INFO]", "[WARNING]", "[ERROR]", "[warn]":
		// These are Maven's and Prettier's own.
		return "", text, false
	}
	if isDigit(text[1]) && len(label) > len("[99]") || strings.HasPrefix(label, "[gw") {
		// A time, a count of steps or one of pytest's workers doesn't name a task.
		label = ""
	}
	afterBar, hasBar := strings.CutPrefix(strings.TrimLeft(rest, " "), "|")
	if hasBar {
		return label, afterBar, true
	}
	return label, rest, rest == "" || rest[0] == ' '
}

// cutBuildStep cuts the "#8 1.23" of docker build.
func cutBuildStep(text string) (label, rest string, found bool) {
	label, rest, _ = strings.Cut(text, " ")
	seconds, _, _ := strings.Cut(rest, " ")
	whole, fraction, _ := strings.Cut(seconds, ".")
	return label, rest[len(seconds):], isNumber(label[1:]) && isNumber(whole) && isNumber(fraction)
}

// cutTime cuts "10:28:48", and the "2025-01-31T10:28:48.1234567Z" of GitHub Actions.
func cutTime(text string) (label, rest string, found bool) {
	word, _, _ := strings.Cut(text, " ")
	isClock := len(word) == 8 && word[2] == ':' && word[5] == ':' && isNumber(word[3:5]) && isNumber(word[6:])
	isStamp := len(word) >= 20 && word[4] == '-' && word[10] == 'T' && word[len(word)-1] == 'Z'
	return "", text[len(word):], isClock || isStamp
}

// cutJobAndStep cuts the job, step and time, split by tabs, of "gh run view --log".
func cutJobAndStep(text string) (job, rest string) {
	end := strings.IndexByte(text, '\t')
	if end < 0 {
		return "", text
	}
	_, rest, _ = strings.Cut(text[end+1:], "\t")
	_, rest, found := cutTime(strings.TrimPrefix(rest, "\uFEFF"))
	if !found {
		return "", text
	}
	return text[:end], strings.TrimPrefix(rest, " ")
}

// cutTask cuts a prefix that begins with the name of a package or a service.
func cutTask(text string) (label, rest string, found bool) {
	name := leadingName(text)
	rest = text[len(name):]
	switch {
	case name == "" || rest == "":
		return "", text, false
	case rest[0] == ':' && name[0] == '@' && (rest == ":" || rest[1] == ' '):
		// lerna: "@a/b:"
		return name, rest[1:], true
	case rest[0] == ':' && strings.Contains(name, "."):
		// This is a file's name, from grep or a compiler.
		return "", text, false
	case rest[0] == ' ' && (name == "cargo" || name == "go" || name == "dotnet"):
		// This is a runner's name, as in "cargo test: 3 passed".
		return "", text, false
	case (rest[0] == ':' || rest[0] == ' ') && isScript(rest[1:]):
		// turbo: "pkg:test:". Bun and pnpm: "@a/b test:".
		script, _, _ := strings.Cut(rest[1:], " ")
		end := len(name) + 1 + len(script)
		return text[:end], text[end:], strings.HasSuffix(script, ":")
	}
	// docker compose: "svc-1  |"
	replica := strings.TrimRight(name, "0123456789")
	if replica == name || !strings.HasSuffix(replica, "-") && !strings.HasSuffix(replica, "_") {
		return "", text, false
	}
	rest, found = strings.CutPrefix(strings.TrimLeft(rest, " "), "|")
	return name, rest, found
}

// leadingName returns the name of a package, in lower case, with which text begins.
func leadingName(text string) string {
	for i := range min(len(text), maxLabelLength) {
		c := text[i]
		if (c < 'a' || c > 'z') && (c < '-' || c > '9') && c != '@' && c != '_' {
			return text[:i]
		}
	}
	return ""
}

// scripts has the beginnings of the names that packages give to their checks.
var scripts = []string{"test", "build", "lint", "type", "check", "tsc", "format", "fmt", "e2e", "unit", "compile", "verify", "validate", "coverage", "ci:"}

func isScript(text string) bool {
	for _, script := range scripts {
		if text != "" && text[0] == script[0] && strings.HasPrefix(text, script) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isWordByte(c byte) bool { return isDigit(c) || isLetter(c) }

func isNumber(text string) bool { return text != "" && strings.TrimLeft(text, "0123456789") == "" }
