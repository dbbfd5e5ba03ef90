package tasks_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/storetest"
)

func titles(list []tasks.Task) (text string) {
	for _, task := range list {
		text += task.Title
	}
	return text
}

func TestAgendaOf(t *testing.T) {
	now := storetest.Minute(0)
	in := func(hours int) time.Time { return now.Add(time.Duration(hours) * time.Hour) }
	a := tasks.AgendaOf([]tasks.Task{
		{Title: "a", Due: now, WarnFrom: in(-72)},
		{Title: "b", Due: in(-9000)},
		{Title: "c", Due: in(-1), Done: true},
		{Title: "d", Due: in(1), WarnFrom: now},
		{Title: "e", Due: in(73), WarnFrom: in(1)},
		{Title: "f", Scheduled: in(-9000), ShowFrom: in(-9072)},
		{Title: "g", State: "WAITING", Since: in(-72)},
		{Title: "h", State: "WAIT", Since: in(-73), Due: now},
		{Title: "i", State: "WAITING"},
		{Title: "j", State: "TODO", Since: in(-100)},
	}, now)
	storetest.Equal(t, "overdue, upcoming and stalled", []string{titles(a.Overdue), titles(a.Upcoming), titles(a.Stalled)}, []string{"bah", "fd", "h"})
}

func TestATasksVersions(t *testing.T) {
	db := storetest.Story(t, `
		1 a/ tasks {"set":[{"id":1,"title":"x","state":"TODO"},{"id":2,"title":"y","state":"WAITING","noted":"2025-03-04T08:00:00Z"}]}
		3 a/ tasks {"set":[{"id":1,"title":"x","state":"WAITING"}]}
		4 a/ tasks {"set":[{"id":1,"title":"renamed","state":"WAITING"}],"gone":[2]}
		2 a/ tasks {"set":[{"id":1,"title":"x","state":"WAITING"}]}
		1 b/ tasks {"set":[{"id":1,"title":"another's"}]}`)
	const columns = "SELECT id, title, state, time(since), time(time), time(valid_to) FROM tasks "
	storetest.Want(t, db, columns+"FOR VALID_TIME ALL WHERE agent = 'a'",
		"1|x|TODO|09:01:00|09:01:00|09:02:00", "1|x|WAITING|09:02:00|09:02:00|09:04:00", "1|renamed|WAITING|09:02:00|09:04:00|NULL", "2|y|WAITING|08:00:00|09:01:00|09:04:00")
	storetest.Want(t, db, "SELECT title FROM tasks FOR VALID_TIME AS OF '2025-03-04 09:04'", "renamed", "another's")
	storetest.Want(t, db, "SELECT time(since) FROM tasks AS OF SEQ 3", "09:03:00")
}

// At seeks over a task's old versions, and History reads them all.
func TestAtAgreesWithHistory(t *testing.T) {
	const events, minutes = 150, 60
	random := rand.New(rand.NewPCG(1, 2))
	var story strings.Builder
	for i := range events {
		state := []string{"TODO", "WAITING", "WAITING", "WAITING"}[random.IntN(4)]
		id := 1 + random.IntN(3)
		body := fmt.Sprintf(`{"set":[{"id":%d,"title":"t%d","state":%q}]}`, id, i, state)
		if random.IntN(8) == 0 {
			body = fmt.Sprintf(`{"gone":[%d]}`, id)
		}
		fmt.Fprintf(&story, "%d a/ tasks %s\n", random.IntN(minutes), body)
	}
	view := storetest.View(t, storetest.Story(t, story.String()))
	describe := func(task tasks.Task) string {
		if task.State != "WAITING" {
			return task.Title
		}
		return task.Title + task.Since.Format(" since 15:04")
	}
	for _, seq := range []uint64{10, events / 2, events} {
		r, err := tasks.Open(view, seq)
		storetest.Check(t, err)
		history := storetest.Collect(t, r.History("a"))
		for minute := -1; minute <= minutes; minute++ {
			at := storetest.Minute(minute)
			var got, want []string
			for _, p := range history {
				if !p.From.After(at) && (p.To.IsZero() || p.To.After(at)) {
					want = append(want, describe(p.Task))
				}
			}
			held, err := r.At("a", at)
			storetest.Check(t, err)
			for _, task := range held {
				got = append(got, describe(task))
			}
			storetest.Equal(t, fmt.Sprintf("at seq %d and minute %d", seq, minute), got, want)
		}
	}
}

func TestBeatsAndAlerts(t *testing.T) {
	view := storetest.View(t, storetest.Story(t, `
		5 a/ heartbeat {"groomed":"2025-03-04"}
		2 a/ heartbeat {}
		1 a/ heartbeat {}
		5 a/ tasks     {"gone":[7]}
		5 a/ alert     {"task":7,"reason":"overdue","mark":100}
		6 a/ alert     {"task":7,"reason":"stalled","mark":100}
		6 a/ heartbeat {}`))
	r, err := tasks.Open(view, 5)
	storetest.Check(t, err)
	storetest.Equal(t, "the later beats", storetest.Collect(t, r.BeatsAfter("a", storetest.Minute(1))), []uint64{2, 1})
	last, err := r.LastID("a")
	storetest.Check(t, err)
	storetest.Equal(t, "the last id, though its task is gone", last, 7)
	for day, want := range map[int]bool{3: false, 4: true} {
		got, err := r.Groomed("a", time.Date(2025, 3, day, 0, 0, 0, 0, time.UTC))
		storetest.Check(t, err)
		storetest.Equal(t, fmt.Sprint("groomed on day ", day), got, want)
	}
	for _, c := range []struct {
		reason      string
		first, last int64
		want        bool
	}{{"overdue", 100, 100, true}, {"overdue", 0, 99, false}, {"overdue", 101, 200, false}, {"upcoming", 0, 200, false}, {"stalled", 0, 200, false}} {
		got, err := r.Alerted("a", 7, c.reason, c.first, c.last)
		storetest.Check(t, err)
		storetest.Equal(t, fmt.Sprintf("%+v", c), got, c.want)
	}
}
