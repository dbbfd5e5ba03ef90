package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/show/demo"
	"github.com/ansdb/ansdb/internal/show/report"
	"github.com/ansdb/ansdb/internal/storetest"
)

// browserPath skips the test if there is no browser. One that is named must work.
func browserPath(t *testing.T) string {
	if named := os.Getenv("ANSDB_CHROMIUM"); named != "" {
		return named
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no browser: set ANSDB_CHROMIUM, or run under .ci/with-chromium")
	}
	return path
}

// tab shows a report. Its test fails if the page requests anything but itself, or writes to the console.
type tab struct {
	*testing.T
	ctx context.Context
}

func openReport(t *testing.T, db *ansdb.DB, o report.Options) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browserPath(t)), chromedp.Env("HOME="+t.TempDir()),
		chromedp.NoSandbox, chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	address := writeReport(t, db, o)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)

	var (
		lock               sync.Mutex
		requests, messages []string
	)
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			requests = append(requests, e.Request.URL)
		case *log.EventEntryAdded, *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
			message, _ := json.Marshal(e)
			messages = append(messages, string(message))
		}
	}))
	t.Cleanup(cancel)
	t.Cleanup(func() {
		lock.Lock()
		defer lock.Unlock()
		if !slices.Equal(requests, []string{address}) || len(messages) > 0 {
			t.Errorf("the page requested %q, and the console has %q", requests, messages)
		}
	})
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1360, 900), chromedp.Navigate(address))
	return b
}

func writeReport(t *testing.T, db *ansdb.DB, o report.Options) (address string) {
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	page, err := report.Build(t.Context(), view, o)
	storetest.Check(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "report.html"))
	storetest.Check(t, err)
	_, err = page.WriteTo(file)
	storetest.Check(t, errors.Join(err, file.Close()))
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(file.Name())}).String()
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	storetest.Check(b, chromedp.Do(b.ctx, actions...))
}

func evaluate[T any](b tab, format string, args ...any) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	storetest.Check(b, err)
	return value
}

func (b tab) text(selector string) string {
	b.Helper()
	return evaluate[string](b, `[...document.querySelectorAll(%q)].map((node) => node.textContent).join("\n")`, selector)
}

func (b tab) count(selector string) int {
	b.Helper()
	return evaluate[int](b, `document.querySelectorAll(%q).length`, selector)
}

func (b tab) want(selector string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if got := b.text(selector); !strings.Contains(got, part) {
			b.Errorf("%s lacks %q: it has %q", selector, part, got)
		}
	}
}

// click presses the mouse that far across an element, from 0 to 1.
func (b tab) click(selector string, across float64) {
	b.Helper()
	at := evaluate[[2]float64](b, `{
		const node = document.querySelector(%q);
		node.scrollIntoView({block: "nearest"});
		const box = node.getBoundingClientRect();
		[box.x + box.width * %v, box.y + box.height / 2]
	}`, selector, across)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b tab) press(keys string) { b.Helper(); b.do(chromedp.KeyEvent(keys)) }

func story(t *testing.T) *ansdb.DB {
	db := storetest.Open(t)
	_, err := demo.Load(t.Context(), db)
	storetest.Check(t, err)
	return db
}

func TestChromiumPicksMomentsByMouse(t *testing.T) {
	db := story(t)
	b := openReport(t, db, report.Options{Agent: "finch"})
	b.want("#knew", "Build and publish", "publish: D")
	b.want("#grades", "unresolved-failure")
	b.want("#ledger", storetest.Rows(t, db, "SELECT hash FROM events ORDER BY seq DESC LIMIT 1"))

	b.click("#sessions tr:last-child button", 0.5)
	b.want("#knew-at", "09:02:30")
	b.want("#knew", "failed: 1 failed, 11 passed in 3.38s (56s earlier)", "src/settings.py", `ci status = "green"`, "SLOW (CLAIM_CONTRADICTED)")
	b.click("#plot", 0.99)
	b.want("#knew", "CI is red", "ok: 12 passed", `ci status = "red"`)
	b.click("#plot", 0.01)
	b.want("#knew", "none: no tests")
	b.click(".row.problem", 0.5)
	b.want("#knew-command", "ansdb knew finch --session retry-fix --at 2025-03-04T09:00:40Z")
	b.want("#detail", "assert 4 == 3")
	b.click("#knew button", 0.5)
	b.want("#detail", "Uploads retry for ever")

	b.click("#filters > :last-child", 0.5)
	if n := b.count(".row"); n != 4 || b.count(".row.problem") != 4 {
		t.Errorf("the filter left %d rows, want 4 problems", n)
	}
	const look = `getComputedStyle(document.body).backgroundColor + " " + document.querySelector("canvas").toDataURL()`
	page, plot, _ := strings.Cut(evaluate[string](b, look), " data:")
	b.click("#theme", 0.5)
	if now := evaluate[string](b, look); strings.HasPrefix(now, page) || strings.HasSuffix(now, plot) {
		t.Error("the page and the plot didn't both change theme")
	}
}

