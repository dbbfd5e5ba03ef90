package version

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestEachWayOfBuildingIsDescribed(t *testing.T) {
	const pseudo = "v0.0.0-20250304090230-0123456789ab"
	for _, c := range []struct{ module, revision, version, commit string }{
		{"", "", "(devel)", ""},
		{"v1.2.3", "", "v1.2.3", ""},
		{pseudo, "", pseudo, "0123456789ab"},
		{pseudo + "+dirty", "0123456789abcdef", pseudo + "+dirty", "0123456789abcdef"},
	} {
		build := &debug.BuildInfo{Main: debug.Module{Version: c.module}}
		if c.revision != "" {
			build.Settings = []debug.BuildSetting{{Key: "vcs.revision", Value: c.revision}}
		}
		if got := describe(build); got.Version != c.version || got.Commit != c.commit {
			t.Errorf("%+v is described as %+v", c, got)
		}
	}
}

func TestTheFormatIsTheLedgers(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	db, err := ansdb.Open(t.Context(), dir)
	storetest.Check(t, err)
	storetest.Check(t, db.Close())
	head, err := os.ReadFile(filepath.Join(dir, "HEAD"))
	storetest.Check(t, err)
	if written := binary.BigEndian.Uint32(head[len("ANSDBHD"):]); written != storeFormat {
		t.Errorf("the ledger writes format %d, and storeFormat is %d", written, storeFormat)
	}
}
