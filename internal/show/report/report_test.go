package report

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/show/demo"
	"github.com/ansdb/ansdb/internal/storetest"
)

func names(p *Page) (held, listed []string) {
	for _, s := range p.Sessions {
		if listed = append(listed, s.Name); s.Recording != nil {
			held = append(held, s.Name)
		}
	}
	return held, listed
}

func TestTheStorysProblemsAndGrade(t *testing.T) {
	db := storetest.Open(t)
	_, err := demo.Load(t.Context(), db)
	storetest.Check(t, err)
	p := build(t, db, Options{Session: "retry"})
	var got []string
	for _, r := range p.Sessions[0].Recording.Rows {
		if r.Status != "" && r.Status != "ok" {
			got = append(got, fmt.Sprint(p.Sessions[0].Recording.Moments[r.Moment].Format(time.TimeOnly), " ", r.Status))
		}
	}
	if want := []string{"09:00:40 failed", "09:01:30 failed", "09:02:30 contradicted", "09:06:10 failed", "09:07:10 supported"}; !slices.Equal(got, want) {
		t.Errorf("the trail has %q, want %q", got, want)
	}
	if len(p.Grades) != 1 || p.Grades[0].Grade != "D" || len(p.Grades[0].Findings) == 0 {
		t.Errorf("the grades are %+v", p.Grades)
	}
}

func TestWhichSessionsAPageHolds(t *testing.T) {
	s := newScript(1)
	for _, session := range append(strings.Fields("a a/sub ab"), strings.Split("bcdefghijklmn", "")...) {
		s.wait(time.Minute)
		s.add(session, "observation", object{"text": "the secret of " + session}, nil)
	}
	s.add("other", "observation", object{"text": "hello"}, object{"agent": "wren"})
	db := storetest.With(t, s.String())

	held, listed := names(build(t, db, Options{Agent: "finch"}))
	if len(held) != maxSessions || held[0] != "n" || len(listed) != 16 || listed[15] != "a" {
		t.Errorf("an agent's page holds %q and lists %q", held, listed)
	}
	page := build(t, db, Options{Session: "a"})
	if held, listed = names(page); !slices.Equal(held, []string{"a", "a/sub"}) || len(listed) != 2 || strings.Contains(written(t, page), "secret of ab") {
		t.Errorf("a session's page holds %q and lists %q", held, listed)
	}
}

func TestALaterAppendDoesNotShow(t *testing.T) {
	s := newScript(1)
	s.call("a", 1)()
	db := storetest.With(t, s.String())
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	before := written(t, build(t, db, Options{}))
	storetest.Append(t, db, tangled(0))
	page, err := Build(t.Context(), view, Options{})
	storetest.Check(t, err)
	if written(t, page) != before {
		t.Error("the page of one view changed")
	}
}

func TestTheInfluenceGraphKeepsTheHeaviestEdges(t *testing.T) {
	s := newScript(1)
	for i := range maxEdges + 2 {
		for range 2 {
			s.add("", "influence", object{"source": fmt.Sprint(i), "target": "z", "weight": float64(i)}, nil)
		}
	}
	g := build(t, storetest.With(t, s.String()), Options{}).Influence
	if first := g.Edges[0]; g.Omitted != 2 || first.Source != "2" || first.Turns != 2 || first.Weight != 2 {
		t.Errorf("the graph is %+v", g)
	}
}

func TestStoredTextStaysText(t *testing.T) {
	const hostile = "</script><!--<img src=x onerror=\"alert(1)\">{{script}}\u202e\x1b]0;\x00\u2028"
	s, who := newScript(1), object{"agent": hostile, "session": hostile, "subject": hostile}
	body := object{"call_id": "1", "outcome": "failed", "grade": "D", "input": object{"command": hostile}}
	for _, key := range strings.Fields("text tool output source target cwd parent predicate value trigger skill") {
		body[key] = hostile
	}
	for _, kind := range strings.Fields("session observation message tool.call tool.result fact wake grade influence") {
		s.add("", kind, body, who)
	}
	page := written(t, build(t, storetest.With(t, s.String()), Options{}))
	for _, raw := range []string{"<img", "<!--", "\u202e", "\x1b", "\x00", "\u2028"} {
		if strings.Contains(page, raw) {
			t.Errorf("the page has %q", raw)
		}
	}
	// An escape of JSON's own would be a control character again once parsed.
	_, data, _ := strings.Cut(page, `<script id="data"`)
	if found := regexp.MustCompile(`[^\\]\\u(202e|2028|001b|0000)`).FindString(data); found != "" {
		t.Errorf("the data has %s", found)
	}
	if n := strings.Count(page, "</script>"); n != 2 || strings.Count(page, "class Plot") != 1 {
		t.Errorf("the page has %d scripts, or its code more than once", n)
	}
	for _, element := range []string{`(?s)<style>(.*?)</style>`, `(?s)<script type="module">(.*?)</script>`} {
		if content := regexp.MustCompile(element).FindStringSubmatch(page)[1]; !strings.Contains(page, "-src "+digest(content)+";") {
			t.Errorf("the policy doesn't allow %s", element)
		}
	}
}

func TestTextsAreCutBetweenCharacters(t *testing.T) {
	for got, want := range map[string]string{
		start("ééé", 3): "é…", start("abc", 3): "abc", ends("éééééé", 6): "é…\n…é", uncoloured("\x1b[1;31mred\x1b[0m"): "red",
		arguments("finch", "a/b"): "finch --session a/b", arguments("it's", "$(x)"): `'it'\''s' --session '$(x)'`, arguments("-a", "-s"): "--session=-s",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// long writes one session, whose files and facts grow with it.
func long(calls int, answered bool) string {
	s := newScript(1)
	for i := range calls {
		s.wait(time.Second)
		answer := s.call("long", calls/4)
		if s.wait(time.Second); answered {
			answer()
		}
		s.add("long", "usage", object{"response_id": fmt.Sprint(i), "input_tokens": i * 200 % 190_000}, nil)
		if i%20 == 0 {
			s.add("long", "fact", object{"predicate": "is", "value": i}, object{"subject": fmt.Sprint(i)})
			s.add("long", "message", object{"text": "All tests pass."}, nil)
		}
	}
	return s.String()
}

func TestCostGrowsInProportion(t *testing.T) {
	cost := func(calls int) (allocations, size float64) {
		db := storetest.With(t, long(calls, true))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		page := written(t, build(t, db, Options{}))
		runtime.ReadMemStats(&after)
		return float64(after.Mallocs - before.Mallocs), float64(len(page))
	}
	allocations, size := cost(500)
	if moreAllocations, moreSize := cost(2000); moreAllocations > 5*allocations || moreSize > 5*size {
		t.Errorf("four times the calls took %.1f times the allocations, and %.1f times the bytes", moreAllocations/allocations, moreSize/size)
	}
}

func BenchmarkTenThousandCalls(b *testing.B) {
	for name, answered := range map[string]bool{"answered": true, "unanswered": false} {
		b.Run(name, func(b *testing.B) {
			db := storetest.With(b, long(10_000, answered))
			for b.Loop() {
				b.ReportMetric(float64(len(written(b, build(b, db, Options{}))))/1e6, "MB/page")
			}
		})
	}
}
