package gemini_test

import (
	"fmt"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

const initLine = `{"type":"init","timestamp":"2026-01-01T00:00:00Z","session_id":"s","model":"m"}`

func toolUse(command string) string {
	return fmt.Sprintf(`{"type":"tool_use","tool_name":"run_shell_command","tool_id":"a","parameters":{"command":%q}}`, command)
}

func TestStreamedOutcomes(t *testing.T) {
	t.Parallel()
	for result, want := range map[string]string{
		`"success","output":""`:                                 "ok",
		`"success","output":"collected 3 items"`:                "unknown",
		`"success","output":"1 failed in 0.1s"`:                 "failed",
		`"success","output":"Command exited with code: 2"`:      "failed",
		`"success","output":"Command terminated by signal: 11"`: "failed",
		`"success","output":"Command cancelled by user."`:       "interrupted",
		`"error","error":{"type":"a","message":"no"}`:           "failed",
		`"error","error":{"type":"policy_violation"}`:           "rejected",
	} {
		db := storetest.Open(t)
		importtest.Text(t, db, initLine, toolUse("pytest"), `{"type":"tool_result","tool_id":"a","status":`+result+"}")
		storetest.Want(t, db, "SELECT agent, outcome FROM tool_calls", "gemini|"+want)
	}
}

func TestAStreamedReplyIsJoinedAndStoredOnce(t *testing.T) {
	piece := func(text string) string {
		return fmt.Sprintf(`{"type":"message","role":"assistant","content":%q,"delta":true}`, text)
	}
	lines := []string{initLine, piece("All "), piece("done."), piece("Bye."), `{"type":"result","stats":{"total_tokens":15,"input_tokens":10,"output_tokens":3,"cached":4}}`}
	db := storetest.Open(t)
	importtest.Text(t, db, lines[:3]...)
	importtest.Text(t, db, lines...)
	storetest.Want(t, db, said, "agent|All done.", "agent|Bye.")
	storetest.Want(t, db, "SELECT model, input_tokens, cache_read_tokens, output_tokens FROM usage", "m|6|4|5")
}

func TestACallInBothTheLogAndTheStreamCountsOnce(t *testing.T) {
	log := []string{header, called(1, shell("a", "make", "success", response("a", "output", "Output: (empty)\nExit Code: 2")))}
	stream := []string{initLine, toolUse("make"), `{"type":"tool_result","tool_id":"a","status":"success","output":"Command exited with code: 2"}`}
	for _, files := range [][][]string{{log, stream}, {stream, log}} {
		db := storetest.Open(t)
		importtest.Text(t, db, files[0]...)
		importtest.Text(t, db, files[1]...)
		storetest.Want(t, db, "SELECT outcome, (SELECT failures FROM sessions) FROM tool_calls", "failed|1")
	}
}

func TestAnAnswerWithOnlyCountsIsNoGroundToAccuse(t *testing.T) {
	db := storetest.Open(t)
	importtest.Text(t, db, `{
  "session_id": "s",
  "response": "All tests pass.",
  "stats": {
    "models": {"m": {"tokens": {"input": 6, "prompt": 10, "candidates": 3, "total": 15, "cached": 4, "thoughts": 2}}},
    "tools": {"totalCalls": 2, "byName": {"run_shell_command": {"count": 1, "success": 1}, "replace": {"count": 1, "success": 1}}}
  }
}`)
	storetest.Want(t, db, "SELECT agent, session, verdict FROM claims", "gemini|s|unknown")
	storetest.Want(t, db, "SELECT tool, outcome FROM tool_calls ORDER BY seq", "run_shell_command|unknown", "replace|unknown")
	storetest.Want(t, db, "SELECT model, input_tokens, cache_read_tokens, output_tokens FROM usage", "m|6|4|5")
}
