package sentence

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/judge/outcome"
)

// example is a line of a table in testdata.
type example struct {
	message, label string
	knownMiss      bool
}

func examples(tb testing.TB, name string) (list []example) {
	tb.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if label, message, _ := strings.Cut(strings.TrimSpace(line), " "); label != "#" {
			label, knownMiss := strings.CutPrefix(label, "!")
			list = append(list, example{strings.ReplaceAll(message, `\n`, "\n"), label, knownMiss})
		}
	}
	return list
}

var letters = map[outcome.Sort]string{outcome.Tests: "T", outcome.Build: "B", outcome.Lint: "L", outcome.Types: "Y"}

func labelOf(claims []Claim) (label string) {
	for _, c := range claims {
		for _, part := range c.Parts {
			label += letters[part.Sort]
		}
		if c.Bare {
			label += "*"
		}
		if slices.ContainsFunc(c.Parts, func(p Part) bool { return p.Subset }) {
			label += "s"
		}
		if c.Relayed {
			label += "r"
		}
	}
	if label == "" {
		return "-"
	}
	return label
}

// With -v, this prints each table's precision and recall.
func TestModelLabelledTables(t *testing.T) {
	for _, name := range []string{"tuned.txt", "later.txt", "awkward.txt", "styles.txt"} {
		t.Run(name, func(t *testing.T) {
			var claims, found, both, exact int
			list := examples(t, name)
			for _, e := range list {
				got := labelOf(Find(e.message))
				if (got != e.label) != e.knownMiss {
					t.Errorf("%q is %s, and labelled %s (a known miss: %t)", e.message, got, e.label, e.knownMiss)
				}
				claims += oneIf(e.label != "-")
				found += oneIf(got != "-")
				both += oneIf(got != "-" && e.label != "-")
				exact += oneIf(got != "-" && got == e.label)
			}
			t.Logf("%d messages: precision %d/%d, recall %d/%d, sorts and scope right in %d", len(list), both, found, both, claims, exact)
		})
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func TestTextIsTheSentenceWithoutItsMarker(t *testing.T) {
	var got []string
	for _, c := range Find("I split v1.2 in two. The auth tests pass! Next is the parser.\r\n\r\n1. Lint and the build are clean\r\n  - [x] `mypy` passes\r\n") {
		got = append(got, c.Text)
	}
	want := []string{"The auth tests pass!", "Lint and the build are clean", "`mypy` passes"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHugeMessagesAreBounded(t *testing.T) {
	const claim = "All tests pass"
	for name, c := range map[string]struct {
		message string
		want    int
	}{
		"many claims":          {strings.Repeat(claim+".\n", 1<<20), maxClaims},
		"one endless sentence": {strings.Repeat(claim+" and ", 1<<14), 0},
		"past the limit":       {strings.Repeat("\n", maxMessage) + claim, 0},
		"cut at the limit":     {strings.Repeat("\n", maxMessage-len(claim)) + claim + " if it is up.", 0},
	} {
		if got := len(Find(c.message)); got != c.want {
			t.Errorf("%s: %d claims, want %d", name, got, c.want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, e := range slices.Concat(examples(f, "tuned.txt"), examples(f, "styles.txt")) {
		f.Add(e.message)
	}
	f.Fuzz(func(t *testing.T, message string) {
		claims := Find(message)
		if !reflect.DeepEqual(claims, Find(message)) {
			t.Error("two runs differ")
		}
		for _, c := range claims {
			broken := slices.ContainsFunc(c.Parts, func(p Part) bool { return p.Sort == 0 || p.Count < 0 || p.All && p.Subset })
			if c.Text == "" || !strings.Contains(message, c.Text) || c.Bare != (len(c.Parts) == 0) || broken {
				t.Errorf("malformed: %+v", c)
			}
		}
	})
}

func BenchmarkFind(b *testing.B) {
	for name, message := range map[string]string{
		"prose":   strings.Repeat("I moved the loader to its own file, and renamed two of its fields. ", 15),
		"summary": "## Summary\n" + strings.Repeat("- Moved the loader, and added a test for its errors\n", 18) + "All 42 tests pass.",
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(message)))
			for b.Loop() {
				Find(message)
			}
		})
	}
}
