package ui

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/show/demo"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/planted"
	"github.com/ansdb/ansdb/ledger"
)

// visitor is a browser with its own cookies.
type visitor struct {
	*testing.T
	server *Server
	client *http.Client
}

func serve(t *testing.T, db *ansdb.DB) *Server {
	server, err := Listen(t.Context(), 0, time.UTC)
	storetest.Check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- server.Serve(ctx, db) }()
	t.Cleanup(func() {
		stop()
		storetest.Check(t, <-done)
	})
	return server
}

func stranger(t *testing.T, server *Server) visitor {
	jar, err := cookiejar.New(nil)
	storetest.Check(t, err)
	return visitor{t, server, &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}}
}

func user(t *testing.T, db *ansdb.DB) visitor {
	v := stranger(t, serve(t, db))
	v.want(v.server.URL(), http.StatusOK, "<!doctype html>")
	return v
}

// ask sends a request, with pairs of headers' names and values.
func (v visitor) ask(method, address string, headers ...string) (status int, body string) {
	v.Helper()
	if strings.HasPrefix(address, "/") {
		address = "http://" + v.server.listener.Addr().String() + address
	}
	request, err := http.NewRequestWithContext(v.Context(), method, address, nil)
	storetest.Check(v, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := v.client.Do(request)
	storetest.Check(v, err)
	text, err := io.ReadAll(response.Body)
	storetest.Check(v, errors.Join(err, response.Body.Close()))
	if !strings.Contains(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
		v.Errorf("%s has no policy", address)
	}
	return response.StatusCode, string(text)
}

func (v visitor) want(address string, status int, part string, headers ...string) {
	v.Helper()
	if got, body := v.ask(http.MethodGet, address, headers...); got != status || !strings.Contains(body, part) {
		v.Errorf("%s with %q gave %d and %.600q, want %d and %q", address, headers, got, body, status, part)
	}
}

// await waits for the catalog.
func (v visitor) await(address, part string) (body string) {
	v.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(body, part); time.Sleep(20 * time.Millisecond) {
		_, body = v.ask(http.MethodGet, address)
		if time.Now().After(deadline) {
			v.Fatalf("%s never had %q: it has %.2000q", address, part, body)
		}
	}
	return body
}

func story(t *testing.T) *ansdb.DB {
	db := storetest.Open(t)
	_, err := demo.Load(t.Context(), db)
	storetest.Check(t, err)
	return db
}

func TestWhoGetsIn(t *testing.T) {
	owner := user(t, story(t))
	other := stranger(t, owner.server)
	for _, path := range []string{"/", "/?token=guess", "/api/sessions", "/api/query?sql=KNEW", "/api/sessions?token=" + owner.server.guard.token, "/none"} {
		other.want(path, http.StatusUnauthorized, "ansdb ui printed")
	}
	other.want("/api/store", http.StatusUnauthorized, "", "Cookie", owner.server.guard.cookie+"=")

	for _, header := range [][]string{
		{"Host", "rebound.example"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		owner.want("/api/store", http.StatusForbidden, "", header...)
	}
	owner.want("/api/store", http.StatusOK, `"head"`, "Sec-Fetch-Site", "same-origin", "Origin", "http://"+owner.server.listener.Addr().String())
	if status, _ := owner.ask(http.MethodPost, "/api/query?sql=KNEW"); status != http.StatusMethodNotAllowed {
		t.Errorf("a POST gave %d", status)
	}

	stranger(t, owner.server).want(owner.server.LaunchURL(), http.StatusOK, "")
	other.want(owner.server.LaunchURL(), http.StatusUnauthorized, "")
	other.want(owner.server.URL(), http.StatusOK, "")
}

func TestAnswersAndMistakes(t *testing.T) {
	const retry = "agent=finch&session=retry-fix"
	v := user(t, story(t))
	v.await("/api/claims?show=doubtful&limit=9", `"verdict":"contradicted"`)
	for address, want := range map[string]string{
		"/api/card?" + retry:                                     `"failures":3`,
		"/api/items?seq=15&from=1&" + retry:                      "1 failed, 11 passed",
		"/api/marks?" + retry:                                    `"pain":""`,
		"/api/plot?" + retry:                                     `"marks":"`,
		"/api/knew?seq=21&" + retry:                              `"label":"edited since"`,
		"/api/file?seq=21&path=src/upload.py&" + retry:           `"rows":[{`,
		"/api/search?limit=9&q=uploads+retry":                    `"pieces":["","Uploads"`,
		"/api/event?seq=21":                                      `"session":"retry-fix"`,
		"/api/skills":                                            `"grade":"D"`,
		"/api/query?sql=SELECT+9007199254740993,NULL":            `[{"type":"number","text":"9007199254740993"},{"type":"null"`,
		"/api/query?sql=KNEW":                                    "What finch knew",
		"/api/query?csv&sql=" + url.QueryEscape("SELECT '=1' a"): `"text":"a\n'=1\n"`,
		"/api/query?sql=SELECT+*+FROM+generate_series(1,5000)":   "Only the first 1,000 rows",
	} {
		v.want(address, http.StatusOK, want)
	}
	v.want("/api/card?agent=finch&session=retry", http.StatusNotFound, "has no session")
	v.want("/api/items?seq=9999&"+retry, http.StatusNotFound, "there is no event 9999")
	v.want("/api/event?seq=0", http.StatusNotFound, "there is no event 0")
	v.want("/api/knew?seq=x&"+retry, http.StatusBadRequest, "no whole number")
	v.want("/api/query?sql=SELECT+nothing_such+FROM+events", http.StatusBadRequest, `"before":"SELECT "`)
	v.want("/api/query?sql=DELETE+FROM+events", http.StatusBadRequest, `"error"`)
}

func TestTheCatalogFollowsTheStore(t *testing.T) {
	db := storetest.Open(t)
	v := user(t, db)
	v.want("/api/sessions", http.StatusOK, `"cards":[]`)
	token := "ghp_" + (rand.Text() + strings.ToLower(rand.Text()))[8:44]
	storetest.Append(t, db, `{"kind":"observation","agent":"finch","session":"s","body":{"text":"A private matter."}}`)
	v.await("/api/sessions", `"title":"A private matter."`)
	storetest.Append(t, db, fmt.Sprintf(`{"kind":"tool.result","agent":"finch","session":"s/x","body":{"call_id":"1","tool":"Bash","input":{"command":"env"},"output":"T=%s"}}`, token))
	body := v.await("/api/sessions", `"seqs":[2]`)
	for _, address := range []string{"/api/items?agent=finch&session=s/x", "/api/event?seq=2", "/api/query?sql=SELECT+body+FROM+events", "/api/query?csv&sql=SELECT+body+FROM+events"} {
		_, more := v.ask(http.MethodGet, address)
		body += more
	}
	if strings.Contains(body, token[:14]) {
		t.Errorf("the token is in %s", body)
	}

	_, err := db.Erase(t.Context(), ledger.Erasure{Seqs: []uint64{1}, Reason: "private"})
	storetest.Check(t, err)
	if _, body := v.ask(http.MethodGet, "/api/sessions"); strings.Contains(body, "private") {
		t.Errorf("just after an erasure the sessions are %s", body)
	}
	v.want("/api/items?agent=finch&session=s&from=1", http.StatusOK, `"erased":true`)
}

func TestASnippetShowsNoPartOfASecret(t *testing.T) {
	token := planted.Token(1)
	password := planted.Token(2)[4:18]
	text := "DB_PASSWORD=" + password + strings.Repeat(" word", 60) + " " + token + " haystack"
	v := user(t, storetest.With(t, fmt.Sprintf(`{"kind":"observation","agent":"finch","session":"s","body":{"text":%q}}`, text)))
	// A match parts the password from its name, cuts the token short, or is inside the token.
	for _, words := range []string{"DB_PASSWORD", "haystack", token} {
		status, body := v.ask(http.MethodGet, "/api/search?q="+words)
		if status != http.StatusOK || !strings.Contains(body, "[REDACTED:") || strings.Contains(body, password) || strings.Contains(body, token[20:]) {
			t.Errorf("%s: got %d, %s", words, status, body)
		}
	}
}
