package factindex_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/factindex"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/facts"
)

// never is the end of an open period in the model, whose times are seconds.
const never = 1 << 40

func second(n int) time.Time {
	if n == never {
		return time.Time{}
	}
	return time.Unix(int64(n), 0).UTC()
}

// rectangle is a row as SQL:2011 keeps it.
type rectangle struct {
	key                                 facts.Key
	seq, from, to, recorded, superseded int
}

// model is a table of every row that ever was, changed as DELETE FOR PORTION OF does.
type model []rectangle

func (m model) apply(r rectangle, retract bool) model {
	for i, old := range m {
		if old.key != r.key || old.superseded != never || old.to <= r.from || old.from >= r.to {
			continue
		}
		m[i].superseded = r.recorded
		if old.from < r.from {
			m = append(m, rectangle{old.key, old.seq, old.from, r.from, r.recorded, never})
		}
		if old.to > r.to {
			m = append(m, rectangle{old.key, old.seq, r.to, old.to, r.recorded, never})
		}
	}
	if !retract {
		m = append(m, r)
	}
	return m
}

// rows returns those that overlap both spans, whose ends are included, as known at the last.
func (m model) rows(filter facts.Filter, valid, known [2]int) []string {
	allows := func(list []string, text string) bool { return list == nil || slices.Contains(list, text) }
	var rows []string
	for _, r := range m {
		if r.recorded > known[1] || r.superseded <= max(known[0], r.recorded) || r.from > valid[1] || r.to <= valid[0] ||
			!allows(filter.Agents, r.key.Agent) || !allows(filter.Subjects, r.key.Subject) || !allows(filter.Predicates, r.key.Predicate) {
			continue
		} else if r.superseded > known[1] {
			r.superseded = never
		}
		rows = append(rows, describe(facts.Fact{
			Key: r.key, Value: fmt.Append(nil, r.seq), Seq: uint64(r.seq),
			ValidFrom: second(r.from), ValidTo: second(r.to), RecordFrom: second(r.recorded), RecordTo: second(r.superseded),
		}))
	}
	slices.Sort(rows)
	return rows
}

func describe(f facts.Fact) string {
	return fmt.Sprintf("%q = %s by %d, valid [%d, %d), on record [%d, %d)", f.Key, f.Value, f.Seq, f.ValidFrom.Unix(), f.ValidTo.Unix(), f.RecordFrom.Unix(), f.RecordTo.Unix())
}

// shape is a kind of history.
type shape struct {
	name                   string
	keys, events, span     int
	longest, openOneInEach int
}

// history appends random events, some of which share a record time, and calls
// afterBatch with the model so far and the last record time.
func (s shape) history(t *testing.T, random *rand.Rand, afterBatch func(*ansdb.DB, model, int)) {
	db, m, recorded := storetest.Open(t), model{}, 1
	for seq := 1; seq <= s.events; {
		var batch []ansdb.Entry
		for range s.events / 8 {
			n := random.IntN(s.keys)
			r := rectangle{facts.Key{Agent: names[n%3], Subject: names[n/3%3], Predicate: fmt.Sprint("p", n/9)}, seq, random.IntN(s.span), never, recorded, never}
			if random.IntN(s.openOneInEach) > 0 {
				r.to = r.from + 1 + random.IntN(1+random.IntN(s.longest))
			}
			statement := facts.Statement{Key: r.key, Value: seq, ValidFrom: second(r.from), ValidTo: second(r.to)}
			retract, event := random.IntN(5) == 0, statement.Assertion
			if retract {
				event = statement.Retraction
			}
			entry, err := event()
			storetest.Check(t, err)
			entry.RecordTime = second(recorded)
			batch, m, seq, recorded = append(batch, entry), m.apply(r, retract), seq+1, recorded+random.IntN(2)
		}
		_, err := db.Append(t.Context(), batch, ledger.Backfill())
		storetest.Check(t, err)
		afterBatch(db, m, recorded)
	}
}

// names has one that starts with another, and none, since those sort oddly in keys.
var names = [...]string{"a", "ab", ""}

var shapes = []shape{
	{"many keys", 18, 400, 40, 12, 3},
	{"a timeline of three levels", 1, 1600, 4000, 4, 1 << 30},
	{"edits that span nodes", 1, 1600, 4000, 120, 300},
}

func randomFilter(random *rand.Rand) (filter facts.Filter) {
	pick := func(values ...string) []string {
		return [][]string{nil, nil, values[:1], values[:1], values[1:], {values[1], values[0], values[0]}}[random.IntN(6)]
	}
	return facts.Filter{Agents: pick(names[:]...), Subjects: pick(names[:]...), Predicates: pick("p0", "p1")}
}

