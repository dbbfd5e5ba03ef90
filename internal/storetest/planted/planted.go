// Package planted makes synthetic secrets for tests, so that none is ever committed.
package planted

import (
	"math/rand/v2"
	"strings"
)

// These are alphabets for [Text].
const (
	Digits       = "0123456789"
	Hex          = Digits + "abcdef"
	Upper        = Digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	Alphanumeric = Upper + "abcdefghijklmnopqrstuvwxyz"
	URLSafe      = Alphanumeric + "_-"
	Base64       = Alphanumeric + "+/"
)

// Text returns n random characters of an alphabet.
func Text(r *rand.Rand, alphabet string, n int) string {
	var text strings.Builder
	for range n {
		text.WriteByte(alphabet[r.IntN(len(alphabet))])
	}
	return text.String()
}

// Token returns a token in the form of GitHub's, which is the same for the same seed.
func Token(seed uint64) string {
	return "ghp_" + Text(rand.New(rand.NewPCG(seed, 0)), Alphanumeric, 36)
}
