package query_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query"
)

// happened writes an event of the agent finch, at that second after 1970.
func happened(second int, session, kind, body string) string {
	return fmt.Sprintf(`{"kind":%q,"agent":"finch","session":%q,"valid_from":%d,"body":%s}`+"\n", kind, session, second, body)
}

// ran writes a call and, a second later, its result.
func ran(second int, session, tool, input, outcome, output string) string {
	return happened(second, session, "tool.call", fmt.Sprintf(`{"call_id":"c%d","tool":%q,"input":%s}`, second, tool, input)) +
		happened(second+1, session, "tool.result", fmt.Sprintf(`{"call_id":"c%d","outcome":%q,"output":%q}`, second, outcome, output))
}

func TestResultsPairWithTheOldestUnansweredCall(t *testing.T) {
	db := storetest.With(t, happened(1, "s", "tool.call", `{"call_id":"x","tool":"A"}`)+
		happened(2, "s", "tool.call", `{"call_id":"x","tool":"B"}`)+
		happened(3, "other", "tool.result", `{"call_id":"x","outcome":"ok"}`)+
		happened(4, "s", "tool.result", `{"call_id":"x","outcome":"failed"}`)+
		happened(5, "s", "tool.result", `{"call_id":"lone","outcome":"ok"}`)+
		happened(6, "s", "tool.result", `{"call_id":"own","tool":"Bash","input":{"command":"pytest"},"exit_code":1}`))
	storetest.Want(t, db, "SELECT tool, outcome, duration_ms, runner FROM tool_calls ORDER BY seq",
		"A|failed|3000|NULL", "B|running|NULL|NULL", "Bash|failed|0|pytest")
	storetest.Want(t, db, "SELECT tool, outcome FROM tool_calls FOR VALID_TIME AS OF 3 ORDER BY seq", "A|running", "B|running")
	storetest.Want(t, db, "SELECT tool, outcome FROM tool_calls AS OF SEQ 3 ORDER BY seq", "A|running", "B|running")
	// A condition on time picks rows, and leaves their results alone.
	storetest.Want(t, db, "SELECT tool, outcome FROM tool_calls WHERE time < 2", "A|failed")
}

func TestACallThatIsNeverAnsweredHoldsNothingBack(t *testing.T) {
	var events strings.Builder
	events.WriteString(happened(1, "s", "tool.call", `{"call_id":"slow","tool":"Slow"}`))
	for i := range 4200 {
		events.WriteString(ran(10+2*i, "s", "Read", "{}", "ok", ""))
	}
	events.WriteString(happened(9000, "s", "tool.result", `{"call_id":"slow","outcome":"failed"}`))
	storetest.Want(t, storetest.With(t, events.String()), "SELECT tool, outcome, count(*) FROM tool_calls GROUP BY 1, 2 ORDER BY 1", "Read|ok|4200", "Slow|failed|1")
}

func TestTheFullestUsageOfAResponseCounts(t *testing.T) {
	usage := func(second int, session, response string, output int) string {
		return happened(second, session, "usage", fmt.Sprintf(`{"response_id":%q,"output_tokens":%d}`, response, output))
	}
	db := storetest.With(t, usage(1, "s", "r", 9)+usage(2, "s", "r", 9)+usage(3, "s", "r", 159)+usage(4, "fork", "r", 159)+usage(5, "s", "", 1)+usage(6, "s", "", 1))
	storetest.Want(t, db, "SELECT seq, output_tokens FROM usage ORDER BY seq", "3|159", "5|1", "6|1")
	storetest.Want(t, db, "SELECT seq, output_tokens FROM usage AS OF SEQ 2", "1|9")
	storetest.Want(t, db, "SELECT seq, output_tokens FROM usage FOR VALID_TIME AS OF 2", "1|9")

	// Enough responses to be read in one scan rather than one by one.
	var many strings.Builder
	for i := range 700 {
		many.WriteString(usage(10+i, "s", fmt.Sprint("m", i), 1) + usage(10+i, "s", fmt.Sprint("m", i), 2))
	}
	storetest.Append(t, db, many.String())
	storetest.Want(t, db, "SELECT count(*), sum(output_tokens) FROM usage WHERE time >= 10", "700|1400")
}

func TestSessions(t *testing.T) {
	db := storetest.With(t, happened(10, "s", "session", `{"cwd":"/app"}`)+
		ran(20, "s", "Bash", `{"command":"make"}`, "failed", "")+ran(30, "s", "Bash", `{"command":"rm x"}`, "rejected", "")+
		happened(35, "s/sub", "session", `{"parent":"s"}`)+
		happened(40, "f", "fork", `{"parent":"s"}`)+ran(41, "f", "Read", "{}", "ok", "")+
		happened(50, "", "observation", `{"text":"to the agent as a whole"}`))
	storetest.Want(t, db, "SELECT session, parent, cwd, unixepoch(started), unixepoch(ended), calls, failures FROM sessions ORDER BY started",
		"s|NULL|/app|10|31|2|1", "s/sub|s|NULL|35|35|0|0", "f|s|NULL|40|42|1|0")
	storetest.Want(t, db, "SELECT session, calls, failures FROM sessions FOR VALID_TIME AS OF 20", "s|1|0")
	storetest.Want(t, db, "SELECT unixepoch(time), calls, failures FROM sessions FOR VALID_TIME FROM 15 TO 31 ORDER BY time",
		"10|0|0", "20|1|0", "21|1|1", "30|2|1")
	// A fork's rows are its own, so that totals count each call once.
	storetest.Want(t, db, "SELECT session, count(*) FROM tool_calls GROUP BY 1 ORDER BY 1", "f|1", "s|2")
}

