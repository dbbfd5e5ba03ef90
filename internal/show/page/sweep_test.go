package page

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
)

// canonical writes an answer without the counts that a sweep leaves out.
func canonical(t *testing.T, k knew.Answer) string {
	k.Events, k.RecordedLater, k.Grades = 0, 0, append([]grades.Skill{}, k.Grades...)
	k.Files.ChangedElsewhere = nil
	for i := range k.Grades {
		k.Grades[i].Uses, k.Grades[i].Degraded = 0, false
	}
	text, err := json.MarshalIndent(k, "", " ")
	storetest.Check(t, err)
	return string(text)
}

// shownAt reads a part's lines as the page's script does.
func shownAt(rec *Recording, label string, at time.Time) (lines []Line) {
	moment := sort.Search(len(rec.Times), func(i int) bool { return rec.Times[i] > float64(at.UnixMicro())/1000 })
	for _, track := range rec.Tracks {
		if after, _ := slices.BinarySearch(track.From, moment); track.Label == label && after > 0 {
			for _, i := range track.Lines[after-1] {
				lines = append(lines, rec.Lines[i])
			}
		}
	}
	return lines
}

// mustAgreeWithKnew checks the sweep, a report's tracks and the plot, in every session, at one moment in so many.
func mustAgreeWithKnew(t *testing.T, db *ansdb.DB, zone *time.Location, every int) {
	r := open(t, db, zone)
	all, err := r.Trail.Streams()
	storetest.Check(t, err)
	checked := 0
	for _, s := range all {
		if chosen, err := r.Trail.Choose(s.Agent(), s.Session()); err != nil || chosen != s {
			continue // An agent that has sessions can't be asked about as a whole.
		}
		checked += mustAgreeInSession(t, r, s, every)
	}
	if checked == 0 {
		t.Error("there were no moments")
	}
}

func mustAgreeInSession(t *testing.T, r *Reader, s streams.Stream, every int) (checked int) {
	window, itemsErr := r.Items(s, Span{})
	plot, err := r.Plot(s)
	storetest.Check(t, errors.Join(itemsErr, err))
	marks, err := r.Marks(s)
	storetest.Check(t, err)
	rec, err := r.Record(s, window.Items, marks, nil)
	storetest.Check(t, err)
	if marks.Pain != plot.Pain || marks.Mode != plot.Mode || !slices.Equal(marks.Fatigue, plot.Fatigue) {
		t.Fatal("a recording gives the plot other conditions")
	}
	moment := -1
	q := r.question(s)
	q.Lesions = math.MaxInt
	storetest.Check(t, knew.Sweep(projection.KnewParts(), q, timesOf(window.Items, plot), func(got *knew.Answer) error {
		moment++
		if moment%every != 0 {
			return nil
		}
		want, err := knew.At(projection.KnewParts(), r.question(s), got.At, r.View.Head().Seq)
		storetest.Check(t, err)
		if got, want := canonical(t, *got), canonical(t, *want); got != want {
			t.Fatalf("the sweep says:\n%s\nKNEW says:\n%s", got, want)
		}
		for _, part := range parts {
			if shown, lines := shownAt(rec, part.label, want.At), part.lines(panel{Answer: want, most: recordedItems}); !slices.Equal(shown, lines) {
				t.Fatalf("%s at %v: the page has %v, want %v", part.label, want.At, shown, lines)
			}
		}
		i := slices.Index(plot.Times, float64(want.At.UnixMicro())/1000)
		if i >= 0 && want.Pain != nil && (plot.Pain[i] != digit(severities, want.Pain.Severity) || plot.Mode[i] != digit(modes, want.Mode) ||
			math.Abs(float64(plot.Fatigue[i])-100*want.Fatigue.Score) > 0.51) {
			t.Fatalf("the plot differs at %v", want.At)
		}
		checked++
		return nil
	}))
	return checked
}

func TestTheStoryAgreesWithKnew(t *testing.T) { mustAgreeWithKnew(t, story(t), time.UTC, 1) }

func TestRealTranscriptsAgreeWithKnew(t *testing.T) {
	dir, db := filepath.Join(storetest.Samples(t), "claude-code"), storetest.Open(t)
	_, err := importer.Import(t.Context(), []string{dir}, func() (*ansdb.DB, error) { return db, nil }, importer.Options{})
	storetest.Check(t, err)
	mustAgreeWithKnew(t, db, time.UTC, 11)
}

