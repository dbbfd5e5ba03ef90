// Package golden compares what ansdb promises with the record of it in api/.
package golden

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the recorded files")

// Lines fails unless the file has just these lines. Each is one promise and makes
// sense alone, so their order doesn't count.
func Lines(t *testing.T, path string, lines []string) {
	t.Helper()
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if diff := only("- ", recorded, lines) + only("+ ", lines, recorded); diff != "" {
		t.Errorf(`%s differs from the code:

%s
A line with - is gone or changed. In api/, that breaks programs if it was released, and
a line with + is a new promise. If the change is meant, record it:

	go test ./api ./cmd/ansdb ./internal/projection -run Recorded -update`, path, diff)
	}
}

func only(mark string, these, others []string) (diff string) {
	for _, line := range these {
		if !slices.Contains(others, line) {
			diff += mark + line + "\n"
		}
	}
	return diff
}
