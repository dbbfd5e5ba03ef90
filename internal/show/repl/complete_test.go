package repl

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ansdb/ansdb/query"
)

func TestCompletion(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("q[1]/sub", 0o700); err != nil {
		t.Fatal(err)
	}
	// The cursor is at ‸, and each completion is shown with its line's head.
	for typed, want := range map[string]string{
		"se‸":                                 "select",
		"SE‸":                                 "SELECT",
		"select 'é' from tool‸ limit 1":       "select 'é' from tool_calls",
		"SELECT * FROM events WH‸":            "SELECT * FROM events WHERE|SELECT * FROM events WHEN",
		"SELECT * FROM events FOR V‸":         "SELECT * FROM events FOR VALID_TIME",
		"KNEW AT S‸":                          "KNEW AT SEQ",
		"select out‸ from usage":              "select output_tokens",
		"select u.cache_r‸ from usage u":      "select u.cache_read_tokens",
		"select date_t‸":                      "select date_trunc(",
		"select 1 from tool_calls\nwhere ex‸": "where exit_code|where explain|where exists|where except|where exp(",
		"select 'se‸":                         "",
		".t‸":                                 ".tables|.timer",
		".mode js‸":                           ".mode json|.mode jsonl",
		".schema us‸":                         ".schema usage",
		`\d‸`:                                 `\dt|\d`,
		"describe us‸":                        "describe usage",
		"select * from sea‸":                  "select * from search(",
		"select * from events, json_ea‸":      "select * from events, json_each(",
		"select sni‸ from search('a')":        "select snippet",
		".schema gen‸":                        ".schema generate_series",
		"diff sea‸":                           "",
		"SHOW T‸":                             "SHOW TABLES",
		".read q[‸":                           ".read q[1]/",
		".read q[1]/‸":                        ".read q[1]/sub/",
	} {
		var shell Shell
		lineStart := strings.LastIndexByte(typed, '\n') + 1
		shell.pending.WriteString(typed[:lineStart])
		before, after, _ := strings.Cut(typed[lineStart:], "‸")
		head, completions, tail := shell.complete(before+after, utf8.RuneCountInString(before))
		for i := range completions {
			completions[i] = head + completions[i]
		}
		if got := strings.Join(completions, "|"); got != want || tail != after {
			t.Errorf("%q gave %q before %q, want %q", typed, got, tail, want)
		}
	}
}

func TestEveryTableIsCompleted(t *testing.T) {
	for _, table := range query.Tables() {
		for _, line := range []string{"SELECT * FROM ", "DESCRIBE ", ".schema ", `\d `} {
			if _, completions, _ := new(Shell).complete(line, len(line)); !slices.Contains(completions, table.Name) {
				t.Errorf("%q does not offer %s", line, table.Name)
			}
		}
	}
}
