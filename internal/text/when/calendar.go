package when

import (
	"strconv"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/text/pattern"
)

const clockAndZone = `(?:(?:t|\s+)(\d{1,2}):?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?\s*(z|(?:utc|gmt)?[+-][\d:]+(?: utc)?|utc|gmt)?$`

var (
	yearFirst   = pattern.Lazy(`^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})` + clockAndZone)
	unseparated = pattern.Lazy(`^(\d{4})(\d\d)(\d\d)` + clockAndZone)
	yearLast    = pattern.Lazy(`^\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}\b`)
)

// calendar reads a lower-case date that starts with its year.
func calendar(text string, zone *time.Location) (time.Time, error) {
	m := yearFirst().FindStringSubmatch(text)
	if m == nil {
		m = unseparated().FindStringSubmatch(text)
	}
	if m == nil {
		if yearLast().MatchString(text) {
			return time.Time{}, errAmbiguous
		}
		return time.Time{}, errUnknown
	}
	year, month, day := number(m[1]), number(m[2]), number(m[3])
	hour, minute, second := number(m[4]), number(m[5]), number(m[6])
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	// RFC 3339 allows second 60, which reads as the next minute's start.
	if int(date.Month()) != month || date.Day() != day || hour > 23 || minute > 59 || second > 60 {
		return time.Time{}, errNoSuch
	}
	if m[8] != "" {
		zone = time.UTC
		if offset := strings.Trim(m[8], "zutcgm "); offset != "" {
			var ok bool
			if zone, ok = offsetZone(offset); !ok {
				return time.Time{}, errUnknown
			}
		}
	}
	if m[4] == "" {
		return StartOfDay(year, time.Month(month), day, zone), nil
	}
	nanos := number((m[7] + "000000000")[:9])
	t, times := onClock(time.Date(year, time.Month(month), day, hour, minute, second, nanos, time.UTC), zone)
	return t, [...]error{errSkipped, nil, errRepeated}[times]
}

// onClock returns the first instant at which zone's clocks show what wall shows in
// UTC, and how many times they do. If they skip it, the instant is that of the skip.
// time.Date would pick one silently, and differently east and west of Greenwich.
func onClock(wall time.Time, zone *time.Location) (first time.Time, times int) {
	const day = 24 * time.Hour
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offset(wall.Add(-day)), offset(wall.Add(day))
	byBefore, byAfter := wall.Add(-before).In(zone), wall.Add(-after).In(zone)
	switch fitsBefore, fitsAfter := offset(byBefore) == before, before != after && offset(byAfter) == after; {
	case fitsBefore && fitsAfter:
		return byBefore, 2
	case fitsBefore:
		return byBefore, 1
	case fitsAfter:
		return byAfter, 1
	}
	skip, _ := byBefore.ZoneBounds()
	return skip, 0
}

// StartOfDay returns a day's first instant, also where the clocks skip or repeat midnight.
func StartOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	t, _ := onClock(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), zone)
	return t
}

// offsetZone reads +2, +02, +0200 or +02:00.
func offsetZone(text string) (*time.Location, bool) {
	if len(text) < 2 || (text[0] != '+' && text[0] != '-') {
		return nil, false
	}
	hours, minutes, colon := strings.Cut(text[1:], ":")
	if !colon {
		minutes = "00"
		if len(hours) == 4 {
			hours, minutes = hours[:2], hours[2:]
		}
	}
	if !allDigits(hours) || !allDigits(minutes) || len(hours) > 2 || len(minutes) != 2 || number(hours) > 23 || number(minutes) > 59 {
		return nil, false
	}
	seconds := number(hours)*3600 + number(minutes)*60
	if text[0] == '-' {
		seconds = -seconds
	}
	return time.FixedZone(text, seconds), true
}

// number reads a few digits, or "" as 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
