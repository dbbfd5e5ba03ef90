package witness

import (
	"cmp"
	"context"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Traced is the shape of a call, without its values.
type Traced struct {
	Seq     uint64    `json:"seq"`
	Time    time.Time `json:"time"`
	Tool    string    `json:"tool"`
	Keys    []string  `json:"keys"`
	Outcome string    `json:"outcome"`
}

// Trace returns a session's last n calls, the oldest first. agent and session may be ""
// for the last active, and n 0 for a window's worth.
func Trace(ctx context.Context, db *ansdb.DB, agent, session string, n int) ([]Traced, error) {
	w, err := open(ctx, db)
	if err != nil {
		return nil, err
	}
	stream, err := w.trail.Choose(agent, session)
	if err != nil {
		return nil, err
	}
	var last []*calls.Call
	for call, err := range calls.Of(w.trail, stream, when.FromMicros(when.Min), w.view.Now()) {
		if err != nil {
			return nil, err
		}
		last = append(last, call)
		if len(last) > cmp.Or(n, windowSize) {
			last = last[1:]
		}
	}
	traced := []Traced{}
	for _, call := range last {
		request, requestErr := call.Request()
		ended, err := call.Outcome()
		if err = cmp.Or(requestErr, err); err != nil {
			return nil, err
		}
		t := Traced{call.Seq, call.Time, clip(call.Tool), []string{}, ended}
		for key := range rawjson.Value(request.Input).Members() {
			t.Keys = append(t.Keys, clip(string(key)))
		}
		traced = append(traced, t)
	}
	return traced, nil
}
