package render_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"github.com/ansdb/ansdb/internal/text/render"
)

func wantWithin(t *testing.T, text string, width int) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if runewidth.StringWidth(line) > width {
			t.Fatalf("%q is wider than %d", line, width)
		}
	}
}

func TestTablesFitTheWidth(t *testing.T) {
	columns, row := []string{"seq", "text"}, []any{int64(1234567890123456), "日本語 " + strings.Repeat("word ", 50)}
	for width := 8; width < 100; width++ {
		wantWithin(t, written(t, render.Table, render.Style{Width: width}, columns, row), width)
	}
	wantText(t, written(t, render.Table, render.Style{Width: 32}, columns, row), `
             seq  text
────────────────  ──────────────
1234567890123456  日本語 word w…
`)
	wantText(t, written(t, render.Table, render.Style{Width: 24}, columns, row), `
 seq = 1234567890123456
text = 日本語 word word…
`)
	if piped := written(t, render.Table, render.Style{}, columns, row); !strings.Contains(piped, row[1].(string)) {
		t.Errorf("text was cut with no terminal:\n%s", piped)
	}
}

func TestLateRowsGetTheRoomTheyNeed(t *testing.T) {
	rows := append(slices.Repeat([][]any{{int64(1), nil}}, 2000), []any{int64(123456), strings.Repeat("x", 40)})
	out := written(t, render.Table, render.Style{Width: 20}, []string{"n", "text"}, rows...)
	wantText(t, out, "n  text\n─  ────\n"+strings.Repeat("1  NULL\n", 2000)+`
     n  text
──────  ────────────
123456  xxxxxxxxxxx…
`)
}

func TestColourLeavesTheLayoutAlone(t *testing.T) {
	out := written(t, render.Table, render.Style{Colour: true}, []string{"a", "b"}, []any{nil, "x"}, []any{"hello", "y"})
	wantText(t, out, "\x1b[1ma\x1b[0m      \x1b[1mb\x1b[0m\n\x1b[2m─────\x1b[0m  \x1b[2m─\x1b[0m\n\x1b[2mNULL\x1b[0m   x\nhello  y\n")
}
