package outcome

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/pattern"
)

const (
	signatureLines  = 3
	signatureLength = 300
	// signatureWindow is read at each end of a long output.
	signatureWindow = 64 << 10
)

// tellingLines picks out an error's lines, from the most specific to the least.
var tellingLines = []func() *pattern.Pattern{
	pattern.Lazy(`^(?:FAILED|ERROR) \S+(?:::|\.py)|^--- FAIL: |^(?:FAIL|ERROR): \w+ \(|^● .* › |^\(fail\) |^test \S+ \.\.\. FAILED`),
	pattern.Lazy(`^(?:E +)?[\w.]*(?:Error|Exception)\b.*: |^(?i:error|fatal|panic)(?:\[[\w-]+\])?: |\berror(?: [A-Z]+\d+)?: |^\S+:\d+:\d+: |^E {2,}\S`),
	pattern.Lazy(`(?i)\b(?:errors?|fail(?:ed|ure|s)?|exception|denied|refused|not found|no such|cannot|can't|could not|unable|invalid|timed out|missing)\b`),
}

var (
	noise  = pattern.Lazy(`(?i)^(?:warn(?:ing)?\b|npm warn|exit code \d+$|error$)|(?-i:\bPASSED\b)|^\d+ passed\b[^,]*$|Warning: `)
	paths  = pattern.Lazy(`(?:\b[a-z]:|\b[a-z]+:/)?[\w.~@+-]*(?:[/\\][\w.~@+%-]+)+[/\\]?|\b[\w-]+\.(?:py|go|rs|[cm]?[jt]sx?|java|rb|cc?|cpp|h|sh|json|ya?ml|toml|md|txt|log)\b`)
	hexRun = pattern.Lazy(`\b0x[0-9a-f]+\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{7,}\b`)
	number = pattern.Lazy(`\d+(?:\.\d+)*`)
)

// Signature reduces an error to its telling lines, lower-cased and with numbers,
// hex runs and paths folded, so that one error has one signature each time.
func Signature(output string) string { return signatureOf(errorLines(output)) }

func signatureOf(lines, telling []string) string {
	var picked []string
	for _, line := range telling {
		if len(picked) == signatureLines {
			break
		}
		line = Fold(line)
		if !slices.Contains(picked, line) {
			picked = append(picked, line)
		}
	}
	if len(picked) == 0 && len(lines) > 0 {
		picked = []string{Fold(fallback(lines))}
	}
	signature := strings.Join(picked, " | ")
	return strings.ToValidUTF8(signature[:min(len(signature), signatureLength)], "")
}

// errorLines returns an output's lines, less noise, and the most telling of them.
func errorLines(output string) (lines, telling []string) {
	if len(output) > 2*signatureWindow {
		output = output[:signatureWindow] + "\n" + output[len(output)-signatureWindow:]
	}
	output = strings.ReplaceAll(strings.ReplaceAll(output, "<tool_use_error>", ""), "</tool_use_error>", "")
	lines = slices.DeleteFunc(plainLines(output), noise().MatchString)
	return lines, mostTelling(lines)
}

func mostTelling(lines []string) []string {
	for _, pattern := range tellingLines {
		telling := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !pattern().MatchString(line) })
		if len(telling) > 0 {
			return telling
		}
	}
	return nil
}

// fallback picks a line when none has an error's words: the first if it is a
// sentence, as a tool's refusal is, and otherwise the last, which is no banner.
func fallback(lines []string) string {
	if strings.HasSuffix(lines[0], ".") && !strings.HasSuffix(lines[0], "..") {
		return lines[0]
	}
	return lines[len(lines)-1]
}

// Fold lower-cases a line, and replaces its paths, hex runs and numbers.
func Fold(line string) string {
	line = strings.ToLower(line)
	if strings.ContainsAny(line, `/\.`) {
		line = paths().ReplaceAllString(line, "<path>")
	}
	return foldNumbers(line)
}

func foldNumbers(line string) string {
	line = hexRun().ReplaceAllStringFunc(line, func(run string) string {
		if strings.Trim(run, "0123456789") == "" {
			return run
		}
		return "<hex>"
	})
	return strings.Join(strings.Fields(number().ReplaceAllString(line, "<n>")), " ")
}

const maxLineLength = 500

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
		line = strings.Trim(line, "= \t")
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
