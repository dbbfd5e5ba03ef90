package report

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
)

type object = map[string]any

// script writes finch's events, a minute apart.
type script struct {
	strings.Builder
	minutes int
}

var epoch = time.Date(2025, 3, 4, 9, 0, 0, 0, time.UTC)

func (s *script) add(session, kind string, body object) {
	s.minutes++
	line, _ := json.Marshal(object{"kind": kind, "agent": "finch", "session": session, "valid_from": epoch.Add(time.Duration(s.minutes) * time.Minute), "body": body})
	fmt.Fprintf(s, "%s\n", line)
}

func (s *script) call(session, tool string, input object, output string) {
	s.add(session, "tool.call", object{"call_id": "c", "tool": tool, "input": input})
	s.add(session, "tool.result", object{"call_id": "c", "outcome": "ok", "output": output})
}

func build(t testing.TB, db *ansdb.DB, o Options) (r *Report, html string) {
	t.Helper()
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	r, err = Build(t.Context(), view, o)
	storetest.Check(t, err)
	var out strings.Builder
	_, err = r.WriteTo(&out)
	storetest.Check(t, err)
	return r, out.String()
}

func TestAReportHasItsSessionsAndNothingOfOthers(t *testing.T) {
	var s script
	all := []string{"ant", "ant/sub", "antler", "bee", "cat"}
	for _, session := range all {
		private := "<" + strings.ToUpper(session) + ">"
		s.add(session, "session", object{"cwd": "/p/" + session[:1]})
		s.add(session, "observation", object{"text": private})
		s.add(session, "fact", object{"predicate": session, "value": private})
		s.add(session, "grade", object{"skill": private, "grade": "D"})
		s.call(session, "Bash", object{"command": "echo '" + private + "' >> /p/shared.txt"}, "")
	}
	db := storetest.With(t, s.String()+`{"kind":"observation","agent":"wren","session":"old","valid_from":1,"body":{"text":"Hello."}}`)
	for want, o := range map[string]Options{
		"cat bee antler ant ant/sub":     {},
		"ant ant/sub":                    {Sessions: []string{"ant"}},
		"bee antler":                     {Sessions: []string{"b", "antl", "bee"}},
		"ant/sub":                        {Sessions: []string{"ant/"}},
		"antler ant ant/sub":             {Project: "a"},
		"cat bee":                        {Since: epoch.Add(19 * time.Minute)},
		"cat bee antler ant ant/sub old": {Since: time.Unix(0, 0)},
	} {
		r, html := build(t, db, o)
		var held []string
		for _, session := range r.Held {
			held = append(held, session.Card.Session)
		}
		if got := strings.Join(held, " "); got != want {
			t.Errorf("%+v holds %q, want %q", o, got, want)
		}
		for _, session := range all {
			if has := strings.Contains(html, `\u003c`+strings.ToUpper(session)+`\u003e`); has != strings.Contains(" "+want+" ", " "+session+" ") {
				t.Errorf("whether the report of %q has text of %s is %v", want, session, has)
			}
		}
	}
}

func TestAReportSaysWhatDidNotFit(t *testing.T) {
	var s script
	for _, session := range []string{"a", "b", "c"} {
		s.call(session, "Bash", object{"command": "./long"}, "first\n"+strings.Repeat("middle ", 100_000)+"\nlast")
		s.call(session, "Bash", object{"command": "./short"}, strings.Repeat("whole ", 1000)+"end")
	}
	db := storetest.With(t, s.String())
	for _, c := range []struct {
		Options
		held int
		cut  string
	}{
		{Options{}, 3, ""},
		{Options{Size: 1 << 20}, 1, "2 earlier sessions did not fit."},
		{Options{Size: 1 << 20, Sessions: []string{"a", "b"}}, 2, "2 long texts lost their middles"},
	} {
		r, html := build(t, db, c.Options)
		cut := strings.Join(r.Cut, " ")
		if len(r.Held) != c.held || !strings.HasPrefix(cut, c.cut) || (cut == "") != (c.cut == "") || len(html) > c.size()*101/100 {
			t.Errorf("%+v holds %d sessions in %d bytes, and says %q", c.Options, len(r.Held), len(html), cut)
		}
		if !strings.Contains(html, `\nlast"`) || !strings.Contains(html, strings.Repeat("whole ", 1000)) {
			t.Errorf("%+v lost the end of a long text, or a part of a short one", c.Options)
		}
	}
}

func TestALaterAppendDoesNotShow(t *testing.T) {
	var s script
	s.add("a", "observation", object{"text": "Go."})
	db := storetest.With(t, s.String())
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	storetest.Append(t, db, s.String())
	r, err := Build(t.Context(), view, Options{})
	if err != nil || len(r.Held[0].Items) != 1 {
		t.Errorf("the report of an earlier view is %+v: %v", r, err)
	}
}

