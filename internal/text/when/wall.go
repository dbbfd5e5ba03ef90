package when

import "time"

// FirstShown returns the first instant at which zone's clocks show what wall shows
// in UTC, or that at which they jump past it.
func FirstShown(wall time.Time, zone *time.Location) time.Time {
	t, _ := onClock(wall, zone)
	return t
}
