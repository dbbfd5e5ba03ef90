package answer_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"github.com/ansdb/ansdb/internal/show/answer"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/query"
)

func shown(err error, width int) string {
	var out strings.Builder
	answer.Error(&out, "error", err, render.Style{Width: width})
	return out.String()
}

func TestErrors(t *testing.T) {
	const statement = "SELECT 1,\r\n\t'日本\x1b', oops\r\nFROM events"
	wantText(t, shown(&query.Error{Message: "no \x1b", Statement: statement, Offset: strings.Index(statement, "oops")}, 0), `
error: line 2, column 9: no \x1b
   '日本\x1b', oops
               ^
`)
	wantText(t, shown(fmt.Errorf("reading: %w", context.Canceled), 0), "error: reading: interrupted\n")
}

func TestTheCaretStaysUnderThePlaceAtAnyWidth(t *testing.T) {
	for _, filler := range []string{"a", "語", "\x1b"} {
		for width := 10; width < 100; width += 7 {
			for n := 0; n < 120; n += 3 {
				before := strings.Repeat(filler, n)
				lines := strings.Split(shown(&query.Error{Statement: before + "!" + before, Offset: len(before)}, width), "\n")
				lead, _, found := strings.Cut(lines[1], "!")
				if wantWithin(t, lines[1], width); !found || runewidth.StringWidth(lead) != strings.Index(lines[2], "^") {
					t.Fatalf("at width %d:\n%s\n%s", width, lines[1], lines[2])
				}
			}
		}
	}
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func wantWithin(t *testing.T, text string, width int) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if runewidth.StringWidth(line) > width {
			t.Fatalf("%q is wider than %d", line, width)
		}
	}
}
