package fleet_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/keep/fleet"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/fleettest"
	"github.com/ansdb/ansdb/internal/text/textio"
)

const first, second, third = "00000000000000000001.jsonl.zst", "00000000000000000007.jsonl.zst", "00000000000000000013.jsonl.zst"

// enter pushes a host to a new folder, and goes to its ledger's there.
func enter(t *testing.T, host *fleettest.Host) (fleet.Storage, fleet.Pushed) {
	dir := t.TempDir()
	pushed := host.Push(fleet.Folder(dir))
	t.Chdir(filepath.Join(dir, strings.Replace(pushed.Origin, "ansdb/", "ledger=", 1)))
	return fleet.Folder(dir), pushed
}

// edit changes a file's text, through any compression.
func edit(name string, change func([]byte) []byte) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	in, err := textio.Unpack(bytes.NewReader(data))
	if err != nil {
		return err
	}
	_, err = textio.Save(name, func(w io.Writer) error {
		text, readErr := io.ReadAll(in)
		_, err := w.Write(change(text))
		return errors.Join(readErr, err)
	}, func() bool { return true })
	return err
}

func replacing(name, old, replacement string) func() error {
	return func() error {
		return edit(name, func(text []byte) []byte { return bytes.Replace(text, []byte(old), []byte(replacement), 1) })
	}
}

func TestTamperingIsFound(t *testing.T) {
	host := fleettest.NewHost(t, 5)
	for name, c := range map[string]struct {
		tamper func() error
		seq    uint64
		// harmless says that it misleads only a query, and not a replica.
		harmless bool
	}{
		"an edited body":       {tamper: replacing(second, "part 1", "part 9"), seq: 8},
		"a lost first segment": {tamper: func() error { return os.Remove(first) }, seq: 1},
		"a lost segment":       {tamper: func() error { return os.Remove(second) }, seq: 7},
		"a cut tail":           {tamper: func() error { return os.Remove(third) }, seq: 13},
		"an empty segment":     {tamper: func() error { return os.Truncate(second, 0) }, seq: 7},
		"a cut segment":        {tamper: func() error { return os.Truncate(second, 40) }, seq: 7},
		"a segment twice":      {tamper: func() error { return os.Link(second, "00000000000000000008.jsonl.zst") }, seq: 8},
		"an edited checkpoint": {tamper: replacing("_checkpoint", "\n15\n", "\n12\n")},
		"a lost checkpoint":    {tamper: func() error { return os.Remove("_checkpoint") }},
		"a damaged key":        {tamper: replacing("_key", "+", "-")},
		"a stray copy":         {tamper: func() error { return os.Link(second, "copy.jsonl.zst") }, harmless: true},
		"unsigned lines": {tamper: func() error {
			return edit(third, func(text []byte) []byte { return append(text, text...) })
		}, seq: 16, harmless: true},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := enter(t, host)
			storetest.Check(t, c.tamper())
			verdicts, err := fleet.Verify(t.Context(), s, fleet.VerifyOptions{})
			if err != nil || verdicts[0].OK || verdicts[0].Seq != c.seq {
				t.Fatalf("the verdicts are %+v, and the error %v", verdicts, err)
			}
			replica := fleettest.NewHost(t, 0)
			if _, err = fleet.Pull(t.Context(), replica.DB, s, fleet.PullOptions{}); c.harmless {
				storetest.Check(t, err)
			} else if fleettest.WantDamage(t, err, ""); replica.Export() != "" {
				t.Error("the replica kept events")
			}
		})
	}
}

func TestAPushFillsGapsOnceTheCheckpointIsDeleted(t *testing.T) {
	host := fleettest.NewHost(t, 1)
	s, _ := enter(t, host)
	host.Add(4)
	host.Push(s)
	storetest.Check(t, errors.Join(os.Remove(first), os.Remove("_checkpoint")))
	if pushed := host.Push(s); pushed.Events != 3 {
		t.Errorf("the push gave %+v", pushed)
	}
	host.MustMatch(s)
}

func TestAPushSignsNoEditedSegment(t *testing.T) {
	host := fleettest.NewHost(t, 5)
	s, _ := enter(t, host)
	storetest.Check(t, errors.Join(os.Remove("_checkpoint"), replacing(second, "part 1", "part 9")()))
	_, err := host.TryPush(s)
	fleettest.WantDamage(t, err, "seq 8: its line")
}

func TestAReplicaKeepsToItsKeyAndHistory(t *testing.T) {
	host, replica := fleettest.NewHost(t, 2), fleettest.NewHost(t, 0)
	older, _ := enter(t, host)
	forked := host.Twin()
	host.Add(1)
	s, pushed := enter(t, host)
	replica.Pull(s)
	refuses := func(s fleet.Storage, text string) {
		t.Helper()
		_, err := fleet.Pull(t.Context(), replica.DB, s, fleet.PullOptions{})
		fleettest.WantDamage(t, err, text)
	}
	refuses(older, "gone back")
	for range 2 {
		forked.Add(1)
		fork, _ := enter(t, forked)
		refuses(fork, "a fork")
	}

	host.KeyFile += "2"
	_, err := host.TryPush(s)
	fleettest.WantDamage(t, err, "--signing-key")
	resigned, _ := enter(t, host)
	refuses(resigned, "not signed with the key")
	if verdicts, err := fleet.Verify(t.Context(), resigned, fleet.VerifyOptions{Keys: pushed.Key}); err != nil || verdicts[0].OK {
		t.Errorf("the verdicts are %+v, and the error %v", verdicts, err)
	}

	// A replica passes on the checkpoint that it was given.
	mirror := newFolder(t)
	replica.Push(mirror)
	replica.MustMatch(mirror)
}
