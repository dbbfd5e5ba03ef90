package ledger

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func follow(t *testing.T, replica *Ledger, c Checkpoint, export string) error {
	_, err := replica.Follow(t.Context(), c.Signed, c.Key, strings.NewReader(export))
	return err
}

func TestAReplicaFollowsAndAppliesErasures(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, replica *Ledger) {
		source := openAt(t, newDir(t), Options{})
		add(t, source, notes(300))
		first := must(source.Anchor(t.Context(), ""))
		add(t, source, notes(3))
		before := exported(t, source)
		check(t, follow(t, replica, first, before))
		if _, err := replica.Append(t.Context(), notes(1)); !errors.Is(err, ErrReplica) || len(allEvents(t, replica)) != 300 {
			t.Errorf("got %v", err)
		}
		_, _, err := VerifyProof(must(replica.Prove(t.Context(), 7, "")), first.Key, nil)
		check(t, err)

		// The source's copy of seq 302 has yet to be replaced.
		erase(t, source, 7, 302)
		after := exported(t, source)
		second, last := must(source.Anchor(t.Context(), "")), strings.SplitAfter(after, "\n")[303]
		check(t, follow(t, replica, second, before+last))
		check(t, follow(t, replica, second, ""))
		if exported(t, replica) != after {
			t.Error("the replica differs from its source")
		}
		must(replica.Verify(t.Context(), Deep(), Anchored(second)))
		wantIntegrityError(t, follow(t, replica, first, before), "gone back")

		check(t, os.Remove(filepath.Join(replica.site.dir, replicaName)))
		add(t, replica, notes(1))
	})
}

func TestAReplicaStoresNothingThatIsNotSigned(t *testing.T) {
	source, replica := openAt(t, newDir(t), Options{}), openAt(t, newDir(t), Options{})
	add(t, source, notes(3))
	early := exported(t, source)
	check(t, follow(t, replica, must(source.Anchor(t.Context(), "")), early))
	twin := restored(t, early)
	add(t, source, notes(3))
	add(t, twin, notes(3))
	signed := must(source.Anchor(t.Context(), ""))
	wantIntegrityError(t, follow(t, replica, signed, exported(t, twin)), "not those")
	wantIntegrityError(t, follow(t, replica, signed, early), "cut")
	wantIntegrityError(t, follow(t, replica, must(twin.Anchor(t.Context(), "")), exported(t, twin)), "pinned")
	wantError(t, follow(t, twin, signed, exported(t, source)), "events of its own")
	if exported(t, replica) != early {
		t.Error("the replica has changed")
	}
}

// watchedExport calls a function before each read, with the number of times that it has been rewound.
type watchedExport struct {
	io.ReadSeeker
	rewound int
	before  func(rewound int, offset int64) error
}

func (w *watchedExport) Seek(offset int64, whence int) (int64, error) {
	w.rewound++
	return w.ReadSeeker.Seek(offset, whence)
}

func (w *watchedExport) Read(p []byte) (int, error) {
	if err := w.before(w.rewound, must(w.ReadSeeker.Seek(0, io.SeekCurrent))); err != nil {
		return 0, err
	}
	return w.ReadSeeker.Read(p)
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAReplicaTakesADistantErasureWholeAndHoldsLittle(t *testing.T) {
	const megabytes = 48
	source, replica := openAt(t, newDir(t), Options{}), openAt(t, newDir(t), Options{})
	for range megabytes {
		add(t, source, []Entry{{Kind: "note", Body: fmt.Appendf(nil, `{"text":%q}`, strings.Repeat("x", 1<<20))}})
	}
	erase(t, source, 1)
	c, text := must(source.Anchor(t.Context(), "")), exported(t, source)

	// The second reading fails near its end, by when all that is held back has been read.
	errCut, held, base := errors.New("the disk has gone"), int64(0), liveBytes()
	_, err := replica.Follow(t.Context(), c.Signed, c.Key, &watchedExport{ReadSeeker: strings.NewReader(text), before: func(rewound int, offset int64) error {
		if rewound == 0 || offset < (megabytes-2)<<20 {
			return nil
		}
		held = liveBytes() - base
		return errCut
	}})
	if !errors.Is(err, errCut) || held > megabytes<<20/2 || len(allEvents(t, replica)) != 0 {
		t.Errorf("the error is %v, with %d MiB held and %d events stored", err, held>>20, len(allEvents(t, replica)))
	}
	check(t, follow(t, replica, c, text))
	must(replica.Verify(t.Context(), Anchored(c)))
}
