package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
)

const stuck = `{"kind":"observation","agent":"finch","session":"s1","body":{"text":"Ship it"}}
{"kind":"tool.call","agent":"finch","session":"s1","body":{"call_id":"1","tool":"Bash","input":{"command":"pytest"}}}
{"kind":"tool.result","agent":"finch","session":"s1","body":{"call_id":"1","outcome":"failed","output":"2 failed"}}
`

// client calls tools through the SDK's client.
type client struct {
	t *testing.T
	*sdk.ClientSession
}

func connect(t *testing.T, transport sdk.Transport) client {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	storetest.Check(t, err)
	t.Cleanup(func() { storetest.Check(t, session.Close()) })
	return client{t, session}
}

func serverOf(db *ansdb.DB) *server {
	open := func() (*ansdb.DB, error) { return db, nil }
	return &server{Options: Options{Open: open, Create: open, Zone: time.UTC}, timeout: time.Hour}
}

func inMemory(t *testing.T, s *server) client {
	t.Helper()
	near, far := sdk.NewInMemoryTransports()
	_, err := s.protocol().Connect(context.WithoutCancel(t.Context()), far, nil)
	storetest.Check(t, err)
	return connect(t, near)
}

// call returns a result's blocks, a line each.
func (c client) call(tool, arguments string, wantError bool, wants ...string) string {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	storetest.Check(c.t, err)
	var texts []string
	for _, block := range result.Content {
		texts = append(texts, block.(*sdk.TextContent).Text)
	}
	text := strings.Join(texts, "\n")
	if result.IsError != wantError || len(texts[0]) > maxResult || !utf8.ValidString(text) || !wantError && !json.Valid([]byte(texts[0])) {
		c.t.Fatalf("%s %.200s gave %d bytes (an error: %t): %.500s", tool, arguments, len(text), result.IsError, text)
	}
	for _, want := range wants {
		if !strings.Contains(text, want) {
			c.t.Errorf("%s %.200s lacks %q: %.900s", tool, arguments, want, text)
		}
	}
	return text
}

func (c client) answers(tool, arguments string, wants ...string) string {
	c.t.Helper()
	return c.call(tool, arguments, false, wants...)
}

func (c client) refuses(tool, arguments string, wants ...string) {
	c.t.Helper()
	c.call(tool, arguments, true, wants...)
}

func TestReading(t *testing.T) {
	db := storetest.With(t, stuck)
	c := inMemory(t, serverOf(db))
	c.answers("query", `{"sql":"SELECT seq, body.text AS t FROM events LIMIT 2"}`, `{"columns":["seq","t"],"rows":[[1,"Ship it"],[2,null]]}`)
	c.answers("query", `{"sql":"SELECT seq FROM events WHERE seq > 9"}`, `"rows":[]`)
	c.answers("knew", `{}`, `"text":"Ship it"`, `"outcome":"failed"`)
	c.answers("physiology", `{"agent":"finch","session":"s"}`, `"session":"s1"`, `"cognitive_mode"`)
	c.refuses("query", `{"sql":"SELECT sek FROM events"}`, "sek", "^")
	c.refuses("query", `{"sql":"DELETE FROM events"}`)
	c.refuses("query", `{}`, "sql")
	c.refuses("knew", `{"agent":"wren"}`, "wren")
	c.answers("knew", `{"at_seq":1}`, `"last_check":null`)
	c.refuses("knew", `{"at_seq":0}`, "counts from 1")
	c.refuses("knew", `{"at":"soonish"}`, "at: ")
	c.refuses("physiology", `{"agnet":"finch"}`, "agnet")
	storetest.Want(t, db, "SELECT count(*) FROM events", "3")
}

func TestRemember(t *testing.T) {
	c := inMemory(t, serverOf(storetest.Open(t)))
	const key, read = `"subject":"acme","predicate":"plan"`, `{"sql":"SELECT value, source FROM facts"}`
	for _, value := range []string{`"pro"`, `9007199254740993`, `{"seats":[1,2]}`, `false`, `null`} {
		c.answers("remember", `{`+key+`,"value":`+value+`}`, `"seq"`)
		c.answers("query", read, `[[`+value+`,"mcp"]]`)
	}
	c.refuses("remember", `{`+key+`}`, "either")
	c.refuses("remember", `{`+key+`,"value":1,"retract":true}`, "either")
	c.refuses("remember", `{`+key+`,"value":1,"confidence":7}`, "confidence")
	c.refuses("remember", `{`+key+`,"value":1,"source":"the user"}`, "source")
	c.refuses("remember", `{`+key+`,"value":"`+strings.Repeat("x", maxResult)+`"}`, "limit")
	c.answers("remember", `{`+key+`,"retract":true}`, `"seq":6`)
	c.answers("query", read, `"rows":[]`)
	c.refuses("remember", `{`+key+`,"retract":true}`, "no such fact")
}

