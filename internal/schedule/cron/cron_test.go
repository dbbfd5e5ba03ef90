package cron

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/crontab"
)

func table(t *testing.T, text string) *crontab.Table {
	t.Helper()
	parsed, err := crontab.Parse("tab", []byte(text), time.UTC)
	storetest.Check(t, err)
	return parsed
}

func TestTrace(t *testing.T) {
	for command, want := range map[string]string{
		`ansdb wake --send finch --trigger cron >/dev/null 2>&1`:      "wake finch cron ",
		`/opt/ansdb --dir ~/s wake "fin ch" --trigger=t`:              "wake fin ch t /h/s",
		`cd /w && flock -n l ansdb heartbeat --org a finch --dir s`:   "heartbeat finch  /w/s",
		`ANSDB_DIR=$HOME/x nice sh -c 'ansdb wake a --trigger b'`:     "wake a b /h/x",
		`ansdb verify; export ANSDB_DIR=/e; ansdb wake a --trigger b`: "wake a b /e",
		`-n ansdb import --strict logs --dir s`:                       "import   /h/s",
		`ansdb import --watch logs`:                                   "",
		`ansdb wake a --trigger b --dir=$(pwd)`:                       "",
		`ansdb wake $WHO --trigger b <(x)`:                            "",
		`echo ansdb wake a --trigger b`:                               "",
		`cat%ansdb wake a --trigger b`:                                "",
		`systemd-cat -t ansdb ansdb wake a --trigger b`:               "wake a b ",
		`flock -n /run/lock/ansdb ansdb heartbeat a`:                  "heartbeat a  ",
		`bash -ec 'ansdb wake a --trigger b'`:                         "wake a b ",
		`ionice -c 3 timeout 5m ansdb wake a --trigger b`:             "wake a b ",
		`env WHO=a sh -c 'ansdb wake $WHO --trigger b'`:               "wake a b ",
		`env XDG_DATA_HOME=/x ansdb heartbeat a`:                      "heartbeat a  /x/ansdb",
		`XDG_DATA_HOME=relative ansdb heartbeat a`:                    "heartbeat a  ",
		`ANSDB_DIR=/e true; ansdb heartbeat a`:                        "heartbeat a  ",
		`ANSDB_DIR=/e ansdb heartbeat a --dir /flag`:                  "heartbeat a  /flag",
		`(cd /w; ANSDB_DIR=/e; git pull); ansdb heartbeat a --dir s`:  "heartbeat a  /h/s",
		`(cd /w && ansdb heartbeat a --dir s)`:                        "heartbeat a  /w/s",
		`cd /w; cd; ansdb heartbeat a --dir s`:                        "heartbeat a  /h/s",
		`cd -P -- /w && ansdb heartbeat a --dir s`:                    "heartbeat a  /w/s",
		`cd /w; cd /x; cd -; ansdb heartbeat a --dir s`:               "",
		`cd $(latest) && ansdb heartbeat a --dir ../s`:                "",
		`ansdb cron run-now --name backup --execute`:                  "run-now   ",
		`ansdb cron run-now --name backup`:                            "",
		`ansdb import -w logs`:                                        "",
		`ansdb wake 'a`:                                               "",
	} {
		got := ""
		if trace := traceOf(table(t, "HOME=/h\n@daily "+command).Entries[0]); trace != nil {
			got = strings.Join([]string{trace.Command, trace.Agent, trace.Trigger, filepath.ToSlash(trace.Dir)}, " ")
		}
		if got != want {
			t.Errorf("%s leaves %q, want %q", command, got, want)
		}
	}
}

