package wake

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/sense/sensor"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/render"
)

func wakeFinch(t *testing.T, db *ansdb.DB, condition string, at time.Time) *Wake {
	t.Helper()
	c := composerOf(t, "- {name: hurt, when: lesions > 0, say: Mend it.}", "Pain: {{.Severity}}")
	if condition != "" {
		storetest.Check(t, c.OnlyIf(condition))
	}
	w, err := c.Wake(t.Context(), sensor.Sensors{DB: db, Dir: "store"}, diagnosis.Question{Agent: "finch", At: at}, "cron")
	storetest.Check(t, err)
	return w
}

func TestWhatAWakeRecords(t *testing.T) {
	const recorded = `SELECT kind, session, body.prompt, body.reflexes, body.condition, body.as_of, body.evidence[-1], time = record_time FROM events WHERE seq = 4`
	for _, test := range []struct {
		name, condition   string
		at                time.Time
		want, wantPrinted string
	}{
		{"now", "", time.Time{}, `wake|s1|Pain: watch|["hurt"]|NULL|NULL|3|1`, "reflexes: hurt\nrecorded as seq 4, and not sent"},
		{"about the past", "", storetest.Minute(1), `wake|s1|Pain: clear|[]|NULL|2025-03-04T09:01:00Z|NULL|1`, "about 3 tokens; reflexes: none"},
		{"a condition that holds", "depth = 1", time.Time{}, `wake|s1|Pain: watch|["hurt"]|depth = 1|NULL|3|1`, "Pain: watch\n"},
		{"one that does not", "urgent", time.Time{}, `wake.skipped||NULL|NULL|urgent|NULL|NULL|1`, "no wake, since urgent does not hold; recorded as seq 4"},
	} {
		t.Run(test.name, func(t *testing.T) {
			db := storetest.Story(t, `0 finch/s1 observation {"text":"go"}`+"\n"+storetest.Ran(2, "finch/s1", "pytest", 1, "1 failed in 0.1s"))
			w := wakeFinch(t, db, test.condition, test.at)
			storetest.Want(t, db, recorded, test.want)
			kind, _, _ := strings.Cut(test.want, "|")
			if m := w.Metric(); m.Seq != 4 || m.Type != kind || m.Agent != "finch" || m.Trigger != "cron" || m.Time.IsZero() {
				t.Errorf("its metric is %+v", m)
			}
			var printed strings.Builder
			storetest.Check(t, Print(&printed, w, render.Style{}))
			storetest.Contains(t, printed.String(), test.wantPrinted)
		})
	}
}

func TestATemplateThatFailsRecordsNothing(t *testing.T) {
	db := storetest.Open(t)
	_, err := composerOf(t, "", "{{index .Lesions 3}}").Wake(t.Context(), sensor.Sensors{DB: db}, diagnosis.Question{Agent: "finch"}, "cron")
	storetest.WantError(t, err, "wake.tmpl, line 1: ")
	storetest.Want(t, db, "SELECT count(*) FROM events", "0")
}

func TestSend(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for sh")
	}
	db, received := storetest.Open(t), filepath.Join(t.TempDir(), "received")
	for _, test := range []struct{ command, wantError string }{
		{"", "no command is set"},
		{"exit 3", "exit status 3"},
		{`{ echo "$ANSDB_AGENT"; cat; } > '` + received + `'`, ""},
	} {
		storetest.Append(t, db, `{"kind":"config","body":`+string(rawjson.Builder{}.Text("key", "ans.wake.send").Text("value", test.command).Done())+`}`)
		// A wake about a time before the setting still goes to today's command.
		w := wakeFinch(t, db, "", storetest.Minute(0))
		storetest.Check(t, w.Send(t.Context(), db, time.Minute))
		storetest.Equal(t, test.command+" sent", w.Sent, test.wantError == "")
		storetest.Contains(t, w.SendError, test.wantError)
	}
	storetest.Want(t, db, "SELECT agent, body.run FROM events WHERE kind = 'send.failed'", "finch|2", "finch|5")
	text, err := os.ReadFile(received)
	storetest.Check(t, err)
	storetest.Equal(t, "what was received", string(text), "finch\nPain: clear\n")
}

func TestAFailureToSendIsRecordedAfterAnInterrupt(t *testing.T) {
	db := storetest.Open(t)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	storetest.Check(t, RecordUnsent(ctx, db, "finch", 7, "interrupted"))
	storetest.Want(t, db, "SELECT kind, body FROM events", `send.failed|{"run":7,"error":"interrupted"}`)
}
