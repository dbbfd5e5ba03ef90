package partial_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/text/partial"
)

var agent, copied = partial.Mark{Seq: 2, Seen: true}, partial.Mark{Seq: 1}

// describe writes a line as NUMBER:TEXT, with "*" if it is unseen, and a gap as its length in brackets.
func describe(t partial.Text) string {
	var parts []string
	for number, l := range t.Lines() {
		switch {
		case l.Gap == partial.Unmeasured:
			parts = append(parts, "[?]")
		case l.Gap > 0:
			parts = append(parts, fmt.Sprintf("[%d]", l.Gap))
		case l.Seen:
			parts = append(parts, fmt.Sprintf("%d:%s", number, partial.Bare(l.Text)))
		default:
			parts = append(parts, fmt.Sprintf("%d:%s*", number, partial.Bare(l.Text)))
		}
	}
	return strings.Join(parts, " ")
}

type step func(*partial.Text) bool

func show(first int, text string, total int) step {
	return func(t *partial.Text) bool {
		return t.Show(partial.Excerpt{First: first, Lines: partial.Split(text), Total: total}, agent)
	}
}

func set(text string) step { return func(t *partial.Text) bool { return t.Set(text, copied) } }

func replace(old, replacement string) step {
	return func(t *partial.Text) bool { return t.Replace(partial.Replacement{Old: old, New: replacement}, agent) }
}

func patch(h partial.Hunk) step {
	return func(t *partial.Text) bool { return t.Patch([]partial.Hunk{h}, agent) }
}

func TestSteps(t *testing.T) {
	for name, c := range map[string]struct {
		steps    []step
		want     string
		disagree bool
	}{
		"two excerpts":          {steps: []step{show(3, "c\n", 0), show(6, "f\n", 7)}, want: "[2] 3:c [2] 6:f [1]"},
		"a copy is unseen":      {steps: []step{show(2, "b\n", 0), set("a\nb\nc")}, want: "1:a* 2:b 3:c*"},
		"a part of a line":      {steps: []step{set("a\nb = 1\n"), replace("1", "2")}, want: "1:a* 2:b = 2"},
		"an edit moves lines":   {steps: []step{show(3, "c\nd\n", 0), replace("c", "x\ny")}, want: "[2] 3:x 4:y 5:d [?]"},
		"an edit in one gap":    {steps: []step{show(3, "c\n", 3), replace("a", "x\ny")}, want: "[3] 4:c"},
		"an edit in either gap": {steps: []step{show(3, "c\n", 0), replace("a", "x\ny")}, want: "[?] 0:c [?]"},
		"an edit into a gap":    {steps: []step{show(1, "a\nb\n", 4), replace("b\nc", "x\ny")}, want: "1:a [3]"},
		"an edit of no text":    {steps: []step{replace("a", "x\ny\nz")}, want: "[?] 0:y [?]"},
		"a changed file":        {steps: []step{set("a\nb\n"), show(2, "x\n", 0)}, want: "[1] 2:x [?]", disagree: true},
		"a longer file":         {steps: []step{set("a\n"), show(1, "a\n", 2)}, want: "1:a [1]", disagree: true},
		"an edit that can't be": {steps: []step{set("a\n"), replace("q", "r")}, want: "[?]", disagree: true},
		"a hunk after a line":   {steps: []step{set("x\nf\nx\n"), patch(partial.Hunk{After: "f", Old: "x\n", New: "y\n"})}, want: "1:x* 2:f* 3:y"},
		"a numbered hunk":       {steps: []step{patch(partial.Hunk{Line: 4, Old: "d\n", New: "d\ne\n"})}, want: "[3] 4:d 5:e [?]"},
	} {
		text, agrees := partial.Unknown(), true
		for _, s := range c.steps {
			agrees = s(&text) && agrees
		}
		if got := describe(text); got != c.want || agrees == c.disagree {
			t.Errorf("%s: got %s, agreeing %t; want %s", name, got, agrees, c.want)
		}
	}
}

func TestLineEndingsAreKept(t *testing.T) {
	text := partial.Unknown()
	for _, s := range []step{set("a\r\n\tb\r\nc"), show(1, "a\n\tb\nc\n", 3), replace("a\n\tb", "x\ny"), patch(partial.Hunk{Old: "y\n", New: "z\n"})} {
		if !s(&text) {
			t.Fatal("a step disagrees with ", describe(text))
		}
	}
	if got := text.String(); got != "x\r\nz\r\nc" {
		t.Errorf("got %q", got)
	}
}

// Whatever is done to a real file, each line that the partial text has is true of it.
func TestNoLineIsInvented(t *testing.T) {
	for seed := range uint64(3000) {
		random, made := rand.New(rand.NewPCG(seed, 0)), 0
		fresh := func(n int) (lines []string) {
			for range n {
				made++
				lines = append(lines, []string{"\n", "}\n", fmt.Sprintf("<%d a>\n", made), fmt.Sprintf("<%d b>\n", made)}[random.IntN(4)])
			}
			return lines
		}
		real, text := fresh(12), partial.Unknown()
		for range 8 {
			from := random.IntN(len(real))
			to := from + 1 + random.IntN(min(4, len(real)-from))
			whole, old, added := strings.Join(real, ""), strings.Join(real[from:to], ""), strings.Join(fresh(1+random.IntN(4)), "")
			agrees, before, op := true, describe(text), random.IntN(5)
			switch {
			case op < 2:
				agrees = show(from+1, old, op*len(real))(&text)
			case op == 2 && strings.Index(whole, old) == strings.LastIndex(whole, old):
				agrees, real = patch(partial.Hunk{Old: old, New: added})(&text), slices.Replace(real, from, to, partial.Split(added)...)
			case op > 2:
				old, added = strings.TrimSuffix(old[random.IntN(min(3, len(old))):], "\n"), strings.TrimSuffix(added, "\n")
				if old != "" && strings.Index(whole, old) == strings.LastIndex(whole, old) {
					agrees, real = replace(old, added)(&text), partial.Split(strings.Replace(whole, old, added, 1))
				}
			}
			for number, l := range text.Lines() {
				isTrue := number == 0 && slices.Contains(real, l.Text) || number > 0 && number <= len(real) && real[number-1] == l.Text
				if l.Gap == 0 && !isTrue || !agrees {
					t.Fatalf("seed %d: step %d with %q and %q made\n%s\ninto\n%s\nwhich is not true of %q", seed, op, old, added, before, describe(text), real)
				}
			}
		}
	}
}
