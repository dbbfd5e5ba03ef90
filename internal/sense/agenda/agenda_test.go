package agenda

import (
	"encoding/json"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/text/org"
)

func TestWhenATaskEntersEachList(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ line, from, before, after string }{
		{"DEADLINE: <2025-03-09>", "2025-03-10T00:00:00-04:00", Upcoming, Overdue},
		{"DEADLINE: <2025-11-02>", "2025-11-03T00:00:00-05:00", Upcoming, Overdue},
		{"DEADLINE: <2025-03-09 2:30>", "2025-03-09T03:00:00-04:00", Upcoming, Overdue},
		{"DEADLINE: <2025-11-02 1:30>", "2025-11-02T01:30:00-04:00", Upcoming, Overdue},
		{"DEADLINE: <2025-03-11 15:00>", "2025-03-08T00:00:00-05:00", "", Upcoming},
		{"DEADLINE: <2025-03-11 -0d>", "2025-03-11T00:00:00-04:00", "", Upcoming},
		{"DEADLINE: <2025-03-11 15:00 -2h>", "2025-03-11T13:00:00-04:00", "", Upcoming},
		{"DEADLINE: <2025-03-31 -1m>", "2025-02-28T00:00:00-05:00", "", Upcoming},
		{"DEADLINE: <9999-12-31 -99999y>", "2025-02-28T00:00:00-05:00", Upcoming, Upcoming},
		{"SCHEDULED: <2025-03-20>", "2025-03-17T00:00:00-04:00", "", Scheduled},
		{"SCHEDULED: <2025-03-20 -1w>", "2025-03-27T00:00:00-04:00", "", Scheduled},
		{`- State "WAITING" from "TODO" [2025-04-01 10:00]`, "2025-04-04T10:00:01-04:00", "", Stalled},
	} {
		parsed, _ := org.Parse("f", "* WAITING a\n"+c.line)
		list := Calendar{zone, 3}.Tasks(org.File{Tasks: parsed})
		if _, err := json.Marshal(list); err != nil {
			t.Errorf("%s: %v", c.line, err)
		}
		reason := func(at time.Time) string {
			for _, l := range Lists(tasks.AgendaOf(list, at), at) {
				return l.Items[0].Reason
			}
			return ""
		}
		from, _ := time.Parse(time.RFC3339, c.from)
		if before, after := reason(from.Add(-time.Second)), reason(from); before != c.before || after != c.after {
			t.Errorf("%s goes from %q to %q at %s", c.line, before, after, c.from)
		}
	}
}
