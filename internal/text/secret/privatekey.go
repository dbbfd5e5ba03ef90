package secret

import "bytes"

// readPrivateKey reads the base64 after a PEM header, as far as it goes: the output may have
// been cut before the footer. It passes over what tools put round the lines, such as line
// numbers, a diff's signs, and the headers of an encrypted key.
func readPrivateKey(text []byte, at, after int) (Match, bool) {
	const (
		// leastLine is the length from which a run of base64 is taken for a line of the key.
		leastLine = 40
		// mostBefore and mostBetween bound what may stand before the first line, and between two.
		mostBefore, mostBetween = 120, 24
	)
	if !bytes.Contains(text[max(0, at-24):at], []byte("BEGIN ")) {
		return Match{}, false
	}
	m := Match{Hint: "-----BEGIN PRIVATE KEY-----…"}
	limit := after + mostBefore
	lastRunEnd := after
	for i := after; i < len(text) && i < limit && text[i] != '"'; {
		if bytes.HasPrefix(text[i:], []byte("-----END")) {
			// The last line is short, so only the footer shows that it belongs to the key.
			m.End = lastRunEnd
			break
		}
		end := i
		for end < len(text) && isBase64(text[end]) {
			end++
		}
		if end-i >= leastLine {
			if m.Start == 0 {
				m.Start = i
			}
			m.End, limit = end, end+2*mostBetween+leastLine
		}
		if end > i {
			lastRunEnd = end
		}
		i = max(end, i+1)
	}
	return m, m.Start != 0 && !isRepetitive(text[m.Start:m.Start+leastLine])
}

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' || c == '=' }
