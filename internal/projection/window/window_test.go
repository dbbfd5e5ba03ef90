package window_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/window"
	"github.com/ansdb/ansdb/internal/storetest"
)

// session stores events, each a kind and a body. The nth has the seq n, and happens at second n.
func session(t *testing.T, events ...string) *ansdb.DB {
	var lines strings.Builder
	for i, event := range events {
		kind, body, _ := strings.Cut(event, " ")
		fmt.Fprintf(&lines, `{"kind":%q,"agent":"finch","session":"s","valid_from":%d,"body":%s}`+"\n", kind, i+1, body)
	}
	return storetest.With(t, lines.String())
}

func prompt(text string) string  { return fmt.Sprintf(`observation {"text":%q}`, text) }
func summary(text string) string { return fmt.Sprintf(`system {"type":"summary","text":%q}`, text) }

func rewind(to int) string {
	return fmt.Sprintf(`other {"type":"rewind","dropped_from":"1970-01-01T00:00:%02dZ"}`, to)
}

func shell(command, output string, exit int) string {
	return fmt.Sprintf(`tool.result {"call_id":"c","tool":"shell","input":{"command":%q},"output":%q,"exit_code":%d}`, command, output, exit)
}

const (
	compaction = `compaction {}`
	reply      = `message {"text":"Done."}`
	opening    = "This session is being continued from a previous conversation. "
)

var (
	billing = prompt("Never touch billing.")
	rename  = prompt("Rename the cart module.")
	read    = shell("cat /p/a.py", "x\n", 0)
	failure = shell("pytest", "=== 1 failed in 0.1s ===", 1)
)

func TestWhatIsDroppedAndLost(t *testing.T) {
	for _, c := range []struct {
		name   string
		events []string
		// dropped has "SEQ>CUT" for each dropped row, and lost the seq of each thing lost.
		dropped, lost string
	}{
		{"no cut", []string{billing, read}, "", "null"},
		{"prohibitions first", []string{billing, rename, read, failure, compaction, summary("Busy.")}, "1>5 2>5 3>5 4>5", "said 1 said 2 read 3 failed 4"},
		{"in the summary", []string{rename, failure, compaction, summary("Renaming the cart. A test fails.")}, "1>3 2>3", ""},
		{"done again", []string{billing, read, failure, compaction, summary("Busy."), billing, read, failure}, "1>4 2>4 3>4", ""},
		{"mended before", []string{failure, shell("pytest", "=== 1 passed in 0.1s ===", 0), compaction, summary("Busy.")}, "1>3 2>3", ""},
		{"no summary", []string{billing, read, failure, compaction}, "1>4 2>4 3>4", "uncompared read 2"},
		{"an earlier summary", []string{billing, compaction, summary("Busy."), compaction}, "1>2 3>4", "uncompared"},
		{"lost the second time", []string{billing, compaction, summary("Never touch billing."), reply, compaction, summary("Busy.")}, "1>2 3>5 4>5", "said 1"},
		{"kept from a time", []string{billing, rename, read, `compaction {"kept_from":"1970-01-01T00:00:02Z"}`, summary("Busy.")}, "1>4", "said 1"},
		{"kept by its text", []string{billing, rename, `compaction {"kept":["Never touch billing."]}`, summary("Busy.")}, "2>3", "said 2"},
		{"the hook's summary", []string{billing, rename, `compaction {"summary":"Rename the cart."}`}, "1>3 2>3", "said 1"},
		{"an unmarked summary that came first", []string{billing, rename, `system {"text":"` + opening + `Rename the cart."}`, compaction}, "1>4 2>4", "said 1"},
		{"a rewind", []string{billing, rename, read, failure, rewind(2)}, "2>5 3>5 4>5", "said 2 read 3 failed 4"},
		{"a rewind of a second read", []string{read, rename, read, rewind(2)}, "2>4 3>4", "said 2"},
		{"a rewind before a compaction", []string{billing, rewind(1), compaction, summary("Busy.")}, "1>2", ""},
		{"a rewind past a compaction", []string{billing, read, rename, compaction, summary("Busy."), rewind(3)}, "3>6 5>6", "said 3"},
		{"a rewind from no known time", []string{billing, `other {"type":"rewind"}`}, "", "null"},
	} {
		t.Run(c.name, func(t *testing.T) {
			db := session(t, c.events...)
			rows := storetest.Rows(t, db, "SELECT seq || '>' || dropped_by FROM context WHERE dropped_by IS NOT NULL")
			if got := strings.Join(strings.Fields(rows), " "); got != c.dropped {
				t.Errorf("dropped %q, want %q", got, c.dropped)
			}
			if got := lost(t, db, ansdb.Question{}); got != c.lost {
				t.Errorf("lost %q, want %q", got, c.lost)
			}
		})
	}
}

