package storetest

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/ledger"
)

// Store is a DB or a Ledger.
type Store interface {
	View(context.Context) (*ledger.View, error)
	Append(context.Context, []ledger.Entry, ...ledger.AppendOption) (ledger.Result, error)
}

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
// A body whose source is "hook" gets an id as the hook's events do. The kind revise:SEQ
// stands for a revision of that event.
func Tell(t testing.TB, store Store, story string) {
	t.Helper()
	head := View(t, store).Head().Seq
	var entries []ansdb.Entry
	for line := range strings.Lines(story) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var minute int
		var stream, kind string
		if _, err := fmt.Sscan(line, &minute, &stream, &kind); err != nil {
			t.Fatalf("the story's line %q: %v", line, err)
		}
		_, body, _ := strings.Cut(line, " "+kind+" ")
		e := ansdb.Entry{Kind: kind, ValidFrom: Minute(minute), Body: []byte(strings.TrimSpace(body))}
		e.Agent, e.Session, _ = strings.Cut(stream, "/")
		if strings.Contains(body, `"source":"hook"`) {
			e.ID = fmt.Sprint("hook:", head+uint64(len(entries))+1)
		}
		if target, isRevision := strings.CutPrefix(kind, "revise:"); isRevision {
			e.Kind, e.Subject, e.ID = revision.Kind, "event:"+target, ""
		}
		entries = append(entries, e)
	}
	_, err := store.Append(revision.Allow(t.Context()), entries)
	Check(t, err)
}

// View returns a view of a store as it is now.
func View(t testing.TB, store Store) *ledger.View {
	t.Helper()
	view, err := store.View(t.Context())
	Check(t, err)
	return view
}

// Collect returns what a sequence yields, and ends the test at an error.
func Collect[T any](t testing.TB, items iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for item, err := range items {
		Check(t, err)
		all = append(all, item)
	}
	return all
}

// Ran returns two lines of a story: a call of the shell, and its result in the same minute.
// The call's id is c and the minute.
func Ran(minute int, stream, command string, exitCode int, output string) string {
	return fmt.Sprintf(`%[1]d %[2]s tool.call {"call_id":"c%[1]d","tool":"Bash","input":{"command":%[3]q}}
%[1]d %[2]s tool.result {"call_id":"c%[1]d","exit_code":%[4]d,"output":%[5]q}
`, minute, stream, command, exitCode, output)
}
