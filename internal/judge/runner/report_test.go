package runner

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// eachLine returns output with every line put through format.
func eachLine(format, output string) string {
	var wrapped strings.Builder
	for line := range strings.Lines(output) {
		fmt.Fprintf(&wrapped, format, strings.TrimSuffix(line, "\n"))
	}
	return wrapped.String()
}

func TestWrappersChangeNoReport(t *testing.T) {
	wrappers := map[string]string{
		"colour":         "\x1b[1;32m%s\x1b[0m\n",
		"link":           "\x1b]8;;file:///app\x1b\\%s\x1b]8;;\a\x1b(B\n",
		"CRLF":           "%s\r\n",
		"progress":       "50%%\r\x1b[2K%s\n",
		"spinner":        "-\x1b[1G\x1b[0K%s\n",
		"mise":           "[test:unit] %s\n",
		"concurrently":   "[0] %s\n",
		"turbo":          "@app/up:test: %s\n",
		"bun workspace":  "up test:unit: %s\n",
		"pnpm workspace": "packages/up test: %s\n",
		"lerna":          "@app/up: %s\n",
		"docker compose": "svc-1  | %s\n",
		"docker build":   "#8 1.23 %s\n",
		"act":            "[CI/Unit tests]   | %s\n",
		"GitHub Actions": "2025-01-31T10:28:48.1234567Z %s\n",
		"gh run view":    "test (3.12)\tRun tests\t2025-01-31T10:28:48.1234567Z %s\n",
		"lefthook":       "│ %s\n",
		"two at once":    "svc-1  | [test] %s\n",
	}
	for _, output := range runnerOutputs(t) {
		want := describe(Reports(output))
		for name, format := range wrappers {
			got := describe(Reports(eachLine(format, output)))
			if got != want {
				t.Errorf("under %s, got\n%swant\n%s", name, got, want)
			}
		}
	}
}

func TestQuotedOutputGivesNoReport(t *testing.T) {
	for _, output := range runnerOutputs(t) {
		for _, quoted := range []string{
			eachLine("notes/log.txt:12:%s\n", output),
			eachLine("    12\t%s\n", output),
			eachLine("    12→%s\n", output),
			eachLine("%q,\n", output),
			eachLine("// %s\n", output),
			"@@ -0,0 +1,9 @@\n" + eachLine("+%s\n", output),
			"@@ -1,9 +1,9 @@\n" + eachLine(" %s\n", output),
			"```text\n" + output + "```\n",
		} {
			reports := Reports(quoted)
			if len(reports) > 0 {
				t.Errorf("%.40q gives\n%s", quoted, describe(reports))
			}
		}
	}
}

func TestCuttingAPassingRunNeverFailsIt(t *testing.T) {
	failed := func(r Report) bool { return r.Failed }
	for _, output := range runnerOutputs(t) {
		reports := Reports(output)
		// A test that passed when it was tried again does fail until the closing line.
		if len(reports) == 0 || slices.ContainsFunc(reports, failed) || strings.Contains(output, "flaky") {
			continue
		}
		for at := range len(output) {
			for _, cut := range []string{output[:at], output[at:]} {
				if slices.ContainsFunc(Reports(cut), failed) {
					t.Errorf("%q fails", cut)
				}
			}
		}
	}
}

// This also shows that each rule compiles, and that its cue lets its lines through.
func TestEachRuleHasAnExample(t *testing.T) {
	matched := map[int]bool{}
	for _, output := range runnerOutputs(t) {
		lines, _ := candidateLines(output)
		for _, l := range lines {
			for _, position := range l.rules {
				matched[position] = matched[position] || theIndex().matchers[position].regexp().MatchString(l.text)
			}
		}
	}
	for position, m := range theIndex().matchers {
		if !matched[position] {
			t.Errorf("no example matches %s of %s", m.regexp(), m.runner.name)
		}
	}
}

func TestHugeOutputIsReadAtBothEnds(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, err := rand.NewChaCha8([32]byte{}).Read(noise)
	check(t, err)
	for _, filler := range []string{string(noise), "x", "\n", "\x1b[", "\x1b]", "[a] ", "```\n", "✓ up\n"} {
		output := "0 issues.\n" + strings.Repeat(filler, 64<<20/len(filler)) + "\n3 passed in 0.10s\n"
		reports := Reports(output)
		if len(reports) != 2 || reports[0].Sort != Lint || reports[1].Passed != 3 {
			t.Errorf("with %.8q between, got\n%s", filler, describe(reports))
		}
	}
}

func TestListsAreBounded(t *testing.T) {
	var output strings.Builder
	for i := range 2 * MaxPassing {
		fmt.Fprintf(&output, "(pass) up %d\n(fail) down %d\nup.ts(%d,1): error TS1: no\n", i, i, i)
	}
	reports := Reports(output.String())
	if len(reports) != 2 || len(reports[0].Passing) != MaxPassing || len(reports[0].Failing) != MaxFailing || len(reports[1].Places) != MaxPlaces {
		t.Errorf("got %.300s", describe(reports))
	}
}

func TestOnlyTheLatestReportsAreKept(t *testing.T) {
	reports := Reports(strings.Repeat("1 failed in 0.10s\n", 2*MaxReports) + "1 passed in 0.10s\n")
	if len(reports) != MaxReports || reports[MaxReports-1].Failed {
		t.Errorf("got %d reports", len(reports))
	}
}

func FuzzReports(f *testing.F) {
	for _, output := range runnerOutputs(f) {
		f.Add(output)
	}
	for _, s := range readShapes(f) {
		f.Add(s.Output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		for _, r := range Reports(output) {
			switch {
			case r.Runner == "", !utf8.ValidString(r.Summary), strings.ContainsAny(r.Summary, "\x1b\r\n"):
				t.Errorf("not plain: %+v", r)
			case min(r.Passed, r.Failures, r.Skipped, r.Filtered) < 0:
				t.Errorf("a negative count: %+v", r)
			case r.Empty && (r.Failed || r.Passed > 0):
				t.Errorf("empty, and yet something ran: %+v", r)
			case !r.Failed && len(r.Failing)+len(r.FailingUnits)+len(r.Places) > 0:
				t.Errorf("names a failure, and didn't fail: %+v", r)
			}
		}
	})
}

// Most of what an agent's shell prints is source code and prose, with no report in it.
func BenchmarkReports(b *testing.B) {
	paths, err := filepath.Glob("../*/*.go")
	check(b, err)
	var sources []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		check(b, err)
		sources = append(sources, string(text))
	}
	for name, outputs := range map[string][]string{"source": sources, "reports": runnerOutputs(b)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(strings.Join(outputs, ""))))
			for b.Loop() {
				for _, output := range outputs {
					Reports(output)
				}
			}
		})
	}
}
