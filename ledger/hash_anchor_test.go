package ledger

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// plainRoot is RFC 6962's definition, as it is written there.
func plainRoot(events []Event) Hash {
	if len(events) == 1 {
		return events[0].Hash
	}
	split := 1 << (bits.Len(uint(len(events)-1)) - 1)
	left, right := plainRoot(events[:split]), plainRoot(events[split:])
	return sha256.Sum256(slices.Concat([]byte{1}, left[:], right[:]))
}

func wantIntegrityError(t *testing.T, err error, text string) {
	t.Helper()
	if _, ok := errors.AsType[*IntegrityError](err); !ok || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an IntegrityError with %q", err, text)
	}
}

func restored(t *testing.T, export string) *Ledger {
	t.Helper()
	dir := newDir(t)
	must(Restore(t.Context(), dir, strings.NewReader(export), Options{}))
	return openAt(t, dir, Options{})
}

func TestTheRootIsRFC6962sAtEverySize(t *testing.T) {
	eitherWay(t, Options{}, func(t *testing.T, l *Ledger) {
		for _, n := range []int{1, 254, 2, 300, 600} {
			add(t, l, notes(n))
			view, events := must(l.View(t.Context())), allEvents(t, l)
			for size := len(events); size > 0; size -= 1 + size/20 {
				if got := must(view.Root(uint64(size))); got != plainRoot(events[:size]) {
					t.Fatalf("the root of %d events is %s", size, got)
				}
			}
			if tree := must(view.frontier()); tree.root() != plainRoot(events) {
				t.Fatalf("the frontier of %d events has another root", len(events))
			}
		}
		must(l.Verify(t.Context(), Deep(), Anchored(must(l.Anchor(t.Context(), "")))))
	})
}

func TestAnAnchorRevealsWhatTheChainCannot(t *testing.T) {
	l, keyFile := openAt(t, newDir(t), Options{}), filepath.Join(t.TempDir(), "key")
	add(t, l, notes(300))
	early := exported(t, l)
	add(t, l, notes(2))
	anchor := must(l.Anchor(t.Context(), keyFile))
	add(t, l, notes(5))
	if report := must(l.Verify(t.Context(), Anchored(anchor))); report.Anchored != 302 || report.Head.Seq != 307 {
		t.Errorf("got %+v", report)
	}
	if info := must(os.Stat(keyFile)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the key has the mode %v", info.Mode())
	}

	forged := restored(t, early)
	_, err := forged.Verify(t.Context(), Anchored(anchor))
	wantBrokenAt(t, err, 301)
	_, err = VerifyExport(t.Context(), strings.NewReader(early), Anchored(anchor))
	wantBrokenAt(t, err, 301)
	_, err = forged.Anchor(t.Context(), keyFile)
	wantIntegrityError(t, err, "refusing to sign")

	add(t, forged, notes(9))
	_, err = forged.Verify(t.Context(), Anchored(anchor))
	wantIntegrityError(t, err, "rewritten")
	_, err = forged.Prove(t.Context(), 1, keyFile)
	wantIntegrityError(t, err, "refusing to sign")

	other := openAt(t, newDir(t), Options{})
	add(t, other, notes(400))
	_, err = other.Verify(t.Context(), Anchored(anchor))
	wantBrokenAt(t, err, 1)
	_, err = other.Anchor(t.Context(), keyFile)
	wantIntegrityError(t, err, "is the key of the ledger")
}

func TestACheckpointOpensOnlyWithItsKey(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	_, err := l.Anchor(t.Context(), "")
	wantError(t, err, "no events")
	add(t, l, notes(3))
	if _, err := l.VerifierKey(""); !errors.Is(err, ErrNoKey) {
		t.Errorf("got %v", err)
	}
	c := must(l.Anchor(t.Context(), ""))
	mailed := "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(string(c.Signed)), "\n", "\r\n")
	if got := must(OpenCheckpoint([]byte(mailed), must(l.VerifierKey(""))+"\n")); got.Root != c.Root || got.Size != 3 || got.Origin != "ansdb/"+allEvents(t, l)[0].Hash.String() {
		t.Errorf("got %+v", got)
	}
	check(t, os.Remove(l.site.path(keyName)))
	_, err = l.Anchor(t.Context(), "")
	wantIntegrityError(t, err, "is missing, but has signed before")
	_, err = OpenCheckpoint(c.Signed, must(l.Anchor(t.Context(), filepath.Join(t.TempDir(), "other"))).Key)
	wantIntegrityError(t, err, "not signed with")
	_, err = OpenCheckpoint(bytes.Replace(c.Signed, []byte("\n3\n"), []byte("\n2\n"), 1), c.Key)
	wantIntegrityError(t, err, "changed")
	if _, err := OpenCheckpoint(c.Signed, "nonsense"); !errors.Is(err, ErrBadKey) {
		t.Errorf("got %v", err)
	}
}

func TestEveryEventHasAProofThatBearsNoChange(t *testing.T) {
	l := openAt(t, newDir(t), Options{})
	for size := uint64(1); size <= 9; size++ {
		add(t, l, []Entry{{Kind: "note", Subject: "é", ValidFrom: day(0), ValidTo: day(int(size))}})
		for _, want := range allEvents(t, l) {
			got, c, err := VerifyProof(must(l.Prove(t.Context(), want.Seq, "")), must(l.VerifierKey("")), nil)
			if err != nil || got.Hash != want.Hash || got.Subject != "é" || !got.ValidTo.Equal(want.ValidTo) || got.Body != nil || c.Size != size {
				t.Fatalf("seq %d of %d: got %+v, %v", want.Seq, size, got, err)
			}
		}
	}
	add(t, l, notes(600))
	proof, key, lines := must(l.Prove(t.Context(), 300, "")), must(l.VerifierKey("")), strings.Split(exported(t, l), "\n")
	// The signature's last digits have spare bits, and its newline is put back.
	for i := range len(proof) - 4 {
		changed := bytes.Clone(proof)
		changed[i] ^= 1
		_, _, err := VerifyProof(changed, key, nil)
		wantIntegrityError(t, err, "")
	}
	if e, _, err := VerifyProof(proof, key, []byte(lines[299])); err != nil || string(e.Body) != `{"text":"note 290"}` {
		t.Errorf("got %s, %v", e.Body, err)
	}
	for _, line := range []string{lines[300], strings.Replace(lines[299], "note 290", "note 291", 1), ""} {
		_, _, err := VerifyProof(proof, key, []byte(line))
		wantBrokenAt(t, err, 300)
	}
	_, err := l.Prove(t.Context(), 610, "")
	wantError(t, err, "the head is 609")
}
