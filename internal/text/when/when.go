// Package when is the one parser of times and durations, for queries, flags
// and files.
package when

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// The times that the ledger can hold, in microseconds since 1970.
const (
	Min int64 = -62135596800000000 // 0001-01-01T00:00:00Z
	Max int64 = 253402300799999999 // 9999-12-31T23:59:59.999999Z
)

// Epoch numbers from here on are milliseconds. As seconds they would be past
// the year 5000, and as milliseconds smaller ones would be before March 1973.
const firstMillis = 1e11

// InRange reports whether t falls in the years 0001 to 9999.
func InRange(t time.Time) bool { return t.Unix() >= Min/1e6 && t.Unix() <= Max/1e6 }

// FromMicros returns the UTC time that is n microseconds after 1970.
func FromMicros(n int64) time.Time { return time.UnixMicro(n).UTC() }

// Format writes t as RFC 3339 in UTC.
func Format(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// Parser is [Parse] or [ParsePast].
type Parser func(text string, now time.Time, zone *time.Location) (time.Time, error)

// Parse reads RFC 3339, a date with or without a time of day, epoch seconds or
// milliseconds, "now", "today", "yesterday", "tomorrow" or "2h ago". A time
// that names no zone is in zone, and is refused if the clocks there skip or repeat
// it. The result is cut to microseconds.
func Parse(text string, now time.Time, zone *time.Location) (time.Time, error) {
	t, err := parse(strings.TrimSpace(text), now, zone)
	if err != nil {
		return time.Time{}, fmt.Errorf("the time %s %w", quote(text), err)
	}
	return settle(t, text)
}

// ParsePast is [Parse] for an end of a period in the past, such as --since gives.
// It also reads a bare duration, such as "7d", as that long ago.
func ParsePast(text string, now time.Time, zone *time.Location) (time.Time, error) {
	t, err := Parse(text, now, zone)
	if err == nil {
		return t, nil
	}
	micros, spanErr := ParseSpan(text)
	switch {
	case spanErr == nil && micros >= 0:
		return settle(FromMicros(now.UnixMicro()-micros), text)
	case errors.Is(err, errUnknown):
		return t, fmt.Errorf("%w, or a duration such as 30m, 7d or 2w", err)
	}
	return t, err
}

// ParseEpoch reads a number of seconds or milliseconds since 1970.
func ParseEpoch(number string) (time.Time, error) {
	t, ok := epoch(number)
	if looksLikeDate(number) {
		return time.Time{}, fmt.Errorf("the time %s %w", quote(number), errDigits)
	} else if !ok {
		return time.Time{}, fmt.Errorf("the time %s %w", quote(number), errRange)
	}
	return settle(t, number)
}

// Zone returns the zone of that name: UTC for "", and the system's for "local".
func Zone(name string) (*time.Location, error) {
	switch strings.ToLower(name) {
	case "", "utc", "z":
		return time.UTC, nil
	case "local":
		return time.Local, nil
	}
	if zone, ok := offsetZone(name); ok {
		return zone, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("unknown time zone %s: use a name such as Europe/Paris, an offset such as +02:00, or local", quote(name))
	}
	return zone, nil
}

type problem string

func (p problem) Error() string { return string(p) }

const (
	errRange     problem = "is outside the years 0001 to 9999 (a number is read as epoch seconds or milliseconds)"
	errAmbiguous problem = "is ambiguous, since the day or the month could come first: write it as YYYY-MM-DD"
	errShort     problem = "is ambiguous, since it could be a year or epoch seconds: write it as YYYY-MM-DD"
	errDigits    problem = "is ambiguous, since it could be a date or an epoch number: write it as YYYY-MM-DD HH:MM:SS"
	errRepeated  problem = "is ambiguous, since the clocks went back and showed it twice: add its offset, such as +01:00"
	errSkipped   problem = "doesn't exist in that zone, since the clocks went forward past it: add its offset, such as +01:00"
	errNoSuch    problem = "doesn't exist: check its month, day and time of day"
	errUnknown   problem = "can't be read: write 2025-07-14, 2025-07-14 23:17, RFC 3339, epoch seconds, now, today, yesterday or 2h ago"
)

func settle(t time.Time, text string) (time.Time, error) {
	if !InRange(t) {
		return time.Time{}, fmt.Errorf("the time %s %w", quote(text), errRange)
	}
	return FromMicros(t.UnixMicro()), nil
}

func quote(text string) string { return fmt.Sprintf("%.60q", text) }

func parse(text string, now time.Time, zone *time.Location) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return t, nil
	}
	lower := strings.ToLower(text)
	if lower == "now" {
		return now, nil
	}
	if days, ok := namedDay(lower); ok {
		year, month, day := now.In(zone).Date()
		return StartOfDay(year, month, day+days, zone), nil
	}
	if i := len(text) - len(" ago"); i > 0 && strings.EqualFold(text[i:], " ago") {
		micros, err := ParseSpan(text[:i])
		if err != nil || micros < 0 {
			return time.Time{}, errUnknown
		}
		return FromMicros(now.UnixMicro() - micros), nil
	}
	if digits := strings.TrimPrefix(text, "-"); isDecimal(digits) && (len(digits) != 8 || !allDigits(text)) {
		if allDigits(text) && (len(text) == 4 || len(text) == 6) {
			return time.Time{}, errShort
		} else if looksLikeDate(text) {
			return time.Time{}, errDigits
		}
		if t, ok := epoch(text); ok {
			return t, nil
		}
		return time.Time{}, errRange
	}
	return calendar(lower, zone)
}

