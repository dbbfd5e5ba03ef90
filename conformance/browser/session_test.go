package browser

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

const retry = "#/session/finch/retry-fix"

type object = map[string]any

// script writes finch's events. Without a clock they happen as they are recorded.
type script struct {
	strings.Builder
	clock, calls int
}

func (s *script) add(session, kind string, body object) {
	event := object{"kind": kind, "agent": "finch", "session": session, "body": body}
	if s.clock > 0 {
		s.clock++
		event["valid_from"] = s.clock
	}
	line, _ := json.Marshal(event)
	fmt.Fprintf(s, "%s\n", line)
}

func (s *script) call(session, tool string, input object, output string) {
	s.calls++
	s.add(session, "tool.call", object{"call_id": fmt.Sprint(s.calls), "tool": tool, "input": input})
	s.add(session, "tool.result", object{"call_id": fmt.Sprint(s.calls), "outcome": "ok", "output": output})
}

func TestMomentsByMouseAndKeyboard(t *testing.T) {
	inBoth(t, story(t), func(b tab) {
		b.goTo(retry)
		b.clickAcross("#plot", "", 0.99)
		b.want("#knew", "CI is red", "ok: 12 passed", `ci status = "red"`)
		b.clickAcross("#plot", "", 0.01)
		b.want("#knew", "none: no tests")
		// The moment of a failure has the failure in it.
		b.click("#next-problem", "")
		b.want("#knew", "failed: 1 failed")
		for _, step := range [][2]string{
			{"n", "09:01:34"}, {"n", "09:02:30"}, {kb.ArrowLeft, "09:02:1"}, {"p", "09:01:34"}, {kb.End, "09:07:22"}, {kb.Home, "09:00:00"}, {"++0j", "09:00:0"},
		} {
			b.press(step[0])
			b.want("#knew-at", step[1])
			b.wantInView(".picked")
		}
		before := evaluate[string](b, "getComputedStyle(document.body).backgroundColor")
		b.click("#theme", "")
		b.until("getComputedStyle(document.body).backgroundColor !== %q", before)
	})
}

func TestAnAddressKeepsItsSessionAndMoment(t *testing.T) {
	inBoth(t, story(t), func(b tab) {
		b.goTo(retry + "?at=21")
		b.want(".picked", "all tests pass")
		b.goTo("#/session/finch/release")
		b.want("h1", "Build and publish")
		b.wantNo("#app", "Uploads retry for ever")
		b.back()
		for range 2 {
			b.want("h1", "Uploads retry")
			b.want("#knew-at", "09:02:30")
			b.wantInView(".picked")
			b.wantNo("#app", "Build and publish")
			b.do(chromedp.Reload())
		}
	})
}

func TestAConversationReadsWhole(t *testing.T) {
	s := script{clock: 1_700_000_000}
	s.add("s", "session", object{"cwd": "/p"})
	s.add("s", "observation", object{"text": "Never touch the schema. Raise the limit."})
	s.add("s", "thinking", object{"text": "First a look.\n" + strings.Repeat("Hm. ", 100) + "A deep thought."})
	s.call("s", "Write", object{"file_path": "/p/a.py", "content": "limit = 1\nname = 'a'\n"}, "")
	s.call("s", "Edit", object{"file_path": "/p/a.py", "old_string": "limit = 1", "new_string": "limit = 2"}, "")
	s.call("s", "Bash", object{"command": "./long"}, strings.Repeat("before\n", 9000)+"the needle\n"+strings.Repeat("after\n", 9000))
	s.add("s", "message", object{"text": "A private matter."})
	s.add("s/helper", "observation", object{"text": "Look for callers."})
	s.call("s/helper", "Bash", object{"command": "grep -r limit"}, "b.py")
	s.clock += 86400
	s.add("s", "compaction", object{"summary": "The limit was raised."})
	s.add("s", "message", object{"text": "Done:\n\n- `limit` is **2**\n\n| a |\n|---|\n| cell |"})
	db := storetest.With(t, s.String())
	_, err := db.Erase(t.Context(), ledger.Erasure{Seqs: []uint64{10}, Reason: "private"})
	storetest.Check(t, err)
	inBoth(t, db, func(b tab) {
		b.goTo("#/session/finch/s")
		b.want(".heading", "4 calls", "1 subagent")
		b.want(".markdown li code", "limit")
		b.want(".markdown td", "cell")
		b.want(".day", "14 November", "15 November")
		b.want(".diff .removed", "limit = 1")
		b.want(".erased", "was erased")
		b.want("#knew", "Never touch the schema.")
		for _, fold := range [][3]string{{".aside", "Thought", "A deep thought."}, {".fold", "Show", "the needle"}} {
			b.wantNo("#items", fold[2])
			b.click("#items "+fold[0], fold[1])
			b.want("#items", fold[2])
		}

		b.click("#items .path", "a.py")
		b.want("#file", "limit = 1")
		b.press("j")
		b.want("#file", "limit = 2", "name = 'a'")
		b.press(kb.Escape)

		b.click("a.subagent", "Look for callers")
		b.want("#items", "grep -r limit")
		b.until(`document.querySelector("#parent")?.hash.includes("at=")`)
		b.click("#parent", "")
		b.want(".picked", "Look for callers")
	})
}

