package cron

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/render"
)

// storesWith returns a store that has a story's events, or that doesn't exist if the story is "".
func storesWith(t *testing.T, story string) Stores {
	t.Helper()
	stores := Stores{Dir: filepath.Join(t.TempDir(), "store"), Warn: func(message string) { t.Error(message) }}
	if story != "" {
		db, err := ansdb.Open(t.Context(), stores.Dir)
		storetest.Check(t, err)
		storetest.Tell(t, db, story)
		storetest.Check(t, db.Close())
	}
	return stores
}

func TestDrift(t *testing.T) {
	for _, c := range []struct{ name, actual, canonical, want string }{
		{"white space", "0  1 * * *\ta   b", "0 1 * * * a b", "none"},
		{"white space in quotes", "@daily a 'x  y'", "@daily a 'x y'", "extra missing"},
		{"another schedule", "@daily a # ans:a", "@hourly a # ans:a", "extra missing"},
		{"a line twice", "@daily a\n@daily a", "@daily a", "none extra"},
		{"a line once too few", "@daily a", "@daily a\n@daily a", "none missing"},
		{"another value", "A=1\n@daily a", "A=2\n@daily a", "environment"},
		{"a variable that only the actual one sets", "A=1\n@daily a", "@daily a", "none"},
		{"one line under two values", "A=2\n@daily a\nA=1\n@daily a", "A=1\n@daily a\nA=2\n@daily a", "none none"},
		{"a disabled job", "# @daily a # ans:a", "@daily a # ans:a", "missing"},
		{"one that is disabled in both", "# @daily a # ans:a", "# @daily a # ans:a", "none"},
		{"one that should be disabled", "@daily a # ans:a", "# @daily a # ans:a", "extra"},
	} {
		status, err := Tables{Actual: table(t, c.actual), Canonical: table(t, c.canonical)}.Status(t.Context(), storesWith(t, ""), storetest.Minute(0), 0)
		storetest.Check(t, err)
		var got []string
		for _, r := range status.Rows {
			got = append(got, r.Drift)
		}
		storetest.Equal(t, c.name, strings.Join(got, " "), c.want)
		storetest.Equal(t, c.name+" has drifted", status.Drifted, c.want != "none" && c.want != "none none")
		storetest.Equal(t, c.name+" is healthy", status.Healthy, true)
	}
}

// runs begins at 09:00.
const runs = `
	0  a/ wake         {"trigger":"cron"}
	0  a/ send.failed  {"run":1,"error":"no route"}
	1  b/ heartbeat    {}
	1  b/ send.failed  {"run":3}
	2  /  cron.run     {"name":"backup","error":"exit status 1","exit_code":1,"output":"disk\nfull"}
	3  /  cron.run     {"name":"retired","exit_code":0}
	10 a/ wake         {"trigger":"cron"}
	11 a/ wake         {"trigger":"mail"}
	12 /  cron.run     {"name":"backup","exit_code":0}`

const jobs = `0 * * * * ansdb wake a --trigger cron # ans:wake
0 * * * * ansdb heartbeat b
# 0 * * * * tar c . # ans:backup
0 * * * * ansdb cron run-now --name backup --execute
`

func TestTheLatestRunDecidesHealth(t *testing.T) {
	tables, stores := Tables{Actual: table(t, jobs)}, storesWith(t, runs)
	for minute, want := range map[int][]string{
		5:  {"failed no route", "failed sending failed", "disabled ", "failed exit status 1"},
		20: {"ok ", "failed sending failed", "disabled ", "ok "},
	} {
		status, err := tables.Status(t.Context(), stores, storetest.Minute(minute), 5*time.Minute)
		storetest.Check(t, err)
		var got []string
		for _, r := range status.Rows {
			got = append(got, r.Health+" "+r.Reason)
			storetest.Equal(t, "drift with no canonical crontab", r.Drift, Unknown)
		}
		storetest.Equal(t, fmt.Sprint("at minute ", minute), got, want)
		storetest.Equal(t, "healthy", status.Healthy, false)
		var out strings.Builder
		storetest.Check(t, PrintStatus(&out, status, render.Style{Width: 100}))
		storetest.Contains(t, out.String(), "line 2: sending failed", "1 disabled")
	}
}

func TestAStoreThatCannotBeReadHidesNoOtherJob(t *testing.T) {
	damaged := storetest.Folder(t, storetest.Files{"import-runs/last": "{"})
	tables := Tables{Actual: table(t, "0 * * * * ansdb import * --dir '"+damaged+"'\n0 * * * * ansdb heartbeat b\n0 0 30 2 * ansdb heartbeat b\n")}
	status, err := tables.Status(t.Context(), storesWith(t, ""), storetest.Minute(20), 0)
	storetest.Check(t, err)
	for i, want := range [][2]string{{Unknown, "import-runs"}, {Stale, "due at 2025-03-04 09:00 UTC"}, {Unknown, "never comes round"}} {
		storetest.Equal(t, status.Rows[i].Text, status.Rows[i].Health, want[0])
		storetest.Contains(t, status.Rows[i].Reason, want[1])
	}
}

func TestLogs(t *testing.T) {
	tables, stores := Tables{Actual: table(t, jobs)}, storesWith(t, runs)
	for _, c := range []struct {
		name         string
		minute, tail int
		want         string // each run as SEQ:NAME:LINE
	}{
		{"", 20, 20, "1:wake:1 3::2 5:backup:3 6:retired:0 7:wake:1 9:backup:3"},
		{"", 20, 2, "7:wake:1 9:backup:3"},
		{"", 2, 2, "3::2 5:backup:3"},
		{"wake", 20, 20, "1:wake:1 7:wake:1"},
		{"retired", 20, 20, "6:retired:0"},
		{"backup", 1, 20, ""},
	} {
		found, err := tables.Logs(t.Context(), stores, c.name, storetest.Minute(c.minute), c.tail)
		storetest.Check(t, err)
		var got []string
		for _, r := range found {
			got = append(got, fmt.Sprintf("%d:%s:%d", r.Seq, r.Name, r.Line))
		}
		storetest.Equal(t, fmt.Sprintf("%+v", c), strings.Join(got, " "), c.want)
	}
	_, err := tables.Logs(t.Context(), stores, "bakup", storetest.Minute(20), 20)
	storetest.WantError(t, err, "did you mean backup")
}

func TestSelect(t *testing.T) {
	tables := Tables{
		Actual:    table(t, "@daily a # ans:a\n# @daily off # ans:off\n@daily x # ans:twice\n@daily y # ans:twice\n"),
		Canonical: table(t, "@daily other # ans:a\n@daily new # ans:new\n"),
	}
	for name, want := range map[string]string{"": "a x y", "a": "a", "off": "off", "new": "new(uninstalled)"} {
		entries, err := tables.Select(name)
		storetest.Check(t, err)
		var got []string
		for _, e := range entries {
			launch := tables.LaunchOf(e, storetest.Minute(0), 0)
			if launch.Uninstalled {
				launch.Command += "(uninstalled)"
			}
			got = append(got, launch.Command)
		}
		storetest.Equal(t, name, strings.Join(got, " "), want)
	}
	for name, want := range map[string]string{"twice": "lines 3 and 4", "new": "is not installed", "nope": `no job named "nope"`} {
		_, err := tables.Find(name)
		storetest.WantError(t, err, want)
	}
}
