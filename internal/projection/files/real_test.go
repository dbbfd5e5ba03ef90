package files_test

import (
	"path/filepath"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
	"github.com/ansdb/ansdb/internal/text/when"
)

// TestRealFiles prints the figures of docs/files.md: how often the text that was rebuilt is the
// copy that Claude Code logs with the next edit.
func TestRealFiles(t *testing.T) {
	samples, db := storetest.Samples(t), storetest.Open(t)
	importtest.Paths(t, db, filepath.Join(samples, "claude-code"), filepath.Join(samples, "..", "verdicts"))
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	trail, _, err := streams.Moment{}.Open(view)
	storetest.Check(t, err)
	sessions, err := trail.Streams()
	storetest.Check(t, err)
	counts := map[files.Match]int{}
	for _, s := range sessions {
		for e, err := range files.Edits(trail, s, when.FromMicros(when.Min), when.FromMicros(when.Max)) {
			storetest.Check(t, err)
			counts[e.Match]++
			if e.Match == files.Unequal {
				t.Logf("%.8s, seq %d: %s", e.Session, e.Seq, e.Path)
			}
		}
	}
	equal, unequal := counts[files.Equal], counts[files.Unequal]
	t.Logf("of texts that were said to be complete, %d were equal and %d not; %d were marked as uncertain, and %d had gaps", equal, unequal, counts[files.Doubted], counts[files.NotKnown])
	if equal == 0 || 100*equal < 95*(equal+unequal) {
		t.Fail()
	}
}
