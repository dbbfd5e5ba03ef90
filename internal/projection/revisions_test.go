package projection_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// filler keeps the seqs of two stores in step, and is in no table that the test compares.
var filler = ansdb.Entry{Kind: "filler", ValidFrom: time.Unix(0, 0)}

// revisionOf returns the revision that makes the event at seq what right is. It withdraws it for the filler.
func revisionOf(seq uint64, right ansdb.Entry) ansdb.Entry {
	e := ansdb.Entry{Kind: revision.Kind, Agent: right.Agent, Session: right.Session, Subject: revision.Subject(seq), ValidFrom: right.ValidFrom}
	e.Body = []byte(revision.Correction(right.Kind, rawjson.Value(right.Body)))
	if right.Kind == filler.Kind {
		e.Body = []byte(revision.Withdrawal("a phantom"))
	}
	return e
}

// misread returns an event with the stream, or the kind and body, of some other.
func (s *story) misread(e ansdb.Entry) ansdb.Entry {
	other := s.entries[s.IntN(len(s.entries))]
	switch n := s.IntN(4); {
	case e.Kind == "tool.call" && n < 2:
		e.Body = []byte(strings.NewReplacer("pytest", "grep x", "./ship", "pytest", "Read", "Edit").Replace(string(e.Body)))
	case e.Kind != filler.Kind && n == 2:
		e.Session = s.pick("main", "live", "fork", "phantom")
	case revision.Revisable(other.Kind):
		e.Kind, e.Agent, e.Session, e.Body = other.Kind, other.Agent, other.Session, other.Body
	}
	return e
}

// revisedHistory returns two histories with the same seqs: one that is right from the start,
// and one with mistakes, some of them made again, which revisions all correct in the end.
func revisedHistory(s *story) (right, revised [][]ansdb.Entry) {
	var (
		truth []ansdb.Entry
		wrong []uint64
	)
	for batches := s.arrival(); len(batches) > 0 || len(wrong) > 0; {
		var good, bad []ansdb.Entry
		if len(batches) > 0 {
			good, batches = append(slices.Clone(batches[0]), filler), batches[1:]
			good[len(good)-1].ValidFrom = good[0].ValidFrom
		}
		for _, e := range good {
			truth = append(truth, e)
			mistaken := e
			if e.Kind == filler.Kind || revision.Revisable(e.Kind) && s.IntN(4) == 0 || e.Kind == "fork" {
				mistaken = s.misread(e)
			}
			if mistaken.Kind != filler.Kind && (mistaken.Kind != e.Kind || mistaken.Session != e.Session || string(mistaken.Body) != string(e.Body)) {
				wrong = append(wrong, uint64(len(truth)))
			}
			bad = append(bad, mistaken)
		}
		for n := s.IntN(7); n > 0 && len(wrong) > 0; n-- {
			i := s.IntN(len(wrong))
			seq, reading := wrong[i], truth[wrong[i]-1]
			switch s.IntN(6) {
			case 0:
				reading = s.misread(reading)
			case 1:
				reading.Kind = filler.Kind
			default:
				wrong = slices.Delete(wrong, i, i+1)
			}
			truth, good, bad = append(truth, filler), append(good, filler), append(bad, revisionOf(seq, reading))
		}
		right, revised = append(right, good), append(revised, bad)
	}
	return right, revised
}

// load appends a batch, at a record time before any question's valid time.
func load(t *testing.T, l *ledger.Ledger, batch []ansdb.Entry) uint64 {
	t.Helper()
	for i := range batch {
		batch[i].RecordTime = time.Unix(0, 0)
	}
	result, err := l.Append(revision.Allow(t.Context()), batch, ledger.Backfill())
	storetest.Check(t, err)
	return result.Head.Seq
}

var derivedTables = []string{"messages", "tool_calls", "usage", "claims", "sessions", "pain", "lesions", "fatigue"}

// sortedAnswer leaves out the order of streams, which is that in which the ledger met them.
func sortedAnswer(t *testing.T, l *ledger.Ledger, statement string) string {
	t.Helper()
	return strings.Join(slices.Sorted(strings.SplitSeq(answer(t, l, statement), "\n")), "\n")
}

