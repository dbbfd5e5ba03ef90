package crontab

import "time"

const (
	// horizon bounds a search. Leap days can be eight years apart.
	horizon = 9 * 366 * 24 * time.Hour
	// maxShift is the least change of the clocks that cron takes for a correction.
	maxShift = 3 * time.Hour
)

// Next returns the first run after t, or zero if there is none.
func (s Schedule) Next(t time.Time) time.Time { return s.search(t.Add(time.Minute), true) }

// Previous returns the last run at or before t, or zero if there is none.
func (s Schedule) Previous(t time.Time) time.Time { return s.search(t, false) }

// search walks real time, not the wall clock, so it ends whatever a zone does.
func (s Schedule) search(from time.Time, forward bool) time.Time {
	if !s.Timed() {
		return time.Time{}
	}
	for t := from.Truncate(time.Minute).In(s.zone); t.Sub(from).Abs() < horizon; {
		if s.runsAt(t) {
			return t.In(from.Location())
		}
		// An hour that has no run is crossed in one step, from its start or to it.
		step := 1
		if idle := !s.inHour(t); idle && forward {
			step = 60 - t.Minute()
		} else if idle {
			step = max(t.Minute(), 1)
		}
		if !forward {
			step = -step
		}
		t = t.Add(time.Duration(step) * time.Minute)
	}
	return time.Time{}
}

// runsAt follows cron when the clocks change: a job with fixed times runs right after
// a jump over one of them, and only once in an hour that is repeated.
func (s Schedule) runsAt(t time.Time) bool {
	start, _ := t.ZoneBounds()
	if !s.fixed || start.IsZero() || t.Sub(start) >= maxShift {
		return s.matches(t)
	}
	_, before := start.Add(-time.Second).Zone()
	_, after := t.Zone()
	shift := time.Duration(after-before) * time.Second
	if shift.Abs() < maxShift && t.Sub(start) < -shift {
		return false
	} else if shift < maxShift && t.Equal(start) {
		for skipped := time.Duration(0); skipped < shift; skipped += time.Minute {
			if s.matches(t.Add(skipped).In(time.FixedZone("", before))) {
				return true
			}
		}
	}
	return s.matches(t)
}

func (s Schedule) matches(t time.Time) bool { return has(s.minutes, t.Minute()) && s.inHour(t) }

func (s Schedule) inHour(t time.Time) bool {
	_, month, date := t.Date()
	day, weekday := has(s.days, date), has(s.weekday, int(t.Weekday()))
	return has(s.hours, t.Hour()) && has(s.months, int(month)) && (day && weekday || !s.bothDays && (day || weekday))
}

func has(bits uint64, n int) bool { return bits>>n&1 != 0 }
