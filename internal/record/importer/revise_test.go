package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

// older appends an event as the first release's reader would have, from a line of a file.
func older(t *testing.T, db *ansdb.DB, path string, line int, id, session, kind, text string) {
	t.Helper()
	storetest.Append(t, db, fmt.Sprintf(`{"kind":%q,"agent":"claude-code","session":%q,"id":"claude-code:%s","valid_from":%d,"body":{"text":%q,"source":%q}}`,
		kind, session, id, line, text, fmt.Sprint(path, ":", line)))
}

func wantRevised(t *testing.T, r *importer.Report, revised int) {
	t.Helper()
	if r.Revised != revised {
		t.Errorf("%d events were revised, want %d", r.Revised, revised)
	}
}

const allSaid = "SELECT session, role, text FROM messages ORDER BY time"

func TestImportingAgainCorrectsAnOlderReader(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	log := prompt(1, "right") + prompt(2, "whole text") + prompt(3, "mine") + prompt(4, "here")
	path := write(t, dir, "log.jsonl", log)
	older(t, db, path, 1, "u1", "s", "observation", "right")
	older(t, db, path, 2, "u2", "s", "observation", "whole")
	older(t, db, path, 2, "phantom", "ghost", "observation", "made up")
	older(t, db, path, 3, "u3", "s", "message", "mine")
	older(t, db, path, 4, "u4", "elsewhere", "observation", "here")
	before := storetest.Rows(t, db, allSaid)

	wantRevised(t, run(t, db, path), 4)
	storetest.Want(t, db, allSaid, "s|user|right", "s|user|whole text", "s|user|mine", "s|user|here")
	storetest.Want(t, db, "SELECT session FROM sessions", "s")
	storetest.Want(t, db, "SELECT session, role, text FROM messages AS OF SEQ 5 ORDER BY time", before)
	storetest.Want(t, db, "SELECT subject FROM events WHERE kind = 'ans.revision'", "event:2", "event:4", "event:5", "event:3")

	again := run(t, db, path)
	wantRevised(t, again, 0)
	wantCounts(t, again, 0, 5, 0)
	// What today's reader has settled stays so, whatever is done to the log.
	wantRevised(t, run(t, db, write(t, dir, "log.jsonl", strings.Replace(log, "whole text", "forged", 1))), 0)
}

func TestOnlyALineThatIsStillThereIsWithdrawn(t *testing.T) {
	for name, c := range map[string]struct {
		now  string
		kept string
	}{
		"grown":     {prompt(1, "a") + prompt(2, "b") + prompt(3, "c"), "a,b,c"},
		"cut short": {prompt(1, "a"), "a,b,phantom"},
		"rewritten": {prompt(2, "b") + prompt(1, "a"), "a,b,phantom"},
		"replaced":  {inSession("other", prompt(7, "x")+prompt(8, "y")), "a,b,phantom,x,y"},
	} {
		t.Run(name, func(t *testing.T) {
			db, dir := storetest.Open(t), t.TempDir()
			path := write(t, dir, "log.jsonl", prompt(1, "a")+prompt(2, "b"))
			older(t, db, path, 1, "u1", "s", "observation", "a")
			older(t, db, path, 2, "u2", "s", "observation", "b")
			older(t, db, path, 2, "phantom", "s", "observation", "phantom")
			run(t, db, write(t, dir, "log.jsonl", c.now))
			storetest.Want(t, db, "SELECT text FROM messages ORDER BY text", strings.Split(c.kept, ",")...)
		})
	}
}

func TestImportingAgainBringsNoErasedBodyBack(t *testing.T) {
	db := storetest.Open(t)
	path := write(t, t.TempDir(), "log.jsonl", prompt(1, "a secret"))
	older(t, db, path, 1, "u1", "s", "observation", "secret")
	_, err := db.Erase(t.Context(), ledger.Erasure{Seqs: []uint64{1}, Reason: "a leak"})
	storetest.Check(t, err)
	wantRevised(t, run(t, db, path), 0)
	storetest.Want(t, db, allSaid, "s|user|NULL")
}

func TestAForkDoesNotReviseItsParent(t *testing.T) {
	db, dir := storetest.Open(t), t.TempDir()
	older(t, db, write(t, dir, "parent.jsonl", prompt(1, "a")), 1, "u1", "s", "observation", "a")
	wantRevised(t, run(t, db, write(t, dir, "fork.jsonl", inSession("f", prompt(1, "a")+prompt(2, "b")))), 0)
	storetest.Want(t, db, allSaid, "s|user|a", "f|user|b")
}
