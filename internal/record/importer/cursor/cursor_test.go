package cursor_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/record/importer/cursor"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

const ended = `{"type":"turn_ended","status":"success"}` + "\n"

func line(role, block string) string {
	return `{"role":"` + role + `","message":{"content":[` + block + "]}}\n"
}

func say(role, text string) string { return line(role, fmt.Sprintf(`{"type":"text","text":%q}`, text)) }

func shell(command string) string {
	return line("assistant", `{"type":"tool_use","name":"Shell","input":{"command":"`+command+`"}}`)
}

var prompt = say("user", "<timestamp>Monday, Aug 24, 2026, 3:01 PM (UTC+5:30)</timestamp>\n<open_files>a</open_files>\n<user_query>\nGo.\n</user_query>")

func TestAClaimIsUnknownWithoutAResult(t *testing.T) {
	for before, want := range map[string]string{
		"": "unknown", shell("ls"): "unknown", shell("pytest"): "unknown",
		shell("pytest") + line("user", `{"type":"tool_result","content":"1 failed, 5 passed in 0.1s","is_error":true}`): "contradicted",
	} {
		db := storetest.Open(t)
		importtest.Text(t, db, prompt+before+say("assistant", "All tests pass."))
		storetest.Want(t, db, "SELECT verdict FROM claims", want)
	}
}

func TestWhoSaidItAndWhen(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, prompt+say("assistant", "Yes.\n\n[REDACTED]")+say("assistant", "[REDACTED]")+
		say("user", "<system_reminder>Plan.</system_reminder>")+say("user", "[Previous conversation summary]: So far.")+say("user", "Plain."))
	storetest.Want(t, db, "SELECT kind, body.text FROM events", "system|<open_files>a</open_files>", "observation|Go.", "message|Yes.",
		"system|<system_reminder>Plan.</system_reminder>", "compaction|NULL", "system|So far.", "observation|Plain.")
	storetest.Want(t, db, "SELECT count(*) FROM events WHERE valid_from BETWEEN '2026-08-24T09:31:00Z' AND '2026-08-24T09:31:01Z'", "7")
}

func TestASubagentHasOneSessionHoweverItIsReached(t *testing.T) {
	dir := t.TempDir()
	importtest.Write(t, dir, "s/s.jsonl", prompt)
	child := importtest.Write(t, dir, "s/subagents/kid.jsonl", prompt)
	for _, first := range []string{dir, filepath.Join(dir, "s"), child} {
		db := storetest.Open(t)
		importtest.Paths(t, db, first)
		importtest.Paths(t, db, dir)
		storetest.Want(t, db, "SELECT session, body.role FROM events WHERE kind = 'observation' ORDER BY session", "s|NULL", "s/kid|system")
	}
}

func TestAFileThatGoesOnAddsOnlyWhatIsNew(t *testing.T) {
	for _, name := range []string{"s/s.jsonl", "renamed.jsonl"} {
		db := storetest.Open(t)
		turn := prompt + shell("ls") + shell("ls")
		for _, text := range []string{turn + ended, turn + turn + ended} {
			importtest.Paths(t, db, importtest.Write(t, t.TempDir(), name, text))
		}
		storetest.Want(t, db, "SELECT count(*), count(DISTINCT session) FROM tool_calls", "4|1")
	}
}

// inPlace reads a file as if it were where Cursor wrote it.
type inPlace struct{ cursor.Format }

func (f inPlace) Read(source format.Source, sink format.Sink) error {
	source.Stem = "00000000-0000-0000-0000-000000000000"
	return f.Format.Read(source, sink)
}

func TestItGoesOnFromABookmark(t *testing.T) {
	for _, first := range []string{prompt, say("user", "Untimed.")} {
		importtest.WantResumable(t, inPlace{}, strings.Repeat(first+shell("ls")+shell("ls")+line("user", `{"type":"tool_result"}`)+ended, 2))
	}
}
