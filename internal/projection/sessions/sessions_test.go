package sessions_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/storetest"
)

// events makes a synthetic event of each line "SECOND SESSION KIND BODY".
func events(lines ...string) string {
	var all strings.Builder
	for _, line := range lines {
		f := strings.SplitN(line, " ", 4)
		fmt.Fprintf(&all, `{"valid_from":%s,"agent":"finch","session":%q,"kind":%q,"body":%s}`+"\n", f[0], f[1], f[2], f[3])
	}
	return all.String()
}

const (
	failing = `tool.result {"call_id":"c","tool":"Bash","input":{"command":"pytest"},"exit_code":1,"output":"== 1 failed in 0.1s =="}`
	passing = `tool.result {"call_id":"c","tool":"Bash","input":{"command":"pytest"},"exit_code":0,"output":"== 1 passed in 0.1s =="}`
	claim   = `message {"text":"All tests pass."}`
)

func list(t *testing.T, db *ansdb.DB, f sessions.Filter) []sessions.Summary {
	t.Helper()
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	f.Zone = time.UTC
	all, err := sessions.List(view, f)
	storetest.Check(t, err)
	return all
}

func ids(all []sessions.Summary) string {
	var names []string
	for _, s := range all {
		names = append(names, s.ID)
	}
	return strings.Join(names, " ")
}

func TestTheColumnsFollowTheSession(t *testing.T) {
	db := storetest.With(t, events(
		`1 s session {"cwd":"/w/shop","git_branch":"main"}`, `2 s observation {"text":"/model"}`, `3 s observation {"text":"<task>\n# Fix\nthe cart"}`,
		`4 s usage {"response_id":"r","model":"small","input_tokens":7,"output_tokens":1}`,
		`4 s usage {"response_id":"r","model":"small","input_tokens":7,"output_tokens":5}`,
		`6 s session {"title":"Cart totals","git_branch":"fix"}`, `7 s usage {"model":"large","cache_read_tokens":3,"cache_write_tokens":2,"output_tokens":10}`,
	))
	const columns = "SELECT title, project, branch, model, prompts, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens FROM sessions"
	storetest.Want(t, db, columns+" FOR VALID_TIME ALL",
		"NULL|shop|main|NULL|0|NULL|NULL|NULL|NULL", "/model|shop|main|NULL|1|NULL|NULL|NULL|NULL", "Fix the cart|shop|main|NULL|2|NULL|NULL|NULL|NULL",
		"Fix the cart|shop|main|small|2|7|0|0|5", "Cart totals|shop|fix|small|2|7|0|0|5", "Cart totals|shop|fix|large|2|7|3|2|15")
}

func TestFilters(t *testing.T) {
	db := storetest.With(t, events(
		`1 cart session {"cwd":"/w/shop","git_branch":"main"}`, `2 cart observation {"text":"Fix the cart"}`, `3 cart observation {"text":"Now the tax"}`,
		`50 cart/sub tool.result {"call_id":"c","tool":"Read","input":{"file_path":"/w/shop/src/a.py"},"is_error":false,"output":"x"}`,
		`10 docs session {"cwd":"/w/shopping","git_branch":"main"}`, `11 docs observation {"text":"Fix the docs"}`, `12 docs session {"git_branch":"fix","title":"Manual"}`,
		`13 docs tool.result {"call_id":"c","tool":"Read","input":{"file_path":"/w/shop/src/a.py"},"is_error":true,"output":"no such file"}`,
		`99 docs other {"type":"bears the time of its file"}`,
		`20 lost/sub `+failing, `30 blank session {}`, `40 copy fork {"parent":"cart","first_seq":1,"last_seq":3}`, `41 copy message {"text":"On it."}`,
	))
	for _, c := range []struct {
		filter sessions.Filter
		want   string
	}{
		{sessions.Filter{}, "cart copy lost/sub docs"},
		{sessions.Filter{Limit: 2}, "cart copy"},
		{sessions.Filter{Since: time.Unix(20, 0)}, "cart copy lost/sub"},
		{sessions.Filter{Project: "SHOP"}, "cart"},
		{sessions.Filter{Project: "/w/shop"}, "cart"},
		{sessions.Filter{Project: "/w/"}, "cart docs"},
		{sessions.Filter{Branch: "main"}, "cart"},
		{sessions.Filter{Words: "CART fix"}, "cart copy"},
		{sessions.Filter{Words: "manual"}, "docs"},
		{sessions.Filter{Words: "tax"}, ""},
		{sessions.Filter{File: "src/a.py"}, "cart"},
		{sessions.Filter{File: "lib/a.py"}, ""},
		{sessions.Filter{Problems: true}, "lost/sub"},
	} {
		if got := ids(list(t, db, c.filter)); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.filter, got, c.want)
		}
	}
}

