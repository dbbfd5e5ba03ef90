package tasks

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// The index. Only a task's version has a value.
//
//	'a' agent                          it has had tasks
//	't' agent 0xff id time seq         a task as JSON, or null from when it is gone
//	'b' agent 0xff time seq            a beat
//	'g' agent 0xff day seq             a beat that groomed
//	'd' agent 0xff id reason mark seq  an alert that was delivered
const (
	familyAgents    = 'a'
	familyVersions  = 't'
	familyBeats     = 'b'
	familyGroomings = 'g'
	familyAlerts    = 'd'

	gone = "null"
)

// reasons lists those of alerts. A key has the position of one.
var reasons = []string{"overdue", "upcoming", "scheduled", "stalled"}

func agentKey(family byte, agent string) kv.Key { return kv.Tag(family).Text(agent) }

func alertsKey(agent string, id uint64, reason string) kv.Key {
	return agentKey(familyAlerts, agent).Uint(id).Int(int64(slices.Index(reasons, reason)))
}

// Indexer is for package projections, which registers it.
func Indexer() index.Indexer[*ledger.Event] {
	return index.Indexer[*ledger.Event]{Name: "tasks", Version: 1, Index: func(e *ledger.Event, w *index.Writer) error {
		switch body := rawjson.Value(e.Body); e.Kind {
		case kind.Tasks:
			addChanges(e, w)
		case kind.Heartbeat:
			w.Set(agentKey(familyBeats, e.Agent).Int(e.ValidFrom.UnixMicro()).Uint(e.Seq), []byte{})
			if day, err := time.Parse(time.DateOnly, body.Get("groomed").Text()); err == nil {
				w.Set(agentKey(familyGroomings, e.Agent).Int(day.Unix()).Uint(e.Seq), []byte{})
			}
		case kind.Alert:
			id, _ := body.Get("task").Int()
			if mark, ok := body.Get("mark").Int(); ok {
				w.Set(alertsKey(e.Agent, uint64(id), body.Get("reason").Text()).Int(mark).Uint(e.Seq), []byte{})
			}
		}
		return nil
	}}
}

func addChanges(e *ledger.Event, w *index.Writer) {
	set := func(number rawjson.Value, value []byte) {
		if id, ok := number.Int(); ok && id > 0 {
			w.Set(agentKey(familyVersions, e.Agent).Uint(uint64(id)).Int(e.ValidFrom.UnixMicro()).Uint(e.Seq), value)
		}
	}
	w.Set(kv.Tag(familyAgents).Bytes([]byte(e.Agent)), []byte{})
	body := rawjson.Value(e.Body)
	for _, task := range body.Get("set").Elements() {
		set(task.Get("id"), task)
	}
	for _, id := range body.Get("gone").Elements() {
		set(id, []byte(gone))
	}
}
