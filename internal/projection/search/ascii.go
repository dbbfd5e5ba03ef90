package search

import (
	"encoding/binary"
	"math/bits"
)

// Indexing spends most of its time on ASCII, so that is classified 8 bytes at a time.
const (
	lowBits  = 0x0101010101010101
	highBits = lowBits << 7
)

// between returns the high bit of each of 8 ASCII bytes that is from first to last.
func between(eight uint64, first, last byte) uint64 {
	return (eight + lowBits*uint64(0x80-first)) &^ (eight + lowBits*uint64(0x7f-last)) & highBits
}

// gather packs the high bits of 8 bytes into one byte, with the first lowest.
func gather(high uint64) uint64 { return (high >> 7) * 0x0102040810204080 >> 56 }

// windowSize is how many bytes a window has.
const windowSize = 64

// window has a bit for each byte of a stretch of text.
type window struct {
	// inWord has the ASCII letters and digits, and all that is not ASCII.
	inWord uint64
	// intricate has the capitals, and all that is not ASCII.
	intricate uint64
}

// windowOf classifies the start of a text.
func windowOf(text []byte) (w window) {
	var padded [windowSize]byte
	copy(padded[:], text)
	for i := 0; i < windowSize; i += 8 {
		eight := binary.LittleEndian.Uint64(padded[i:])
		ascii := eight &^ highBits
		intricate := eight&highBits | between(ascii, 'A', 'Z')
		w.intricate |= gather(intricate) << i
		w.inWord |= gather(intricate|between(ascii, 'a', 'z')|between(ascii, '0', '9')) << i
	}
	return w
}

// next takes the first run of inWord out of the window. It is simple if it has only small ASCII
// letters and digits, and ends within the window. It is then a word with one part.
func (w *window) next() (run span, simple bool) {
	lowest := w.inWord & -w.inWord
	rest := w.inWord & (w.inWord + lowest)
	run = span{bits.TrailingZeros64(lowest), bits.TrailingZeros64(w.inWord + lowest)}
	simple = (w.inWord^rest)&w.intricate == 0 && run.end < windowSize
	w.inWord = rest
	return run, simple
}
