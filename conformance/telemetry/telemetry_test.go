// Package telemetry runs the examples of docs/telemetry.md with OpenTelemetry's JavaScript SDK.
package telemetry

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
)

// serve starts a receiver that needs the token "s3cret", and returns its URL.
func serve(t *testing.T, binary, dir string) string {
	home := t.TempDir()
	storetest.Check(t, os.WriteFile(filepath.Join(home, "token"), []byte("s3cret\n"), 0o600))
	server := exec.CommandContext(t.Context(), binary, "serve", "--dir", dir, "--json", "--otlp", "127.0.0.1:0", "--token-file", "token")
	server.Dir, server.Env, server.Stderr = home, []string{"HOME=" + home}, t.Output()
	out, err := server.StdoutPipe()
	storetest.Check(t, err)
	storetest.Check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The end of the test kills it.
	var started struct{ OTLP string }
	storetest.Check(t, json.NewDecoder(out).Decode(&started))
	return started.OTLP
}

func TestTheExamplesAreRecorded(t *testing.T) {
	sdk := os.Getenv("ANSDB_OPENTELEMETRY")
	if sdk == "" {
		t.Skip("there is no SDK: run under .ci/with-opentelemetry")
	}
	page, err := os.ReadFile("../../docs/telemetry.md")
	storetest.Check(t, err)
	examples := regexp.MustCompile("(?s)```js\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	binary := filepath.Join(t.TempDir(), "ansdb")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-C", "../..", "-o", binary, "./cmd/ansdb").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, c := range []struct{ exporter, compression string }{{"proto", "none"}, {"proto", "gzip"}, {"http", "none"}, {"http", "gzip"}} {
		t.Run(c.exporter+" "+c.compression, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "store")
			url := serve(t, binary, dir)
			for _, example := range examples {
				script := strings.ReplaceAll(example[1], "-otlp-proto", "-otlp-"+c.exporter)
				node := exec.CommandContext(t.Context(), filepath.Join(sdk, "node", "bin", "node"), "--input-type=module", "--eval", script)
				node.Dir, node.Env = sdk, []string{
					"OTEL_EXPORTER_OTLP_ENDPOINT=" + url, "OTEL_EXPORTER_OTLP_COMPRESSION=" + c.compression,
					"OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20s3cret",
				}
				out, err := node.CombinedOutput()
				if err != nil || len(out) > 0 {
					t.Fatalf("%v\n%s", err, out)
				}
			}
			db, err := ansdb.Open(t.Context(), dir)
			storetest.Check(t, err)
			storetest.Want(t, db, "SELECT session, role, text FROM messages ORDER BY session, time, seq",
				"retry-fix|user|Fix the retries.", "retry-fix|agent|All tests pass.", "review|user|Review the patch.")
			storetest.Want(t, db, "SELECT session, target, outcome, exit_code FROM tool_calls", "retry-fix|pytest -q|failed|1")
			storetest.Want(t, db, "SELECT input_tokens, output_tokens FROM usage", "1200|40")
			storetest.Want(t, db, "SELECT verdict FROM claims", "contradicted")
			storetest.Check(t, db.Close())
		})
	}
}
