package runner

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the reports that the examples in testdata want")

// archives have a runner's output and its reports in turn.
var archives = []string{"testdata/recorded.txtar", "testdata/synthetic.txtar"}

// shapes has synthetic output that is cut, mixed or only quoted, as tool results.
const shapes = "testdata/reports.jsonl"

const wantSuffix = " wants"

type shape struct {
	Why    string          `json:"why"`
	CallID string          `json:"call_id"`
	Tool   string          `json:"tool"`
	Input  json.RawMessage `json:"input"`
	Output string          `json:"output"`
	Want   string          `json:"want"`
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// describe writes each report as a line, with its lists indented below.
func describe(reports []Report) string {
	var text strings.Builder
	for _, r := range reports {
		words := []string{r.Sort.String(), r.Language}
		for _, field := range []struct {
			word  string
			isSet bool
		}{{"failed", r.Failed}, {"final", r.Final}, {"empty", r.Empty}, {"counted", r.Counted}} {
			if field.isSet {
				words = append(words, field.word)
			}
		}
		for i, n := range []int{r.Passed, r.Failures, r.Skipped, r.Filtered} {
			if n != 0 {
				words = append(words, fmt.Sprint([]string{"passed=", "failures=", "skipped=", "filtered="}[i], n))
			}
		}
		fmt.Fprintf(&text, "%s: %s %q\n", r.Runner, strings.Join(strings.Fields(strings.Join(words, " ")), " "), r.Summary)
		for i, list := range [][]string{r.Failing, r.Passing, r.FailingUnits, r.PassingUnits, r.Places} {
			if len(list) > 0 {
				fmt.Fprintf(&text, "  %s %q\n", []string{"failing", "passing", "failing units", "passing units", "places"}[i], list)
			}
		}
	}
	return text.String()
}

// outputOf returns what follows an example's command.
func outputOf(example txtar.File) string {
	_, output, _ := strings.Cut(string(example.Data), "\n")
	return output
}

func readShapes(t testing.TB) (all []shape) {
	text, err := os.ReadFile(shapes)
	check(t, err)
	for line := range bytes.Lines(text) {
		var s shape
		check(t, json.Unmarshal(line, &s))
		all = append(all, s)
	}
	return all
}

// runnerOutputs returns the output of each example in the archives.
func runnerOutputs(t testing.TB) (outputs []string) {
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		check(t, err)
		for _, file := range archive.Files {
			if !strings.HasSuffix(file.Name, wantSuffix) {
				outputs = append(outputs, outputOf(file))
			}
		}
	}
	return outputs
}

func TestEachRunnersOutput(t *testing.T) {
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		check(t, err)
		wants := map[string]string{}
		for _, file := range archive.Files {
			wants[file.Name] = string(file.Data)
		}
		updated := &txtar.Archive{Comment: archive.Comment}
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, wantSuffix) {
				continue
			}
			got, name := describe(Reports(outputOf(file))), file.Name+wantSuffix
			updated.Files = append(updated.Files, file, txtar.File{Name: name, Data: []byte(got)})
			if got != wants[name] && !*update {
				t.Errorf("%s in %s gives\n%swant\n%s", file.Name, path, got, wants[name])
			}
		}
		if *update {
			check(t, os.WriteFile(path, txtar.Format(updated), 0o644))
		}
	}
}

func TestOutputThatIsCutMixedOrQuoted(t *testing.T) {
	var updated bytes.Buffer
	encoder := json.NewEncoder(&updated)
	encoder.SetEscapeHTML(false)
	for _, s := range readShapes(t) {
		got := describe(Reports(s.Output))
		if got != s.Want && !*update {
			t.Errorf("%s: got\n%swant\n%s", s.Why, got, s.Want)
		}
		s.Want = got
		check(t, encoder.Encode(s))
	}
	if *update {
		check(t, os.WriteFile(shapes, updated.Bytes(), 0o644))
	}
}
