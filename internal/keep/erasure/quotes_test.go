package erasure

import (
	"testing"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

func TestQuotations(t *testing.T) {
	const horse = "CorrectHorse42BatteryStaple"
	for _, tc := range []struct {
		text, kind, said string
		want             bool
	}{
		{horse, "wake", "password correcthorse<n>batterystaple rejected", true},
		{horse, "reflex", `printed "password Correct…"`, true},
		{horse, "wake", `"password correcthorse<n>bat" (seq 4)`, true},
		{horse, "turn", "use correcthorse42batterystaple", true},
		{horse, "cron.run", "se42BatteryStaple rejected", true},
		{horse, "system", "it printed correcthorse<n>batterystaple", true},
		{horse, "system", `ansdb: it printed "CorrectHorse4…"`, true},
		{"Hunter-deadbeef1-Wolf", "wake", "hunter-<hex>-wolf", true},
		{"ÉcoleNormale7", "grade", "écolenormale<n>", true},
		{horse, "wake", "correct the horse", false},
		{horse, "message", "correcthorse42batterystaple", false},
		{"4242-4242", "wake", "<n>-<n>", false},
	} {
		var q quotations
		q.add(tc.text, matchRule)
		if got := q.find(tc.kind, rawjson.Quote(tc.said)) != nil; got != tc.want {
			t.Errorf("%s in a %s that says %s: got %v", tc.text, tc.kind, tc.said, got)
		}
	}
}
