package cron_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/schedule/cron"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/crontab"
	"github.com/ansdb/ansdb/internal/text/render"
)

func TestAJobsTimesAreNeverCut(t *testing.T) {
	at, name := time.Date(2025, 3, 4, 9, 5, 0, 0, time.UTC), strings.Repeat("job-", 10)
	entry := &crontab.Entry{Name: name, Command: name}
	for width := 70; width <= 100; width++ {
		var out strings.Builder
		style := render.Style{Width: width}
		storetest.Check(t, cron.PrintStatus(&out, &cron.Status{Rows: []cron.Row{{Entry: entry, Next: at, LastRun: &cron.Run{Time: at}}}}, style))
		storetest.Check(t, cron.PrintList(&out, []cron.Listed{{Entry: entry, Next: at}}, style))
		if strings.Count(out.String(), "2025-03-04 09:05") != 3 {
			t.Fatalf("at %d columns:\n%s", width, &out)
		}
	}
}
