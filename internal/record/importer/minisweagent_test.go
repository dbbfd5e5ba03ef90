package importer_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

func miniDocument(messages ...string) string {
	return `{"messages":` + array(messages...) + `,"trajectory_format":"mini-swe-agent-1"}`
}

const (
	fencedMake  = "THOUGHT: Build it.\n\n```bash\nmake\n```"
	makeFailed  = "<returncode>2</returncode>\n<output>\nno rule\n</output>"
	callsAndEnd = "SELECT tool, target, outcome, exit_code, output FROM tool_calls ORDER BY time"
)

func TestCommandsInTextAreCalls(t *testing.T) {
	t.Parallel()
	const long = "<returncode>0</returncode>\n<warning>\nToo long.\n</warning><output_head>\na\n</output_head>\n" +
		"<elided_chars>\n9 characters elided\n</elided_chars>\n<output_tail>\nz\n</output_tail>"
	for name, c := range map[string]struct{ message, reply, want string }{
		"fence":        {fencedMake, makeFailed, "bash|make|failed|2|no rule\n"},
		"newer fence":  {"Not ```bash\nls\n``` but\n```mswea_bash_command\nmake\n```", makeFailed, "bash|make|failed|2|no rule\n"},
		"tag":          {"<mswea_bash_command>make</mswea_bash_command>", makeFailed, "bash|make|failed|2|no rule\n"},
		"long":         {"```bash\ncat f\n```", long, "bash|cat f|ok|0|a\n[9 characters elided]\nz\n"},
		"printed tags": {"```bash\ncat f\n```", "<returncode>0</returncode>\n<output>\n<output_head></output>\n</output>", "bash|cat f|ok|0|<output_head></output>\n"},
		"timeout":      {fencedMake, "The last command <command>make</command> timed out and has been killed.\n <output>\ncc\n</output>\nTry again.", "bash|make|failed|NULL|cc\n"},
		"exception":    {fencedMake, "<exception>It timed out.</exception>\n<returncode>-1</returncode>\n<output>\ncc</output>", "bash|make|failed|-1|cc"},
	} {
		t.Run(name, func(t *testing.T) {
			messages := []string{said("user", "Go."), said("assistant", c.message), said("user", c.reply)}
			for _, text := range []string{miniDocument(messages...), array(messages...)} {
				db := storetest.Open(t)
				runText(t, db, text)
				storetest.Want(t, db, callsAndEnd, c.want)
				storetest.Want(t, db, "SELECT text FROM messages WHERE role = 'user'", "Go.")
			}
		})
	}
}

func TestOnlyCommandsThatRanAreCalls(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	runText(t, db, array(said("user", "How do I build it?"), said("assistant", fencedMake), said("user", "Thanks.")))
	storetest.Want(t, db, "SELECT count(*) FROM tool_calls", "0")

	db = storetest.Open(t)
	runText(t, db, miniDocument(said("user", "Go."),
		said("assistant", fencedMake+"\n"+fencedMake), said("user", "Please always provide EXACTLY ONE action in triple backticks."),
		said("assistant", "Done.\n```bash\ngit diff\n```"), said("user", "+a line")))
	storetest.Want(t, db, "SELECT target, output FROM tool_calls", "git diff|+a line")
	storetest.Want(t, db, "SELECT text FROM messages WHERE role = 'user' OR text = 'Done.' ORDER BY time", "Go.", "Done.")
}

// readByTheFirstRelease stores a run as three messages, and returns its file and session.
func readByTheFirstRelease(t *testing.T, db *ansdb.DB) (path, session string) {
	t.Helper()
	path = write(t, t.TempDir(), "run.json", miniDocument(said("user", "Go."), said("assistant", fencedMake), said("user", makeFailed)))
	// The file's time is no longer the one that the older reader gave its messages.
	storetest.Check(t, os.Chtimes(path, time.Unix(100, 0), time.Unix(100, 0)))
	session = format.ContentDigest("observation", rawjson.Quote("Go."))[:12]
	for i, e := range []struct{ kind, text string }{{"observation", "Go."}, {"message", fencedMake}, {"observation", makeFailed}} {
		id := format.Digest(session, format.ContentDigest(e.kind, rawjson.Quote(e.text)))
		storetest.Append(t, db, fmt.Sprintf(`{"kind":%q,"agent":"openai-chat","session":%q,"id":"openai-chat:%s:%d","valid_from":%d,"body":{"text":%q,"source":%q}}`,
			e.kind, session, id, i+1, i+1, e.text, path+":1"))
	}
	return path, session
}

func TestNoCallIsReadOutOfAnErasedMessage(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	path, _ := readByTheFirstRelease(t, db)
	_, err := db.Erase(t.Context(), ledger.Erasure{Seqs: []uint64{2}, Reason: "a leak"})
	storetest.Check(t, err)
	run(t, db, path)
	storetest.Want(t, db, "SELECT count(*) FROM events WHERE body LIKE '%make%'", "0")
}

func TestImportingAgainTurnsPromptsIntoResults(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	path, session := readByTheFirstRelease(t, db)
	wantRevised(t, run(t, db, path), 2)
	storetest.Want(t, db, callsAndEnd, "bash|make|failed|2|no rule\n")
	storetest.Want(t, db, "SELECT text FROM messages ORDER BY time", "Go.", "THOUGHT: Build it.")
	storetest.Want(t, db, "SELECT session FROM sessions", session)
}

func TestClaimsWithoutCallsAreWarnedOf(t *testing.T) {
	t.Parallel()
	db, dir := storetest.Open(t), t.TempDir()
	claim := said("assistant", "All tests pass.")
	write(t, dir, "called.json", array(said("user", "a"), claim, chatCall("make")))
	write(t, dir, "chat.json", array(said("user", "All tests pass."), said("assistant", "Good.")))
	write(t, dir, "uncalled.json", array(said("user", "b"), claim))
	for range 2 {
		warnings := run(t, db, dir).Warnings
		if len(warnings) != 1 || !strings.Contains(warnings[0], "uncalled.json") {
			t.Errorf("got %q", warnings)
		}
	}
}
