package secret

import (
	"bytes"
	"cmp"
	"slices"
)

// LeastEverywhere is the length from which a secret counts as one wherever it stands. A shorter
// password may well be an ordinary word elsewhere.
const LeastEverywhere = 8

// Known remembers secrets, to find them again where no rule would: a password that was read
// from DB_PASSWORD=… may come back as "mysql -p…". The zero Known has only the rules.
type Known struct {
	ruleOf map[string]string
}

// Learn remembers the secrets in text.
func (k *Known) Learn(text []byte) {
	if k.ruleOf == nil {
		k.ruleOf = map[string]string{}
	}
	for _, m := range FindBytes(text) {
		if len(m.Value) >= LeastEverywhere && k.ruleOf[m.Value] == "" {
			k.ruleOf[m.Value] = m.Rule
		}
	}
}

// Mask is [Mask], and also masks the secrets that were learned.
func (k *Known) Mask(text string) string {
	masked := []byte(Mask(text))
	return string(Replace(masked, Locate(masked, k.find)))
}

// MaskJSON is [Known.Mask] for compact JSON. A password may look like a number or a key, so it
// masks those that it has learned only in the strings that are values.
func (k *Known) MaskJSON(body []byte) []byte {
	masked := MaskJSON(body)
	var inValues []Match
	// The string that was reached last is from start up to end, with its quotes.
	start, end := 0, 0
	for _, m := range Locate(masked, k.find) {
		for end <= m.Start {
			start, end = nextString(masked, end)
		}
		if start < m.Start && m.End < end && !bytes.HasPrefix(masked[end:], []byte(":")) {
			inValues = append(inValues, m)
		}
	}
	return Replace(masked, inValues)
}

// nextString finds the first string of valid JSON from a place that is outside any. If there is
// none, both ends are the end of the text.
func nextString(body []byte, from int) (start, end int) {
	quote := bytes.IndexByte(body[from:], '"')
	if quote < 0 {
		return len(body), len(body)
	}
	start = from + quote
	for end = start + 1; body[end] != '"'; end++ {
		if body[end] == '\\' {
			end++
		}
	}
	return start, end + 1
}

// AnyIn reports whether text has a secret that a rule finds, or one that was learned.
func (k *Known) AnyIn(text []byte) bool {
	return len(FindBytes(text)) > 0 || len(Locate(text, k.find)) > 0
}

// find returns the places of the learned secrets, in order. Those that overlap become one.
func (k *Known) find(plain []byte) []Match {
	var all []Match
	for value, rule := range k.ruleOf {
		for from := 0; ; {
			i := bytes.Index(plain[from:], []byte(value))
			if i < 0 {
				break
			}
			all = append(all, Match{Rule: rule, Start: from + i, End: from + i + len(value)})
			from += i + len(value)
		}
	}
	slices.SortFunc(all, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return JoinOverlapping(all)
}

// JoinOverlapping takes matches in the order of their starts, and extends each over the later ones that overlap it.
func JoinOverlapping(sorted []Match) (matches []Match) {
	for _, m := range sorted {
		last := len(matches) - 1
		if last >= 0 && m.Start < matches[last].End {
			matches[last].End = max(matches[last].End, m.End)
		} else {
			matches = append(matches, m)
		}
	}
	return matches
}
