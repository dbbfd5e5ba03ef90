package projection_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/query"
)

// story makes one agent's events, which between them reach every part of the folds.
type story struct {
	*rand.Rand
	// shared is the kinds of event that may have no session.
	shared  []string
	entries []ansdb.Entry
}

func (s *story) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

// add makes an event, perhaps as the hook saw it, or twice.
func (s *story) add(session, kind, format string, args ...any) {
	n := len(s.entries)
	e := ansdb.Entry{Kind: kind, Agent: "finch", Session: session, ValidFrom: time.Unix(int64(n/2*400), 0), Body: fmt.Appendf(nil, format, args...)}
	if slices.Contains(s.shared, kind) && s.IntN(3) == 0 {
		e.Session = ""
	}
	source := s.IntN(4)
	if session != "live" || source != 0 {
		s.entries = append(s.entries, e)
	}
	if session == "live" && source < 3 {
		e.ID, e.ValidFrom = fmt.Sprint("hook:", n), e.ValidFrom.Add(time.Second)
		s.entries = append(s.entries, e)
	}
}

// episode makes a run of events that chance would hardly put together.
func (s *story) episode(session string) {
	call := func(tool, input, outcome, output string) {
		id := len(s.entries)
		s.add(session, "tool.call", `{"call_id":"c%d","tool":%q,"input":%s}`, id, tool, input)
		s.add(session, "tool.result", `{"call_id":"c%d","outcome":%q,"output":%q}`, id, outcome, output)
	}
	run := func(command, outcome, output string) {
		call("Bash", fmt.Sprintf(`{"command":%q}`, command), outcome, output)
	}
	topic := s.pick("loop", "edit-loop", "tests", "cd", "wait", "end")
	if topic == "end" {
		s.add(session, "other", `{"ends_session":true}`)
		return
	}
	for i := range 4 {
		switch topic {
		case "loop":
			run("git status", "ok", "clean")
		case "edit-loop":
			call("Edit", fmt.Sprintf(`{"file_path":"e","old_string":"%d","new_string":"%d"}`, i%2, 1-i%2), "ok", "")
		case "tests":
			file := s.pick("t/a.py", "t/b.py")
			run("pytest "+file+s.pick("", " | tail"), "failed", "FAILED "+file+"::test_"+s.pick("up", "down")+" - KeyError: "+s.pick("name", "size")+"\n1 failed, 2 passed in 1s")
		case "cd":
			run(s.pick("cd web", "cd .."), "ok", "")
			run(fmt.Sprint("cat f", i), "failed", "cat: f: No such file or directory")
		default:
			run("sleep 5", "ok", "")
			run("curl x", "failed", "Connection refused")
		}
	}
}

func (s *story) step() {
	session := s.pick("main", "main", "live", "fork")
	switch n := s.IntN(28); {
	case n >= 24:
		s.episode(session)
	case n < 15:
		id, input := len(s.entries), s.pick(`"Bash","input":{"command":"pytest"}`, `"Bash","input":{"command":"pytest"}`, `"Bash","input":{"command":"./ship"}`,
			`"Edit","input":{"file_path":"a"}`, `"Read","input":{"file_path":"b"}`)
		if s.add(session, "tool.call", `{"call_id":"c%d","tool":%s}`, id, input); n > 0 {
			s.add(session, "tool.result", `{"call_id":"c%d",%s,"output":%q}`, id, s.pick(`"outcome":"ok"`, `"outcome":"failed"`, `"exit_code":1`, `"outcome":"rejected"`),
				s.pick("Error: boom", "Error: boom", "Connection refused"))
		}
	case n < 17:
		s.add(session, "usage", `{"input_tokens":%d}`, s.IntN(210_000))
	case n < 19:
		s.add(session, s.pick("observation", "message"), `{"text":%q}`, s.pick("go on", "All tests pass."))
	case n < 21:
		s.add(session, "signal", `{"name":%q,"level":%q,"value":0.%d}`, s.pick("gpu", "ambiguity"), s.pick("ok", "ok", "warn", "critical"), s.IntN(10))
	case n < 22:
		s.add("", "signal", `{"name":"disk","level":%q}`, s.pick("ok", "warn"))
	case n < 23:
		s.add(session, s.pick("compaction", "wake", "pain.close"), `{"lesion":"%s"}`, physiology.Action{Sort: "check", Name: "pytest"}.ID())
	default:
		s.add("", "config", `{"key":%q,"value":%d}`, s.pick("ans.pain.ache_depth", "ans.pain.fade_results", "ans.fatigue.results"), 1+s.IntN(5))
	}
}

// arrival returns the events in batches, most of them a little out of order and some far.
func (s *story) arrival() (batches [][]ansdb.Entry) {
	for i := range s.entries {
		if j := i - s.IntN([]int{1, 1, 1, 1, 1, 1, 5, 5, len(s.entries)}[s.IntN(9)]); j >= 0 {
			s.entries[i], s.entries[j] = s.entries[j], s.entries[i]
		}
	}
	fork := ansdb.Entry{Kind: "fork", Agent: "finch", Session: "fork", ValidFrom: time.Unix(9000, 0), Body: []byte(`{"parent":"main","first_seq":1,"last_seq":60}`)}
	for rest := slices.Insert(s.entries, 100, fork); len(rest) > 0; {
		n := min(1+s.IntN(20), len(rest))
		batches, rest = append(batches, rest[:n]), rest[n:]
	}
	return batches
}

func open(t *testing.T, trail index.Indexer[*ledger.Event]) *ledger.Ledger {
	indexers := slices.DeleteFunc(projection.Indexers(), func(ix index.Indexer[*ledger.Event]) bool { return ix.Name == trail.Name })
	l, err := ledger.Open(t.Context(), t.TempDir(), ledger.Options{Indexers: append(indexers, trail)})
	storetest.Check(t, err)
	t.Cleanup(func() { storetest.Check(t, l.Close()) })
	return l
}

