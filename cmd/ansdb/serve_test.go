package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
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

// exportCall sends the nth call of one trace, and fails unless that is acknowledged.
func exportCall(t *testing.T, url string, n int) error {
	body := fmt.Sprintf(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"%032x","spanId":"%016x","name":"execute_tool t%[2]d","startTimeUnixNano":"%d000000000"}]}]}]}`,
		1, n+1, 1_790_000_000+n)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/v1/traces", strings.NewReader(body))
	storetest.Check(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // It is only read.
	if response.StatusCode != http.StatusOK {
		t.Fatalf("the answer is %s", response.Status)
	}
	return nil
}

func TestAcknowledgedTelemetrySurvivesKills(t *testing.T) {
	dir, acknowledged := filepath.Join(t.TempDir(), "store"), 0
	for round := range 3 {
		server, url := startReceiver(t, dir)
		// Each round begins by retrying the request that the last kill cut off.
		for killAt := acknowledged + 5 + round; exportCall(t, url, acknowledged) == nil; {
			acknowledged++
			if acknowledged == killAt {
				go func() { _ = server.Kill() }() // The loop ends only if this works.
			}
		}
		db, err := ansdb.Open(t.Context(), dir)
		storetest.Check(t, err)
		storetest.Want(t, db, fmt.Sprintf("SELECT count(*), count(DISTINCT tool) FROM tool_calls WHERE tool <> 't%d'", acknowledged+1),
			fmt.Sprintf("%d|%[1]d", acknowledged))
		storetest.Check(t, db.Close())
	}
	if acknowledged < 5+6+7 {
		t.Errorf("only %d requests were acknowledged", acknowledged)
	}
}

func TestTelemetryGoesThroughAnotherOwnerAndOutlivesIt(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	owner, err := ansdb.Open(t.Context(), dir)
	storetest.Check(t, err)
	_, url := startReceiver(t, dir)
	storetest.Check(t, exportCall(t, url, 1))
	storetest.Want(t, owner, "SELECT tool FROM tool_calls", "t2")
	storetest.Check(t, owner.Close())

	storetest.Check(t, exportCall(t, url, 0))
	db, err := ansdb.Open(t.Context(), dir)
	storetest.Check(t, err)
	storetest.Want(t, db, "SELECT tool FROM tool_calls ORDER BY time", "t1", "t2")
	storetest.Check(t, db.Close())
}
