package kv_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/ansdb/ansdb/internal/kv"
)

func TestKeysSortByTheirPartsAndCutBack(t *testing.T) {
	var before kv.Key
	for _, text := range []string{"a\x00", "ab", "a", "é", ""} {
		prefix := kv.Tag('t').Text(text)
		if bytes.Compare(before, prefix) >= 0 {
			t.Errorf("the prefix of %q takes in %q", text, before)
		}
		for _, n := range []int64{math.MinInt64, -1, 0, 256, math.MaxInt64} {
			key := prefix.Int(n).Uint(math.MaxUint64)
			if bytes.Compare(before, key) >= 0 || bytes.Compare(key, prefix.End()) >= 0 {
				t.Errorf("%q, %d is out of order", text, n)
			}
			gotText, rest := key[1:].CutText()
			gotInt, rest := rest.CutInt()
			if gotUint, rest := rest.CutUint(); gotText != text || gotInt != n || gotUint != math.MaxUint64 || len(rest) > 0 {
				t.Errorf("%q, %d is cut into %q, %d, %d, %q", text, n, gotText, gotInt, gotUint, rest)
			}
			before = key
		}
	}
	if end := (kv.Key{0xff, 0xff}).End(); end != nil {
		t.Errorf("the last prefix ends at %q", end)
	}
}

func TestExtendingAKeyLeavesItsSiblingsAlone(t *testing.T) {
	prefix := append(make(kv.Key, 0, 64), 'p')
	first := prefix.Text("a")
	if _, _, _, _ = prefix.Uint(1), prefix.Bytes([]byte("b")), prefix.Next(), first.End(); string(first) != "pa\xff" {
		t.Errorf("the key became %q", first)
	}
}

func key(n int) kv.Key { return kv.Tag('k').Int(int64(n)) }

func numbers() (pairs kv.Sorted) {
	for n := range 200 {
		pairs = append(pairs, kv.Pair{Key: key(n), Value: []byte{byte(n)}})
	}
	return pairs
}

func TestScanCrossesPagesBothWays(t *testing.T) {
	all := numbers()
	for _, c := range []struct {
		r    kv.Range
		want []kv.Pair
	}{
		{kv.Range{}, all},
		{kv.Prefix(kv.Tag('k')), all},
		{kv.Range{From: key(4), To: key(20)}, all[4:20]},
		{kv.Range{From: key(4), To: key(85)}, all[4:85]},
		{kv.Range{From: key(9), To: key(3)}, nil},
		{kv.Prefix(kv.Tag('j')), nil},
	} {
		for _, c.r.Reverse = range []bool{false, true} {
			var got []kv.Pair
			for pair, err := range kv.Scan(all, c.r) {
				if got = append(got, pair); err != nil {
					t.Fatal(err)
				}
			}
			if c.r.Reverse {
				slices.Reverse(got)
			}
			if !slices.EqualFunc(got, c.want, func(a, b kv.Pair) bool { return bytes.Equal(a.Key, b.Key) }) {
				t.Errorf("%v gives %d pairs, or the wrong ones; want %d", c.r, len(got), len(c.want))
			}
		}
	}
}

func TestGetMatchesWholeKeys(t *testing.T) {
	if value, err := kv.Get(numbers(), key(7)); err != nil || !bytes.Equal(value, []byte{7}) {
		t.Errorf("got %v, %v", value, err)
	}
	if value, err := kv.Get(numbers(), kv.Tag('k')); err != nil || value != nil {
		t.Errorf("a prefix gives %v, %v", value, err)
	}
}

type broken struct{}

func (broken) Read(kv.Range, int) ([]kv.Pair, bool, error) { return nil, true, io.ErrClosedPipe }

func TestScanEndsWithTheError(t *testing.T) {
	var got []error
	for _, err := range kv.Scan(broken{}, kv.Range{}) {
		got = append(got, err)
	}
	if len(got) != 1 || !errors.Is(got[0], io.ErrClosedPipe) {
		t.Errorf("got %v", got)
	}
}
