package index_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
)

type memory struct {
	index.Store
	pairs kv.Sorted
}

func (m memory) Read(r kv.Range, limit int) ([]kv.Pair, bool, error) { return m.pairs.Read(r, limit) }

func TestAWriterReadsItsOwnKeysOverTheStoredOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		model, stored := map[byte]string{}, kv.Sorted{}
		for key := range byte(120) {
			if random.IntN(3) == 0 {
				model[key], stored = "stored", append(stored, kv.Pair{Key: kv.Key{key}, Value: []byte("stored")})
			}
		}
		w := index.NewWriter(memory{pairs: stored})
		for round := range 12 {
			for range random.IntN(12) {
				key := byte(random.IntN(120))
				model[key] = fmt.Sprint(round)
				w.Set(kv.Key{key}, []byte(model[key]))
			}
			r := kv.Range{From: kv.Key{byte(random.IntN(40))}, To: kv.Key{byte(random.IntN(200))}, Reverse: round%2 == 0}
			var got, want []string
			for _, key := range slices.Sorted(maps.Keys(model)) {
				if bytes.Compare(r.From, []byte{key}) <= 0 && key < r.To[0] {
					want = append(want, fmt.Sprint(key, model[key]))
				}
			}
			for pair, err := range kv.Scan(w, r) {
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, fmt.Sprint(pair.Key[0], string(pair.Value)))
			}
			if r.Reverse {
				slices.Reverse(want)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%v:\ngot  %v\nwant %v", r, got, want)
			}
		}
	}
}
