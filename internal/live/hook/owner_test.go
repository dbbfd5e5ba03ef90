package hook_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/live/hook"
	"github.com/ansdb/ansdb/internal/live/relay"
	"github.com/ansdb/ansdb/internal/storetest"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came about that " + what)
		}
	}
}

// owned has the test's process answer the store's hooks.
func owned(t *testing.T) *claude {
	c := start(t)
	owner := hook.Claim(t.Context(), c.dir, time.Millisecond)
	done := make(chan error)
	go func() { done <- owner.Serve(t.Context(), c.db, func(warning string) { t.Error(warning) }) }()
	t.Cleanup(func() {
		storetest.Check(t, <-done)
		storetest.Check(t, owner.Release())
	})
	return c
}

func callOf(event, members string) relay.Call {
	return relay.Call{Time: time.Now(), Payload: fmt.Appendf(nil, `{"hook_event_name":%q,"session_id":"s"%s}`, event, members)}
}

func (c *claude) relay(call relay.Call) {
	c.Helper()
	eventually(c.T, "the owner answered", func() bool {
		_, err := relay.Send(c.Context(), c.dir, call)
		return err == nil
	})
}

func TestAStoreHasOneOwner(t *testing.T) {
	c := owned(t)
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer stop()
	if hook.Claim(ctx, c.dir, time.Millisecond) != nil {
		t.Error("a second owner was let in")
	}
}

func TestTheOwnerImportsOnlyTheSessionsOwnLogWhenATurnEnds(t *testing.T) {
	c := owned(t)
	private := filepath.Join(t.TempDir(), "chat.json")
	storetest.Check(t, os.WriteFile(private, []byte(`{"id":"s","messages":[{"role":"user","content":"private"}]}`), 0o600))
	for _, members := range []string{
		writeLog(t, "another"), fmt.Sprintf(`,"transcript_path":%q`, private), fmt.Sprintf(`,"transcript_path":%q`, filepath.Dir(private)),
		fmt.Sprintf(`,"transcript_path":%q`, private+".missing"), `,"transcript_path":"-"`,
	} {
		c.relay(callOf("Stop", members))
	}
	eventually(t, "the queue was empty", func() bool {
		notes, _ := filepath.Glob(filepath.Join(c.dir, "cache", "logs-to-import", "*"))
		return len(notes) == 0
	})
	c.relay(callOf("Stop", writeLog(t, "s")))
	eventually(t, "the tokens came", func() bool { return storetest.Rows(t, c.db, "SELECT output_tokens FROM usage") == "7" })
	storetest.Want(t, c.db, "SELECT session, calls FROM sessions", "s|1")
	storetest.Want(t, c.db, "SELECT count(*) FROM messages", "0")
}

func TestTheOwnerTakesInWhatWasSpooled(t *testing.T) {
	c := owned(t)
	handler := hook.Handler{Dir: c.dir, Patience: 0}
	handler.Handle(t.Context(), callOf("PreToolUse", bash(1, "ls")))
	c.relay(callOf("PreToolUse", bash(2, "pwd")))
	eventually(t, "both calls came", func() bool { return storetest.Rows(t, c.db, "SELECT count(*) FROM tool_calls") == "2" })
}