// tangled writes sessions that interleave: with a subagent, forks early and late, calls
// that overlap or never end, ties, late events, and events of the agent as a whole.
func tangled(seed uint64) string {
	s := newScript(seed)
	s.add("main/sub", "session", object{"parent": "main"}, nil)
	sessions := []string{"main", "main", "main/sub"}
	var open []func()
	for i := range 400 {
		s.wait(pick(s, 0, time.Microsecond, time.Second, 5*time.Second, 40*time.Second, time.Duration(s.IntN(3)/2)*time.Hour))
		switch i {
		case 80:
			sessions = append(sessions, "fork")
			s.add("fork", "fork", object{"parent": "main", "first_seq": 1, "last_seq": s.events - 10}, nil)
		case 120:
			sessions = append(sessions, "late")
		case 200, 300:
			s.add("late", "fork", object{"parent": pick(s, "main", "fork")}, nil)
		}
		session, earlier := pick(s, sessions...), object{"valid_from": s.now.Add(-time.Duration(s.IntN(600)) * time.Second)}
		if seed%2 == 1 && s.IntN(15) == 0 {
			session = ""
		}
		switch n := s.IntN(34); {
		case n < 11:
			open = append(open, s.call(session, 12))
		case n < 22 && len(open) > 0:
			j := s.IntN(len(open))
			open[j]()
			open = slices.Delete(open, j, j+1)
		case n < 24:
			s.add(session, "message", object{"text": pick(s, "All tests pass.", "Looking.")}, nil)
		case n == 24:
			s.add(session, "observation", object{"text": fmt.Sprint("Never skip task ", i)}, pick(s, nil, earlier))
		case n == 25:
			s.add(session, "usage", object{"response_id": fmt.Sprint(i), "input_tokens": s.IntN(200_000)}, nil)
		case n == 26:
			s.add(session, pick(s, "compaction", "wake"), object{"trigger": "auto", "kept_from": []any{nil, earlier["valid_from"]}[i%2]}, nil)
			if i%3 == 0 {
				s.add(session, "other", object{"type": "rewind", "dropped_from": earlier["valid_from"]}, nil)
			} else {
				s.add(session, "system", object{"type": "summary", "text": "It was busy."}, nil)
			}
		case n == 27:
			s.add(pick(s, "", session), "signal", object{"name": pick(s, "disk", "ambiguity"), "level": pick(s, "ok", "warn"), "value": s.Float64()}, nil)
		case n < 31:
			period := pick(s, object{}, earlier, object{"valid_to": s.now.Add(time.Minute)}, object{"valid_from": s.now.Add(time.Minute)})
			period["subject"] = fmt.Sprint("s", s.IntN(10))
			s.add(session, pick(s, "fact", "fact", "fact", "fact.retract"), object{"predicate": "is", "value": i}, period)
		case n == 31:
			s.add("", "grade", object{"skill": pick(s, "a", "b"), "grade": pick(s, "A", "D")}, object{"agent": pick(s, "", "finch", "wren")})
		case n == 32:
			due := s.now.Add(10 * time.Minute)
			s.add("", "tasks", object{"set": []object{{"id": 1 + s.IntN(3), "title": "Ship", "state": "TODO", "deadline": due, "due": due, "warn_from": s.now}}}, nil)
		case s.IntN(2) == 0:
			s.add("", "cog_state", object{"iteration": i}, object{"subject": "cog_state"})
		default:
			s.add("", "config", object{"key": "ans.pain.ache_depth", "value": 2 + s.IntN(3)}, object{"agent": ""})
		}
	}
	return s.String()
}

func TestTangledSessionsAgreeWithKnew(t *testing.T) {
	for _, seed := range []uint64{1, 2, 3, 8, 12} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			mustAgreeWithKnew(t, storetest.With(t, tangled(seed)), time.FixedZone("", int(seed)%4*5400), 1)
		})
	}
}

func TestAnAgentWithoutSessionsAndASessionWithoutAnAgentAgreeWithKnew(t *testing.T) {
	s := newScript(1)
	for range 20 {
		s.wait(time.Second)
		s.call("", 3)()
		s.add("", "wake", object{"trigger": "cron"}, nil)
		s.add("orphan", "compaction", object{}, object{"agent": ""})
	}
	db := storetest.With(t, s.String())
	mustAgreeWithKnew(t, db, time.UTC, 1)
	r := open(t, db, time.UTC)
	for name, want := range map[Name]int{{Agent: "finch"}: 40, {Session: "orphan"}: 20} {
		stream, err := r.Find(name)
		storetest.Check(t, err)
		if window, err := r.Items(stream, Span{}); err != nil || len(window.Items) != want {
			t.Errorf("%+v has %d items, want %d: %v", name, len(window.Items), want, err)
		}
	}
}
