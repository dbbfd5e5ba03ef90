package sensor

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/storetest"
)

func readText(t *testing.T, text string) (*File, error) {
	t.Helper()
	return ReadFile(filepath.Join(storetest.Folder(t, storetest.Files{"state.json": text}), "state.json"))
}

func TestTheLedgerSuppliesWhatAFileLacks(t *testing.T) {
	base := &State{Agent: "finch", Mode: "SLOW", Pain: diagnosis.PainReport{Severity: "watch"}, Fatigue: physiology.Fatigue{Level: "tired"}, Inbox: Inbox{Unread: 4}}
	for text, want := range map[string]string{
		`{}`:                           "finch SLOW watch false tired 4 []",
		`{"mode":null,"inbox":null}`:   "finch SLOW watch false tired 4 []",
		`{"mode":"FAST","inbox":{}}`:   "finch FAST watch false tired 0 []",
		`{"agent":"other"}`:            "finch SLOW watch false tired 4 []",
		`{"pain":{"severity":"ache"}}`: "finch SLOW ache true tired 4 []",
		`{"pain":{},"fatigue":{}}`:     "finch SLOW watch false tired 4 []",
		`{"queue":7,"inbox_unread":2}`: "finch SLOW watch false tired 2 [inbox_unread queue]",
		`{"status":"ok","sensor_state":{"mode":"HANDOFF","queue":7}}`: "finch HANDOFF watch false tired 4 [queue]",
	} {
		f, err := readText(t, text)
		storetest.Check(t, err)
		s := f.Over(base)
		storetest.Equal(t, text, fmt.Sprintf("%s %s %s %t %s %d %s", s.Agent, s.Mode, s.Pain.Severity, s.Pain.Urgent, s.Fatigue.Level, s.Inbox.Unread, f.ExtraKeys()), want)
	}
}

func TestABadFileIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "state.json, line 1",
		"{\n\"mode\": FAST\n}":                  "state.json, line 2",
		`[]`:                                    "must hold one JSON object",
		`null`:                                  "must hold one JSON object",
		`{"status":"error","error":"no store"}`: "holds an error, not a state: no store",
		`{"sensor_state":null}`:                 "sensor_state must be an object",
		`{"sensor_state":[]}`:                   "sensor_state must be an object",
		`{"mode":1}`:                            "mode can't be a JSON number",
		`{"inbox":{"unread":"two"}}`:            "inbox.unread can't be a JSON string",
		`{"at":"noon"}`:                         "state.json: at: ",
	} {
		_, err := readText(t, text)
		storetest.WantError(t, err, want)
	}
}
