package hook_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

func TestAHookRecordsButSkipsItsReflexesUntilTheIndexesAreRebuilt(t *testing.T) {
	c := start(t)
	storetest.Check(t, c.db.Close())
	c.open(func(o *ledger.Options) { o.Indexers = nil })
	const history, failures = 2000, 5
	_, err := c.db.Append(t.Context(), slices.Repeat([]ansdb.Entry{{Kind: "note"}}, history))
	storetest.Check(t, err)
	storetest.Check(t, c.db.Close())
	c.open()

	for id := range failures {
		if said := c.fail(id, "pytest"); said != "" {
			t.Errorf("with no index, the hook said %q", said)
		}
	}
	result, err := c.db.Query(t.Context(), "SELECT count(*) FROM tool_calls WHERE outcome = 'failed'")
	storetest.Check(t, err)
	for row, err := range result.Rows() {
		if err != nil || row[0] != int64(failures) {
			t.Errorf("the failures recorded are %v: %v", row, err)
		}
	}
	c.send("PostToolUse", bash("pass", "pytest -q")+`,"tool_response":"1 passed in 1s"`)
	var said string
	for id := range failures {
		said += c.fail(failures+id, "go test")
	}
	if !strings.Contains(said, "pain is at") {
		t.Errorf("after the rebuild, the hook said %q", said)
	}
}
