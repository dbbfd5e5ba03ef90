package ledger

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestPrefetchingChangesNoAnswer(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		add(t, l, notes(700))
		add(t, l, mixed(2800))
		want, random := allEvents(t, l), rand.New(rand.NewPCG(1, 1))
		for trial, stride := range []int{1, 1, 1, 1, 20, 20, 20, 20, 900, 900, 900, 900} {
			detail := []Detail{Bodies, Whole}[trial%2]
			// The first and the last are of no event.
			seqs := []uint64{0}
			for seq := 1; seq <= len(want); seq += 1 + random.IntN(stride) {
				seqs = append(seqs, uint64(seq))
			}
			seqs = append(seqs, 5, uint64(len(want)+1))
			if trial%4 >= 2 {
				slices.Reverse(seqs)
			}
			view := must(l.View(t.Context()))
			for len(seqs) > 0 {
				n := view.Prefetch(seqs, detail)
				if n < 1 {
					t.Fatalf("no progress at seq %d", seqs[0])
				}
				for _, seq := range seqs[:n] {
					if seq > 0 && seq <= uint64(len(want)) && view.ready(seq, detail) == nil {
						t.Fatalf("seq %d was not decoded ahead", seq)
					}
					got, err := view.Event(seq, detail)
					if exists := seq > 0 && seq <= uint64(len(want)); exists != (err == nil) || exists && !bytes.Equal(got.Body, want[seq-1].Body) {
						t.Fatalf("seq %d is %+v, with the error %v", seq, got, err)
					}
				}
				seqs = seqs[n:]
			}
			for _, e := range slices.Backward(want) {
				if got := must(view.Event(e.Seq, Whole)); !reflect.DeepEqual(got, e) {
					t.Fatalf("afterwards seq %d is %+v", e.Seq, got)
				}
			}
		}
	})
}

func TestPrefetchingLargeBodiesStaysWithinItsBudget(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	entries, seqs := make([]Entry, 40), make([]uint64, 40)
	for i := range entries {
		entries[i], seqs[i] = Entry{Kind: "note", Body: fmt.Appendf(nil, `{"text":"%s"}`, strings.Repeat("a", 1<<20))}, uint64(i+1)
	}
	add(t, l, entries)
	view := must(l.View(t.Context()))
	for len(seqs) > 0 {
		n := view.Prefetch(seqs, Bodies)
		if n < min(2, len(seqs)) || view.weight > viewCacheBytes {
			t.Fatalf("at seq %d it dealt with %d events, and the view holds %d bytes", seqs[0], n, view.weight)
		}
		seqs = seqs[n:]
	}
}

// Two scans of one view take turns, as in a join, and each drops the shares that the other began.
func TestScansThatTakeTurnsGetTheirOwnEvents(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	entries := mixed(3000)
	add(t, l, entries)
	var scans [2][]uint64
	for seq := range uint64(len(entries)) {
		scans[seq%2] = append(scans[seq%2], seq+1)
	}
	slices.Reverse(scans[1])
	view := must(l.View(t.Context()))
	for turn := 0; len(scans[0])+len(scans[1]) > 0; turn++ {
		seqs := scans[turn%2]
		n := view.Prefetch(seqs, Bodies)
		for _, seq := range seqs[:n] {
			if e := view.ready(seq, Bodies); e == nil || !bytes.Equal(e.Body, entries[seq-1].Body) {
				t.Fatalf("seq %d was decoded ahead as %+v", seq, e)
			}
		}
		scans[turn%2] = seqs[n:]
	}
}

func TestTheNextPrefetchFindsItsShareBegun(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	add(t, l, mixed(3000))
	seqs := make([]uint64, 3000)
	for i := range seqs {
		seqs[i] = uint64(i + 1)
	}
	view := must(l.View(t.Context()))
	seqs = seqs[view.Prefetch(seqs, Bodies):]
	begun := view.shares[0]
	if n := view.Prefetch(seqs, Bodies); n != len(begun.seqs) || view.ready(seqs[0], Bodies) != &begun.events[0] {
		t.Errorf("it dealt with %d events, and not with the %d that were begun", n, len(begun.seqs))
	}
}
