package query_test

import (
	"errors"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/sys/waiting"
	"github.com/ansdb/ansdb/query"
)

func TestEveryWayOfNamingARecordTimeAsksForAFinalView(t *testing.T) {
	view, err := storetest.Open(t).View(t.Context())
	storetest.Check(t, err)
	for _, c := range []struct {
		statement string
		options   []query.Option
		past      bool
	}{
		{"SELECT * FROM events AS OF '2025-01-01'", nil, true},
		{"SELECT * FROM events FOR SYSTEM_TIME FROM '2025-01-01' TO '2025-02-01'", nil, true},
		{"SELECT * FROM facts for Record_Time ALL", nil, true},
		{"SELECT * FROM events e WHERE e.record_time<'2025-01-01'", nil, true},
		{"SELECT * FROM facts WHERE record_from < '2025-01-01'", nil, true},
		{"DIFF facts FROM '2025-01-01' TO '2025-02-01'", nil, true},
		{"KNEW finch AT '2025-01-01' AS RECORDED", nil, true},
		{"SELECT * FROM events", []query.Option{query.AsOf(time.Unix(0, 0))}, true},
		{"SELECT * FROM events", []query.Option{query.ValidAt(time.Unix(0, 0))}, false},
		{"SELECT count(*) AS n FROM events LIMIT 1 OFFSET 1", nil, false},
	} {
		_, err := query.Run(waiting.With(t.Context(), waiting.Tentative), view, c.statement, c.options...)
		if errors.Is(err, waiting.ErrPast) != c.past {
			t.Errorf("%s: got %v", c.statement, err)
		}
	}
}
