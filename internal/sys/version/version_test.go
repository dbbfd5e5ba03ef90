package version

import (
	"bytes"
	"encoding/json"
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
	db := storetest.Open(t)
	_, err := db.Append(t.Context(), []ansdb.Entry{{Kind: "note"}})
	storetest.Check(t, err)
	var export bytes.Buffer
	_, err = db.Export(t.Context(), &export)
	storetest.Check(t, err)
	var line struct{ V int }
	storetest.Check(t, json.NewDecoder(&export).Decode(&line))
	if line.V != storeFormat {
		t.Errorf("the ledger writes format %d, and storeFormat is %d", line.V, storeFormat)
	}
}
