package page

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/show/demo"
	"github.com/ansdb/ansdb/internal/storetest"
)

type object = map[string]any

// script writes events, as the tests' stores take them.
type script struct {
	strings.Builder
	*rand.Rand
	now    time.Time
	events int
}

func newScript(seed uint64) *script {
	return &script{Rand: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2025, 3, 4, 9, 0, 0, 0, time.UTC)}
}

// add writes one of finch's events, which happens now unless headers say otherwise.
func (s *script) add(session, kind string, body, headers object) {
	event := object{"kind": kind, "agent": "finch", "session": session, "record_time": s.now, "body": body}
	maps.Copy(event, headers)
	line, _ := json.Marshal(event)
	s.events++
	fmt.Fprintf(s, "%s\n", line)
}

func (s *script) wait(d time.Duration) { s.now = s.now.Add(d) }

func pick[T any](s *script, choices ...T) T { return choices[s.IntN(len(choices))] }

// call writes a call over so many files, and returns a function that writes its result.
func (s *script) call(session string, files int) (answer func()) {
	id, tool := fmt.Sprint("c", s.events), pick(s, "Read", "Edit", "Bash", "Bash", "apply_patch")
	input := object{"file_path": fmt.Sprintf("src/f%d.py", s.IntN(files))}
	switch tool {
	case "Bash":
		input = object{"command": pick(s, "pytest -q", "pytest -q", "go vet ./...", "ls")}
	case "apply_patch":
		first := s.IntN(files)
		input = object{"input": fmt.Sprintf("*** Begin Patch\n*** Update File: src/f%d.py\n*** Update File: src/f%d.py\n*** End Patch", first+1, first)}
	}
	s.add(session, "tool.call", object{"call_id": id, "tool": tool, "input": input, "source": fmt.Sprint("/logs/a.jsonl:", s.events)}, pick(s, nil, nil, object{"id": "hook:" + id}))
	return func() {
		ended := pick(s, "ok", "ok", "ok", "ok", "failed", "failed", "rejected", "interrupted")
		output := map[string]string{"ok": "3 passed in 0.10s", "failed": "1 failed, 2 passed in 0.10s"}[ended]
		s.add(session, "tool.result", object{"call_id": id, "outcome": ended, "output": output}, nil)
	}
}

func open(t testing.TB, db *ansdb.DB, zone *time.Location) *Reader {
	t.Helper()
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	r, err := Open(t.Context(), view, streams.Moment{}, zone)
	storetest.Check(t, err)
	return r
}

// session opens a store at one of finch's sessions.
func session(t *testing.T, db *ansdb.DB, name string) (*Reader, streams.Stream) {
	t.Helper()
	r := open(t, db, time.UTC)
	s, err := r.Find(Name{"finch", name})
	storetest.Check(t, err)
	return r, s
}

func story(t *testing.T) *ansdb.DB {
	db := storetest.Open(t)
	_, err := demo.Load(t.Context(), db)
	storetest.Check(t, err)
	return db
}