func TestHealth(t *testing.T) {
	own, other := filepath.Join(t.TempDir(), "own"), filepath.Join(t.TempDir(), "other")
	tables := Tables{Actual: table(t, `0 * * * * ansdb wake a --trigger cron
0 * * * * ansdb wake a --trigger other
0 * * * * ansdb wake a --trigger cron --if urgent
0 * * * * ansdb heartbeat a
0 * * * * ansdb wake a --trigger cron --dir '`+other+`'
0 * * * * ansdb wake new --trigger cron
0 * * * * backup # ans:backup
@reboot ansdb wake a --trigger cron
# 0 * * * * ansdb wake z --trigger cron # ans:off
`)}
	db, err := ansdb.Open(t.Context(), own)
	storetest.Check(t, err)
	storetest.Append(t, db, `{"record_time":"2025-03-10T12:00:01Z","kind":"wake","agent":"a","body":{"trigger":"cron"}}
{"record_time":"2025-03-10T12:00:02Z","kind":"wake.skipped","agent":"a","body":{"trigger":"cron","condition":"urgent"}}
{"record_time":"2025-03-10T12:00:03Z","kind":"heartbeat","agent":"a","body":{}}
{"record_time":"2025-03-10T12:00:04Z","valid_from":"2025-03-01T00:00:00Z","kind":"heartbeat","agent":"a","body":{}}
{"record_time":"2025-03-10T12:10:00Z","kind":"cron.run","body":{"name":"backup","error":"exit status 1"}}
{"record_time":"2025-03-10T12:20:00Z","kind":"cron.change","body":{"started":["`+fingerprint(tables.Actual.Entries[5])+`"]}}`)
	storetest.Check(t, db.Close())
	for clock, want := range map[string]string{
		"11:30": "stale stale stale stale stale pending unknown unknown disabled",
		"13:04": "ok stale ok ok stale pending failed unknown disabled",
		"13:05": "stale stale stale stale stale stale unknown unknown disabled",
	} {
		at, err := time.Parse(time.DateTime, "2025-03-10 "+clock+":00")
		storetest.Check(t, err)
		status, err := tables.Status(t.Context(), Stores{Dir: own, Warn: func(m string) { t.Error(m) }}, at, 5*time.Minute)
		storetest.Check(t, err)
		var got []string
		for _, r := range status.Rows {
			got = append(got, r.Health)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("at %s the health is %v, want %s", clock, got, want)
		}
	}
	if _, err := os.Stat(other); err == nil {
		t.Error("a job's store was created")
	}
}

func TestAnImportsHealth(t *testing.T) {
	dir, home := t.TempDir(), t.TempDir()
	tables := Tables{Actual: table(t, "HOME="+home+`
0 * * * * ansdb import b ~/a
0 * * * * ansdb import gone
0 * * * * ansdb import
0 * * * * ansdb import a/*.jsonl
0 * * * * cd $(latest) && ansdb import logs
`)}
	storetest.Check(t, NoteImport(dir, []string{filepath.Join(home, "gone")}, os.ErrNotExist))
	storetest.Check(t, NoteImport(dir, []string{filepath.Join(home, "a"), filepath.Join(home, "b")}, nil))
	for later, want := range map[time.Duration]string{
		0: "ok failed stale ok ok", 2 * time.Hour: "stale stale stale stale stale", -2 * time.Hour: "unknown unknown stale unknown unknown",
	} {
		status, err := tables.Status(t.Context(), Stores{Dir: dir, Warn: func(m string) { t.Error(m) }}, time.Now().Add(later), 5*time.Minute)
		storetest.Check(t, err)
		var got []string
		for _, r := range status.Rows {
			got = append(got, r.Health)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("after %s the health is %v, want %s", later, got, want)
		}
	}
}

func TestCronSetsTheUser(t *testing.T) {
	vars := variables(table(t, "USER=someone-else\n@daily x\n").Entries[0])
	if vars["USER"] != vars["LOGNAME"] || vars["USER"] == "" {
		t.Errorf("the variables are %v", vars)
	}
}

func TestInstall(t *testing.T) {
	for _, c := range []struct{ actual, canonical, want string }{
		{"# mine\r\n@daily mine", "@daily a # ans:a\r\n", "# mine\r\n@daily mine\n@daily a # ans:a\n"},
		{"@daily old # ans:a\r\n@daily x # ans:x\n", "@daily new # ans:a", "@daily new # ans:a\r\n"},
		{"# @daily old # ans:a\n", "@daily new # ans:a", "# @daily new # ans:a\n"},
		{"@daily a # ans:a\n@daily mine\n", "PATH=/x\n@daily a # ans:a", "@daily mine\nPATH=/x\n@daily a # ans:a\n"},
		{"", "A=1\n@daily a\nA=2\n@daily a\n", "A=1\n@daily a\nA=2\n@daily a\n"},
	} {
		for _, actual := range []string{c.actual, c.want} {
			p, err := Tables{Actual: table(t, actual), Canonical: table(t, c.canonical)}.Install(true)
			storetest.Check(t, err)
			if got, err := p.edit.Bytes(); err != nil || string(got) != c.want {
				t.Errorf("installing %q in %q gave %q and %v, want %q", c.canonical, actual, got, err, c.want)
			}
		}
	}
}
