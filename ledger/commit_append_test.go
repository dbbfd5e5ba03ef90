package ledger

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestABatchIsChainedAndSharesOneRecordTime(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		add(t, l, notes(3))
		result := add(t, l, []Entry{{Kind: "x"}})
		events := allEvents(t, l)
		var prev Hash
		for i, e := range events {
			if e.Seq != uint64(i+1) || e.Prev != prev || e.Continues != (i < 2) || !e.ValidFrom.Equal(e.RecordTime) || !e.ValidTo.IsZero() {
				t.Errorf("event %d is %+v", i+1, e)
			}
			prev = e.Hash
		}
		if events[0].RecordTime != events[2].RecordTime || !events[3].RecordTime.After(events[2].RecordTime) {
			t.Errorf("record times are %v, %v, %v", events[0].RecordTime, events[2].RecordTime, events[3].RecordTime)
		}
		if want := (Receipt{4, prev, events[3].RecordTime, false}); result.Head != (Head{4, prev}) || result.Receipts[0] != want || string(events[3].Body) != "{}" {
			t.Errorf("got %+v and body %s", result, events[3].Body)
		}
	})
}

func TestBodiesKeepTheirBytesAndTimesTheirMicroseconds(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		add(t, l, []Entry{{
			Kind: "x", Subject: "类\x00", ValidFrom: time.Time{}.Add(1), ValidTo: time.Date(9999, 12, 31, 23, 59, 59, 999999999, time.UTC),
			Body: []byte(" {\"z\" : 9007199254740993,\n\"a\":\"< é >\\u00e9\\ud83d\", \"a\":1.10} "),
		}})
		e := allEvents(t, l)[0]
		if want := `{"z":9007199254740993,"a":"< é >\u00e9\ud83d","a":1.10}`; string(e.Body) != want || e.Subject != "类\x00" {
			t.Errorf("got body %s, subject %q", e.Body, e.Subject)
		}
		if !e.ValidFrom.IsZero() || e.ValidTo.Nanosecond() != 999999000 || e.ValidTo.Year() != 9999 {
			t.Errorf("got the period %v to %v", e.ValidFrom, e.ValidTo)
		}
	})
}

func TestARefusedEntryIsNamedAndChangesNothing(t *testing.T) {
	deep := strings.Repeat("[", 1001) + strings.Repeat("]", 1001)
	cases := map[string]Entry{
		"kind is required":        {},
		"written only by":         {Kind: "erase"},
		"reserved":                {Kind: "ans.new"},
		"session is 4097 bytes":   {Kind: "x", Session: strings.Repeat("s", 4097)},
		"agent is not valid":      {Kind: "x", Agent: "\xff"},
		"valid_to is outside":     {Kind: "x", ValidTo: t0.AddDate(8000, 0, 0)},
		"empty or inverted":       {Kind: "x", ValidFrom: t0, ValidTo: t0.Add(999)},
		"must be after":           {Kind: "x", ValidTo: t0},
		"assigned by the ledger":  {Kind: "x", RecordTime: t0},
		"ends before its value":   {Kind: "x", Body: []byte(`{"a":`)},
		"more text follows":       {Kind: "x", Body: []byte(`1 2`)},
		"not valid UTF-8":         {Kind: "x", Body: []byte("\"\xff\"")},
		"limit of 1,000":          {Kind: "x", Body: []byte(deep)},
		"an earlier event of thi": {Kind: "x", ID: "first"},
	}
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		for want, bad := range cases {
			_, err := l.Append(t.Context(), []Entry{{Kind: "good", ID: "first"}, bad})
			wantError(t, err, want)
			if refused, ok := errors.AsType[*EntryError](err); !ok || refused.Index != 1 {
				t.Errorf("%s: got %#v", want, err)
			}
		}
		_, err := l.Append(t.Context(), notes(MaxBatchEntries+1))
		wantError(t, err, "limit of 10,000")
		if result := add(t, l, []Entry{{Kind: "other", ID: "first", Body: []byte(deep[1:2001])}}); result.Head.Seq != 1 {
			t.Errorf("the head is %d", result.Head.Seq)
		}
	})
}