func TestArrivalOrderChangesNoFold(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 5))
	var events []string
	for second := range 120 {
		session, id := fmt.Sprint("s", random.IntN(3)), random.IntN(4)
		events = append(events, [...]string{
			happened(second, session, "tool.call", fmt.Sprintf(`{"call_id":"c%d","tool":"T%d"}`, id, second)),
			happened(second, session, "tool.result", fmt.Sprintf(`{"call_id":"c%d","outcome":%q}`, id, [...]string{"ok", "failed"}[random.IntN(2)])),
			happened(second, session, "usage", fmt.Sprintf(`{"response_id":"r%d","output_tokens":%d}`, id, random.IntN(4))),
			happened(second, session, "message", fmt.Sprintf(`{"text":"m%d"}`, second)),
		}[random.IntN(4)])
	}
	inOrder, shuffled := storetest.With(t, strings.Join(events, "")), storetest.Open(t)
	random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	for i := 0; i < len(events); i += 12 {
		storetest.Append(t, shuffled, strings.Join(events[i:i+12], ""))
	}
	for _, from := range []string{"tool, outcome, duration_ms FROM tool_calls", "output_tokens FROM usage", "text FROM messages", "started, calls, failures FROM sessions"} {
		for _, at := range []int{30, 77, 200} {
			statement := fmt.Sprintf("SELECT time, session, %s FOR VALID_TIME AS OF %d ORDER BY 1, 2", from, at)
			want := storetest.Rows(t, inOrder, statement)
			if want == "" {
				t.Errorf("%s has no rows to compare", statement)
			}
			storetest.Want(t, shuffled, statement, want)
		}
	}
}

// The ledger knows no kinds and restore checks only the chain, so any body can be stored.
func TestNoStoredBodyBreaksATable(t *testing.T) {
	l, err := ledger.Open(t.Context(), t.TempDir(), ledger.Options{Indexers: projection.Indexers()})
	storetest.Check(t, err)
	defer func() { storetest.Check(t, l.Close()) }()
	var entries []ledger.Entry
	for _, kind := range strings.Fields("observation message system tool.call tool.result usage session fork compaction fact.retract fact narrative influence cog_state turn memory signal config stage wake pain.close heartbeat tasks alert witness.move witness.moved witness.trust witness.rule grade") {
		for _, odd := range []string{`null`, `7`, `-1e999`, `""`, `"\ud83d"`, `[[]]`, `{}`, `true`, `"s"`} {
			members := ""
			for _, key := range strings.Fields("text role call_id tool input outcome exit_code output response_id model output_tokens parent first_seq last_seq " +
				"skill grade score findings path sha256 quarantine move done removes set gone groomed task mark cwd trigger source predicate value confidence tags supersedes reason name level key lesion context_window mode reflexes prompt view_seq view_time attempt") {
				members += fmt.Sprintf(",%q:%s", key, odd)
			}
			for _, body := range []string{odd, "{" + members[1:] + "}"} {
				entries = append(entries, ledger.Entry{Kind: kind, Agent: "finch", Session: "s", Body: []byte(body)})
			}
		}
	}
	entries = append(entries, ledger.Entry{Kind: "message", Agent: "finch", Session: "s", Body: []byte(`{"text":"All tests pass."}`)})
	entries = append(entries, ledger.Entry{Kind: "tool.result", Agent: "finch", Session: "s", Body: []byte(`{"call_id":"r","tool":"Bash","input":{"command":"pytest"},"output":"1 failed in 1s"}`)})
	entries = append(entries, ledger.Entry{Kind: "tool.result", Agent: "finch", Session: "s", Body: []byte(`{"call_id":"t","tool":"Bash","input":{"command":"pytest"},"output":"1 passed in 1s"}`)})
	entries = append(entries, ledger.Entry{Kind: "tool.result", Agent: "finch", Session: "s", Body: []byte(`{"call_id":"f","tool":"Bash","input":{"command":"cat a; rm b"},"output":"x","file":7}`)})
	entries = append(entries, ledger.Entry{Kind: "signal", Agent: "finch", Body: []byte(`{"name":"x","level":"warn","detail":[],"value":"NaN"}`)})
	entries = append(entries, ledger.Entry{Kind: "tasks", Agent: "finch", Body: []byte(`{"set":[{"id":1,"title":7,"state":"WAIT","due":"soon"},{"id":-1},null],"gone":["x",2]}`)})
	_, err = l.Append(t.Context(), entries)
	storetest.Check(t, err)
	view, err := l.View(t.Context())
	storetest.Check(t, err)
	statements := []string{"KNEW", "SELECT * FROM search('pytest')"}
	for _, table := range query.Tables() {
		statements = append(statements, "SELECT * FROM "+table.Name+" FOR VALID_TIME ALL")
	}
	for _, statement := range statements {
		result, err := query.Run(t.Context(), view, statement)
		storetest.Check(t, err)
		rows := 0
		for _, err := range result.Rows() {
			storetest.Check(t, err)
			rows++
		}
		if rows == 0 {
			t.Errorf("%s has no rows", statement)
		}
	}
}