func TestFactsAgreeWithANaiveModel(t *testing.T) {
	for i, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			random, compared := rand.New(rand.NewPCG(3, uint64(i))), 0
			s.history(t, random, func(db *ansdb.DB, m model, recorded int) {
				view, err := db.View(t.Context())
				storetest.Check(t, err)
				reader, err := factindex.Open(view)
				storetest.Check(t, err)
				for range 40 {
					span := func(limit int) [2]int {
						first := random.IntN(limit+2) - 1
						return [2]int{first, first + random.IntN(2)*random.IntN(limit/2+1)}
					}
					filter, valid, known := randomFilter(random), span(s.span), span(recorded)
					want := m.rows(filter, valid, known)
					if got := scan(t, view, reader, filter, valid, known); !slices.Equal(got, want) {
						t.Fatalf("%+v, valid %v, known %v:\n%s\nwant:\n%s", filter, valid, known, strings.Join(got, "\n"), strings.Join(want, "\n"))
					}
					compared += len(want)

					key := m[random.IntN(len(m))].key
					fact, found, err := reader.Get(key, facts.At{Valid: second(valid[0]), Known: second(known[0])})
					storetest.Check(t, err)
					want = m.rows(key.Filter(), [2]int{valid[0], valid[0]}, [2]int{known[0], known[0]})
					if found != (want != nil) || found && describe(fact) != want[0] {
						t.Fatalf("%q at %d, as known at %d: %v %s, want %q", key, valid[0], known[0], found, describe(fact), want)
					}
				}
			})
			if compared < 500 {
				t.Errorf("only %d rows were compared", compared)
			}
		})
	}
}

func scan(t *testing.T, view *ledger.View, reader *factindex.Reader, filter facts.Filter, valid, known [2]int) (rows []string) {
	seq, err := view.SeqAt(second(known[1]))
	storetest.Check(t, err)
	for portion, err := range reader.Scan(filter, factindex.Window{Seq: seq, First: second(valid[0]), Last: second(valid[1]), Since: new(second(known[0]))}) {
		storetest.Check(t, err)
		fact, err := portion.Fact()
		storetest.Check(t, err)
		rows = append(rows, describe(fact))
	}
	slices.Sort(rows)
	return rows
}

func TestAPastAnswerNeverChanges(t *testing.T) {
	random, answers, filled := rand.New(rand.NewPCG(4, 4)), map[string]string{}, 0
	shapes[0].history(t, random, func(db *ansdb.DB, _ model, recorded int) {
		for statement, was := range answers {
			storetest.Want(t, db, statement, was)
		}
		view, err := db.View(t.Context())
		storetest.Check(t, err)
		for range 4 {
			// Later events may share the head's record time, so a fixed time must be before it.
			seq, known, valid := random.Uint64N(view.Head().Seq+1), random.IntN(recorded-1), random.IntN(40)
			for _, clause := range []string{
				fmt.Sprint("AS OF SEQ ", seq), fmt.Sprint("FOR VALID_TIME ALL AS OF SEQ ", view.Head().Seq), fmt.Sprint("AS OF ", known),
				fmt.Sprintf("FOR VALID_TIME AS OF %d FOR RECORD_TIME BETWEEN %d AND %d", valid, known/2, known),
			} {
				statement := "SELECT * FROM " + [...]string{"facts ", "facts ", "events "}[random.IntN(3)] + clause
				if answers[statement] = storetest.Rows(t, db, statement); answers[statement] != "" {
					filled++
				}
			}
		}
	})
	if filled < 80 {
		t.Errorf("only %d answers had rows", filled)
	}
}

func TestAnIndexedPlanEqualsAFullScan(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	shapes[0].history(t, random, func(db *ansdb.DB, _ model, recorded int) {
		for range 12 {
			filter, indexed, hidden := randomFilter(random), "true", "true"
			for column, values := range map[string][]string{"agent": filter.Agents, "subject": filter.Subjects, "predicate": filter.Predicates} {
				if list := "('" + strings.Join(values, "', '") + "')"; values != nil {
					indexed, hidden = indexed+" AND "+column+" IN "+list, hidden+" AND "+column+" || '' IN "+list
				}
			}
			from := [...]string{
				"SELECT * FROM facts", "SELECT * FROM facts FOR VALID_TIME ALL FOR RECORD_TIME ALL",
				fmt.Sprintf("DIFF facts FROM %d TO %d", random.IntN(recorded), random.IntN(recorded)),
			}[random.IntN(3)]
			rows := func(condition string) []string {
				return slices.SortedFunc(strings.SplitSeq(storetest.Rows(t, db, from+" WHERE "+condition), "\n"), cmp.Compare)
			}
			if got, want := rows(indexed), rows(hidden); !slices.Equal(got, want) {
				t.Fatalf("%s WHERE %s\ngave %q\nwant %q", from, indexed, got, want)
			}
		}
	})
}

func TestALookupReadsLittleHoweverLongTheHistory(t *testing.T) {
	const events = 5000
	db, key := storetest.Open(t), facts.Key{Subject: "gpu", Predicate: "temperature"}
	entries := make([]ansdb.Entry, events)
	for i := range entries {
		var err error
		entries[i], err = facts.Statement{Key: key, Value: i}.Assertion()
		storetest.Check(t, err)
		entries[i].RecordTime = second(i)
	}
	_, err := db.Append(t.Context(), entries, ledger.Backfill())
	storetest.Check(t, err)
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	for _, c := range []struct{ valid, known, reads int }{{2 * events, 2 * events, 1}, {77, 77, 1}, {3, events, 5}, {2500, 4000, 5}} {
		reader, err := factindex.Open(view)
		storetest.Check(t, err)
		fact, _, err := reader.Get(key, facts.At{Valid: second(c.valid), Known: second(c.known)})
		storetest.Check(t, err)
		if want := fmt.Sprint(min(c.valid, events-1)); string(fact.Value) != want || reader.Reads() > c.reads {
			t.Errorf("%+v: got %s after %d reads, want %s", c, fact.Value, reader.Reads(), want)
		}
	}
}
