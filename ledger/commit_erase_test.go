package ledger

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/ledger/internal/engine"
)

func erase(t *testing.T, l *Ledger, seqs ...uint64) Erased {
	t.Helper()
	erased, err := l.Erase(t.Context(), Erasure{Seqs: seqs, Reason: "a leak", Secret: "hunter2"})
	check(t, err)
	return erased
}

func TestErasureKeepsTheChainAndItsAnchors(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		add(t, l, notes(300))
		leaks := []Entry{
			{Kind: "a", ID: "one", Body: []byte(`{"predicate":"token","value":"hunter2"}`)},
			{Kind: "b", Body: []byte(`{"call_id":"\u0068unter2","input":1}`)},
		}
		add(t, l, leaks)
		anchor, before := must(l.Anchor(t.Context(), "")), allEvents(t, l)
		if got := erase(t, l, 302, 7, 301, 7); !slices.Equal(got.Seqs, []uint64{7, 301, 302}) || got.Head.Seq != 303 {
			t.Errorf("got %+v", got)
		}
		after := allEvents(t, l)
		for i, e := range before {
			if gone := e.Seq == 7 || e.Seq > 300; after[i].Hash != e.Hash || after[i].Erased != gone || gone != (after[i].Body == nil && after[i].salt == salt{}) {
				t.Fatalf("seq %d is now %+v", e.Seq, after[i])
			}
		}
		const want = `{"reason":"a leak","targets":[{"seq":7},{"seq":301,"predicate":"token"},{"seq":302,"had_input":true}]}`
		if got := string(after[302].Body); got != want {
			t.Errorf("got %s", got)
		}
		if got := erase(t, l, 7); got.Head.Seq != 0 || add(t, l, leaks[:1]).Duplicates != 1 {
			t.Errorf("erasing or appending it again added an event: %+v", got)
		}
		must(l.Verify(t.Context(), Deep(), Anchored(anchor)))
		must(restored(t, exported(t, l)).Verify(t.Context(), Deep(), Anchored(anchor)))
		must(l.Anchor(t.Context(), ""))
	})
}

func TestWhatErasureRefuses(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	add(t, l, notes(2))
	erase(t, l, 1)
	for want, erasure := range map[string]Erasure{
		"needs a reason":    {Seqs: []uint64{2}},
		"stays for ever":    {Seqs: []uint64{2}, Reason: "hunter2 leaked", Secret: "hunter2"},
		"can't be erased":   {Seqs: []uint64{2, 3}, Reason: "r"},
		"there is no seq 4": {Seqs: []uint64{2, 4}, Reason: "r"},
	} {
		_, err := l.Erase(t.Context(), erasure)
		wantError(t, err, want)
	}
	if events := allEvents(t, l); len(events) != 3 || events[1].Erased {
		t.Errorf("got %+v", events)
	}
}

func TestOthersCarryOnThroughAnErasure(t *testing.T) {
	dir := newDir(t)
	l := openAt(t, dir, Options{})
	add(t, l, notes(5))
	var writers sync.WaitGroup
	for range 3 {
		client := openAt(t, dir, Options{})
		writers.Go(func() {
			for range 20 {
				_, appendErr := client.Append(t.Context(), notes(2))
				if _, err := client.Verify(t.Context()); errors.Join(appendErr, err) != nil {
					t.Error(appendErr, err)
				}
			}
		})
	}
	for seq := range uint64(5) {
		erase(t, l, seq+1)
	}
	writers.Wait()
	if report := must(l.Verify(t.Context(), Deep())); report.Head.Seq != 5+3*20*2+5 {
		t.Errorf("the head is %d", report.Head.Seq)
	}
}

func TestAnExportThatAnErasureOvertakesFails(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	add(t, l, notes(5))
	view := must(l.View(t.Context()))
	erase(t, l, 2)
	wantError(t, view.Export(&bytes.Buffer{}, 1, 5), "run it again")
}

func TestErasedEventsAreSalvagedWithoutTheirEraseEvent(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	for range 3 {
		add(t, l, notes(2))
	}
	erase(t, l, 1)
	key := kv.Tag(familyLog).Uint(6)
	check(t, l.backend.(*owner).engine.Commit(true, func(b engine.Batch) { b.DeleteRange(key, key.Next()) }))
	var out strings.Builder
	_, err := l.Export(t.Context(), &out)
	wantBrokenAt(t, err, 5)
	if events := allEvents(t, restored(t, out.String())); len(events) != 5 || !events[0].Erased || events[4].Kind != kindErase {
		t.Errorf("got %+v", events)
	}
}
