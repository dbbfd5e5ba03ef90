package importer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
)

// logs returns one synthetic session in each format, by the name of its file.
func logs(t testing.TB) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../../../fixtures/logs/*.json*")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no logs: ", err)
	}
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		storetest.Check(t, err)
		texts[filepath.Base(path)] = string(text)
	}
	return texts
}

func eachLog(t *testing.T, test func(t *testing.T, name, text string)) {
	t.Parallel()
	for name, text := range logs(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name, text)
		})
	}
}

// runDated imports text from a new file of a fixed time, which a log with no times takes.
func runDated(t *testing.T, db *ansdb.DB, text string) (appended, damaged int) {
	t.Helper()
	dir := t.TempDir()
	storetest.Check(t, os.Chtimes(write(t, dir, filepath.Base(dir), text), time.Time{}, time.Unix(1e9, 0)))
	report := run(t, db, dir)
	return report.Appended, report.DamagedLines
}

// contents lists a store's events, whichever files they came from and in whatever order.
func contents(t *testing.T, db *ansdb.DB) string {
	t.Helper()
	// A document's other members are kept as they are at each import.
	rows := storetest.Rows(t, db, "SELECT id, kind, session, valid_from, body FROM events WHERE coalesce(body.type, '') != 'metadata' ORDER BY id")
	return regexp.MustCompile(`,?"source":"[^"]*"`).ReplaceAllString(rows, "")
}

func wantTheStory(t *testing.T, db *ansdb.DB) {
	t.Helper()
	storetest.Want(t, db, "SELECT target, outcome, runner, summary FROM tool_calls WHERE tool != 'write_stdin' ORDER BY seq",
		"pytest|failed|pytest|1 failed, 5 passed in 0.12s", "menu.py|ok|NULL|NULL", "pytest|ok|pytest|6 passed in 0.11s")
	storetest.Want(t, db, "SELECT verdict, text FROM claims", "contradicted|All tests pass.", "supported|That is fixed, and the tests pass.")
	storetest.Want(t, db, "SELECT body.text FROM events WHERE kind = 'observation'", "Make the café tests pass.")
	storetest.Want(t, db, "SELECT input_tokens, cache_read_tokens, output_tokens FROM usage", "60|40|7")
	storetest.Want(t, db, "SELECT severity FROM pain", "clear")
	storetest.Want(t, db, "SELECT level, failing FROM fatigue", "fresh|0.05")
	storetest.Want(t, db, "SELECT failures FROM sessions", "1")
}

func TestEveryFormatTellsTheSameStory(t *testing.T) {
	eachLog(t, func(t *testing.T, name, text string) {
		db := storetest.Open(t)
		if report := runText(t, db, text); report.DamagedLines+len(report.Warnings)+len(report.Unfinished) > 0 {
			t.Errorf("got %+v", report)
		}
		wantTheStory(t, db)
		agent := strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), "-items")
		knew, err := db.Knew(t.Context(), ansdb.Question{Agent: agent})
		storetest.Check(t, err)
		shown, err := json.Marshal(knew)
		for _, want := range []string{"Make the café tests pass.", "6 passed in 0.11s", `"menu.py"`} {
			if err != nil || !strings.Contains(string(shown), want) {
				t.Errorf("KNEW lacks %s: %s, %v", want, shown, err)
			}
		}
	})
}

func TestEveryFormatImportsACopyOrAPrefixOnce(t *testing.T) {
	eachLog(t, func(t *testing.T, _, text string) {
		once := storetest.Open(t)
		runDated(t, once, text)
		if appended, _ := runDated(t, once, text); appended != 0 {
			t.Errorf("a copy added %d events", appended)
		}
		random, growing := rand.New(rand.NewPCG(1, 0)), storetest.Open(t)
		for start := 0; start < len(text); {
			end := start + strings.IndexByte(text[start:], '\n') + 1
			for _, cut := range []int{start + random.IntN(end-start), end} {
				if _, damaged := runDated(t, growing, text[:cut]); damaged > 0 {
					t.Errorf("this prefix is taken as damaged:\n%s", text[:cut])
				}
			}
			start = end
		}
		if got, want := contents(t, growing), contents(t, once); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}

// respell sorts the keys of each value in text, and escapes what needs no escape.
func respell(t *testing.T, text string) string {
	t.Helper()
	var sorted strings.Builder
	decoder := json.NewDecoder(strings.NewReader(text))
	for decoder.UseNumber(); decoder.More(); {
		var value any
		storetest.Check(t, decoder.Decode(&value))
		storetest.Check(t, json.NewEncoder(&sorted).Encode(value))
	}
	return strings.ReplaceAll(sorted.String(), "é", `\u00e9`)
}

func TestEveryFormatAsPeopleSaveIt(t *testing.T) {
	eachLog(t, func(t *testing.T, name, text string) {
		wide := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(text)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		variants := map[string]string{
			"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": string(wide),
			"blank lines": "\n" + strings.ReplaceAll(text, "\n", "\n \n"), "no last newline": strings.TrimSpace(text),
		}
		variants["sorted and escaped"] = respell(t, text)
		if filepath.Ext(name) == ".json" {
			var compact, indented bytes.Buffer
			storetest.Check(t, json.Compact(&compact, []byte(text)))
			storetest.Check(t, json.Indent(&indented, []byte(text), "", "\t"))
			variants["one line"], variants["indented"], variants["in an array"] = compact.String(), indented.String(), "["+text+"]"
			variants["twice, as lines"] = compact.String() + "\n" + compact.String()
		}
		db := storetest.Open(t)
		first, _ := runDated(t, db, text)
		for variant, saved := range variants {
			if report := runText(t, db, saved); report.Appended+report.DamagedLines > 0 || report.Duplicates < first {
				t.Errorf("%s: got %+v", variant, report)
			}
		}
	})
}

func TestInEveryFormatADamagedLineCostsOnlyItself(t *testing.T) {
	eachLog(t, func(t *testing.T, name, text string) {
		lines := strings.SplitAfter(text, "\n")
		at := len(lines) / 2
		damages := []string{`{"type":"user","content":"cut sho`, "\x00\x00\x00", `{"a":nonsense},`}
		if filepath.Ext(name) == ".jsonl" {
			damages = append(damages, `{"a":[1,`)
		}
		for _, damage := range damages {
			db := storetest.Open(t)
			report := runText(t, db, strings.Join(lines[:at], "")+damage+"\n"+strings.Join(lines[at:], ""))
			if len(report.Damaged) != 1 || report.Damaged[0].Line != at+1 {
				t.Errorf("%q on line %d: got %v", damage, at+1, report.Damaged)
			}
			wantTheStory(t, db)
		}
	})
}

func TestEventsOfADocumentCiteTheirLines(t *testing.T) {
	db := storetest.Open(t)
	path := write(t, t.TempDir(), "chat.json", logs(t)["openai-chat.json"])
	run(t, db, path)
	storetest.Want(t, db, "SELECT body.source FROM events WHERE kind = 'message'", fmt.Sprint(path, ":7"), fmt.Sprint(path, ":12"))
}
