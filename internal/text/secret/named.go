package secret

import (
	"bytes"
	"slices"
	"strings"
	"sync"
)

// This file has the rules for values that only their place gives away.

const (
	mostName  = 64
	mostValue = 4096
	// leastKey and leastPassword are the shortest values that count. People choose passwords, so those are shorter.
	leastKey, leastPassword = 16, 8
)

// telling is what a name says of its value.
type telling int

const (
	namesNothing telling = iota
	namesKey
	namesPassword
)

// These are the ends of names, in lower case and without separators.
var (
	passwordEndings = []string{"password", "passwd", "passphrase", "dbpass", "smtppass", "mysqlpwd"}
	keyEndings      = []string{
		"secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "accountkey", "signingkey",
		"encryptionkey", "masterkey", "licensekey", "servicekey", "rolekey", "subscriptionkey", "appkey", "keybase", "credential", "credentials",
	}
	// harmlessEndings name tokens that grant nothing.
	harmlessEndings = []string{"pagetoken", "nexttoken", "continuationtoken", "synctoken", "cursortoken", "progresstoken", "canceltoken", "publickeytoken"}
)

func tellingOf(name []byte) telling {
	var buffer [mostName]byte
	folded := buffer[:0]
	for _, c := range name {
		if isAlphanumeric(c) {
			folded = append(folded, c|0x20) // Digits have that bit already.
		}
	}
	endsName := func(ending string) bool {
		return len(folded) >= len(ending) && string(folded[len(folded)-len(ending):]) == ending
	}
	switch {
	case slices.ContainsFunc(passwordEndings, endsName):
		return namesPassword
	case slices.ContainsFunc(keyEndings, endsName) && !slices.ContainsFunc(harmlessEndings, endsName):
		return namesKey
	}
	return namesNothing
}

// mayEndName is a quick test of a name's last two letters, since JSON has a name at every colon.
func mayEndName(a, b byte) bool { return lastPairs()[a%32][b%32] }

// lastPairs goes by a letter's place in the alphabet, which is the same in both cases.
var lastPairs = sync.OnceValue(func() *[32][32]bool {
	var pairs [32][32]bool
	for _, ending := range slices.Concat(passwordEndings, keyEndings) {
		pairs[ending[len(ending)-2]%32][ending[len(ending)-1]%32] = true
	}
	return &pairs
})

func isNamePart(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' }

// readAssignment reads NAME=value, name: value, "name": "value", env["NAME"] = 'value' and the like.
func readAssignment(text []byte, at, after int) (Match, bool) {
	nameEnd := at
	for nameEnd > 0 && at-nameEnd < 32 && text[nameEnd-1] == ' ' {
		nameEnd--
	}
	if nameEnd > 1 && text[nameEnd-1] == ']' && isQuote(text[nameEnd-2]) {
		nameEnd--
	}
	if nameEnd > 0 && isQuote(text[nameEnd-1]) {
		nameEnd--
	}
	if nameEnd < 2 || !mayEndName(text[nameEnd-2], text[nameEnd-1]) {
		return Match{}, false
	}
	nameStart := nameEnd
	for nameStart > 0 && nameEnd-nameStart < mostName && isNamePart(text[nameStart-1]) {
		nameStart--
	}
	if after < len(text) && (text[after] == '=' || text[after] == '>') {
		after++ // It is :=, == or =>.
	}
	return readValue(text, text[nameStart:nameEnd], after)
}

// readPair reads {"name":"NAME","value":"value"}, and an attribute of OpenTelemetry, which wraps its value.
func readPair(text []byte, at, after int) (Match, bool) {
	rest := bytes.TrimPrefix(text[after:], []byte(`{"stringValue":`))
	return readAssignment(text, at, len(text)-len(rest))
}

// readFlag reads --name value.
func readFlag(text []byte, at, after int) (Match, bool) {
	if after == len(text) || !isAlphanumeric(text[after]) {
		return Match{}, false
	}
	end := after
	for end < len(text) && end-at < mostName && isNamePart(text[end]) {
		end++
	}
	if end == len(text) || text[end] != ' ' {
		return Match{}, false
	}
	return readValue(text, text[at:end], end)
}

// readValue reads the value at text[start], if its name is telling and it looks like a secret.
func readValue(text, name []byte, start int) (Match, bool) {
	for start < len(text) && (text[start] == ' ' || text[start] == '\t') {
		start++
	}
	quoted := start < len(text) && isQuote(text[start])
	if quoted {
		start++
	}
	// Most values are short, and that is quicker to see than what the name says.
	if valueEnd(text, start, leastPassword, quoted)-start < leastPassword {
		return Match{}, false
	}
	says := tellingOf(name)
	if says == namesNothing {
		return Match{}, false
	}
	end := valueEnd(text, start, mostValue, quoted)
	value := text[start:end]
	if !looksLikeKey(value) && (says != namesPassword || !looksLikePassword(value)) {
		return Match{}, false
	}
	return Match{Start: start, End: end, Hint: hintOfName(name)}, true
}

// hintOfName leaves out a name that may itself end in a secret.
func hintOfName(name []byte) string {
	if bytes.ContainsAny(name, digits) && len(name) >= leastKey && !readsAsWords(name) {
		return "…"
	}
	return string(name) + "=…"
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// valueEnd returns where the value at text[start] ends. Outside quotes, punctuation ends it too.
func valueEnd(text []byte, start, most int, quoted bool) int {
	end := start
	for end < len(text) && end-start < most {
		c := text[end]
		if c <= ' ' || c >= 0x7f || c == '\\' || isQuote(c) || !quoted && isSeparator(c) {
			break
		}
		end++
	}
	if !quoted && end-start < most && end > start && text[end-1] == '.' {
		end--
	}
	return end
}

func isSeparator(c byte) bool {
	switch c {
	case ',', ';', '&', ')', ']', '}', '<', '>', '|':
		return true
	}
	return false
}

// readCredentials reads what follows the scheme in an Authorization header.
func readCredentials(text []byte, at, after int) (Match, bool) {
	end := valueEnd(text, after, mostValue, false)
	return Match{Start: after, End: end, Hint: string(text[at:after]) + "…"}, looksLikeKey(text[after:end])
}

// readURLPassword reads the password in scheme://user:password@host.
func readURLPassword(text []byte, _, after int) (Match, bool) {
	const mostAuthority, leastURLPassword = 512, 4
	end := valueEnd(text, after, mostAuthority, true)
	authority, _, _ := bytes.Cut(text[after:end], []byte("/"))
	atSign := bytes.LastIndexByte(authority, '@')
	if atSign < 0 {
		return Match{}, false
	}
	user, password, _ := bytes.Cut(authority[:atSign], []byte(":"))
	if len(password) < leastURLPassword || bytes.Equal(user, password) || HasMask(authority[:atSign]) || isPlaceholder(password) || isStockPassword(password) {
		return Match{}, false
	}
	host := string(authority[atSign+1:])
	hostEnd := strings.IndexFunc(host, func(r rune) bool { return r != '.' && !isNamePart(byte(r)) })
	if hostEnd >= 0 {
		host = host[:hostEnd]
	}
	start := after + len(user) + 1
	return Match{Start: start, End: start + len(password), Hint: "://…@" + host}, true
}
