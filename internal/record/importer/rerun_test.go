package importer_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
)

// transcript makes up a session, with the oddities of real ones.
func transcript(random *rand.Rand) string {
	text := prompt(1, "start")
	for n := 10; n < 200; n += 10 {
		id := fmt.Sprint("c", n)
		choices := []string{
			prompt(n, `cut \ud83d`),
			reply(n, id, 9) + reply(n+1, id, 9) + reply(n+2, id, 159),
			call(n, id) + failure(n+1, id),
			call(n+1, id) + failure(n, id),
			call(n, id),
			`{"type":"summary","summary":"again"}` + "\n",
			`{"type":"progress","data":` + strings.TrimSpace(prompt(n, "quoted")) + "}\n",
			strings.TrimSpace(prompt(n, "one")) + prompt(n+1, "two"),
			"\x00\x00\x00" + prompt(n, "after a crash"),
			prompt(n, "lost")[:40] + prompt(n+1, "after a cut"),
			inSession(`s","isSidechain":true,"agentId":"a`, prompt(n, "brief")),
		}
		text += choices[random.IntN(len(choices))]
	}
	return text
}

func TestAnyPrefixesAndThenTheWholeEqualTheWhole(t *testing.T) {
	t.Parallel()
	const everything = "SELECT seq, kind, session, id, valid_from, body FROM events"
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		text, dir := transcript(random), t.TempDir()
		once, growing := storetest.Open(t), storetest.Open(t)
		path := write(t, dir, "log.jsonl", text)
		first := run(t, once, path)
		wantCounts(t, runText(t, once, text), 0, first.Appended, first.DamagedLines)

		for cut := random.IntN(40); cut < len(text); cut += 1 + random.IntN(400) {
			// A cut just after a brace is the likeliest to pass for a whole record.
			if random.IntN(2) == 0 {
				cut += strings.IndexByte(text[cut:], '}') + 1
			}
			run(t, growing, write(t, dir, "log.jsonl", text[:cut]))
		}
		run(t, growing, write(t, dir, "log.jsonl", text))
		storetest.Want(t, growing, everything, storetest.Rows(t, once, everything))
		if t.Failed() {
			t.Fatalf("the seed is %d", seed)
		}
	}
}

func TestAHalfWrittenLineWaits(t *testing.T) {
	db, text := storetest.Open(t), prompt(1, "one")+prompt(2, "two")
	report := runText(t, db, text[:len(text)-9])
	if wantCounts(t, report, 2, 0, 0); len(report.Unfinished) != 1 || report.Unfinished[0].Line != 2 {
		t.Errorf("unfinished: %v", report.Unfinished)
	}
	wantCounts(t, runText(t, db, text), 1, 2, 0)
}

func TestTheLargestUsageCountsAcrossRuns(t *testing.T) {
	db, text := storetest.Open(t), ""
	for n, tokens := range []int{9, 9, 159} {
		text += reply(n+1, "m", tokens)
		runText(t, db, text)
		storetest.Want(t, db, "SELECT output_tokens FROM usage", fmt.Sprint(tokens))
	}
}

func TestAResultFindsACallThatComesInALaterRun(t *testing.T) {
	for _, second := range []int{4, 5, 6} {
		db, early := storetest.Open(t), failure(second, "c")
		early = strings.Replace(early, `"uuid":"u`, `"uuid":"early`, 1)
		runText(t, db, early)
		runText(t, db, early+call(5, "c"))
		storetest.Want(t, db, "SELECT tool, outcome, exit_code FROM tool_calls", "Bash|failed|2")
	}
}

func TestForks(t *testing.T) {
	t.Parallel()
	shared := prompt(1, "go") + call(2, "a") + failure(3, "a") + reply(4, "m", 7)
	parent, fork := shared+call(5, "b"), inSession("f", shared+call(6, "c"))
	const sessions = "SELECT session, parent, calls, failures FROM sessions ORDER BY session"

	t.Run("the older file of a folder is the parent", func(t *testing.T) {
		db, dir := storetest.Open(t), t.TempDir()
		write(t, dir, "a.jsonl", fork)
		storetest.Check(t, os.Chtimes(write(t, dir, "b.jsonl", parent), time.Time{}, time.Unix(9, 0)))
		wantCounts(t, run(t, db, dir), 10, 5, 0)
		wantCounts(t, run(t, db, dir), 0, 15, 0)
		storetest.Want(t, db, sessions, "f|s|1|0", "s|NULL|2|1")
		storetest.Want(t, db, "SELECT session, body.first_seq, body.last_seq FROM events WHERE kind = 'fork'", "f|2|6")
		storetest.Want(t, db, "SELECT sum(output_tokens) FROM usage", "7")
	})
	t.Run("what a fork does leaves its parent alone", func(t *testing.T) {
		db := storetest.Open(t)
		runText(t, db, parent)
		runText(t, db, fork[:len(fork)/2])
		runText(t, db, inSession("f", parent+failure(7, "b")))
		storetest.Want(t, db, "SELECT session, call_id, outcome FROM tool_calls ORDER BY seq", "s|a|failed", "s|b|running")
		storetest.Want(t, db, sessions, "f|s|0|0", "s|NULL|2|1")
	})
	t.Run("each call counts once in any order", func(t *testing.T) {
		db := storetest.Open(t)
		for _, text := range []string{prompt(1, "go"), fork, parent} {
			runText(t, db, text)
		}
		storetest.Want(t, db, "SELECT call_id, outcome FROM tool_calls ORDER BY call_id", "a|failed", "b|running", "c|running")
	})
	t.Run("a shared slash command is no fork", func(t *testing.T) {
		db, cleared := storetest.Open(t), prompt(1, "<command-name>/clear</command-name>")
		runText(t, db, cleared+call(2, "a"))
		runText(t, db, inSession("f", cleared+call(3, "b")))
		storetest.Want(t, db, sessions, "f|NULL|1|0", "s|NULL|1|0")
	})
	t.Run("one that spans batches is one event", func(t *testing.T) {
		var long strings.Builder
		for n := range 4200 {
			long.WriteString(prompt(n+1, "a"))
		}
		db := storetest.Open(t)
		runText(t, db, long.String())
		wantCounts(t, runText(t, db, inSession("f", long.String())), 2, 4200, 0)
		storetest.Want(t, db, "SELECT body.first_seq, body.last_seq FROM events WHERE kind = 'fork'", "2|4201")
	})
}
