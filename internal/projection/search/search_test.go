package search_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/projection/search"
	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

func viewOf(t *testing.T, db *ansdb.DB) *ledger.View {
	t.Helper()
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	return view
}

func parse(t *testing.T, words string) *search.Query {
	t.Helper()
	q, err := search.Parse(words, search.Words)
	storetest.Check(t, err)
	return q
}

func found(t *testing.T, db *ansdb.DB, words string, f search.Filter) (seqs []uint64) {
	t.Helper()
	hits, err := search.List(t.Context(), viewOf(t, db), parse(t, words), f)
	storetest.Check(t, err)
	for _, hit := range hits {
		seqs = append(seqs, hit.Seq)
	}
	return seqs
}

// writer makes random text of words that are mostly rare, so that an event lacks most of them.
type writer struct {
	*rand.Rand
	texts []string
}

func (w *writer) pick(from ...string) string { return from[w.IntN(len(from))] }

func (w *writer) text() string {
	var text strings.Builder
	for range 1 + w.IntN(6) {
		for range 1 + w.IntN(5) {
			text.WriteString(w.pick("re", "try", "Up", "Load", "HTTP", "X", "a", "7", "42", "É", "ß", "İ", "ς", "ǅ", "e\u0301", "失", "败", "サ", "ー", "connection"))
		}
		text.WriteString(w.pick(" ", " ", "\n", "_", ".", `"`, "→ "))
	}
	w.texts = append(w.texts, text.String())
	return text.String()
}

// query returns a piece of an earlier text, cut anywhere.
func (w *writer) query() string {
	text := []rune(w.pick(w.texts...))
	start := w.IntN(len(text)) * w.IntN(2)
	piece := string(text[start:min(len(text), start+1+w.IntN(24))])
	return fmt.Sprintf(w.pick("%s", "%s", "%s*", `"%s"`), w.pick(piece, piece, strings.ToLower(piece), strings.ToUpper(piece)))
}

func (w *writer) entry(head uint64) ansdb.Entry {
	// The padding fills blocks and segments, at little cost.
	body := rawjson.Builder{}.Text("text", w.text()).Text("padding", strings.Repeat(" ", w.IntN(8000))).Done()
	e := ansdb.Entry{Kind: w.pick("message", "thinking", "other"), Agent: "a", Session: w.pick("s", "t"), Body: []byte(body)}
	e.ValidFrom = time.Unix(int64(head/200%3)*100+w.Int64N(150), 0)
	if head > 0 && w.IntN(20) == 0 {
		e.Kind, e.Subject, e.Body = revision.Kind, revision.Subject(1+w.Uint64N(head)), []byte(revision.Correction("message", body))
		if w.IntN(4) == 0 {
			e.Body = []byte(revision.Withdrawal("a phantom"))
		}
	}
	return e
}

// latestFirst returns the events that count at a moment, as revised.
func latestFirst(t *testing.T, view *ledger.View, at table.Moment) (events []ledger.Event) {
	reader, err := trail.Open(view, at.Seq, when.Max)
	storetest.Check(t, err)
	for seq := at.Seq; seq > 0; seq-- {
		e, err := reader.Event(seq)
		storetest.Check(t, err)
		if e.Kind != revision.Kind && at.Valid.Has(e.ValidFrom.UnixMicro()) {
			events = append(events, e)
		}
	}
	slices.SortStableFunc(events, func(a, b ledger.Event) int { return b.ValidFrom.Compare(a.ValidFrom) })
	return events
}

func scanTable(t *testing.T, view *ledger.View, at table.Moment, words string) (seqs []uint64) {
	request := &table.Request{View: view, Moment: at, Args: []value.Value{value.OfText(words)}, Read: new(int64), Charge: func(int64) error { return nil }}
	for row, err := range search.Spec.Tables[0]().Scan(request) {
		storetest.Check(t, err)
		seq, err := row.Value(0)
		storetest.Check(t, err)
		seqs = append(seqs, uint64(seq.Int()))
	}
	return seqs
}

func TestTheIndexFindsExactlyWhatAScanFinds(t *testing.T) {
	for seed := range uint64(2) {
		w, db := &writer{Rand: rand.New(rand.NewPCG(seed, 17))}, storetest.Open(t)
		var kinds []string
		for _, size := range []int{1, 30, 1, 90, 700, 3, 40, 40, 40, 2, 5} {
			var batch []ansdb.Entry
			for len(batch) < size {
				e := w.entry(uint64(len(kinds)))
				target := revision.Target(uint64(len(kinds)+1), e.Kind, e.Subject)
				if target == 0 || revision.Revisable(kinds[target-1]) {
					batch = append(batch, e)
				}
			}
			_, err := db.Append(revision.Allow(t.Context()), batch)
			storetest.Check(t, err)
			for _, e := range batch {
				kinds = append(kinds, e.Kind)
			}
		}
		view, withHits := viewOf(t, db), 0
		head := view.Head().Seq
		for _, at := range []table.Moment{{Seq: head, Valid: table.Always}, {Seq: head - w.Uint64N(head/2), Valid: table.Span{First: 60e6, Last: 260e6}}} {
			events := latestFirst(t, view, at)
			for range 60 {
				words := w.query()
				q, err := search.Parse(words, search.Words)
				if err != nil {
					continue // It has only punctuation.
				}
				var want []uint64
				for i := range events {
					if search.Matches(q, &events[i]) {
						want = append(want, events[i].Seq)
					}
				}
				if got := scanTable(t, view, at, words); !slices.Equal(got, want) {
					t.Fatalf("seed %d, %s at %v: got %v, want %v", seed, words, at, got, want)
				}
				withHits += min(len(want), 1)
			}
		}
		if withHits < 30 {
			t.Errorf("seed %d: only %d queries had hits", seed, withHits)
		}
		_, err := db.Verify(t.Context(), ledger.Deep())
		storetest.Check(t, err)
	}
}