func answer(t *testing.T, l *ledger.Ledger, statement string) string {
	t.Helper()
	view, err := l.View(t.Context())
	storetest.Check(t, err)
	result, err := query.Run(t.Context(), view, statement)
	storetest.Check(t, err)
	var rows []string
	for row, err := range result.Rows() {
		storetest.Check(t, err)
		text, err := json.Marshal(row)
		storetest.Check(t, err)
		rows = append(rows, string(text))
	}
	return strings.Join(rows, "\n")
}

func TestSnapshotsReplayAndAPlainFoldAgree(t *testing.T) {
	for seed, shared := range [][]string{nil, {"wake"}, {"signal", "pain.close"}, {"observation", "tool.call", "tool.result"}} {
		s := &story{Rand: rand.New(rand.NewPCG(uint64(seed), 4)), shared: shared}
		for len(s.entries) < 500 {
			s.step()
		}
		often, never := open(t, trail.Indexer(5, projection.Folds...)), open(t, trail.Indexer(trail.SnapshotEvery))
		var statements []string
		for i, batch := range s.arrival() {
			for j := range batch {
				batch[j].RecordTime = time.Unix(int64(i*2000), 0)
			}
			result, err := often.Append(t.Context(), batch, ledger.Backfill())
			storetest.Check(t, err)
			_, err = never.Append(t.Context(), batch, ledger.Backfill())
			storetest.Check(t, err)
			if result.Head.Seq < 50 {
				continue
			}
			valid, seq := s.IntN(110_000), result.Head.Seq-s.Uint64N(2)*s.Uint64N(result.Head.Seq)
			table := s.pick("pain", "lesions", "fatigue", "claims")
			statements = append(statements,
				fmt.Sprintf("SELECT * FROM %s FOR VALID_TIME AS OF %d AS OF SEQ %d", table, valid, seq),
				fmt.Sprintf("SELECT * FROM %s FOR VALID_TIME FROM %d TO %d AS OF SEQ %d", table, valid, valid+9000, seq),
				fmt.Sprintf("KNEW finch SESSION '%s' AT %d %s", s.pick("main", "live", "fork"), valid, s.pick("", "AS RECORDED")))
			for _, statement := range statements[len(statements)-3:] {
				if got, want := answer(t, often, statement), answer(t, never, statement); got != want {
					t.Fatalf("seed %d: %s\nwith snapshots:\n%s\nwithout:\n%s", seed, statement, got, want)
				}
			}
		}
		for _, reached := range []string{"sort = 'loop'", "sort = 'edit-loop'", "CAST(tests AS text) LIKE '%::%'"} {
			if shared == nil && answer(t, often, "SELECT 1 FROM lesions FOR VALID_TIME ALL WHERE "+reached) == "" {
				t.Errorf("the story has no lesion where %s", reached)
			}
		}
		_, err := often.Verify(t.Context(), ledger.Deep())
		storetest.Check(t, err)
		_, err = often.Replay(t.Context(), ledger.ReplayOptions{})
		storetest.Check(t, err)
		for _, statement := range statements {
			if got, want := answer(t, often, statement), answer(t, never, statement); got != want {
				t.Fatalf("seed %d, after a replay: %s\nwith snapshots:\n%s\nwithout:\n%s", seed, statement, got, want)
			}
		}
		// A history is the states that each of its moments would give.
		for _, row := range strings.Split(answer(t, often, "SELECT unixepoch(time), session, severity, evidence FROM pain FOR VALID_TIME ALL WHERE session = 'main'"), "\n") {
			at, _, _ := strings.Cut(row[1:], ",")
			if got := answer(t, never, "SELECT unixepoch(time), session, severity, evidence FROM pain FOR VALID_TIME AS OF "+at+" WHERE session = 'main'"); got != row {
				t.Fatalf("seed %d: the history has %s, but the state then is %s", seed, row, got)
			}
		}
	}
}

func TestAReadCostsTheSameHoweverLongTheHistory(t *testing.T) {
	db := storetest.Open(t)
	var events strings.Builder
	event := func(second int, session, kind, body string) {
		fmt.Fprintf(&events, `{"kind":%q,"agent":"finch","session":%q,"valid_from":%d,"body":%s}`+"\n", kind, session, second, body)
	}
	flush := func() {
		storetest.Append(t, db, events.String())
		events.Reset()
	}
	wantFlat := func(clause string) {
		t.Helper()
		var read, kept int
		plan := storetest.Rows(t, db, "EXPLAIN ANALYZE SELECT * FROM pain "+clause+" WHERE session = 's'")
		if _, err := fmt.Sscanf(plan[strings.LastIndex(plan, "read"):], "read %d, kept %d", &read, &kept); err != nil || kept != 1 || read > 2*trail.SnapshotEvery {
			t.Errorf("%s: %s", clause, plan)
		}
	}
	for second := range 3000 {
		event(second, "s", "tool.result", fmt.Sprintf(`{"call_id":"c","tool":"Read","input":{"offset":%d},"outcome":"ok"}`, second))
		event(second, "", "signal", `{"name":"gpu","level":"ok"}`)
	}
	flush()
	wantFlat("")
	wantFlat("FOR VALID_TIME AS OF 2000")
	event(5, "s", "tool.result", `{"call_id":"c","tool":"Bash","input":{"command":"pytest"},"outcome":"failed"}`)
	flush()
	wantFlat("")
	wantFlat("AS OF SEQ 6000")
	storetest.Want(t, db, "SELECT severity, (SELECT severity FROM pain AS OF SEQ 6000) FROM pain", "watch|clear")
}