func TestAnIDIsADuplicateOrAConflict(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		full := Entry{Kind: "x", ID: "once", Agent: "a", Subject: "s", ValidFrom: day(1), ValidTo: day(2), Body: []byte(`{"n":1}`)}
		first := add(t, l, []Entry{full, full})
		want := first.Receipts[0]
		want.Duplicate = true
		again := add(t, l, []Entry{{Kind: "x", ID: "once"}, {Kind: "x", ID: "once", Body: []byte(`{ "n": 1 }`)}})
		if first.Appended != 1 || first.Receipts[1] != want || again.Duplicates != 2 || again.Receipts[1] != want || again.Head != first.Head {
			t.Errorf("got %+v, then %+v", first, again)
		}
		for field, other := range map[string]Entry{
			"kind": {Kind: "y"}, "session": {Kind: "x", Session: "s"}, "valid_from": {Kind: "x", ValidFrom: day(0)},
			"valid_to": {Kind: "x", ValidTo: day(3)}, "body": {Kind: "x", Body: []byte(`{"n":1.0}`)},
		} {
			other.ID = "once"
			_, err := l.Append(t.Context(), []Entry{other})
			if wantError(t, err, "seq 1, which has another "+field); !errors.Is(err, ErrConflict) {
				t.Errorf("%v is not ErrConflict", err)
			}
			if add(t, l, []Entry{other}, KeepFirst()).Duplicates != 1 {
				t.Errorf("KeepFirst didn't keep the first %s", field)
			}
		}
	})
}

func TestExpectations(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		add(t, l, notes(2), ExpectSeq(0), ExpectStream("finch", "", 0))
		add(t, l, []Entry{{Kind: "x", Agent: "wren"}}, ExpectSeq(2))
		for _, option := range []AppendOption{ExpectSeq(2), ExpectSeq(0), ExpectStream("finch", "", 3), ExpectStream("finch", "s", 2)} {
			if _, err := l.Append(t.Context(), notes(1), option); !errors.Is(err, ErrUnexpectedSeq) {
				t.Errorf("got %v", err)
			}
		}
		if head := add(t, l, notes(1), ExpectStream("finch", "", 2)).Head; head.Seq != 4 {
			t.Errorf("the head is %d", head.Seq)
		}
	})
}

func TestBackfill(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		history := []Entry{{Kind: "x", ID: "a", RecordTime: day(1)}, {Kind: "x", ID: "b", RecordTime: day(3)}}
		add(t, l, history, Backfill())
		add(t, l, []Entry{{Kind: "tie", RecordTime: day(3)}}, Backfill())
		if add(t, l, history, Backfill()).Duplicates != 2 {
			t.Error("a migration can't be run again")
		}
		for want, at := range map[string]time.Time{"is before": day(2), "in the future": time.Now().Add(time.Hour)} {
			_, err := l.Append(t.Context(), []Entry{{Kind: "x", RecordTime: at}}, Backfill())
			wantError(t, err, want)
		}
		add(t, l, notes(1), Backfill())
		view := must(l.View(t.Context()))
		for n, want := range []uint64{0, 1, 1, 3, 3} {
			if got := must(view.SeqAt(day(n))); got != want {
				t.Errorf("SeqAt(day %d) = %d, want %d", n, got, want)
			}
		}
		if events := allEvents(t, l); !events[2].Backfilled || events[3].Backfilled || events[0].ValidFrom != day(1) {
			t.Errorf("got %+v", events)
		}
	})
}

func TestRecordTimeAdvancesWhenTheClockGoesBack(t *testing.T) {
	clock := day(0)
	l := openWithClock(t, newDir(t), func() time.Time { return clock })
	clock = day(5)
	add(t, l, notes(1))
	clock = day(1)
	if got := add(t, l, notes(1)).Receipts[0].RecordTime; got != day(5).Add(time.Microsecond) {
		t.Errorf("the record time is %v", got)
	}
}

func TestConcurrentBatchesStayWholeAndIDsUnique(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		var writers sync.WaitGroup
		for w := range 8 {
			writers.Go(func() {
				for i := range 20 {
					own := Entry{Kind: "own", Session: fmt.Sprint(w, "-", i)}
					if _, err := l.Append(t.Context(), []Entry{own, own, {Kind: "shared", ID: fmt.Sprint(i)}}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		events := allEvents(t, l)
		for i, e := range events[1:] {
			if before := events[i]; e.Kind == "own" && before.Continues != (e.Session == before.Session) {
				t.Fatalf("batches interleave at seq %d", e.Seq)
			}
		}
		if got := must(l.Verify(t.Context())).Head.Seq; got != 8*20*2+20 {
			t.Errorf("there are %d events", got)
		}
	})
}

func TestAViewReadsOneHeadInAnyOrder(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		for _, n := range []int{1, 700, 1, 1, 2, 300} {
			add(t, l, notes(n))
		}
		want := allEvents(t, l)
		view := must(l.View(t.Context()))
		add(t, l, notes(1))
		for _, step := range []int{len(want) - 1, 1, 389} {
			for i, n := 0, 0; n < len(want); i, n = (i+step)%len(want), n+1 {
				if e := must(view.Event(uint64(i+1), Whole)); e.Hash != want[i].Hash {
					t.Fatalf("seq %d differs", i+1)
				}
			}
			view = &View{tip: view.tip, log: view.log}
		}
		_, err := view.Event(uint64(len(want)+1), Headers)
		wantError(t, err, "there is no seq 1006")
	})
}
