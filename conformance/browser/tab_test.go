// Package browser uses the web page in Chromium, as a person would.
package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/show/demo"
	"github.com/ansdb/ansdb/internal/show/report"
	"github.com/ansdb/ansdb/internal/show/ui"
	"github.com/ansdb/ansdb/internal/storetest"
)

// patience is how long anything may take to show, on a machine that may be very busy.
const patience = 40 * time.Second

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

// tab shows a page. Its test fails if the page requests anything from elsewhere, throws, or breaks its policy.
type tab struct {
	*testing.T
	ctx context.Context
	// stopServer is nil for a report.
	stopServer func()
}

// open goes to an address. own is the start of all that the page may request.
func open(t *testing.T, address, own string) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browserPath(t)), chromedp.Env("HOME="+t.TempDir()),
		chromedp.NoSandbox, chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-ipc-flooding-protection", false), // People's browsers have it.
		chromedp.Flag("disable-smooth-scrolling", true),         // A click must not aim at something that is moving.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)

	var lock sync.Mutex
	var faults []string
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		lock.Lock()
		defer lock.Unlock()
		if isFault(event, own) {
			described, _ := json.Marshal(event)
			faults = append(faults, string(described))
		}
	}))
	t.Cleanup(cancel)
	t.Cleanup(func() {
		lock.Lock()
		defer lock.Unlock()
		if len(faults) > 0 {
			t.Errorf("the page did this: %.3000q", faults)
		}
	})
	b := tab{T: t, ctx: ctx}
	b.do(chromedp.EmulateViewport(1360, 900), chromedp.Navigate(address))
	return b
}

func isFault(event any, own string) bool {
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		return !strings.HasPrefix(e.Request.URL, own) && !strings.HasPrefix(e.Request.URL, "data:") // A field's own icon is data.
	case *log.EventEntryAdded:
		return e.Entry.Source != "network"
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
		return true
	}
	return false
}

func openLive(t *testing.T, db *ansdb.DB) tab {
	browserPath(t)
	server, err := ui.Listen(t.Context(), 0, time.UTC)
	storetest.Check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- server.Serve(ctx, db) }()
	stopServer := sync.OnceFunc(func() {
		stop()
		storetest.Check(t, <-done)
	})
	t.Cleanup(stopServer)
	own, _, _ := strings.Cut(server.URL(), "?")
	b := open(t, server.URL(), own)
	b.stopServer = stopServer
	return b
}

func openReport(t *testing.T, db *ansdb.DB) tab {
	browserPath(t)
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	page, err := report.Build(t.Context(), view, report.Options{})
	storetest.Check(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "report.html"))
	storetest.Check(t, err)
	_, err = page.WriteTo(file)
	storetest.Check(t, errors.Join(err, file.Close()))
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(file.Name())}).String()
	return open(t, address, address)
}

// inBoth uses the live page, and then a report.
func inBoth(t *testing.T, db *ansdb.DB, use func(tab)) {
	t.Run("live", func(t *testing.T) { use(openLive(t, db)) })
	t.Run("report", func(t *testing.T) { use(openReport(t, db)) })
}

func story(t *testing.T) *ansdb.DB {
	db := storetest.Open(t)
	_, err := demo.Load(t.Context(), db)
	storetest.Check(t, err)
	return db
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

// until waits for an expression to be true.
func (b tab) until(format string, args ...any) {
	b.Helper()
	for deadline := time.Now().Add(patience); !evaluate[bool](b, "Boolean("+format+")", args...); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("it never held that %s\nat %s the page has: %.3000s", fmt.Sprintf(format, args...), evaluate[string](b, "location.hash"), b.text("#app"))
		}
	}
}

const textOf = `[...document.querySelectorAll(%q)].map((node) => node.textContent).join("\n")`

func (b tab) text(selector string) string {
	b.Helper()
	return evaluate[string](b, textOf, selector)
}

func (b tab) count(selector string) int {
	b.Helper()
	return evaluate[int](b, `document.querySelectorAll(%q).length`, selector)
}

// want waits for some elements to have each text between them.
func (b tab) want(selector string, texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.until(textOf+".includes(%q)", selector, text)
	}
}

func (b tab) wantNo(selector, text string) {
	b.Helper()
	b.until("!"+textOf+".includes(%q)", selector, text)
}

// wantInView waits for an element to be what is seen at its own middle.
func (b tab) wantInView(selector string) {
	b.Helper()
	b.until(`[document.querySelector(%q)].some((node) => {
		const box = node?.getBoundingClientRect();
		return box && node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	})`, selector)
}

// click presses the mouse on the first element that has a text.
func (b tab) click(selector, text string) { b.Helper(); b.clickAcross(selector, text, 0.5) }

func (b tab) clickAcross(selector, text string, across float64) {
	b.Helper()
	const find = `[...document.querySelectorAll(%q)].find((node) => node.textContent.includes(%q) && !node.disabled)`
	b.until(find, selector, text)
	at := evaluate[[2]float64](b, `{
		const node = `+find+`;
		node.scrollIntoView({block: "nearest"});
		const [box] = node.getClientRects();
		[box.x + box.width * %v, box.y + box.height / 2]
	}`, selector, text, across)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b tab) press(keys string) { b.Helper(); b.do(chromedp.KeyEvent(keys)) }

func (b tab) goTo(fragment string) { b.Helper(); evaluate[string](b, "location.hash = %q", fragment) }

func (b tab) back() { b.Helper(); evaluate[bool](b, "history.back(), true") }
