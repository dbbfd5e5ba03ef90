package search

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A word is a run of letters and digits, so max_retry_count has three. Its parts begin where
// its case changes: parseHTTPHeader has parse, HTTP and Header. In a script that is written
// without spaces, each character is a word.

// class is what a character is to a word.
type class uint8

const (
	separator class = iota
	unspaced
	// lower includes the letters that have no case, and combining marks.
	lower
	upper
	digit
)

func (c class) inWord() bool { return c >= lower }

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range classes {
		classes[r] = classOf(rune(r))
	}
	return classes
}()

// longVowel is used in both kinds of kana, and so belongs to neither script.
const longVowel = 'ー'

// Arrows, box drawing and other symbols, which fill tools' output, need no look-up.
const firstSymbol, lastSymbol = '\u2190', '\u2bff'

func classOf(r rune) class {
	switch {
	case firstSymbol <= r && r <= lastSymbol:
		return separator
	case unicode.IsUpper(r):
		return upper
	case unicode.IsDigit(r):
		return digit
	case !unicode.IsLetter(r) && !unicode.IsMark(r), unicode.Is(unicode.Variation_Selector, r):
		return separator
	case r == longVowel || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
		return unspaced
	}
	return lower
}

// classAt returns the class and the size of the character at i. The text's end is a separator.
func classAt(text []byte, i int) (class, int) {
	if i < len(text) && text[i] < utf8.RuneSelf {
		return asciiClasses[text[i]], 1
	}
	r, size := utf8.DecodeRune(text[i:])
	return classOf(r), size
}

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

func (s span) of(text []byte) []byte { return text[s.start:s.end] }

// nextWord returns the first word at or after from, and its first character's class. That is
// separator if there is none. plain says that the word surely has only one part.
func nextWord(text []byte, from int) (word span, first class, plain bool) {
	// ASCII is looked up without a call.
	size := 0
	for ; first == separator && from < len(text); from += size {
		first, size = asciiClasses[text[from]%utf8.RuneSelf], 1
		if text[from] >= utf8.RuneSelf {
			first, size = classAt(text, from)
		}
	}
	if first == separator {
		return span{from, from}, separator, true
	}
	word, plain = span{from - size, from}, true
	for first.inWord() && word.end < len(text) {
		c, size := asciiClasses[text[word.end]%utf8.RuneSelf], 1
		if text[word.end] >= utf8.RuneSelf {
			c, size = classAt(text, word.end)
		}
		if !c.inWord() {
			break
		}
		word.end, plain = word.end+size, plain && c != upper
	}
	return word, first, plain
}

// appendParts appends the parts of a word.
func appendParts(parts []span, text []byte, word span) []span {
	start := word.start
	for i := start + 1; i < word.end; i++ {
		if text[i]-'a' >= 26 && utf8.RuneStart(text[i]) && startsPart(text, i) {
			parts, start = append(parts, span{start, i}), i
		}
	}
	return append(parts, span{start, word.end})
}

// isEdge reports whether no word goes on across position i.
func isEdge(text []byte, i int) bool {
	before, _ := utf8.DecodeLastRune(text[:i])
	c, _ := classAt(text, i)
	return !classOf(before).inWord() || !c.inWord()
}

// startsPart reports whether the character at i, which is inside a word, begins a part.
func startsPart(text []byte, i int) bool {
	c, size := classAt(text, i)
	if c != upper {
		return false
	}
	before, _ := utf8.DecodeLastRune(text[:i])
	after, _ := classAt(text, i+size)
	return !unicode.IsUpper(before) || after == lower
}

// isBoundary reports whether a match may begin or end at i.
func isBoundary(text []byte, i int) bool { return isEdge(text, i) || startsPart(text, i) }

// fold returns text in lower case, in buffer's memory. Every character keeps its position, so
// the few whose lower case has another size stay as they are.
func fold(buffer, text []byte) []byte {
	folded := slices.Grow(buffer[:0], len(text))[:len(text)]
	for i := 0; i < len(text); {
		if i+8 <= len(text) {
			if eight := binary.LittleEndian.Uint64(text[i:]); eight&highBits == 0 {
				binary.LittleEndian.PutUint64(folded[i:], eight|between(eight, 'A', 'Z')>>2)
				i += 8
				continue
			}
		}
		if text[i] < utf8.RuneSelf {
			folded[i] = asciiLower[text[i]]
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		small := unicode.ToLower(unicode.ToUpper(r))
		if utf8.RuneLen(small) == size {
			utf8.EncodeRune(folded[i:], small)
		} else {
			copy(folded[i:], text[i:i+size])
		}
		i += size
	}
	return folded
}

var asciiLower = func() (table [utf8.RuneSelf]byte) {
	for r := range table {
		table[r] = byte(unicode.ToLower(rune(r)))
	}
	return table
}()
