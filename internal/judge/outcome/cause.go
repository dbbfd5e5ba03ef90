package outcome

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/pattern"
)

// Cause is something outside an agent's own work that makes a call fail.
type Cause string

// The causes.
const (
	RateLimit Cause = "rate-limit"
	Auth      Cause = "auth"
	Disk      Cause = "disk"
	Network   Cause = "network"
	Timeout   Cause = "time-out"
)

// shortOutput is how many lines can all be taken to be about the error.
const shortOutput = 6

// status matches an HTTP status where it is plainly one.
func status(codes string) string {
	return `(?:\bhttp\S*|status(?: ?code)?|error|response)[ :=]+(?:` + codes + `)\b`
}

var causes = []struct {
	Cause
	pattern func() *pattern.Pattern
}{
	{RateLimit, pattern.Lazy(`(?i)rate[ -]limit(?:ed| exceeded| reached|\b.*(?:retry|again))|rate_?limit_?(?:error|exceeded)|too many requests|(?:^|api )quota exceeded|exceeded.* quota|overloaded_error|` + status(`429|529`))},
	{Auth, pattern.Lazy(`(?i)\bunauthori[sz]ed\b|403 forbidden|authentication (?:failed|required|error)|authentication_?error|permission denied \(publickey|(?:invalid|bad|expired) (?:api key|credentials|access token)|token (?:has |is )?expired|not logged in|could not read username|` + status(`401|403`))},
	{Disk, pattern.Lazy(`(?i)no space left on device|disk (?:is )?full|disk quota exceeded|read-only file system|input/output error|\b(?:ENOSPC|EDQUOT|EROFS)\b`)},
	{Network, pattern.Lazy(`(?i)connection ?(?:refused|reset|aborted)|(?:could not|couldn't|failed to|unable to) (?:resolve host|connect to)|name (?:or service not known|resolution)|no such host|network is (?:unreachable|down)|no route to host|network error|socket hang up|tls handshake|certificate verify failed|bad gateway|service unavailable|\b(?:ECONNREFUSED|ECONNRESET|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH)\b|` + status(`50[234]`))},
	{Timeout, pattern.Lazy(`(?i)\btimed out\b|deadline exceeded|i/o timeout|gateway time-?out|\b(?:read|connect|request) ?timeout\b|\bETIMEDOUT\b`)},
}

// expectation marks a line that compares values, whose words are the test's and not the world's.
var expectation = pattern.Lazy(`(?i)\bassert|\bexpected\b|\bwant\b|string to replace not found`)

// causeOf returns the outside cause of a failure, or "" if it shows none. It reads
// only the telling lines of a long output, where source code may say anything.
func causeOf(lines, telling []string) Cause {
	if len(lines) > shortOutput {
		telling = append(telling[:min(len(telling), signatureLines)], slices.DeleteFunc([]string{lines[0], lines[len(lines)-1]}, func(line string) bool { return !timedOut(line) })...)
	} else {
		telling = lines
	}
	if slices.ContainsFunc(telling, expectation().MatchString) {
		return ""
	}
	text := strings.Join(telling, "\n")
	for _, c := range causes {
		if c.pattern().MatchString(text) {
			return c.Cause
		}
	}
	return ""
}