func TestResultsSayWhenTheyAreCut(t *testing.T) {
	long := fmt.Sprintf(`{"kind":"observation","agent":"finch","session":"s1","body":{"text":%q}}`+"\n", strings.Repeat("€", maxResult))
	c := inMemory(t, serverOf(storetest.With(t, strings.Repeat(long, 20)+strings.Repeat(`{"kind":"x","body":{}}`+"\n", maxRows))))
	if text := c.answers("query", `{"sql":"SELECT seq FROM events WHERE kind = 'x'"}`); strings.Contains(text, "cut") {
		t.Errorf("a result that just fits says that it was cut: %s", text)
	}
	c.answers("query", `{"sql":"SELECT seq FROM events"}`, "more than these 200 rows")
	c.answers("query", `{"sql":"SELECT body FROM events"}`, "more than these 7 rows", "values end at", "…[cut]")
	c.answers("query", `{"sql":"SELECT `+strings.Repeat("body.text, ", 30)+`seq FROM events"}`, "was cut to fit")
	c.answers("knew", `{"agent":"finch"}`, "was cut to fit", `"session":"s1"`)
}

func TestACallStopsAtItsTimeLimit(t *testing.T) {
	s := serverOf(storetest.With(t, stuck))
	s.timeout = 0
	inMemory(t, s).refuses("query", `{"sql":"SELECT count(*) FROM events"}`, "stopped at the limit")
}

func TestTheServerOutlivesAFailure(t *testing.T) {
	s := serverOf(storetest.With(t, stuck))
	failures := []func() (*ansdb.DB, error){
		func() (*ansdb.DB, error) { return nil, errors.New("no store yet") },
		func() (*ansdb.DB, error) { panic("broken") },
		s.Open,
	}
	s.Open = func() (*ansdb.DB, error) {
		next := failures[0]
		failures = failures[1:]
		return next()
	}
	c := inMemory(t, s)
	c.refuses("knew", `{}`, "no store yet")
	c.refuses("knew", `{}`, "a bug in ansdb")
	c.answers("knew", `{}`, "finch")
	c.answers("knew", `{}`, "finch")
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func TestTheWitnessOnlyLabels(t *testing.T) {
	const text = "---\nname: ship-it\n---\nList the folder.\n"
	path := filepath.Join(t.TempDir(), "skills", "ship-it", "SKILL.md")
	storetest.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	storetest.Check(t, os.WriteFile(path, []byte(text), 0o600))
	db := storetest.With(t, stuck+fmt.Sprintf(`{"kind":"tool.call","agent":"finch","session":"s1","body":{"call_id":"2","tool":"Write","input":{"file_path":%q,"content":%q}}}
{"kind":"tool.result","agent":"finch","session":"s1","body":{"call_id":"2","outcome":"ok"}}`, path, text))
	c := inMemory(t, serverOf(db))
	c.answers("witness", `{"action":"report"}`, "[]")
	c.answers("witness", fmt.Sprintf(`{"action":"grade","skill":%q}`, path), `"grade":"D"`, `"status":"active"`)
	if !exists(path) {
		t.Error("grading moved the skill")
	}
	c.refuses("witness", `{"action":"grade","skill":"ship-it","session":"s2"}`, "the session that saved it")
	c.answers("witness", `{"action":"grade","text":"TODO: write it"}`, "placeholders")
	for _, action := range []string{"trust", "release", "mode"} {
		c.refuses("witness", `{"action":"`+action+`","skill":"ship-it"}`, "no action")
	}
	c.refuses("witness", `{"action":"grade"}`, "either")
	c.refuses("witness", `{"action":"show"}`, "needs skill")
	c.answers("witness", `{"action":"show","skill":"ship-it"}`, "unresolved-failure", `"status":"active"`)
	c.answers("witness", `{"action":"report"}`, "ship-it")
	c.answers("witness", `{"action":"verify"}`, `"ok":true`)
	if trace := c.answers("witness", `{"action":"trace"}`, `"keys":["command"]`); strings.Contains(trace, "pytest") {
		t.Errorf("the trace shows a value: %s", trace)
	}
}
