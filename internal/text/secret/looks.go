package secret

import (
	"bytes"
	"slices"
	"strings"
)

// This file tells values that were made at random from names, code and examples.

const (
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters  = capitals + "abcdefghijklmnopqrstuvwxyz"
	digits   = "0123456789"
)

type charset [256]bool

func charsetOf(chars string) *charset {
	set := &charset{}
	for _, c := range []byte(chars) {
		set[c] = true
	}
	return set
}

// skip returns the end of the run of the set's characters at text[start], or of its first most.
func (set *charset) skip(text []byte, start, most int) int {
	end := start
	for end < len(text) && end-start < most && set[text[end]] {
		end++
	}
	return end
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isAlphanumeric(c byte) bool { return isDigit(c) || isUpper(c) || isLower(c) }

func count(value []byte, is func(byte) bool) (n int) {
	for _, c := range value {
		if is(c) {
			n++
		}
	}
	return n
}

// looksLikeKey reports whether value is long, random, and in an alphabet that keys are written in.
func looksLikeKey(value []byte) bool {
	inAlphabet := func(c byte) bool { return isBase64(c) || strings.IndexByte("_-.~%:", c) >= 0 }
	return len(value) >= leastKey && count(value, inAlphabet) == len(value) && !isNumber(value) && !isPlaceholder(value) && !readsAsWords(value)
}

// looksLikePassword reports whether value mixes letters with digits, and is neither code nor a path.
func looksLikePassword(value []byte) bool {
	if len(value) < leastPassword || count(value, isDigit) == 0 || isNumber(value) || isPlaceholder(value) || isStockPassword(value) {
		return false
	}
	isCode := bytes.ContainsAny(value, "([{") || bytes.ContainsAny(value, "._/") && readsAsWords(value) && !bytes.ContainsAny(value, "!@#%^*")
	return !isCode
}

// isNumber is true of all JSON numbers, which can't be masked, as they aren't in a string.
func isNumber(value []byte) bool { return count(value, isUpper)+count(value, isLower) < 2 }

// readsAsWords reports whether most of value is in syllables of words, as in "my-service-account-2"
// or "getAccessTokenV2". Random text changes between digits, capitals and small letters too often.
func readsAsWords(value []byte) bool {
	inWords := 0
	for start := 0; start < len(value); {
		end := wordEnd(value, start)
		if isPronounceable(value[start:end]) {
			inWords += end - start
		}
		start = end
	}
	return inWords*10 >= count(value, isAlphanumeric)*7
}

// wordEnd returns the end of the "word", "Word" or "WORD" at value[start], or else start+1.
func wordEnd(value []byte, start int) int {
	end := start + 1
	if !isUpper(value[start]) && !isLower(value[start]) {
		return end
	}
	continues := isLower
	if isUpper(value[start]) && end < len(value) && isUpper(value[end]) {
		continues = isUpper
	}
	for end < len(value) && continues(value[end]) {
		end++
	}
	return end
}

// isPronounceable wants three letters, a vowel in every four or so, and a letter that hex doesn't have.
func isPronounceable(word []byte) bool {
	vowels := count(word, func(c byte) bool { return strings.IndexByte("aeiouy", c|0x20) >= 0 })
	beyondHex := count(word, func(c byte) bool { return c|0x20 > 'f' })
	rare := count(word, func(c byte) bool { return strings.IndexByte("jqxz", c|0x20) >= 0 })
	return len(word) >= 3 && len(word) <= 16 && vowels*4+2 >= len(word) && vowels > 0 && beyondHex > 0 && rare*6 <= len(word)
}

var (
	placeholderParts = []string{"example", "redacted", "placeholder", "changeme", "your_", "your-", "dummy", "xxxxx", "***", "...", "123456789", "abcdefgh", "${", "{{"}
	stockPasswords   = []string{"pass", "passwd", "password", "passw0rd", "p@ssw0rd", "p@ssword", "mypassword", "mypass", "secret", "token", "test", "testpass", "postgres", "root", "admin", "guest", "x-oauth-basic"}
)

// isPlaceholder reports whether value only stands for a secret, as a variable or an example does.
func isPlaceholder(value []byte) bool {
	lower := strings.ToLower(string(value))
	isVariable := strings.IndexByte("$<{[", value[0]) >= 0 || strings.HasPrefix(lower, "%(")
	return isVariable || isRepetitive(value) || slices.ContainsFunc(placeholderParts, func(part string) bool { return strings.Contains(lower, part) })
}

// isStockPassword is true of the passwords of tutorials, also with a number after them.
func isStockPassword(value []byte) bool {
	return slices.Contains(stockPasswords, strings.TrimRight(strings.ToLower(string(value)), digits+"!"))
}

// isRepetitive reports whether value has too few different characters to be random.
func isRepetitive(value []byte) bool {
	var seen charset
	different := 0
	for _, c := range value {
		if !seen[c] {
			seen[c] = true
			different++
		}
	}
	return different < min(len(value)/3+1, 7)
}
