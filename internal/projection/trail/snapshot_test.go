package trail_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/ledger"
)

// listing is a fold that forgets nothing, so a step that a snapshot lacks, repeats or has in an old version shows.
type listing struct {
	text string
	// folded counts the steps that did not come from a snapshot.
	folded int
}

func (l *listing) Step(s *trail.Step) error {
	l.text += fmt.Sprintf("%d.%d ", s.Seq, s.Version())
	l.folded++
	return nil
}

func (l *listing) Append(w binenc.Writer) binenc.Writer { return w.Text(l.text) }
func (l *listing) Restore(r *binenc.Reader)             { l.text = r.Text() }
func (l *listing) Absorb(trail.Fold) bool               { return false }

var listed = trail.Projection{Name: "listing", Version: 1, New: func(*trail.Reader) trail.Fold { return new(listing) }}

const snapshotEvery = 4

func ledgerWithSnapshots(t *testing.T) *ledger.Ledger {
	t.Helper()
	l, err := ledger.Open(t.Context(), t.TempDir(), ledger.Options{Indexers: []index.Indexer[*ledger.Event]{trail.Indexer(snapshotEvery, listed)}})
	storetest.Check(t, err)
	t.Cleanup(func() { storetest.Check(t, l.Close()) })
	return l
}

// foldedSteps checks that a session's state is that of a plain fold, and returns how many steps it took.
func foldedSteps(t *testing.T, r *trail.Reader, session string) int {
	t.Helper()
	var plain listing
	for step, err := range r.Context(stream(t, r, session), trail.Start) {
		storetest.Check(t, err)
		storetest.Check(t, plain.Step(step))
	}
	state, err := trail.StateOf[*listing](r, listed, stream(t, r, session))
	storetest.Check(t, err)
	if state.text != plain.text {
		t.Fatalf("%s at seq %d and position %v:\n got %s\nwant %s", session, r.Seq, r.End(), state.text, plain.text)
	}
	return state.folded
}

func messages(from, to int) string {
	var story strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&story, "%d a/s message {\"text\":\"m%d\"}\n", i, i)
	}
	return story.String()
}

func TestSnapshotsAreTakenAgainAfterAChangeToThePast(t *testing.T) {
	for name, change := range map[string]string{
		"none":         `40 a/s note {}`,
		"a late event": `3 a/s note {}`,
		"a revision":   `0 a/s revise:4 {"kind":"system","body":{}}`,
		"a withdrawal": `0 a/s revise:4 {"withdrawn":true}`,
	} {
		t.Run(name, func(t *testing.T) {
			l := ledgerWithSnapshots(t)
			for _, story := range []string{messages(0, 40), change, messages(41, 60)} {
				storetest.Tell(t, l, story)
				foldedSteps(t, open(t, l), "s")
			}
			r := open(t, l)
			for _, point := range []*trail.Reader{r, r.At(latest, minute(30)), r.At(40, minute(30))} {
				if n := foldedSteps(t, point, "s"); n >= snapshotEvery {
					t.Errorf("at seq %d, a read folded %d steps", point.Seq, n)
				}
			}
		})
	}
}

const batches, perBatch = 12, 8

// tellRandomly appends messages, some late and some the hook's, with a fork and revisions among them.
func tellRandomly(t *testing.T, l *ledger.Ledger, random *rand.Rand) {
	t.Helper()
	sessions := []string{"s", "s", "fork", "live"}
	var messageSeqs []int
	for batch := range batches {
		var story strings.Builder
		revisable := messageSeqs
		for i := range perBatch {
			at, session := batch*2+i/4, sessions[random.IntN(len(sessions))]
			if random.IntN(6) == 0 {
				at = random.IntN(at + 1)
			}
			var event string
			switch roll := random.IntN(10); {
			case batch == 4 && i == 0:
				session, event = "fork", `fork {"parent":"s","first_seq":1,"last_seq":30}`
			case batch > 0 && roll == 0:
				event = fmt.Sprintf(`revise:%d {"kind":"message","body":{"text":"m0"}}`, revisable[random.IntN(len(revisable))])
			case batch > 0 && roll == 1:
				event = fmt.Sprintf(`revise:%d {"withdrawn":true}`, revisable[random.IntN(len(revisable))])
			default:
				source := "log"
				if session == "live" && roll < 6 {
					source = "hook"
				}
				event = fmt.Sprintf(`message {"text":"m%d","source":%q}`, random.IntN(3), source)
				messageSeqs = append(messageSeqs, batch*perBatch+i+1)
			}
			fmt.Fprintf(&story, "%d a/%s %s\n", at, session, event)
		}
		storetest.Tell(t, l, story.String())
	}
}

func TestSnapshotsAgreeWithAPlainFoldAtEveryPoint(t *testing.T) {
	for seed := range uint64(3) {
		random, l := rand.New(rand.NewPCG(seed, 1)), ledgerWithSnapshots(t)
		tellRandomly(t, l, random)
		all := open(t, l)
		for seq := range uint64(batches*perBatch + 1) {
			r := all.At(seq, all.Valid)
			for _, session := range []string{"s", "fork", "live"} {
				foldedSteps(t, r, session)
				foldedSteps(t, r.Through(trail.Position{Time: minute(random.IntN(2 * batches)), Seq: random.Uint64N(seq + 1)}), session)
			}
		}
	}
}
