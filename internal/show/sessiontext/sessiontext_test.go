package sessiontext

import (
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/text/render"
)

func TestWrap(t *testing.T) {
	for line, want := range map[string]string{
		"short":            "short",
		"one two three":    "one two|three",
		"exactly8 and":     "exactly8|and",
		"- one two three":  "- one|  two|  three",
		"abcdefghijk":      "abcdefgh|ijk",
		"日本語の長い":           "日本語の|長い",
		"            deep": "|    deep",
	} {
		if got := strings.Join(wrap(line, 8), "|"); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestAgo(t *testing.T) {
	now := time.Date(2025, 7, 14, 12, 0, 0, 0, time.UTC)
	for days, want := range map[int]string{0: "today 12:00", -10: "Jul  4 12:00", -365: "2024-07-14", 1: "2025-07-15"} {
		if got := ago(now.AddDate(0, 0, days), now); got != want {
			t.Errorf("%d days: got %q, want %q", days, got, want)
		}
	}
}

func TestTheListFitsItsScreen(t *testing.T) {
	long := strings.Repeat("長い ", 60)
	list := []sessions.Summary{{
		ID: "37f83ec9", Agent: "claude-code", Project: long, Title: "\x1b[2J" + long, Subagents: 2,
		Problems: []sessions.Problem{{Name: "contradicted"}, {Name: "contradicted"}, {Name: sessions.CheckFailed}},
	}}
	for width, hasAgent := range map[int]bool{80: false, 160: true} {
		var out strings.Builder
		if err := List(&out, list, time.Now(), render.Style{Width: width}); err != nil {
			t.Fatal(err)
		}
		text := out.String()
		if strings.Contains(text, "AGENT") != hasAgent || strings.Contains(text, "\x1b") || !strings.Contains(text, "! 2 contradicted claims, last check failed") {
			t.Errorf("at %d columns:\n%s", width, text)
		}
		for line := range strings.SplitSeq(text, "\n") {
			if render.Width(line) > width {
				t.Errorf("wider than %d: %s", width, line)
			}
		}
	}
}
