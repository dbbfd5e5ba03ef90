package ledger

import (
	"fmt"
	"time"

	"github.com/ansdb/ansdb/internal/text/when"
)

// clockSlack is how far a record time may be ahead of the clock with no warning. Clocks
// that are kept in step go back by less.
const clockSlack = time.Minute

// warnIfAhead says so, once, if new events took their record time from a head that is dated
// in the future. The appender checks, since the store's owner may have no one to tell.
func (l *Ledger) warnIfAhead(result Result) {
	now := l.site.now()
	for _, receipt := range result.Receipts {
		if receipt.Duplicate || receipt.RecordTime.Sub(now) <= clockSlack {
			continue
		}
		if !l.warnedOfClock.Swap(true) {
			l.site.warn(fmt.Sprintf("the ledger's last event is dated %s, and the clock says %s. Record times never go back, "+
				"so until the clock gets there new events take that time, and it counts as now. Check the clock",
				when.Format(receipt.RecordTime.Truncate(time.Second)), when.Format(now.Truncate(time.Second))))
		}
		return
	}
}
