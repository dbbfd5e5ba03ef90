package sessions

import (
	"strings"
	"testing"
)

func TestShortID(t *testing.T) {
	for _, c := range []struct{ name, others, want string }{
		{"37f83ec9-f2ea-42a9", "", "37f83ec9"},
		{"37f83ec9-f2ea-42a9", "37f83ec9-f2ea-42a9 37f83ec9-f2ea-42a9/a", "37f83ec9"},
		{"019dbc02-cc63-7893", "019dbc02-c000-7893", "019dbc02-cc"},
		{"retry-fix", "", "retry-fix"},
		{"nightly-build-1", "nightly-build-10", "nightly-build-1"},
		{"37f83ec9-f2ea/a36efb2a1231c41e2", "37f83ec9-f2ea/a36efb2a9 00000000/a36efb2a1231", "37f83ec9/a36efb2a1"},
		{"s1/a36efb2a1231c41e2", "s10/a36efb2a9", "s1/a36efb2a1231c41e2"},
		{"日本語の長い名前です", "", "日本語"},
	} {
		if got := shortID(c.name, strings.Fields(c.others)); got != c.want {
			t.Errorf("%s among %q: got %s, want %s", c.name, c.others, got, c.want)
		}
	}
}

func TestProjectOf(t *testing.T) {
	for folder, want := range map[string]string{
		"": "", "/w/shop/": "shop", `C:\src\shop`: "shop", "/w/shop/.claude/worktrees/fix": "shop", "/w/shop/.worktrees/3": "shop",
	} {
		if got := projectOf(folder); got != want {
			t.Errorf("%q: got %q, want %q", folder, got, want)
		}
	}
}

func TestATitleIsOneShortLine(t *testing.T) {
	for text, want := range map[string]string{
		"a\n\t b": "a b", "": "", strings.Repeat("é", 200): strings.Repeat("é", 200), strings.Repeat("é", 5000): strings.Repeat("é", 199) + "…",
	} {
		if got := asTitle(text); got != want {
			t.Errorf("%.20q: got %q, want %q", text, got, want)
		}
	}
}
