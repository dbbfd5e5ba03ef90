package browser

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestFromTheOverviewToAClaimsEvidence(t *testing.T) {
	db := story(t)
	inBoth(t, db, func(b tab) {
		b.want("#activity", "uploader")
		b.want("footer", storetest.Rows(b.T, db, "SELECT hash FROM events ORDER BY seq DESC LIMIT 1"))
		b.click("#doubts a", "all tests pass")
		b.want(".picked", "contradicted")
		b.wantInView(".picked")
		b.want("#knew", "failed: 1 failed, 11 passed in 3.38s (56s earlier)", "src/settings.py", `ci status = "green"`, "SLOW (CLAIM_CONTRADICTED)")
		b.click(".picked .run a", "1 failed")
		b.want(".picked .output", "assert 4 == 3")

		b.click(".bar a", "Claims")
		b.click(".choices a", "supported")
		b.wantNo(".claims", "contradicted")
		b.want(".claims", "12 passed")
		b.click(".bar a", "Skills")
		b.want(".skills", "publish", "unresolved-failure")
	})
}

func TestSessionsAreFilteredAndSorted(t *testing.T) {
	inBoth(t, story(t), func(b tab) {
		const first = ".sessions tbody tr:first-child"
		b.click(".bar a", "Sessions")
		b.want(first, "Build and publish")
		b.click("th a", "Calls")
		b.want(first, "Uploads retry")
		b.click("input", "")
		b.press("publish")
		b.wantNo(".sessions", "Uploads retry")
		b.until(`location.hash.endsWith("q=publish")`)
		b.do(chromedp.Reload())
		b.want(".total", "1 session")
		b.click(".sessions .title", "publish")
		b.want("h1", "Build and publish")
	})
}

func TestSearchLeadsToTheMarkedHit(t *testing.T) {
	inBoth(t, story(t), func(b tab) {
		b.click(".bar a", "Search")
		b.until(`document.activeElement.type === "search"`)
		b.press(`"git push"`)
		b.until(`document.querySelectorAll(".hits:not(.stale) .hit").length === 3 && location.hash.endsWith("push%%22")`)
		b.want(".hit mark", "push")
		b.press(kb.Enter + "nn" + kb.Enter)
		b.want(".picked mark", "git push")
		b.want("#hits", "1 of 2")
		b.press("n")
		b.want("#hits", "2 of 2")
		b.wantInView(".picked mark")
	})
}

func TestTheQueryConsole(t *testing.T) {
	b := openLive(t, story(t))
	b.click(".bar a", "Query")
	b.click("textarea", "")
	b.press("SELECT sq FROM claims")
	b.click("#run", "")
	b.want(".mistake pre", "SELECT sq FROM claims\nSELECT ^")

	b.goTo("#/query?sql=SELECT+seq,verdict+FROM+claims")
	b.want(".answer", "contradicted")
	evaluate[bool](b, `URL.createObjectURL = (blob) => { blob.text().then((text) => { window.saved = text; }); return "#" + location.hash.slice(1); },
		HTMLAnchorElement.prototype.click = () => {}, true`)
	b.click("#csv", "")
	b.until(`window.saved?.startsWith("seq,verdict\n21,contradicted\n")`)
	b.click(".answer a", "21")
	b.want(".picked", "all tests pass")
	b.back()
	b.click(".examples a", "know")
	b.want(".answer pre", "What finch knew")
}

func TestEachTroubleSaysWhatToDo(t *testing.T) {
	db := storetest.Open(t)
	b := openLive(t, db)
	b.want(".message", "ansdb setup")
	storetest.Append(t, db, `{"kind":"session","agent":"finch","session":"new"}`)
	b.want(".tiles", "Sessions1")
	for address, want := range map[string]string{
		"#/nowhere": "no such page", "#/event/%zz": "no such page", "#/event/99": "no event 99", "#/session/finch/old": `no session "old"`,
		"#/session/finch/new": "no prompts, replies or calls", "#/session/finch/new?at=99": "no event 99", "#/event/1": "Event 1",
	} {
		b.goTo(address)
		b.want("#app", want)
	}
	b.stopServer()
	b.want("[role=alert]", "Start it again with ansdb ui")
}

func TestHostileTextIsText(t *testing.T) {
	const markup = `</script>"'><img src=x onerror=console.log(1)><script>console.log(2)</script>`
	hostile, _ := json.Marshal(markup + "\u202e\a")
	body := `"call_id":"1","outcome":"failed","grade":"D","weight":0.5,"input":{"command":@},"findings":[{"rule":@,"detail":@}]`
	for _, key := range strings.Fields("text tool output source target cwd parent predicate value trigger skill") {
		body += fmt.Sprintf(",%q:@", key)
	}
	var events strings.Builder
	for _, kind := range strings.Fields("session observation message fact wake grade influence tool.call tool.result") {
		fmt.Fprintf(&events, `{"kind":%q,"agent":@,"session":@,"subject":@,"body":{%s}}`+"\n", kind, body)
	}
	events.WriteString(`{"kind":"message","agent":@,"session":@,"body":{"text":"![a](http://127.0.0.1:1/a.png) [b](javascript:console.log(3)) **bold**"}}`)
	inBoth(t, storetest.With(t, strings.ReplaceAll(events.String(), "@", string(hostile))), func(b tab) {
		look := func(selectors ...string) {
			for _, selector := range selectors {
				b.want(selector, markup+`\u202e\u0007`)
			}
			if b.count(`img, a:not([href^="#/"])`) != 0 || b.count("script") != 2 || strings.ContainsAny(b.text("title, #app"), "\u202e\a") {
				b.Errorf("stored text became markup, or kept a control character, near %s", selectors[0])
			}
		}
		b.goTo("#/sessions")
		look(".sessions")
		b.click(".sessions .title", "")
		b.want(".markdown strong", "bold")
		look(".heading", ".item.prompt", ".item.call .output", ".item.note", "#knew")
		b.goTo("#/skills")
		look(".skills h2", ".influence")
	})
}
