package fleettest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/keep/fleet"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

// BatchEvents is the size of a host's batches. Its segments hold two.
const (
	BatchEvents  = 3
	segmentBytes = 2000
)

// Isolate keeps the user's AWS settings and credentials from a test.
func Isolate(t *testing.T) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(home, "credentials"))
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(home, "config"))
	t.Setenv("AWS_REGION", "us-east-1")
}

// Host is a machine with a ledger. Its methods end the test if they fail.
type Host struct {
	DB *ansdb.DB
	// KeyFile has its signing key.
	KeyFile string
	t       *testing.T
}

// NewHost returns one with that many batches.
func NewHost(t *testing.T, batches int) *Host {
	h := &Host{storetest.Open(t), filepath.Join(t.TempDir(), "key"), t}
	h.Add(batches)
	return h
}

// Twin returns a copy, with the same signing key.
func (h *Host) Twin() *Host {
	_, err := h.DB.Anchor(h.t.Context(), h.KeyFile)
	storetest.Check(h.t, err)
	dir, twin := filepath.Join(h.t.TempDir(), "store"), &Host{KeyFile: filepath.Join(h.t.TempDir(), "key"), t: h.t}
	key, err := os.ReadFile(h.KeyFile)
	storetest.Check(h.t, errors.Join(err, os.WriteFile(twin.KeyFile, key, 0o600)))
	_, err = ansdb.Restore(h.t.Context(), dir, strings.NewReader(h.Export()))
	storetest.Check(h.t, err)
	twin.DB, err = ansdb.Open(h.t.Context(), dir)
	storetest.Check(h.t, err)
	h.t.Cleanup(func() { storetest.Check(h.t, twin.DB.Close()) })
	return twin
}

// Add appends batches of messages.
func (h *Host) Add(batches int) {
	for range batches {
		entries := make([]ansdb.Entry, BatchEvents)
		for i := range entries {
			entries[i] = ansdb.Entry{Kind: "message", Agent: "finch", Body: fmt.Appendf(nil, `{"text":"the \"digest\" of part %d"}`, i)}
		}
		_, err := h.DB.Append(h.t.Context(), entries)
		storetest.Check(h.t, err)
	}
}

// Erase removes bodies.
func (h *Host) Erase(seqs ...uint64) {
	_, err := h.DB.Erase(h.t.Context(), ledger.Erasure{Seqs: seqs, Reason: "a leak"})
	storetest.Check(h.t, err)
}

// Export returns the whole ledger.
func (h *Host) Export() string {
	var out strings.Builder
	_, err := h.DB.Export(h.t.Context(), &out)
	storetest.Check(h.t, err)
	return out.String()
}

// TryPush pushes in small segments.
func (h *Host) TryPush(s fleet.Storage) (fleet.Pushed, error) {
	return fleet.Push(h.t.Context(), h.DB, s, fleet.PushOptions{SigningKey: h.KeyFile, SegmentBytes: segmentBytes})
}

// Push is TryPush that must succeed.
func (h *Host) Push(s fleet.Storage) fleet.Pushed {
	h.t.Helper()
	pushed, err := h.TryPush(s)
	storetest.Check(h.t, err)
	return pushed
}

// Pull makes the host a replica of the storage's one ledger.
func (h *Host) Pull(s fleet.Storage) fleet.Pulled {
	h.t.Helper()
	pulled, err := fleet.Pull(h.t.Context(), h.DB, s, fleet.PullOptions{})
	storetest.Check(h.t, err)
	return pulled
}

// MustMatch checks that the storage verifies, and that its segments are exactly the ledger.
func (h *Host) MustMatch(s fleet.Storage) {
	h.t.Helper()
	verdicts, err := fleet.Verify(h.t.Context(), s, fleet.VerifyOptions{})
	if err != nil || len(verdicts) != 1 || !verdicts[0].OK || verdicts[0].Unsigned+verdicts[0].Unerased > 0 {
		h.t.Fatalf("the verdicts are %+v, and the error %v", verdicts, err)
	} else if there, here := Text(h.t, s), h.Export(); there != here {
		h.t.Fatalf("the segments have\n%s\nand the ledger\n%s", there, here)
	}
}

// Text returns the lines of every segment, as a query would see them.
func Text(t *testing.T, s fleet.Storage) string {
	var text strings.Builder
	for _, name := range Names(t, s, "", "") {
		if strings.HasSuffix(name, ".jsonl.zst") {
			data, _, err := s.Get(t.Context(), name)
			storetest.Check(t, err)
			in, err := textio.Unpack(bytes.NewReader(data))
			storetest.Check(t, err)
			_, err = io.Copy(&text, in)
			storetest.Check(t, err)
		}
	}
	return text.String()
}

// WantDamage checks that an error is a [ledger.IntegrityError] with that text.
func WantDamage(t *testing.T, err error, text string) {
	t.Helper()
	if _, ok := errors.AsType[*ledger.IntegrityError](err); !ok || !strings.Contains(err.Error(), text) {
		t.Fatalf("the error is %v, want damage with %q", err, text)
	}
}

// Life takes one ledger through racing pushes, a replica, an erasure, a stale twin and a fork.
func Life(t *testing.T, s fleet.Storage) {
	host, replica := NewHost(t, 5), NewHost(t, 0)
	if pushed := host.Push(s); pushed.Events != 15 || pushed.Segments != 3 || pushed.Size != 15 {
		t.Fatalf("the first push gave %+v", pushed)
	} else if pulled := replica.Pull(s); pulled.Events != 15 || pulled.Trusted {
		t.Fatalf("the first pull gave %+v", pulled)
	}
	twin := host.Twin()

	var pushers sync.WaitGroup
	for range 3 {
		pushers.Go(func() {
			for range 3 {
				host.Add(1)
				if _, err := host.TryPush(s); err != nil {
					t.Error(err)
				}
			}
		})
	}
	pushers.Wait()
	host.MustMatch(s)

	host.Add(1)
	host.Erase(2, 14, 44)
	if pushed := host.Push(s); pushed.Replaced != 2 {
		t.Fatalf("the push of an erasure gave %+v", pushed)
	} else if pushed := twin.Push(s); pushed.Behind != 31 || pushed.Segments+pushed.Replaced > 0 {
		t.Fatalf("the push of a stale twin gave %+v", pushed)
	} else if pulled := replica.Pull(s); pulled.Events != 31 || !pulled.Trusted {
		t.Fatalf("the second pull gave %+v", pulled)
	}
	host.MustMatch(s)
	replica.MustMatch(s)

	// The fork is first shorter than the checkpoint, and then longer.
	for _, batches := range []int{1, 12} {
		twin.Add(batches)
		_, err := twin.TryPush(s)
		WantDamage(t, err, "a fork")
	}
	host.MustMatch(s)
}
