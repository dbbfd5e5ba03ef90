package syntax

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/sqltoken"
)

// foreign names the SQL that only shows as a parse error. A pattern is the tokens
// around the unexpected one, which follows the ^, and _ is any token.
var foreign = []struct{ pattern, message string }{
	{"^ LEFT (", "left() is not supported: use substr()"},
	{"^ RIGHT (", "right() is not supported: use substr()"},
	{"^ COLLATE", "COLLATE is not supported: use lower() or ILIKE"},
	{"_ AS ^ SELECT", "a query after AS goes in brackets"},
	{"UNION ^ (", bracketedTerm}, {"ALL ^ (", bracketedTerm}, {"INTERSECT ^ (", bracketedTerm}, {"EXCEPT ^ (", bracketedTerm},
	{"TOP ^ _", "TOP is not supported: use LIMIT"},
	{"FETCH ^ _", "FETCH is not supported: use LIMIT"},
	{"^ FETCH", "FETCH is not supported: use LIMIT"},
	{"INTO ^ _", "SELECT … INTO is not supported: queries only read"},
	{"^ INTO", "SELECT … INTO is not supported: queries only read"},
	{"ANY ( ^ SELECT", "ANY is not supported: use IN or EXISTS"},
	{"^ ALL ( SELECT", "ALL (SELECT …) is not supported: use NOT EXISTS"},
	{"SIMILAR ^ TO", "SIMILAR TO is not supported: use LIKE or REGEXP"},
	{"^ SIMILAR TO", "SIMILAR TO is not supported: use LIKE or REGEXP"},
	{"^ MATCH", "MATCH is not supported: use LIKE or REGEXP"},
	{"AS _ ^ ( _ )", sizedCast}, {"AS _ ^ ( _ ,", sizedCast}, {":: _ ^ (", sizedCast},
	{"GROUP BY ^ ALL", "GROUP BY ALL is not supported: list the columns, or their numbers"},
	{"LATERAL ( ^ SELECT", "LATERAL is not supported: use a subquery in the select list, or ASOF JOIN"},
	{"AT ^ TIME ZONE", "AT TIME ZONE is not supported: use --tz"},
	{"^ IGNORE NULLS", ignoreNulls}, {"IGNORE ^ NULLS", ignoreNulls},
	{"^ ASOF JOIN", "ASOF comes first: write ASOF LEFT JOIN"},
}

const (
	bracketedTerm = "brackets round a term of a set operation are not supported: write SELECT * FROM (…)"
	sizedCast     = "a size in CAST is not supported: use round() or substr()"
	ignoreNulls   = "IGNORE NULLS is not supported: use max_by(value, seq) FILTER (WHERE value IS NOT NULL) OVER (…)"
)

// foreignAt returns the message for unsupported SQL at the token, or "".
func foreignAt(tokens []sqltoken.Token, i int) string {
	for _, f := range foreign {
		before, after, _ := strings.Cut(f.pattern, "^")
		words, first := strings.Fields(before+after), i-len(strings.Fields(before))
		if first >= 0 && first+len(words) <= len(tokens) &&
			slices.EqualFunc(tokens[first:first+len(words)], words, func(t sqltoken.Token, word string) bool { return word == "_" || t.Is(word) }) {
			return f.message
		}
	}
	return ""
}
