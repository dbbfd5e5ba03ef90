package bundle

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/evidence"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/internal/witness"
)

// It takes one repository's transcripts, or with ANSDB_BUNDLES=all every one's.
func TestRealSessionsHaveTheSameVerdictsInABundle(t *testing.T) {
	dir := filepath.Join(storetest.Samples(t), "..", "verdicts")
	if os.Getenv("ANSDB_BUNDLES") != "all" {
		dir = filepath.Join(dir, "agentv")
	}
	if _, err := os.Stat(dir); err != nil {
		t.Skip("there are no real transcripts")
	}
	db := storetest.Open(t)
	importtest.Paths(t, db, dir)
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	trail, err := streams.Open(view, view.Head().Seq, when.FromMicros(when.Max))
	storetest.Check(t, err)
	all, err := trail.Streams()
	storetest.Check(t, err)
	table, err := witness.Claims(t.Context(), db, witness.ClaimsQuestion{})
	storetest.Check(t, err)

	var sessions, withheld, equal, discounted int
	for _, s := range all {
		if strings.Contains(s.Session(), "/") {
			continue
		}
		link := evidence.Link{Agent: s.Agent(), Session: s.Session(), First: evidence.Point{Time: time.Unix(0, 0).UTC()}, Last: evidence.Point{Time: view.Now()}}
		m := makeFor(t, db, []evidence.Linked{{Links: []evidence.Link{link}}})
		verified, err := verify(m.text, m.key)
		storetest.Check(t, err)
		sessions, withheld = sessions+1, withheld+len(verified.Withheld)
		bundled := verified.Commits[0].Sessions[0].Claims
		for i, claim := range m.stored.Commits[0].Sessions[0].Claims {
			switch {
			case i < len(bundled) && reflect.DeepEqual(claim, bundled[i]):
				equal++
			case len(verified.Withheld) > 0:
				discounted++
			default:
				t.Errorf("%s: the bundle lacks %+v", s.Session(), claim)
			}
		}
	}
	if equal == 0 || equal+discounted != len(table) {
		t.Errorf("%d claims were compared, and the table claims has %d", equal+discounted, len(table))
	}
	t.Logf("%d sessions: %d claims are equal, and %d differ beside %d withheld bodies", sessions, equal, discounted, withheld)
}
