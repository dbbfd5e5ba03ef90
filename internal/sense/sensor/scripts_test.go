//go:build unix

package sensor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/storetest"
)

const shell = "#!/bin/sh\n"

var finch = diagnosis.Question{Agent: "finch"}

// sensorsOf returns a work root with those files, and a store in which scripts have all the time that they need.
func sensorsOf(t *testing.T, files storetest.Files) Sensors {
	t.Helper()
	db := storetest.With(t, `{"kind":"config","body":{"key":"ans.sensor.timeout","value":"1m"}}`)
	return Sensors{Root: Root(storetest.Folder(t, files)), DB: db, Dir: "store"}
}

// signalsAfterSensing gives each signal as NAME:LEVEL:VALUE.
func signalsAfterSensing(t *testing.T, s Sensors) string {
	t.Helper()
	state, _, err := s.Sense(t.Context(), finch)
	storetest.Check(t, err)
	var signals []string
	for _, name := range slices.Sorted(maps.Keys(state.Signals)) {
		signal := fmt.Sprintf("%s:%s:%s", name, state.Signals[name].Level, state.Signals[name].Value)
		signals = append(signals, strings.TrimSuffix(signal, ":"))
	}
	return strings.Join(signals, " ")
}

func TestScripts(t *testing.T) {
	for _, test := range []struct {
		name  string
		files storetest.Files
		want  string
	}{
		{"only visible executable files run", storetest.Files{
			"sensors/a": shell + `echo '{"a":1}'`, "sensors/.b": shell + `echo '{"b":1}'`, "sensors/README": "text", "sensors/old/c": shell + `echo '{"c":1}'`,
		}, "a:ok:1"},
		{"the later file wins", storetest.Files{"sensors/a": shell + `echo '{"x":1}'`, "sensors/b": shell + `echo '{"x":2}'`}, "x:ok:2"},
		{"they run in the work root, and know the agent and the store", storetest.Files{
			"sensors/a": shell + `test -d sensors && case $ANSDB_DIR in /*/store) echo "{\"$ANSDB_AGENT\":1}";; esac`,
		}, "finch:ok:1"},
		{"a failure keeps what was printed", storetest.Files{"sensors/a": shell + `echo '{"name":"fuse","level":"critical"}'; exit 1`}, "fuse:critical sensor:a:warn"},
		{"one bad script spoils no other", storetest.Files{
			"sensors/a": shell + "echo hello", "sensors/b": "#!/no/such/shell\n", "sensors/c": shell + `echo '{"c":1}'`, "sensors/silent": shell,
		}, "c:ok:1 sensor:a:warn sensor:b:warn"},
	} {
		storetest.Equal(t, test.name, signalsAfterSensing(t, sensorsOf(t, test.files)), test.want)
	}
}

func TestAScriptsHealthFollowsIt(t *testing.T) {
	s := sensorsOf(t, storetest.Files{"sensors/a": shell})
	path := filepath.Join(string(s.Root), "sensors", "a")
	for _, step := range []struct{ script, want string }{
		{"exit 1", "sensor:a:warn"},
		{`echo '{"name":"gpu","value":1,"level":"warn"}'`, "gpu:warn:1 sensor:a:ok"},
		{`echo '{"gpu":2}'`, "gpu:warn:2 sensor:a:ok"}, // A level holds until another is given.
		{"exit 1", "gpu:warn:2 sensor:a:warn"},
	} {
		storetest.Check(t, os.WriteFile(path, []byte(shell+step.script), 0o700))
		storetest.Equal(t, step.script, signalsAfterSensing(t, s), step.want)
	}
	storetest.Check(t, os.Remove(path))
	for range 2 {
		storetest.Equal(t, "once it is gone", signalsAfterSensing(t, s), "gpu:warn:2 sensor:a:ok")
	}
	storetest.Want(t, s.DB, "SELECT session, body.detail FROM events WHERE body.level = 'ok'", "|the script works again", "|the script is gone")
}

func TestAScriptThatHangsIsKilled(t *testing.T) {
	s := sensorsOf(t, storetest.Files{"sensors/a": shell + "sleep 600"})
	storetest.Append(t, s.DB, `{"kind":"config","body":{"key":"ans.sensor.timeout","value":"10ms"}}`)
	storetest.Equal(t, "the signals", signalsAfterSensing(t, s), "sensor:a:warn")
}

func TestWhenNoScriptRuns(t *testing.T) {
	s := sensorsOf(t, storetest.Files{"sensors/a": shell + `echo '{"a":1}'`, "inbox/finch/note": ""})
	recalled, _, err := s.Recall(t.Context(), finch)
	storetest.Check(t, err)
	past, _, err := s.Sense(t.Context(), diagnosis.Question{Agent: "finch", At: storetest.Minute(0)})
	storetest.Check(t, err)
	storetest.Equal(t, "the evidence", []string{recalled.Evidence, past.Evidence}, []string{"ledger", "ledger"})
	storetest.Equal(t, "the unread mail", []int{recalled.Inbox.Unread, past.Inbox.Unread}, []int{1, 0})
	storetest.Want(t, s.DB, "SELECT count(*) FROM events WHERE kind = 'signal'", "0")

	live, _, err := s.Sense(t.Context(), finch)
	storetest.Check(t, err)
	storetest.Equal(t, "the evidence after a run", live.Evidence, "live")
}

func TestAnInterruptIsNoFaultOfTheScripts(t *testing.T) {
	s := sensorsOf(t, storetest.Files{"sensors/a": shell + "sleep 600"})
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, err := s.runAll(ctx, "finch", time.Minute); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