func TestStoredTextStaysText(t *testing.T) {
	const hostile = "</script><!--<img src=x onerror=\"alert(1)\">\x1b]0;\x00\u2028"
	var s script
	body := object{"call_id": "1", "outcome": "failed", "grade": "D", "input": object{"command": hostile}}
	for _, key := range strings.Fields("text tool output source target cwd parent predicate value trigger skill") {
		body[key] = hostile
	}
	for _, kind := range strings.Fields("session observation message tool.call tool.result fact wake grade influence") {
		s.add(hostile, kind, body)
	}
	_, html := build(t, storetest.With(t, s.String()), Options{})
	for _, raw := range []string{"<img", "<!--", "\x1b", "\x00", "\u2028"} {
		if strings.Contains(html, raw) {
			t.Errorf("the page has %q", raw)
		}
	}
	if opened, closed := strings.Count(html, "<script"), strings.Count(html, "</script"); opened != 2 || closed != 2 {
		t.Errorf("the page opens %d scripts, and closes %d", opened, closed)
	}
	for _, element := range []string{`(?s)<style>(.*?)</style>`, `(?s)<script type="module">(.*?)</script>`} {
		sum := sha256.Sum256([]byte(regexp.MustCompile(element).FindStringSubmatch(html)[1]))
		if !strings.Contains(html, "-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"';") {
			t.Errorf("the policy doesn't allow %s", element)
		}
	}
}

func TestSecretsAreMaskedEvenWhereATextIsCut(t *testing.T) {
	token := "ghp_" + (rand.Text() + strings.ToLower(rand.Text()))[8:44]
	var s script
	// Titles, the panel's lines and outputs are each cut at some length, and a token lies across each.
	for lead := 40; lead < 700; lead += 20 {
		text := strings.Repeat("x", lead) + " " + token + " ends."
		session := fmt.Sprint("s", lead)
		s.add(session, "observation", object{"text": text})
		s.call(session, "Write", object{"file_path": "/p/" + session, "content": text}, "")
		s.add(session, "tool.result", object{"call_id": "f", "tool": "Bash", "input": object{"command": text}, "outcome": "failed", "output": text})
		s.call(session, "Bash", object{"command": "pytest -k " + text}, text+"\n1 passed in 1s")
		s.add(session, "message", object{"text": "All tests pass. " + text})
	}
	_, html := build(t, storetest.With(t, s.String()), Options{})
	if at := strings.Index(html, token[:14]); at >= 0 {
		t.Errorf("the page has the token: %s", html[at-100:at+60])
	}
}

func TestAPasswordIsMaskedWhereItRecursBare(t *testing.T) {
	password := "Zq" + strings.ToLower(rand.Text()[:12]) + "7"
	var s script
	s.call("s", "Bash", object{"command": "cat .env"}, "DB_PASSWORD="+password)
	s.call("s", "Bash", object{"command": `mysql "db" -p` + password}, "")
	// These passwords are also a key of the report, and a part of its times.
	s.call("s", "Bash", object{"command": "env"}, "A=postgres://u:subagents@db/x B=postgres://u:1741079@db/x C=postgres://u:17410790@db/x")
	_, html := build(t, storetest.With(t, s.String()), Options{})
	data := regexp.MustCompile(`(?s)application/json">(.*?)</script>`).FindStringSubmatch(html)[1]
	if strings.Contains(data, password) || !json.Valid([]byte(data)) || !strings.Contains(data, `"subagents":0`) {
		t.Errorf("the report has %s", data)
	}
}

// long writes one session, whose files and facts grow with it.
func long(calls int) string {
	var s script
	for i := range calls {
		s.call("long", "Write", object{"file_path": fmt.Sprintf("/p/f%d.py", i/4), "content": fmt.Sprintln(i)}, "")
		// No call gives the whole of this file.
		s.call("long", "Edit", object{"file_path": "/p/often.py", "old_string": fmt.Sprint("n = ", i), "new_string": fmt.Sprint("n = ", i+1)}, "")
		if i%20 == 0 {
			s.call("long", "Bash", object{"command": "pytest"}, "3 passed in 0.1s")
			s.add("long", "fact", object{"predicate": fmt.Sprint(i), "value": i})
			s.add("long", "message", object{"text": "All tests pass."})
		}
	}
	return s.String()
}

func TestCostGrowsInProportion(t *testing.T) {
	cost := func(calls int) (allocations, size float64) {
		db := storetest.With(t, long(calls))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, html := build(t, db, Options{})
		runtime.ReadMemStats(&after)
		return float64(after.Mallocs - before.Mallocs), float64(len(html))
	}
	allocations, size := cost(200)
	if moreAllocations, moreSize := cost(800); moreAllocations > 5*allocations || moreSize > 5*size {
		t.Errorf("four times the calls took %.1f times the allocations, and %.1f times the bytes", moreAllocations/allocations, moreSize/size)
	}
}