func TestARunningSessionGrowsInPlace(t *testing.T) {
	var s script
	for i := range 80 {
		s.call("s", "Bash", object{"command": fmt.Sprint("./step ", i)}, "")
	}
	s.add("s", "tool.call", object{"call_id": "last", "tool": "Bash", "input": object{"command": "pytest"}})
	db := storetest.With(t, s.String())
	b := openLive(t, db)
	b.goTo("#/session/finch/s")
	b.want(".item:last-child", "running")
	b.wantInView(".item:last-child")
	s.Reset()
	s.add("s", "tool.result", object{"call_id": "last", "outcome": "failed", "output": "1 failed in 1s"})
	s.add("s", "message", object{"text": "All tests pass."})
	storetest.Append(t, db, s.String())
	b.want(".item:last-child", "contradicted")
	b.wantNo("#items", "running")
	b.wantInView(".item:last-child")
	b.want("#knew", "1 failed")
}

func TestALongSessionIsReadAStretchAtATime(t *testing.T) {
	browserPath(t)
	s := script{clock: 1_700_000_000}
	for i := range 3000 {
		s.call("s", "Bash", object{"command": fmt.Sprintf("./step %d;", i)}, "")
	}
	inBoth(t, storetest.With(t, s.String()), func(b tab) {
		const steps = `[...document.querySelectorAll(".target")].map((node) => parseInt(node.textContent.slice(7)))`
		scrollUntil := func(pixels int, reached string) {
			b.until(`(document.getElementById("items").scrollTop += %d, `+steps+`.some((step) => %s))`, pixels, reached)
			if !evaluate[bool](b, steps+`.every((step, i, all) => step === all[0] + i && all.length <= 200)`) {
				b.Errorf("the document has the steps %v", evaluate[[]int](b, steps))
			}
		}
		b.goTo("#/session/finch/s")
		b.want("#items", "./step 0;")
		scrollUntil(1500, "step > 400")
		b.goTo("#/session/finch/s?at=4002")
		b.want(".picked", "./step 2000;")
		b.wantInView(".picked")
		scrollUntil(-1500, "step < 1600")
		b.press(kb.End)
		b.want(".picked", "./step 2999;")
		b.wantInView(".picked")
	})
}

func TestATapShowsItsEffectOnAPhone(t *testing.T) {
	b := openLive(t, story(t))
	b.do(chromedp.EmulateViewport(390, 760))
	for address, content := range map[string]string{"#/": ".tiles", "#/sessions": ".sessions", "#/claims": ".verdict", "#/search?q=tests": ".hit", "#/query?sql=KNEW": ".answer", retry: ".item"} {
		b.goTo(address)
		b.until(`document.querySelector(%q) && [document.documentElement, document.querySelector("main")].every((node) => node.scrollWidth <= 390)`, content)
	}
	b.goTo(retry)
	b.click(".item.reply .markdown", "all tests pass")
	b.want("#knew-at", "09:02:30")
	b.wantInView("#knew-at")
	b.wantInView(".picked")
}
