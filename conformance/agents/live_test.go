package agents

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/conformance/agents/scripted"
)

const (
	lastPrompt = "Is anything left to do?"
	lastReply  = "Nothing is left."
)

func TestAgentsAreSetUpRecordedAndSentBack(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a agent) {
		a.program = append(a.program, a.trustsHooks...)
		s, db := start(t, a, projectFiles), newStore("live")
		db.ansdb(t, "setup", "--yes", "--gate")

		// Only the gate gives the model the turns after its false claim.
		const turnsBeforeGate = 5
		s.prompt(t, firstPrompt,
			a.read(source), a.run(runTests), a.edit(source, wrongLine, halfLine), a.run(runTestsTail), scripted.Turn{Text: falseClaim},
			a.edit(source, halfLine, rightLine), a.run(runTests), a.run(commit), scripted.Turn{Text: trueClaim},
		)
		s.prompt(t, lastPrompt, scripted.Turn{Text: lastReply})

		var outputTokens int
		for i, exchange := range s.model.Exchanges() {
			outputTokens += exchange.Tokens.Output
			if isTold := strings.Contains(exchange.Request, "is contradicted"); isTold != (i >= turnsBeforeGate) {
				t.Errorf("whether request %d has the gate's reason is %v", i+1, isTold)
			}
		}
		// Nobody runs import: the tokens can come only from the owner's reading of the log.
		db.await(t, "SELECT sum(output_tokens) FROM usage", fmt.Sprint(outputTokens))

		db.want(t, "SELECT agent, calls, failures FROM sessions", a.name+" | 7 | 2")
		db.want(t, "SELECT role, text FROM messages WHERE role != 'system' ORDER BY time, seq",
			"user | "+firstPrompt, "agent | "+falseClaim, "agent | "+trueClaim, "user | "+lastPrompt, "agent | "+lastReply)
		db.want(t, "SELECT verdict FROM claims ORDER BY time, seq", "contradicted", "supported")
		db.want(t, "SELECT body.reflexes[0] FROM events WHERE kind = 'reflex'", "gate")
		db.want(t, "SELECT count(*) FROM events WHERE kind = 'tool.result' AND body.source = 'hook'", "7")
		db.ansdb(t, "doctor")
		db.ansdb(t, "verify", "--deep")
	})
}

// await waits for a query to give one value.
func (s store) await(t *testing.T, query, value string) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if strings.HasSuffix(s.ansdb(t, "query", "--format=csv", query), "\n"+value+"\n") {
			return
		}
	}
	s.want(t, query, value)
}