func TestChromiumPicksMomentsByKeyboard(t *testing.T) {
	b := openReport(t, story(t), report.Options{Session: "retry"})
	for tabs := 0; b.count("#plot:focus") == 0; tabs++ {
		if b.press(kb.Tab); tabs == 12 {
			t.Fatal("Tab never reaches the plot")
		}
	}
	for _, step := range [][2]string{
		{kb.ArrowLeft, "09:02:29"}, {kb.ArrowRight + kb.ArrowRight, "09:06:00"}, {kb.End, "09:07:22"}, {kb.Home, "09:00:00"},
		{"n", "09:00:40"}, {"p", "09:06:10"}, {kb.ArrowDown, "09:06:40"}, {"++0", "09:06:40"},
		// chromedp types a key's character even if the page has taken the key, so the slash is rubbed out.
		{"/" + kb.Backspace + "git push" + kb.Enter, "09:07:20"}, {kb.ArrowUp, "09:02:10"},
	} {
		b.press(step[0])
		b.want("#knew-at", step[1])
	}
	if n := b.count(".row"); n != 2 {
		t.Errorf("the search left %d rows, want 2", n)
	}
}

func TestChromiumShowsHostileTextAsText(t *testing.T) {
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
	b := openReport(t, storetest.With(t, strings.ReplaceAll(events.String(), "@", string(hostile))), report.Options{})
	for _, selector := range strings.Fields("title h1 #session #span #rows #detail #knew #grades #influence #sessions") {
		b.want(selector, markup+`\u202e\a`)
	}
	if b.count("img") != 0 || b.count("script") != 2 || strings.ContainsAny(b.text("header, main"), "\u202e\a") {
		t.Error("stored text became markup, or kept a control character")
	}
}

func TestChromiumShowsASessionWithNoTrail(t *testing.T) {
	b := openReport(t, storetest.With(t, `{"kind":"session","agent":"finch","session":"new"}`), report.Options{Session: "new"})
	b.click("#plot", 0.5)
	b.press(kb.ArrowRight + kb.ArrowDown + kb.PageDown + "n+")
	b.want("#rows", "no prompts, calls or claims")
}

func TestChromiumHandlesTenThousandCalls(t *testing.T) {
	browserPath(t)
	var events strings.Builder
	for i := range 10_000 {
		const event = `{"kind":%q,"agent":"finch","session":"long","valid_from":%d,"body":{"call_id":"%d",%s}}` + "\n"
		at := epoch + 4*i + i/1000*86400
		fmt.Fprintf(&events, event, "tool.call", at, i, fmt.Sprintf(`"tool":"Read","input":{"file_path":"src/f%d.py"}`, i))
		fmt.Fprintf(&events, event, "tool.result", at+1, i, fmt.Sprintf(`"outcome":%q`, []string{"ok", "failed"}[i%30/29]))
	}
	b := openReport(t, storetest.With(t, events.String()), report.Options{})
	b.want("#knew", "src/f9999.py", "and 9,661 more files")
	// The days between the bursts take little of the axis, so its middle is the middle call.
	b.click("#plot", 0.56)
	b.want(`.row[aria-selected="true"]`, "src/f5")

	t.Logf("loaded in %.0f ms", evaluate[float64](b, `performance.getEntriesByType("navigation")[0].loadEventEnd`))
	for _, step := range [][2]string{
		{"scroll", `trail.scrollTop = i * 5000; trail.dispatchEvent(new Event("scroll"))`},
		{"pick", `trail.dispatchEvent(new KeyboardEvent("keydown", {key: "n", bubbles: true}))`},
		{"zoom", `document.getElementById(i % 2 ? "zoom-out" : "zoom-in").click()`},
		{"search", `search.value = "f" + i; search.dispatchEvent(new Event("input"))`},
	} {
		t.Logf("%s: %.1f ms, with layout", step[0], evaluate[float64](b, `{
			const trail = document.getElementById("trail"), search = document.getElementById("search"), begun = performance.now();
			for (let i = 0; i < 50; i++) { %s; document.body.offsetHeight; }
			(performance.now() - begun) / 50
		}`, step[1]))
		if n := b.count(".row"); n == 0 || n > 60 {
			t.Errorf("after a %s the document has %d rows", step[0], n)
		}
	}
}
