package value

import (
	"strconv"
	"time"
)

// OfSeq returns an event's seq, or null for 0.
func OfSeq(seq uint64) Value {
	if seq == 0 {
		return Value{}
	}
	return OfInt(int64(seq))
}

// OfSeqs returns seqs as a JSON array.
func OfSeqs(seqs []uint64) Value {
	array := []byte{'['}
	for i, seq := range seqs {
		if i > 0 {
			array = append(array, ',')
		}
		array = strconv.AppendUint(array, seq, 10)
	}
	return OfJSON(append(array, ']'))
}

// OfTextOrNull is for text that can only be absent, never empty.
func OfTextOrNull(text string) Value {
	if text == "" {
		return Value{}
	}
	return OfText(text)
}

// OfEnd is for the end of a period, which is zero if there is none.
func OfEnd(t time.Time) Value {
	if t.IsZero() {
		return Value{}
	}
	return OfTime(t)
}