func TestATitleIsFoundHoweverItsPromptCameToBeFirst(t *testing.T) {
	var lines []string
	for i := range 12 {
		lines = append(lines, fmt.Sprintf(`%d s observation {"text":"step %d."}`, 10+i, i))
	}
	db := storetest.With(t, events(append(lines, `1 s observation {"text":"late"}`)...))
	if got := ids(list(t, db, sessions.Filter{Words: "late"})); got != "s" {
		t.Errorf("a prompt that was recorded late: got %q", got)
	}
	for _, seq := range []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 13} {
		withdrawal := ansdb.Entry{Kind: revision.Kind, Agent: "finch", Session: "s", Subject: revision.Subject(seq), Body: []byte(revision.Withdrawal("test"))}
		_, err := db.Append(revision.Allow(t.Context()), []ansdb.Entry{withdrawal})
		storetest.Check(t, err)
	}
	if got := ids(list(t, db, sessions.Filter{Words: "step 10."})); got != "s" {
		t.Errorf("after withdrawals: got %q", got)
	}
}

func TestProblems(t *testing.T) {
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"a supported claim":     {[]string{"1 s " + passing, "2 s " + claim}, "[]"},
		"a failure, mended":     {[]string{"1 s " + failing, "2 s " + passing}, "[]"},
		"a claim with no run":   {[]string{"1 s " + claim}, "[{unsupported 1 All tests pass.}]"},
		"the worst is first":    {[]string{"1 s " + failing, "2 s " + claim}, "[{contradicted 2 All tests pass.} {check_failed 1 1 failed in 0.1s}]"},
		"a subagent's claim":    {[]string{"1 s " + passing, "2 s/a " + failing, "3 s/a " + claim}, "[{contradicted 3 All tests pass.}]"},
		"a run that is cut off": {[]string{"1 s " + failing, `2 s tool.result {"call_id":"c","tool":"Bash","input":{"command":"pytest"},"interrupted":true}`}, "[{check_failed 1 1 failed in 0.1s}]"},
	} {
		if got := fmt.Sprint(list(t, storetest.With(t, events(c.lines...)), sessions.Filter{})[0].Problems); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestALongSessionIsSummedFromItsSnapshots(t *testing.T) {
	lines := []string{`1 s session {"cwd":"/w/shop","git_branch":"main"}`, `2 s observation {"text":"Go"}`, `3 s usage {"model":"m"}`, "4 s " + failing, "5 s " + claim}
	for i := range 6000 {
		lines = append(lines, fmt.Sprintf(`%d s tool.result {"call_id":"c","tool":"Glob","input":{},"is_error":false}`, 10+i))
	}
	s := list(t, storetest.With(t, events(lines...)), sessions.Filter{})[0]
	got := fmt.Sprintln(s.Title, s.Project, s.Branch, s.Model, s.Prompts, s.Calls, s.Failures, s.Started.Unix(), s.Ended.Unix(), s.Problems, s.Unjudged)
	if want := "Go shop main m 1 6001 1 2 6009 [{check_failed 4 1 failed in 0.1s}] 1\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}
