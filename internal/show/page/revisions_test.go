package page

import (
	"slices"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func revise(t *testing.T, db *ansdb.DB, seq uint64, session string, body rawjson.Value) {
	t.Helper()
	e := ansdb.Entry{Kind: revision.Kind, Agent: "finch", Session: session, Subject: revision.Subject(seq), Body: []byte(body)}
	_, err := db.Append(revision.Allow(t.Context()), []ansdb.Entry{e})
	storetest.Check(t, err)
}

func TestOnlyCompactionsThatCountAreShown(t *testing.T) {
	s := newScript(1)
	s.add("a", "compaction", object{"source": "hook"}, object{"id": "hook:1"})
	s.add("a", "compaction", object{"source": "a.jsonl:1"}, nil)
	s.add("a", "compaction", object{}, nil)
	s.add("a", "other", object{}, nil)
	db := storetest.With(t, s.String())
	revise(t, db, 3, "a", revision.Withdrawal("a phantom"))
	revise(t, db, 4, "a", revision.Correction("compaction", rawjson.Value("{}")))
	r, stream := session(t, db, "a")
	window, err := r.Items(stream, Span{})
	storetest.Check(t, err)
	if shown := seqsOf(window); !slices.Equal(shown, []uint64{2, 4}) {
		t.Errorf("the conversation shows the seqs %v", shown)
	}
}

func TestAForkThatARevisionMadeAgreesWithKnew(t *testing.T) {
	s := newScript(1)
	s.add("parent", "observation", object{"text": "Fix it"}, nil)
	for _, kind := range []string{"message", "message", "other", "message"} {
		s.wait(time.Second)
		s.add("child", kind, object{"text": "Looking."}, nil)
	}
	db := storetest.With(t, s.String())
	revise(t, db, 4, "child", revision.Correction("fork", rawjson.Value(`{"parent":"parent"}`)))
	mustAgreeWithKnew(t, db, time.UTC, 1)
}