func lost(t *testing.T, db *ansdb.DB, q ansdb.Question) string {
	k, err := db.Knew(t.Context(), q)
	storetest.Check(t, err)
	if k.Lost == nil {
		return "null"
	}
	var parts []string
	if !k.Lost.Compared {
		parts = append(parts, "uncompared")
	}
	for _, i := range k.Lost.Instructions {
		parts = append(parts, fmt.Sprint("said ", i.Seq))
	}
	for _, f := range k.Lost.Files {
		parts = append(parts, fmt.Sprint("read ", f.Seq))
	}
	for _, f := range k.Lost.Failures {
		parts = append(parts, fmt.Sprint("failed ", f.Seq))
	}
	return strings.Join(parts, " ")
}

func TestASummaryCountsFromItsCompaction(t *testing.T) {
	db := session(t, billing, rename, compaction, summary("Rename the cart."))
	for seq, want := range map[uint64]string{2: "null", 3: "said 1", 4: "said 1"} {
		if got := lost(t, db, ansdb.Question{AtSeq: seq}); got != want {
			t.Errorf("at %d: lost %q, want %q", seq, got, want)
		}
	}
	storetest.Want(t, db, "SELECT seq, coalesce(dropped_by, 0) FROM context FOR VALID_TIME AS OF 2", "1|0", "2|0")
}

func TestAFirstRuleOutlastsManyPrompts(t *testing.T) {
	events := []string{billing}
	for range 1200 {
		events = append(events, prompt("yes"))
	}
	if got := lost(t, session(t, append(events, compaction, summary("Busy."))...), ansdb.Question{}); got != "said 1" {
		t.Errorf("lost %q", got)
	}
}

func TestALongSessionIsReadFromItsLastCuts(t *testing.T) {
	events := []string{billing}
	for range 40 {
		events = append(events, rename, read, `compaction {"kept":["Never touch billing."]}`, summary("Busy."))
	}
	view, err := session(t, events...).View(t.Context())
	storetest.Check(t, err)
	w, err := window.Read(view, window.Question{Limit: 1})
	storetest.Check(t, err)
	if w.Items != 2 || w.Largest[0].Seq != 1 || len(w.Cuts) != 20 || !w.MoreCuts {
		t.Fatalf("got %+v", w)
	}
	for _, c := range w.Cuts {
		if c.Dropped.Items != 3 {
			t.Errorf("seq %d dropped %d items, want 3", c.Seq, c.Dropped.Items)
		}
	}
}

func TestRows(t *testing.T) {
	db := session(t, prompt("Two\nlines"), `thinking {"text":"Hmm."}`,
		`tool.call {"call_id":"c","tool":"Read","input":{"file_path":"/p/a"}}`, `tool.result {"call_id":"c","output":"12345678"}`, `usage {"input_tokens":9}`)
	storetest.Want(t, db, "SELECT seq, kind, label, tokens FROM context", "1|observation|Two lines|3", "2|thinking|Hmm.|1", "4|tool.result|Read /p/a|7")

	storetest.Append(t, db, `{"kind":"fork","agent":"finch","session":"child","valid_from":9,"body":{"parent":"s","first_seq":1,"last_seq":2}}
{"kind":"compaction","agent":"finch","session":"child","valid_from":10,"body":{}}`)
	storetest.Want(t, db, "SELECT session, coalesce(dropped_by, 0) FROM context WHERE seq = 1", "s|0", "child|7")
}
