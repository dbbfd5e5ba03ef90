package ledger

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// mixed returns entries of a few kinds and of many sizes, which fill pages of several blocks.
func mixed(n int) []Entry {
	random, entries := rand.New(rand.NewPCG(2, 2)), make([]Entry, n)
	for i := range entries {
		kind := random.IntN(5)
		text := strings.Repeat(fmt.Sprint(i, " "), random.IntN(1+kind*kind*20))
		entries[i] = Entry{Kind: fmt.Sprint("kind", kind), Agent: "finch", ID: fmt.Sprint("id", i), Body: fmt.Appendf(nil, `{"text":%q}`, text)}
	}
	return entries
}

func TestBodiesAreSortedIntoBlocksByKind(t *testing.T) {
	sized := func(kind string, size int) Event { return Event{Kind: kind, Body: make([]byte, size)} }
	var manyKinds []Event
	for i := range maxBlocks + 2 {
		manyKinds = append(manyKinds, sized(fmt.Sprint(i), ownBlockFrom))
	}
	for name, c := range map[string]struct {
		events []Event
		want   []uint8
	}{
		"a small page has one block":    {[]Event{sized("a", 100), sized("b", 100)}, []uint8{0, 0}},
		"a large kind has its own":      {[]Event{sized("a", ownBlockFrom), sized("b", 1), sized("c", 1), sized("a", 1)}, []uint8{0, 1, 1, 0}},
		"a kind's bodies add up":        {[]Event{sized("b", 1), sized("a", ownBlockFrom/2), sized("a", ownBlockFrom/2)}, []uint8{0, 1, 1}},
		"the last block takes the rest": {manyKinds, []uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 15, 15}},
	} {
		if got := assignBlocks(c.events); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestReadingOneBodyDecompressesOneBlock(t *testing.T) {
	l, entries := openAt(t, newDir(t), Options{}), mixed(100)
	add(t, l, entries)
	view := must(l.View(t.Context()))
	if e := must(view.Event(7, Bodies)); !bytes.Equal(e.Body, entries[6].Body) {
		t.Fatalf("the body is %s", e.Body)
	}
	p := view.cached(7)
	unpacked := slices.DeleteFunc(slices.Clone(p.hasBodies[:]), func(has bool) bool { return !has })
	if len(p.blocks) < 3 || len(unpacked) != 1 {
		t.Errorf("%d of %d blocks were decompressed", len(unpacked), len(p.blocks))
	}
}

// Whichever byte of a page is changed, no read panics, and a whole read gives no wrong event.
func TestNoChangeToAPageGivesAWrongEvent(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	add(t, l, mixed(40))
	want, seqs := allEvents(t, l), []uint64{3, 4, 20, 40}
	stored := encodePage(want)
	for i := range stored {
		changed := bytes.Clone(stored)
		changed[i] ^= 1 << (i % 8)
		for _, detail := range []Detail{Bodies, Whole} {
			view := &View{tip: want[len(want)-1].tip(), log: kv.Sorted{{Key: pageKey(uint64(len(want))), Value: changed}}}
			view.Prefetch(seqs[1:], detail)
			for _, seq := range seqs {
				got, err := view.Event(seq, detail)
				if detail == Whole && err == nil && !reflect.DeepEqual(got, want[seq-1]) {
					t.Fatalf("with byte %d changed, seq %d is %+v", i, seq, got)
				}
			}
		}
	}
}

func TestAClientOfFormat1IsSentPagesOfThatFormat(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	add(t, l, mixed(300))
	add(t, l, []Entry{{Kind: "alone", Body: fmt.Appendf(nil, "%q", strings.Repeat("one block ", compressFrom))}})
	want := allEvents(t, l)
	request := putRange(putSpace(binenc.Writer{opRead}, space{}), kv.Range{}).Len(100)
	for name, c := range map[string]struct {
		request []byte
		// firstBlocks is how many blocks the first page has, and lastCodec is of the last page's only block.
		firstBlocks int
		lastCodec   codec
	}{
		"format 1": {request, 1, codecS2},
		"format 2": {slices.Clone(request).Uint(2), 4, codecLZ4},
	} {
		reply := binenc.NewReader(answer(l.backend, c.request)[1:])
		pages, _ := getPairs(&reply)
		var got []Event
		for _, stored := range pages {
			p := must(openPage(stored))
			check(t, p.decode(Whole))
			got = append(got, p.events...)
		}
		first, last := must(openPage(pages[0])), must(openPage(pages[len(pages)-1]))
		if len(first.blocks) != c.firstBlocks || last.blocks[0].codec != c.lastCodec {
			t.Errorf("%s: the first page has %d blocks, and the last the codec %d", name, len(first.blocks), last.blocks[0].codec)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the events differ", name)
		}
	}
}
