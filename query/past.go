package query

import (
	"slices"
	"strings"
	"unicode"
)

// pastWords are those without which no statement can name a record time.
var pastWords = []string{"of", "diff", "knew", "system_time", "record_time", "record_from", "record_to"}

// mayNameRecordTime looks only at the words of a statement. It errs towards yes,
// which costs no more than a wait for a commit in flight.
func mayNameRecordTime(statement string) bool {
	separates := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(statement), separates) {
		if slices.Contains(pastWords, word) {
			return true
		}
	}
	return false
}
