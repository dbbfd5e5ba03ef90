package fixes_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/fixes"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/when"
)

// TestRealSessions asks, at each failed command of real transcripts, what would have been
// recalled then. With -v it prints each hint.
func TestRealSessions(t *testing.T) {
	logs, err := filepath.Glob(filepath.Join(storetest.Samples(t), "..", "verdicts", "*", "*.zst"))
	storetest.Check(t, err)
	db := storetest.Open(t)
	_, err = importer.Import(t.Context(), logs, func() (*ansdb.DB, error) { return db, nil }, importer.Options{})
	storetest.Check(t, err)
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	first, last := when.FromMicros(when.Min), when.FromMicros(when.Max)
	whole, err := streams.Open(view, view.Head().Seq, last)
	storetest.Check(t, err)
	all, err := whole.Streams()
	storetest.Check(t, err)
	failures, hints := 0, 0
	for _, stream := range all {
		for call, err := range calls.Of(whole, stream, first, last) {
			storetest.Check(t, err)
			now, isFailure := recurrenceOf(t, stream, call)
			if !isFailure {
				continue
			}
			failures++
			fix, err := fixes.Recall(whole.Reader.Through(trail.Position{Time: call.Ended.UnixMicro(), Seq: call.ResultSeq}), now)
			storetest.Check(t, err)
			if fix == nil {
				continue
			}
			hints++
			if fix.Session == now.Session || fix.Time.After(call.Ended) {
				t.Errorf("at seq %d, the fix at seq %d is not of an earlier session", now.Seq, fix.Seq)
			}
			steps, err := json.Marshal(fix.Telling())
			storetest.Check(t, err)
			t.Logf("seq %d: %.100s\n%s\nrecalls seq %d: %.600s", now.Seq, now.Call.Target, strings.TrimSpace(outcome.ReadError(now.Output).Printed), fix.Seq, steps)
		}
	}
	t.Logf("%d hints at %d failed commands", hints, failures)
	if hints == 0 || hints > failures/5 {
		t.Errorf("want some hints, at no more than a fifth of the failures")
	}
}

func recurrenceOf(t *testing.T, stream streams.Stream, call *calls.Call) (fixes.Recurrence, bool) {
	ended, err := call.Outcome()
	storetest.Check(t, err)
	if ended != string(outcome.Failed) {
		return fixes.Recurrence{}, false
	}
	request, err := call.Request()
	storetest.Check(t, err)
	reply, err := call.Reply()
	storetest.Check(t, err)
	now := fixes.Recurrence{Agent: stream.Agent(), Session: stream.Session(), Seq: call.ResultSeq, Call: calls.Acts(request), Output: reply.Output}
	return now, now.Call.Shell
}
