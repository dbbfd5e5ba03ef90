package ledger

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestASectionComesBackWhole(t *testing.T) {
	noise := make([]byte, 2*compressFrom)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(noise)
	for _, c := range []codec{codecZstd, codecS2, codecLZ4} {
		for name, test := range map[string]struct {
			plain []byte
			want  codec
		}{
			"short":      {bytes.Repeat([]byte("a"), compressFrom-1), codecNone},
			"repetitive": {bytes.Repeat([]byte("abc "), compressFrom), c},
			"noise":      {noise, codecNone},
		} {
			s := pack(test.plain, c, new([]byte))
			if got := must(s.unpack(new([]byte))); s.codec != test.want || !bytes.Equal(got, test.plain) {
				t.Errorf("%s text, packed with codec %d, has codec %d and came back as %d bytes", name, c, s.codec, len(got))
			}
		}
	}
}

func TestAMalformedSectionIsRefused(t *testing.T) {
	for _, c := range []codec{codecZstd, codecS2, codecLZ4} {
		for name, change := range map[string]func(*section){
			"too small a size": func(s *section) { s.size-- },
			"too large a size": func(s *section) { s.size++ },
			"a huge size":      func(s *section) { s.size = 1 << 60 },
			"an unknown codec": func(s *section) { s.codec = codecLZ4 + 1 },
			"no codec":         func(s *section) { s.codec = codecNone },
			"a cut":            func(s *section) { s.stored = s.stored[:len(s.stored)-1] },
		} {
			s := pack(bytes.Repeat([]byte("abc "), compressFrom), c, new([]byte))
			change(&s)
			if _, err := s.unpack(new([]byte)); err == nil {
				t.Errorf("codec %d took a section with %s", c, name)
			}
		}
	}
}
