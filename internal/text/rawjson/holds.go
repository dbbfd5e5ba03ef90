package rawjson

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Holds reports whether text is anywhere in some JSON, as it stands or escaped, also
// inside strings that are JSON themselves.
func Holds(json []byte, text string) bool {
	const maxLayers = 6
	for range maxLayers {
		if bytes.Contains(json, []byte(text)) {
			return true
		}
		plainer := unescapeAll(json)
		if len(plainer) == len(json) {
			break
		}
		json = plainer
	}
	return false
}

// unescapeAll undoes each escape, whether or not it is inside a string.
func unescapeAll(text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 || i == len(text)-1 {
			return append(plain, text...)
		}
		plain, text = append(plain, text[:i]...), text[i:]
		if short := shortEscapes[text[1]]; short != 0 {
			plain, text = append(plain, short), text[2:]
		} else if r, ok := codeUnit(text); !ok {
			plain, text = append(plain, '\\'), text[1:]
		} else if low, ok := codeUnit(text[6:]); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			plain, text = utf8.AppendRune(plain, utf16.DecodeRune(r, low)), text[12:]
		} else {
			plain, text = utf8.AppendRune(plain, r), text[6:]
		}
	}
}

func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(n), err == nil
}
