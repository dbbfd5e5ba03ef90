package knew_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/storetest"
)

func questionAbout(t *testing.T, story string) knew.Question {
	t.Helper()
	view := storetest.View(t, storetest.Story(t, story))
	_, s, err := streams.Moment{}.Choose(view, "a", "s")
	storetest.Check(t, err)
	return knew.Question{View: view, Seq: view.Head().Seq, Stream: s, Zone: time.UTC}
}

func minutes(numbers ...int) (times []time.Time) {
	for _, n := range numbers {
		times = append(times, storetest.Minute(n))
	}
	return times
}

func TestASweepAgreesWithSingleMoments(t *testing.T) {
	q := questionAbout(t, `
		0 a/p observation {"text":"Never push to main."}
		1 a/s tool.result {"call_id":"r","tool":"Read","input":{"file_path":"/w/a"},"is_error":false}
		2 a/s fork        {"parent":"p"}
		3 a/  tasks       {"set":[{"id":1,"title":"x","due":"2025-03-04T09:05:00Z"}]}
		4 a/s message     {"text":"All tests pass."}
		5 a/s grade       {"skill":"ship","grade":"D"}
		6 a/s compaction  {"trigger":"auto"}
		7 a/  cog_state   {"iteration":1}
		8 a/s tool.result {"call_id":"e","tool":"Edit","input":{"file_path":"/w/a"},"is_error":false}
		9 a/  wake        {"trigger":"cron"}
		`+storetest.Ran(3, "a/s", "pytest", 1, "1 failed in 0.1s")+storetest.Ran(9, "a/s", "pytest", 0, "1 passed in 0.1s"))
	q.Lesions = 10 // More than are ever open.
	text := func(a knew.Answer) string {
		a.Events = 0 // A sweep doesn't count.
		encoded, err := json.Marshal(a)
		storetest.Check(t, err)
		return string(encoded)
	}
	visits := 0
	storetest.Check(t, knew.Sweep(projection.KnewParts(), q, minutes(0, 1, 2, 3, 4, 5, 6, 7, 8, 9), func(swept *knew.Answer) error {
		single, err := knew.At(projection.KnewParts(), q, swept.At, q.Seq)
		storetest.Check(t, err)
		storetest.Equal(t, swept.At.Format(time.TimeOnly), text(*swept), text(*single))
		visits++
		return nil
	}))
	storetest.Equal(t, "the moments visited", visits, 10)
}

func TestASweepListsOnlyTheWorstLesions(t *testing.T) {
	q := questionAbout(t, storetest.Ran(1, "a/s", "pytest", 1, "1 failed in 0.1s")+storetest.Ran(2, "a/s", "./deploy", 1, "Error: the host is down"))
	single, err := knew.At(projection.KnewParts(), q, storetest.Minute(2), q.Seq)
	storetest.Check(t, err)
	for _, most := range []int{0, 1, 2} {
		q.Lesions = most
		var last knew.Answer
		storetest.Check(t, knew.Sweep(projection.KnewParts(), q, minutes(0, 2), func(a *knew.Answer) error {
			last = *a
			return nil
		}))
		storetest.Equal(t, "the count of open lesions", last.OpenLesions, 2)
		storetest.Equal(t, fmt.Sprint("the worst ", most), last.Pain.Lesions, single.Pain.Lesions[:most])
	}
}

func TestASweepVisitsTheMomentsThatPartsAddAndRestartsAtAFork(t *testing.T) {
	q := questionAbout(t, `4 a/s fork {"parent":"p"}`)
	got := ""
	part := func(s *knew.Span) (knew.Update, error) {
		got += "start "
		for _, at := range minutes(-1, 1, 2, 99) {
			s.Add(at)
		}
		return func(*knew.Answer, time.Time) error { return nil }, nil
	}
	stop := errors.New("enough")
	err := knew.Sweep([]knew.Part{part}, q, minutes(0, 2, 4, 6, 8), func(a *knew.Answer) error {
		got += fmt.Sprint(a.At.Minute(), " ")
		if a.At.Minute() == 6 {
			return stop
		}
		return nil
	})
	storetest.Equal(t, "the visits", got, "start 0 1 2 start 4 6 ")
	storetest.Equal(t, "the error", err, stop)
}

func TestAnAnswerCanEndAmongEventsOfOneTime(t *testing.T) {
	q := questionAbout(t, `
		0 a/s observation {"text":"first","source":"log:1"}
		0 a/s observation {"text":"second"}`)
	q.End.Time, q.End.Seq, q.Zone = storetest.Minute(0).UnixMicro(), 1, time.FixedZone("", 3600)
	a, err := knew.At(projection.KnewParts(), q, storetest.Minute(0), q.Seq)
	storetest.Check(t, err)
	storetest.Equal(t, "the instruction", []string{a.Instruction.Text, a.Instruction.Source, a.Instruction.Time.Format(time.TimeOnly)}, []string{"first", "log:1", "10:00:00"})
}
