package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
)

// startReceiver returns a running "ansdb serve --otlp", and its URL.
func startReceiver(t *testing.T, dir string) (*os.Process, string) {
	command := exec.CommandContext(t.Context(), "ansdb", "serve", "--dir", dir, "--json", "--otlp", "127.0.0.1:0")
	command.Env = append(os.Environ(), "HOME="+t.TempDir())
	out, err := command.StdoutPipe()
	storetest.Check(t, err)
	storetest.Check(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // It is always killed.
	var started serving
	storetest.Check(t, json.NewDecoder(out).Decode(&started))
	return command.Process, started.OTLP
}

// sendSpan sends the nth request of a series, and returns the answer's status, or 0 if none
// came. An even request is a call in a new trace. The next is its parent, which names the
// session, and so revises the call.
func sendSpan(t *testing.T, url string, n int) int {
	span := fmt.Sprintf(`"spanId":"%016x","parentSpanId":"%016x","name":"execute_tool t%d"`, 2, 1, n/2)
	if n%2 == 1 {
		span = fmt.Sprintf(`"spanId":"%016x","name":"invoke_agent","attributes":[{"key":"gen_ai.conversation.id","value":{"stringValue":"named"}}]`, 1)
	}
	body := fmt.Sprintf(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"%032x","startTimeUnixNano":"%d000000000",%s}]}]}]}`,
		n/2+1, 1_740_000_000+n/2, span)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/v1/traces", strings.NewReader(body))
	storetest.Check(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	storetest.Check(t, response.Body.Close())
	return response.StatusCode
}

func wantExported(t *testing.T, url string, n int) {
	t.Helper()
	if status := sendSpan(t, url, n); status != http.StatusOK {
		t.Fatalf("request %d was answered with %d", n, status)
	}
}

// wantAcknowledged checks that a store has the first n requests once, and the next whole or not at all.
func wantAcknowledged(t *testing.T, dir string, n int) {
	t.Helper()
	db, err := ansdb.Open(t.Context(), dir)
	storetest.Check(t, err)
	countsAfter := func(n int) string { return fmt.Sprintf("%d|%[1]d|%d", (n+1)/2, n/2) }
	got := storetest.Rows(t, db, "SELECT count(*), count(DISTINCT tool), count(CASE WHEN session = 'named' THEN 1 END) FROM tool_calls")
	if got != countsAfter(n) && got != countsAfter(n+1) {
		t.Errorf("after %d requests the calls, their tools and the revised ones number %s, want %s", n, got, countsAfter(n))
	}
	_, err = db.Verify(t.Context(), ledger.Deep())
	storetest.Check(t, errors.Join(err, db.Close()))
}

func TestAKillLosesNoAcknowledgedTelemetry(t *testing.T) {
	dir, random := filepath.Join(t.TempDir(), "store"), faultRandom()
	kills, acknowledged := faultShare(3, 25), 0
	for range kills {
		server, url := startReceiver(t, dir)
		// Each round begins by retrying the request that the last kill cut off.
		for range 1 + random.IntN(8) {
			wantExported(t, url, acknowledged)
			acknowledged++
		}
		time.AfterFunc(time.Duration(random.IntN(3000))*time.Microsecond, func() { _ = server.Kill() })
		// The loop ends only if the kill works.
		for sendSpan(t, url, acknowledged) == http.StatusOK {
			acknowledged++
		}
		wantAcknowledged(t, dir, acknowledged)
	}
	t.Logf("%d kills, among %d acknowledged requests", kills, acknowledged)
}

// A server may be killed after its write and before its sync. The retry then has nothing to
// add, and must still sync. HEAD shows that, as it is written only after a sync.
func TestAKillLosesNoTelemetryThatWasWrittenButNotSynced(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	server, url := startReceiver(t, dir)
	wantExported(t, url, 0)
	before, err := os.ReadFile(filepath.Join(dir, "HEAD"))
	storetest.Check(t, err)
	wantExported(t, url, 1)
	storetest.Check(t, server.Kill())
	_, err = server.Wait()
	storetest.Check(t, err)
	folder{"HEAD": string(before)}.write(t, dir)

	_, url = startReceiver(t, dir)
	wantExported(t, url, 1)
	head, err := os.ReadFile(filepath.Join(dir, "HEAD"))
	storetest.Check(t, err)
	if bytes.Equal(head, before) {
		t.Error("the retry was answered with 200, and nothing was synced")
	}
}

func TestTelemetryGoesThroughAnotherOwnerAndOutlivesIt(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	owner, err := ansdb.Open(t.Context(), dir)
	storetest.Check(t, err)
	_, url := startReceiver(t, dir)
	wantExported(t, url, 0)
	storetest.Want(t, owner, "SELECT tool FROM tool_calls", "t0")
	storetest.Check(t, owner.Close())

	wantExported(t, url, 1)
	wantExported(t, url, 2)
	wantAcknowledged(t, dir, 3)
}
