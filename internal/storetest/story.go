package storetest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
)

// Minute returns the time that many minutes after 2025-03-04 09:00 UTC, where stories begin.
func Minute(n int) time.Time { return time.Date(2025, 3, 4, 9, n, 0, 0, time.UTC) }

// Story returns a new store with the events of a story. See [Tell].
func Story(t testing.TB, story string) *ansdb.DB {
	t.Helper()
	db := Open(t)
	Tell(t, db, story)
	return db
}

// Tell appends events as one batch, recorded now. Each is a line with the [Minute] at which it
// happened, its agent and session, its kind and its body:
//
//	5 finch/s1 message {"text":"Done."}
//	6 finch/   signal  {"name":"disk","level":"warn"}
//
// A body that has a source of "hook" gets an id as the hook's events do.
func Tell(t testing.TB, db *ansdb.DB, story string) {
	t.Helper()
	view, err := db.View(t.Context())
	Check(t, err)
	var entries []ansdb.Entry
	for line := range strings.Lines(strings.TrimSpace(story)) {
		var minute int
		var stream, kind string
		if _, err := fmt.Sscan(line, &minute, &stream, &kind); err != nil {
			t.Fatalf("the story's line %q: %v", line, err)
		}
		_, body, _ := strings.Cut(line, " "+kind+" ")
		e := ansdb.Entry{Kind: kind, ValidFrom: Minute(minute), Body: []byte(strings.TrimSpace(body))}
		e.Agent, e.Session, _ = strings.Cut(stream, "/")
		if strings.Contains(body, `"source":"hook"`) {
			e.ID = fmt.Sprint("hook:", view.Head().Seq+uint64(len(entries))+1)
		}
		entries = append(entries, e)
	}
	_, err = db.Append(t.Context(), entries)
	Check(t, err)
}

// Ran returns two lines of a story: a call of the shell, and its result in the same minute.
// The call's id is c and the minute.
func Ran(minute int, stream, command string, exitCode int, output string) string {
	return fmt.Sprintf(`%[1]d %[2]s tool.call {"call_id":"c%[1]d","tool":"Bash","input":{"command":%[3]q}}
%[1]d %[2]s tool.result {"call_id":"c%[1]d","exit_code":%[4]d,"output":%[5]q}
`, minute, stream, command, exitCode, output)
}
