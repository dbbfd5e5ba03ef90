package tail_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/show/tail"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/query"
)

const pair = `{"kind":"a"}{"kind":"b"}`

func TestTheLastMatchingEventsComeInOrder(t *testing.T) {
	db := storetest.With(t, strings.Repeat(pair, 4))
	for want, options := range map[string]tail.Options{
		"678":  {Last: 3},
		"":     {Last: 0},
		"57":   {Last: 2, Where: "kind = 'a' -- a comment"},
		"2468": {Last: 1 << 63, Where: "kind = 'b' OR seq < 0"},
	} {
		got := ""
		for row, err := range tail.Events(t.Context(), db, options) {
			storetest.Check(t, err)
			got += fmt.Sprint(row[0])
		}
		if got != want {
			t.Errorf("%+v: got %q, want %q", options, got, want)
		}
	}
}

func TestFollowingYieldsEachNewEventOnce(t *testing.T) {
	db := storetest.With(t, pair)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	got, pauses := "", 0
	for row, err := range tail.Events(ctx, db, tail.Options{Last: 10, Follow: true, Where: "kind = 'b'"}) {
		if storetest.Check(t, err); row != nil {
			got += fmt.Sprint(row[0], " ")
		} else if pauses++; pauses == 4 {
			stop()
		} else if pauses != 2 {
			storetest.Append(t, db, pair+pair)
		}
	}
	if got != "2 4 6 8 10 " {
		t.Errorf("got %q", got)
	}
}

func TestAMistakeIsPlacedInTheCondition(t *testing.T) {
	db := storetest.Open(t)
	for where, offset := range map[string]int{"seq > 1 AND knd = 'a'": 12, "true) OR (true": 4, "seq >": 5} {
		var got error
		for _, got = range tail.Events(t.Context(), db, tail.Options{Where: where}) {
			continue
		}
		if mistake, ok := errors.AsType[*query.Error](got); !ok || mistake.Statement != where || mistake.Offset != offset {
			t.Errorf("%s: got %#v, want a mistake at %d", where, got, offset)
		}
	}
}

func TestFollowingFailsWhenTheStoreIsDeletedOrReplaced(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open store can't be deleted")
	}
	create := func(dir, events string) *ansdb.DB {
		db, err := ansdb.Open(t.Context(), dir)
		storetest.Check(t, err)
		t.Cleanup(func() { _ = db.Close() })
		storetest.Append(t, db, events)
		return db
	}
	for _, fate := range []string{"deleted", "replaced"} {
		dir := filepath.Join(t.TempDir(), "store")
		storetest.Check(t, create(dir+"2", pair+pair).Close())
		var got error
		for row, err := range tail.Events(t.Context(), create(dir, pair), tail.Options{Last: 1, Follow: true}) {
			if got = err; row == nil {
				continue
			}
			if storetest.Check(t, os.RemoveAll(dir)); fate == "replaced" {
				storetest.Check(t, os.Rename(dir+"2", dir))
			}
		}
		if got == nil || !strings.Contains(got.Error(), "the store was "+fate) {
			t.Errorf("%s: got %v", fate, got)
		}
	}
}
