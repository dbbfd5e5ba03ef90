package telemetry

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/storetest/importtest"
)

func TestProtobufGivesWhatJSONDoes(t *testing.T) {
	for _, name := range []string{"claude-code/otlp-logs", "claude-code/otlp-traces", "codex/otlp-logs", "copilot/otlp-traces", "gemini/otlp-logs", "gemini/otlp-traces"} {
		t.Run(name, func(t *testing.T) {
			file := importtest.Capture(t, name+".jsonl")
			text, err := os.ReadFile(file)
			storetest.Check(t, err)
			_, kind, _ := strings.Cut(name, "otlp-")
			path, imported, received := "/v1/"+kind, storetest.Open(t), storetest.Open(t)
			h := handlerOf(received, "")
			for line := range strings.Lines(string(text)) {
				body := encode(t, messageOf(t, signals[path], line))
				if w := send(h, "POST "+path, zipped(t, string(body)), asProtobuf, asGzip); w.Code != http.StatusOK || w.Body.Len() > 0 {
					t.Fatalf("got %d and %q", w.Code, w.Body)
				}
			}
			importtest.Paths(t, imported, file)
			importtest.WantSameRows(t, received, imported)
			if report := importtest.Paths(t, received, file); report.Appended+report.Revised > 0 {
				t.Errorf("importing it too added %d events and revised %d", report.Appended, report.Revised)
			}
		})
	}
}
