package fleet

import (
	"strings"

	"golang.org/x/mod/sumdb/note"

	"github.com/ansdb/ansdb/ledger"
)

func isKey(key string) bool {
	_, err := note.NewVerifier(key)
	return err == nil && strings.HasPrefix(key, originPrefix)
}

// originOfKey returns a verifier key's name, which is its ledger's origin.
func originOfKey(key string) string {
	origin, _, _ := strings.Cut(key, "+")
	return origin
}

// keysByOrigin reads verifier keys with white space between them.
func keysByOrigin(text string) (map[string]string, error) {
	keys := map[string]string{}
	for key := range strings.FieldsSeq(text) {
		if !isKey(key) {
			return nil, ledger.ErrBadKey
		} else if other, ok := keys[originOfKey(key)]; ok && other != key {
			return nil, usage("two keys are given for the ledger %s", originOfKey(key))
		}
		keys[originOfKey(key)] = key
	}
	return keys, nil
}
