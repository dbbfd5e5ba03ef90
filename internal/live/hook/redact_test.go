package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/keep/redact"
	"github.com/ansdb/ansdb/internal/live/relay"
	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/planted"
)

func TestRedactionByTheOwnerAndInTheSpool(t *testing.T) {
	dir, token := filepath.Join(t.TempDir(), "store"), planted.Token(1)
	db, err := ansdb.Open(t.Context(), dir)
	storetest.Check(t, err)
	storetest.Append(t, db, `{"kind":"config","body":{"key":"ans.redact","value":true}}`)
	h := &Handler{Dir: dir, DB: db, Patience: time.Minute}
	prompt := func(text string) {
		payload := `{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt":"` + text + `"}`
		h.Handle(t.Context(), relay.Call{Payload: []byte(payload), Time: time.Now()})
	}
	prompt("use " + token)
	storetest.Want(t, db, "SELECT text FROM messages", "use [REDACTED:github-token]")

	storetest.Check(t, db.Close())
	prompt("again " + token)
	files, _ := filepath.Glob(filepath.Join(dir, spool.Folder, "*"))
	if len(files) != 1 || !redact.IsNoted(dir) {
		t.Fatalf("the spool has %v", files)
	}
	spooled, err := os.ReadFile(files[0])
	if !strings.Contains(string(spooled), "again [REDACTED:github-token]") || strings.Contains(string(spooled), token) {
		t.Errorf("the spool has %s, %v", spooled, err)
	}
}