// filler is enough events to end a segment.
var filler = strings.Repeat(`{"kind":"message","agent":"a","body":{"text":"of no interest"}}`+"\n", 1000)

func TestAnErasureLeavesNothingOfTheText(t *testing.T) {
	const secret = "Zq7wombatXk9"
	dir := filepath.Join(t.TempDir(), "store")
	db, err := ansdb.Open(t.Context(), dir)
	storetest.Check(t, err)
	leak := `{"kind":"observation","agent":"a","session":"s","body":{"text":"use ` + secret + `"}}` + "\n"
	storetest.Append(t, db, leak+filler)
	storetest.Append(t, db, leak)
	want := func(indexed int, seqs ...uint64) {
		t.Helper()
		for _, words := range []string{secret, "Zq7wombat", "zq7*", "xk9"} {
			candidates, err := search.Candidates(viewOf(t, db), parse(t, words))
			storetest.Check(t, err)
			if got := found(t, db, words, search.Filter{}); !slices.Equal(got, seqs) || candidates != indexed {
				t.Errorf("%s is in %v and %d indexed events, want %v and %d", words, got, candidates, seqs, indexed)
			}
		}
	}
	want(1, 1002, 1)
	_, err = db.Erase(t.Context(), ledger.Erasure{Seqs: []uint64{1, 1002}, Reason: "a leak"})
	storetest.Check(t, err)
	want(0)
	if got := found(t, db, "interest", search.Filter{}); len(got) != 1000 {
		t.Errorf("%d other events are found, want 1000", len(got))
	}
	storetest.Check(t, db.Close())
	storetest.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(bytes.ToLower(content), []byte("wombat")) {
			t.Errorf("%s has some of the text", path)
		}
		return err
	}))
}

func TestFilters(t *testing.T) {
	db := storetest.With(t, `{"kind":"session","agent":"finch","session":"one","valid_from":"2025-01-01T00:00:00Z","body":{"cwd":"/src/shop"}}
{"kind":"observation","agent":"finch","session":"one","valid_from":"2025-01-04T00:00:00Z","body":{"text":"retry"}}
{"kind":"message","agent":"finch","session":"one/sub","valid_from":"2025-01-02T00:00:00Z","body":{"text":"retry"}}
{"kind":"message","agent":"wren","session":"two","valid_from":"2025-01-03T00:00:00Z","body":{"text":"retry"}}
`+filler)
	for _, c := range []struct {
		search.Filter
		want []uint64
	}{
		{search.Filter{}, []uint64{2, 4, 3}},
		{search.Filter{Limit: 2}, []uint64{2, 4}},
		{search.Filter{Agent: "wren"}, []uint64{4}},
		{search.Filter{Session: "on"}, []uint64{2, 3}},
		{search.Filter{Session: "on/s"}, []uint64{3}},
		{search.Filter{Project: "SHOP"}, []uint64{2, 3}},
		{search.Filter{Project: "other"}, nil},
		{search.Filter{Kinds: []string{"message"}}, []uint64{4, 3}},
		{search.Filter{Since: time.Date(2025, 1, 3, 0, 0, 0, 0, time.UTC)}, []uint64{2, 4}},
	} {
		if got := found(t, db, "retry", c.Filter); !slices.Equal(got, c.want) {
			t.Errorf("%+v gives %v, want %v", c.Filter, got, c.want)
		}
	}
}

func TestATranscriptReplacesWhatTheHookSaw(t *testing.T) {
	db := storetest.With(t, `{"kind":"observation","agent":"a","session":"s","id":"hook:1","body":{"text":"retry","source":"hook"}}`+"\n")
	if got := found(t, db, "retry", search.Filter{}); !slices.Equal(got, []uint64{1}) {
		t.Errorf("before the import it finds %v", got)
	}
	storetest.Append(t, db, `{"kind":"observation","agent":"a","session":"s","id":"u1","body":{"text":"retry","source":"s.jsonl:1"}}`+"\n")
	if got := found(t, db, "retry", search.Filter{}); !slices.Equal(got, []uint64{2}) {
		t.Errorf("after the import it finds %v", got)
	}
}
