package search

import "encoding/binary"

// A term is a hash of a word in lower case. Words that start alike have terms that start
// alike, so those with some prefix lie in one range.
//
//	12 bits of its first 3 bytes ‖ 5 bits of its first 5 bytes ‖ 13 bits of all its bytes
type term uint32

const (
	termBits            = 30
	headBytes, headBits = 3, 12
	stemBytes, stemBits = 5, 5
	restBits            = termBits - headBits - stemBits
)

// mix returns a hash of n that has so many bits.
func mix(n uint64, bits int) term {
	const odd = 0x9e3779b97f4a7c15
	return term(n * odd >> (64 - bits))
}

// firstBytes returns up to 8 bytes as a number, with the first byte lowest.
func firstBytes(word []byte) (n uint64) {
	if cap(word) >= 8 {
		return binary.LittleEndian.Uint64(word[:8]) & (1<<(8*uint(len(word))) - 1)
	}
	for i, b := range word {
		n |= uint64(b) << (8 * i)
	}
	return n
}

func termOf(folded []byte) term {
	first := firstBytes(folded)
	all := first
	for i := 8; i < len(folded); i += 8 {
		const odd = 0xff51afd7ed558ccd
		all = (all^all>>29)*odd + firstBytes(folded[i:])
	}
	head, stem := first&(1<<(8*headBytes)-1), first&(1<<(8*stemBytes)-1)
	return mix(head, headBits)<<(stemBits+restBits) | mix(stem^stem>>17, stemBits)<<restBits | mix(all^all>>31, restBits)
}

// termRange is the terms from first to last, both included.
type termRange struct{ first, last term }

// rangeOf returns the term of a word, or those of all words with a prefix. It is false for a
// prefix that is too short to narrow a search.
func rangeOf(folded []byte, isPrefix bool) (termRange, bool) {
	var open term
	switch {
	case !isPrefix:
	case len(folded) >= stemBytes:
		open = 1<<restBits - 1
	case len(folded) >= headBytes:
		open = 1<<(stemBits+restBits) - 1
	default:
		return termRange{}, false
	}
	t := termOf(folded)
	return termRange{t &^ open, t | open}, true
}

// withNext extends an unspaced character over the next one, if that is unspaced too. A pair
// is far rarer than a character, which is still found as the pair's prefix.
func withNext(text []byte, character span) span {
	if c, size := classAt(text, character.end); c == unspaced {
		character.end += size
	}
	return character
}

// appendTerms appends the terms of a text's words and of their parts.
func appendTerms(terms []term, text, folded []byte) []term {
	for start := 0; start < len(text); {
		// done is the end of the last word that was read by its characters.
		w, done := windowOf(text[start:]), start
		for w.inWord != 0 {
			run, simple := w.next()
			run = span{start + run.start, start + run.end}
			if simple && done <= run.start {
				terms = append(terms, termOf(run.of(folded)))
				continue
			}
			for done = max(done, run.start); done < run.end; {
				terms, done = appendWordTerms(terms, text, folded, done)
			}
		}
		start = max(start+windowSize, done)
	}
	return terms
}

// appendWordTerms appends the terms of the first word at or after from, and returns its end.
func appendWordTerms(terms []term, text, folded []byte, from int) (_ []term, end int) {
	word, first, plain := nextWord(text, from)
	switch {
	case first == separator:
		return terms, word.end
	case first == unspaced:
		return append(terms, termOf(withNext(text, word).of(folded))), word.end
	case !plain:
		for _, part := range appendParts(make([]span, 0, 8), text, word) {
			terms = append(terms, termOf(part.of(folded)))
		}
	}
	return append(terms, termOf(word.of(folded))), word.end
}
