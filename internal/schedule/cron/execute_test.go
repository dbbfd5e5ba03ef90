//go:build unix

package cron

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/render"
)

func launch(t *testing.T, text string) (Tables, Launch) {
	t.Helper()
	tables := Tables{Actual: table(t, "HOME="+storetest.Folder(t, storetest.Files{"at-home": ""})+"\n"+text+" # ans:job\n")}
	return tables, tables.LaunchOf(tables.Actual.Entries[0], storetest.Minute(0), 3)
}

func TestExecute(t *testing.T) {
	t.Setenv("FROM_OUTSIDE", "leaked")
	stores := storesWith(t, "")
	for _, c := range []struct {
		job, wantExit, wantOutput, wantError string
		timeout                              time.Duration
	}{
		{"A='$B c'\n@daily echo \"$PATH,$A,$FROM_OUTSIDE\"; ls", "0", "/usr/bin:/bin,$B c,\nat-home\n", "", time.Minute},
		{`@daily echo 5\% >&2; exit 3`, "3", "5%\n", "exit status 3", time.Minute},
		{"@daily head -1%one%two", "0", "one\n", "", time.Minute},
		{"@daily sleep 600", "none", "", "10ms", 10 * time.Millisecond},
		{"SHELL=/no/such/shell\n@daily true", "none", "", "its SHELL", time.Minute},
		{"HOME=/no/such/home\n@daily true", "none", "", "its HOME", time.Minute},
	} {
		tables, l := launch(t, c.job)
		ran, err := l.Execute(t.Context(), stores, c.timeout, time.UTC)
		storetest.Check(t, err)
		exit := "none"
		if ran.ExitCode != nil {
			exit = fmt.Sprint(*ran.ExitCode)
		}
		if exit != c.wantExit || ran.Output != c.wantOutput || !strings.Contains(ran.Error, c.wantError) || (ran.Error == "") != (c.wantError == "") {
			t.Errorf("%q exited with %s: %+v", c.job, exit, ran)
		}
		recorded, err := tables.Logs(t.Context(), stores, "job", ran.Time, 1)
		storetest.Check(t, err)
		storetest.Equal(t, "the recorded run", recorded, []Run{ran})
	}
}

func TestOnlyTheEndOfLongOutputIsKept(t *testing.T) {
	_, l := launch(t, "@daily yes | head -9000; echo end")
	ran, err := l.Execute(t.Context(), storesWith(t, ""), time.Minute, time.UTC)
	storetest.Check(t, err)
	if len(ran.Output) > 8<<10+len("…") || len(ran.Output) < 8<<10 || !strings.HasSuffix(ran.Output, "y\nend\n") {
		t.Errorf("the output has %d bytes", len(ran.Output))
	}
}

func TestAJobCannotRunItself(t *testing.T) {
	t.Setenv(runningVariable, "outer job")
	_, l := launch(t, "@daily true")
	_, err := l.Execute(t.Context(), storesWith(t, ""), time.Minute, time.UTC)
	storetest.WantError(t, err, "runs itself")
}

func TestADryRunShowsTheNextTimes(t *testing.T) {
	for job, want := range map[string]string{
		"0 */12 * * * -n a": "next    2025-03-04 12:00 UTC, 2025-03-05 00:00 UTC, 2025-03-05 12:00 UTC\n",
		"@reboot a":         "@reboot\n  shell",
		"# @daily a":        "@daily\n  shell",
	} {
		_, l := launch(t, job)
		var out strings.Builder
		storetest.Check(t, PrintLaunches(&out, []Launch{l}, render.Style{}))
		storetest.Contains(t, out.String(), want, "script  a", "nothing was run")
	}
}
