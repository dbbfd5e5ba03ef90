package chat_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/record/importer/chat"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

const (
	prompt = `{"role":"user","content":"Go."}`
	call   = `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"bash","arguments":"{}"}}]}`
)

func TestItClaimsOnlyLayoutsWhoseCallsItReads(t *testing.T) {
	for record, want := range map[string]bool{
		call: true,
		`{"role":"assistant","content":[{"type":"tool_use","id":"a"}]}`:    true,
		`{"type":"function_call","call_id":"a","name":"bash"}`:             true,
		`{"type":"metadata","reward":1}`:                                   true,
		`{"role":"assistant","content":"Hi.","toolCalls":[]}`:              true,
		`{"type":"tool_use","tool_name":"bash"}`:                           false,
		`{"type":"message","role":"assistant","content":"H","delta":true}`: false,
		`{"role":"toolResult","content":"ok"}`:                             false,
		`{"role":"assistant","content":[{"type":"tool-call"}]}`:            false,
		`{"role":"assistant","content":[{"toolUse":{"name":"bash"}}]}`:     false,
		`{"role":"assistant","content":"","toolCalls":[{"name":"bash"}]}`:  false,
	} {
		list := "[" + prompt + "," + record + "]"
		for _, text := range []string{prompt + "\n" + record + "\n", list, `{"messages":` + list + "}"} {
			if got := (chat.Format{}).Detect([]byte(text)); got != want {
				t.Errorf("Detect(%s) = %v", text, got)
			}
		}
	}
}

func TestALaterCallThatItCannotReadIsReportedOnce(t *testing.T) {
	const foreign = `{"type":"tool_call","name":"bash"}`
	db := storetest.Open(t)
	report := importtest.Text(t, db, prompt, call, foreign, foreign)
	if len(report.Damaged) != 1 || report.Damaged[0].Line != 3 || !strings.Contains(report.Damaged[0].Reason, `"tool_call"`) {
		t.Errorf("got %+v", report.Damaged)
	}
	storetest.Want(t, db, "SELECT count(*) FROM events WHERE kind = 'other'", "2")
}

func TestItLeavesRealHeadlessOutputAlone(t *testing.T) {
	for _, agent := range []string{"gemini", "pi"} {
		text, err := os.ReadFile(importtest.Capture(t, agent+"/stdout-one.jsonl"))
		storetest.Check(t, err)
		if (chat.Format{}).Detect(text) {
			t.Errorf("it claims the output of %s", agent)
		}
	}
}