func TestARevisedStoreAnswersLikeOneThatWasRight(t *testing.T) {
	for seed := range uint64(6) {
		s := &story{Rand: rand.New(rand.NewPCG(seed, 13))}
		for len(s.entries) < 300 {
			s.step()
		}
		right, revised := open(t, trail.Indexer(trail.SnapshotEvery)), open(t, trail.Indexer(5, projection.Folds...))
		good, bad := revisedHistory(s)
		earlier := map[string]string{}
		for i := range good {
			load(t, right, good[i])
			statement := fmt.Sprintf("SELECT * FROM %s AS OF SEQ %d WHERE agent = 'finch'", s.pick(derivedTables...), load(t, revised, bad[i]))
			earlier[statement] = answer(t, revised, statement)
		}
		var statements []string
		for _, table := range derivedTables {
			statements = append(statements, "SELECT * FROM "+table+" WHERE agent = 'finch'",
				fmt.Sprintf("SELECT * FROM %s FOR VALID_TIME AS OF %d WHERE agent = 'finch'", table, s.IntN(60_000)))
		}
		for range 20 {
			statements = append(statements,
				fmt.Sprintf("KNEW finch SESSION '%s' AT %d", s.pick("main", "live", "fork"), 1+s.IntN(70_000)),
				fmt.Sprintf("SELECT * FROM tool_calls WHERE seq = %d", s.IntN(300)))
		}
		compare := func(when string) {
			for _, statement := range statements {
				if got, want := sortedAnswer(t, revised, statement), sortedAnswer(t, right, statement); got != want {
					t.Fatalf("seed %d, %s: %s\nrevised:\n%s\nright from the start:\n%s", seed, when, statement, got, want)
				}
			}
			for statement, want := range earlier {
				if got := answer(t, revised, statement); got != want {
					t.Fatalf("seed %d, %s: %s\nnow:\n%s\nthen:\n%s", seed, when, statement, got, want)
				}
			}
		}
		compare("as appended")
		_, err := revised.Verify(t.Context(), ledger.Deep())
		storetest.Check(t, err)
		_, err = revised.Replay(t.Context(), ledger.ReplayOptions{})
		storetest.Check(t, err)
		compare("after a replay")
	}
}

// Nothing is appended to the fork afterwards, so only the revision can end its snapshots.
func TestARevisionOfAParentReachesItsFork(t *testing.T) {
	var entries []ansdb.Entry
	add := func(session, kind, body string) {
		at := time.Unix(int64(len(entries)+1), 0)
		entries = append(entries, ansdb.Entry{Kind: kind, Agent: "finch", Session: session, ValidFrom: at, Body: []byte(body)})
	}
	const result = `{"call_id":"c","tool":"Bash","input":{"command":"pytest"},"exit_code":%d}`
	for range 3 {
		add("main", "tool.result", fmt.Sprintf(result, 1))
	}
	add("fork", "fork", `{"parent":"main","first_seq":1,"last_seq":3}`)
	for range 50 {
		add("fork", "message", `{"text":"Looking."}`)
	}
	l := open(t, trail.Indexer(5, projection.Folds...))
	for batch := range slices.Chunk(entries, 6) {
		load(t, l, batch)
	}
	const statement = "SELECT depth FROM lesions FOR VALID_TIME AS OF 60000 WHERE session = 'fork'"
	before := answer(t, l, statement)
	passed := entries[2]
	passed.Body = fmt.Appendf(nil, result, 0)
	load(t, l, []ansdb.Entry{revisionOf(3, passed)})
	if after := answer(t, l, statement); !strings.Contains(before, "3") || strings.Contains(after, "3") {
		t.Errorf("the fork's lesion was %q, and is %q after the parent's last run passed", before, after)
	}
}

func TestRevisionsAndErasure(t *testing.T) {
	call := func(command string) ansdb.Entry {
		body := fmt.Appendf(nil, `{"call_id":"c","tool":"Bash","input":{"command":%q}}`, command)
		return ansdb.Entry{Kind: "tool.call", Agent: "finch", Session: "s", Body: body}
	}
	for _, named := range []uint64{1, 4} {
		db := storetest.Open(t)
		revise := func(e ansdb.Entry) error {
			_, err := db.Append(revision.Allow(t.Context()), []ansdb.Entry{e})
			return err
		}
		_, err := db.Append(t.Context(), []ansdb.Entry{call("echo first"), {Kind: "tool.result", Agent: "finch", Session: "s", Body: []byte(`{"call_id":"c","exit_code":1}`)}})
		storetest.Check(t, err)
		storetest.Check(t, revise(revisionOf(1, call("echo second"))))
		storetest.Check(t, revise(revisionOf(1, call("grep secret"))))
		// The result is judged with the call as it now is.
		storetest.Want(t, db, "SELECT seq, target, outcome FROM tool_calls", "1|grep secret|ok")
		storetest.Want(t, db, "SELECT target, outcome FROM tool_calls AS OF SEQ 2", "echo first|failed")
		storetest.Want(t, db, "SELECT body.input.command FROM events WHERE seq = 1", "echo first")

		erased, err := db.Erase(t.Context(), ledger.Erasure{Seqs: []uint64{named}, Reason: "a test"})
		if storetest.Check(t, err); !slices.Equal(erased.Seqs, []uint64{1, 3, 4}) {
			t.Errorf("erasing %d erased %v", named, erased.Seqs)
		}
		storetest.Want(t, db, "SELECT seq, target, result_seq FROM tool_calls", "1|NULL|2")
		for want, e := range map[string]ansdb.Entry{
			"would bring it back":   revisionOf(1, call("grep secret")),
			"can't be revised":      revisionOf(5, call("ls")),
			"names an earlier even": revisionOf(99, call("ls")),
		} {
			if err := revise(e); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		if _, err := db.Append(t.Context(), []ansdb.Entry{revisionOf(2, call("ls"))}); err == nil || !strings.Contains(err.Error(), "reserved") {
			t.Errorf("a program's own revision gave %v", err)
		}
		_, err = db.Verify(t.Context(), ledger.Deep())
		storetest.Check(t, err)
	}
}
