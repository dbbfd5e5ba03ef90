package ledger

import (
	"strings"
	"testing"
	"time"
)

func TestAnAppendAfterAHeadInTheFutureWarnsOnce(t *testing.T) {
	for ahead, want := range map[time.Duration]int{time.Second: 0, 48 * time.Hour: 1} {
		dir := newDir(t)
		fast := openWithClock(t, dir, func() time.Time { return time.Now().Add(ahead) })
		head := add(t, fast, notes(1)).Receipts[0].RecordTime
		// This is a client of the other, and then the owner.
		for range 2 {
			var warnings []string
			l := openAt(t, dir, Options{Warn: func(message string) { warnings = append(warnings, message) }})
			add(t, l, notes(2))
			if got := add(t, l, notes(1)).Receipts[0].RecordTime; !got.After(head) {
				t.Errorf("the record time went back from %v to %v", head, got)
			}
			if len(warnings) != want || want > 0 && !strings.Contains(warnings[0], "Check the clock") {
				t.Errorf("%v ahead gave the warnings %q", ahead, warnings)
			}
			check(t, l.Close())
			check(t, fast.Close())
		}
	}
}
