package conversation_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/conversation"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

// store has a synthetic event for each line "SESSION KIND BODY", a second apart.
func store(t *testing.T, lines ...string) *ansdb.DB {
	var all strings.Builder
	for i, line := range lines {
		f := strings.SplitN(line, " ", 3)
		fmt.Fprintf(&all, `{"valid_from":%d,"agent":"finch","session":%q,"kind":%q,"body":%s}`+"\n", i+1, f[0], f[1], f[2])
	}
	return storetest.With(t, all.String())
}

func read(t *testing.T, db *ansdb.DB, q conversation.Question) *conversation.Page {
	t.Helper()
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	q.Zone = time.UTC
	page, err := conversation.Read(view, q)
	storetest.Check(t, err)
	return page
}

// outline writes each item's seq and kind, a call's outcome, its claims' verdicts, and ^ if it is inherited.
func outline(page *conversation.Page) string {
	var words []string
	for _, item := range page.Items {
		word := fmt.Sprint(item.Seq, ":", item.Kind)
		if item.Call != nil {
			word += ":" + item.Call.Outcome
		}
		for _, claim := range item.Claims {
			word += ":" + claim.Verdict
		}
		if item.Inherited {
			word += "^"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

var story = []string{
	`s observation {"text":"Go"}`,
	`s thinking {"text":"Hm"}`,
	`s tool.call {"call_id":"a","tool":"Bash","input":{"command":"pytest"}}`,
	`s tool.call {"call_id":"b","tool":"Task","input":{"description":"Look"}}`,
	`s/a observation {"text":"Look","role":"system"}`,
	`s tool.result {"call_id":"b","is_error":false,"input":{}}`,
	`s tool.result {"call_id":"a","exit_code":1,"output":"== 1 failed in 0.1s =="}`,
	`s message {"text":"All tests pass."}`,
	`s usage {"output_tokens":1}`,
	`s other {"type":"attachment"}`,
	`s other {"type":"rewind","dropped_from":"1970-01-01T00:00:08Z"}`,
	`s compaction {}`,
	`s system {"type":"summary","text":"It went."}`,
	`s tool.result {"call_id":"z","is_error":false}`,
	`f fork {"parent":"s","first_seq":3,"last_seq":8}`,
	`f observation {"text":"Again"}`,
}

func TestParts(t *testing.T) {
	db := store(t, story...)
	for _, c := range []struct {
		question conversation.Question
		want     string
	}{
		{conversation.Question{Session: "s"}, "1:prompt 2:thinking 3:call:failed 4:call:ok 5:subagent 8:reply:contradicted 11:rewind 12:compaction 13:summary 14:result:unknown"},
		{conversation.Question{Session: "s/a"}, "5:brief"},
		{conversation.Question{}, "3:call:failed^ 4:call:ok^ 8:reply:contradicted^ 15:fork 16:prompt"},
		{conversation.Question{Moment: streams.Moment{Seq: 4}}, "1:prompt 2:thinking 3:call:running 4:call:running"},
		{conversation.Question{Session: "s", Moment: streams.Moment{At: time.Unix(1, 0)}}, "1:prompt"},
		{conversation.Question{Session: "s", From: 5, Limit: 2}, "5:subagent 8:reply:contradicted"},
		{conversation.Question{Session: "s", Search: "FAILED in"}, "3:call:failed"},
		{conversation.Question{Session: "s", Search: "test"}, "3:call:failed 8:reply:contradicted"},
		{conversation.Question{Around: 7, Limit: 1}, "3:call:failed"},
		{conversation.Question{Around: 12, Limit: 3}, "11:rewind 12:compaction 13:summary"},
		{conversation.Question{Around: 3, Limit: 3}, "2:thinking 3:call:failed 4:call:ok"},
		{conversation.Question{Around: 8, Limit: 3}, "5:subagent 8:reply:contradicted 11:rewind"},
		{conversation.Question{Session: "s", Around: 5}, "5:brief"},
		{conversation.Question{Session: "f", Around: 8, Limit: 1}, "8:reply:contradicted^"},
	} {
		if got := outline(read(t, db, c.question)); got != c.want {
			t.Errorf("%+v:\ngot  %s\nwant %s", c.question, got, c.want)
		}
	}
}

func wantPagesToMakeTheWhole(t *testing.T, db *ansdb.DB, q conversation.Question, limit int) {
	t.Helper()
	whole, paged := read(t, db, q).Items, []conversation.Item{}
	q.Limit = limit
	for {
		page := read(t, db, q)
		paged = append(paged, page.Items...)
		if page.Next == nil {
			break
		}
		q.From = *page.Next
	}
	if !reflect.DeepEqual(paged, whole) {
		t.Errorf("%s: its %d items in pages differ from its %d at once", q.Session, len(paged), len(whole))
	}
}

func TestPagesMakeTheWhole(t *testing.T) {
	db := store(t, story...)
	for _, session := range []string{"s", "f"} {
		wantPagesToMakeTheWhole(t, db, conversation.Question{Session: session}, 1)
	}
}

func TestAResultThatComesLongAfterItsCallIsAnItem(t *testing.T) {
	lines := slices.Concat(
		[]string{`s tool.call {"call_id":"a","tool":"Bash","input":{"command":"make"}}`},
		slices.Repeat([]string{`s usage {}`}, 3000), []string{`s tool.result {"call_id":"a","exit_code":2}`})
	if got, want := outline(read(t, store(t, lines...), conversation.Question{})), "1:call:running 3002:result:failed"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnOverwriteIsNotShownAsAChange(t *testing.T) {
	db := store(t, `s session {"cwd":"C:\\w"}`,
		`s tool.result {"call_id":"a","tool":"Write","input":{"file_path":"C:\\w\\src\\a.py","content":"x\n"},"is_error":false,"output":"done"}`)
	want := []conversation.Edit{{Path: "src/a.py", Action: "edit", Diff: "@@ -0,0 +1 @@\n+x", Added: 1, Overwrites: true}}
	if got := read(t, db, conversation.Question{}).Items[0].Call.Edits; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRealSessionsAgreeWithTheTables(t *testing.T) {
	samples, db := storetest.Samples(t), storetest.Open(t)
	importtest.Paths(t, db, filepath.Join(samples, "claude-code", "claude-code-log-sample"))
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	list, err := sessions.List(view, sessions.Filter{Zone: time.UTC})
	if err != nil || len(list) == 0 {
		t.Fatalf("got %d sessions, and %v", len(list), err)
	}
	for _, s := range list {
		var calls, claims []string
		for _, item := range read(t, db, conversation.Question{Session: s.ID}).Items {
			if item.Kind == conversation.Call && !item.Inherited {
				calls = append(calls, fmt.Sprint(item.Seq, "|", item.Call.Outcome))
			}
			for _, claim := range item.Claims {
				claims = append(claims, fmt.Sprint(claim.Seq, "|", claim.Verdict))
			}
		}
		storetest.Want(t, db, "SELECT seq, outcome FROM tool_calls WHERE session = '"+s.Session+"' ORDER BY time, seq", calls...)
		storetest.Want(t, db, "SELECT seq, verdict FROM claims WHERE session = '"+s.Session+"'", claims...)
		wantPagesToMakeTheWhole(t, db, conversation.Question{Session: s.ID}, 40)
	}
}
