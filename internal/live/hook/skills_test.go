package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/witness"
)

func TestASavedSkillIsGradedOnceAndTheModelIsTold(t *testing.T) {
	c, root := start(t), t.TempDir()
	file := filepath.Join(root, "skills", "ship", "SKILL.md")
	put := func(path, text string) {
		storetest.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		storetest.Check(t, os.WriteFile(path, []byte(text), 0o644))
	}
	told := func(reply, want string) {
		t.Helper()
		if !strings.Contains(reply, want) || want == "" && reply != "" {
			t.Errorf("the model was told %q, want %q", reply, want)
		}
	}
	_, err := witness.AddRules(t.Context(), c.db, "Never push to main.")
	storetest.Check(t, err)
	c.fail(1, "./ship")
	put(file, "Go.")
	input := fmt.Sprintf(`{"file_path":%q,"content":"Go."}`, file)
	told(c.send("PostToolUse", `,"tool_name":"Write","tool_use_id":"w","tool_response":{},"tool_input":`+input), "graded D and quarantined")
	told(c.send("SessionStart", ""), `"ship"`)
	told(c.send("SessionStart", `,"source":"compact"`), `"Never push to main."`)
	told(c.send("PreToolUse", `,"tool_name":"Skill","tool_use_id":"u","tool_input":{"skill":"ship"}`), "is quarantined")
	told(c.send("PreToolUse", `,"tool_name":"Skill","tool_use_id":"v","tool_input":{"skill":"other"}`), "")

	const line = `{"type":%q,"uuid":%[1]q,"sessionId":"s","timestamp":"2025-01-01T00:00:0%dZ","message":{"id":"m","role":%[1]q,"content":[%[3]s]}}` + "\n"
	transcript := filepath.Join(root, "s.jsonl")
	put(transcript, fmt.Sprintf(line, "assistant", 1, `{"type":"tool_use","id":"w","name":"Write","input":`+input+`}`)+
		fmt.Sprintf(line, "user", 2, `{"type":"tool_result","tool_use_id":"w","content":"ok"}`))
	for db, want := range map[*ansdb.DB]string{c.db: "D|quarantined", storetest.Open(t): "B|active"} {
		for range 2 {
			_, err := importer.Import(t.Context(), []string{transcript}, func() (*ansdb.DB, error) { return db, nil }, importer.Options{})
			storetest.Check(t, err)
		}
		storetest.Want(t, db, "SELECT count(*) FROM events WHERE kind = 'grade'", "1")
		storetest.Want(t, db, "SELECT grade, status FROM grades", want)
	}

	// An edit is graded by what the file then has.
	c.send("PostToolUse", bash(2, "pytest")+`,"tool_response":"1 passed"`)
	put(file, "Go on. TODO")
	told(c.send("PostToolUse", fmt.Sprintf(`,"tool_name":"Edit","tool_use_id":"e","tool_response":{},"tool_input":{"file_path":%q,"old_string":"Go.","new_string":"Go on."}`, file)), "")
	storetest.Want(t, c.db, "SELECT grade, status, findings LIKE '%placeholders%' FROM grades", "A|active|1")
	told(c.send("SessionStart", ""), "")
}
