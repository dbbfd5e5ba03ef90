package browser

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestBackReturnsToTheRowThatWasLeft(t *testing.T) {
	s := script{clock: 1_700_000_000}
	for i := range 60 {
		s.add(fmt.Sprint("s", i), "observation", object{"text": fmt.Sprintf("Task %d.", i)})
	}
	inBoth(t, storetest.With(t, s.String()), func(b tab) {
		b.goTo("#/sessions")
		b.want(".total", "60 sessions")
		b.press(kb.PageDown)
		b.until(`document.querySelector("main").scrollTop > 700`)
		b.click(".sessions .title", "Task 5.")
		b.want("#items", "Task 5.")
		b.back()
		b.want("a:focus", "Task 5.")
		b.wantInView("a:focus")
		b.press("j")
		b.want("a:focus", "Task 4.")
	})
}

func TestTheReaderKeepsTheirPlaceInAConversation(t *testing.T) {
	s := script{clock: 1_700_000_000}
	for i := range 45 {
		s.call("s", "Bash", object{"command": fmt.Sprintf("./step %d;", i)}, "one\ntwo\nthree")
	}
	s.add("s/helper", "observation", object{"text": "Look for callers."})
	inBoth(t, storetest.With(t, s.String()), func(b tab) {
		b.goTo("#/session/finch/s?at=2")
		b.want(".picked", "./step 0;")
		b.press(kb.PageDown)
		b.until(`document.getElementById("items").scrollTop > 400`)
		b.press("j")
		b.until(`parseInt(document.querySelector(".picked .target").textContent.slice(7)) > 1`)

		b.until(`document.getElementById("items").scrollTop += 5000, document.querySelector("a.subagent")`)
		b.click("a.subagent", "")
		b.want("#parent", "Parent")
		b.back()
		b.wantInView(".picked a.subagent")
	})
}

// A browser ignores all but the first 200 changes of address in ten seconds, and a drag makes more.
func TestAFloodOfAddressesEndsOnTheLast(t *testing.T) {
	b := openLive(t, story(t))
	b.goTo("#/sessions")
	b.want(".total", "session")
	evaluate[bool](b, `{
		const field = document.querySelector("input");
		for (let i = 1; i <= 500; i++) {
			field.value = i;
			field.dispatchEvent(new Event("input"));
		}
		true
	}`)
	b.until(`location.hash.endsWith("q=500")`)
}

func TestTheThemeOutlastsAReload(t *testing.T) {
	inBoth(t, story(t), func(b tab) {
		b.click("#theme", "")
		b.do(chromedp.Reload())
		b.until(`document.documentElement.dataset.theme === "dark"`)
	})
}

func TestAClosedSheetOpensAgainOnTheSameItem(t *testing.T) {
	b := openLive(t, story(t))
	b.do(chromedp.EmulateViewport(390, 760))
	b.goTo(retry + "?at=21")
	b.want(".picked", "all tests pass")
	b.click(`[aria-label="Close"]`, "")
	b.until(`!document.getElementById("knew").checkVisibility()`)
	b.click(".picked .time", "")
	b.wantInView("#knew-at")
}

func TestAReportLinksOnlyToWhatItHolds(t *testing.T) {
	s := script{clock: 1_700_000_000}
	s.add("s", "observation", object{"text": "Go on."})
	s.add("s", "usage", object{"input_tokens": 150_000, "context_tokens": 150_000, "context_window": 200_000})
	s.add("s", "message", object{"text": "Done."})
	inBoth(t, storetest.With(t, s.String()), func(b tab) {
		b.goTo("#/session/finch/s?at=3")
		b.want("#knew", "75% full")
		isLive := b.stopServer != nil
		if hasLink := b.count(`#knew a[href="#/event/2"]`) > 0; hasLink != isLive {
			b.Errorf("a link to the count of tokens: %t, want %t", hasLink, isLive)
		}
	})
}