// looksLikeDate reports whether digits are YYYYMMDD, perhaps with HHMM or HHMMSS, of
// a year from 1970 to 2099. As epoch numbers they would be in the 1970s or after 2590.
func looksLikeDate(digits string) bool {
	if n := len(digits); n != 8 && n != 12 && n != 14 {
		return false
	}
	t, err := time.Parse("20060102150405"[:len(digits)], digits)
	return err == nil && 1970 <= t.Year() && t.Year() <= 2099
}

func namedDay(name string) (offset int, ok bool) {
	switch name {
	case "yesterday":
		return -1, true
	case "tomorrow":
		return 1, true
	}
	return 0, name == "today"
}

func allDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func isDecimal(s string) bool {
	whole, fraction, dotted := strings.Cut(s, ".")
	return allDigits(whole) && (!dotted || allDigits(fraction))
}

// epoch works on the digits, since a float64 would round the microseconds.
func epoch(number string) (time.Time, bool) {
	f, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(f) || math.Abs(f) > float64(Max/1000) {
		return time.Time{}, false
	}
	digits := strings.TrimPrefix(number, "-")
	if !isDecimal(digits) {
		digits = strconv.FormatFloat(math.Abs(f), 'f', -1, 64)
	}
	places := 6
	if math.Abs(f) >= firstMillis {
		places = 3
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	micros, err := strconv.ParseInt(whole+(fraction + "000000")[:places], 10, 64)
	if f < 0 {
		micros = -micros
	}
	return FromMicros(micros), err == nil
}

// Given returns t in a form that an optional field can't take for "not given".
// The first instant of the year 1 is Go's zero time, so it gains a nanosecond,
// which is lost again when the time is cut to microseconds.
func Given(t time.Time) time.Time {
	if t.IsZero() {
		return t.Add(time.Nanosecond)
	}
	return t
}

// In returns t in zone, or in UTC where RFC 3339 can't write it there: at the
// ends of the range of years, and under an old local time's offset in seconds.
func In(t time.Time, zone *time.Location) time.Time {
	local := t.In(zone)
	if _, offset := local.Zone(); offset%60 != 0 || local.Year() < 1 || local.Year() > 9999 {
		return t.UTC()
	}
	return local
}
