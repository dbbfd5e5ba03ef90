package when_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // The system may have no zone database.

	"github.com/ansdb/ansdb/internal/text/when"
)

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	location, err := when.Zone(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

// now is 21:30 on 9 March in New York, where that day had 23 hours.
var now = time.Date(2025, 3, 10, 1, 30, 0, 0, time.UTC)

func TestParse(t *testing.T) {
	for _, c := range []struct{ zone, text, want string }{
		{"", "2025-07-14T23:17:05.1234569+02:00", "2025-07-14T21:17:05.123456Z"},
		{"", " 2025-07-14t23:17:05,5z ", "2025-07-14T23:17:05.5Z"},
		{"", "2025-07-14", "2025-07-14T00:00:00Z"},
		{"", "2025/7/4 9:05", "2025-07-04T09:05:00Z"},
		{"", "20250714", "2025-07-14T00:00:00Z"},
		{"", "20250714T231705Z", "2025-07-14T23:17:05Z"},
		{"", "2025-07-14 23:17:05+02", "2025-07-14T21:17:05Z"},
		{"", "2025-07-14 23:17:05 -0330", "2025-07-15T02:47:05Z"},
		{"", "2025-07-14 23:17 GMT+2", "2025-07-14T21:17:00Z"},
		{"", "2016-12-31T23:59:60Z", "2017-01-01T00:00:00Z"},
		{"", "0001-01-01", "0001-01-01T00:00:00Z"},
		{"", "9999-12-31T23:59:59.9999999Z", "9999-12-31T23:59:59.999999Z"},
		{"", "1752535025", "2025-07-14T23:17:05Z"},
		{"", "1752535025.000001", "2025-07-14T23:17:05.000001Z"},
		{"", "1752535025123", "2025-07-14T23:17:05.123Z"},
		{"", "-1.5", "1969-12-31T23:59:58.5Z"},
		{"", "NOW", "2025-03-10T01:30:00Z"},
		{"", "today", "2025-03-10T00:00:00Z"},
		{"", "1h30m ago", "2025-03-10T00:00:00Z"},
		{"", "2 Days Ago", "2025-03-08T01:30:00Z"},
		{"+05:30", "2025-07-14 23:17", "2025-07-14T17:47:00Z"},
		{"Europe/Paris", "2025-07-14 23:17:05 +0000 UTC", "2025-07-14T23:17:05Z"},

		{"America/New_York", "yesterday", "2025-03-08T05:00:00Z"},
		{"America/New_York", "today", "2025-03-09T05:00:00Z"},
		{"America/New_York", "tomorrow", "2025-03-10T04:00:00Z"},
		{"America/New_York", "1d ago", "2025-03-09T01:30:00Z"},
		{"America/New_York", "2025-03-09 01:59", "2025-03-09T06:59:00Z"},
		{"America/New_York", "2025-03-09 03:00", "2025-03-09T07:00:00Z"},
		{"Europe/Paris", "2025-10-26 03:00", "2025-10-26T02:00:00Z"},
		{"Europe/Paris", "2025-10-26 02:30 +01:00", "2025-10-26T01:30:00Z"},
		// Midnight is skipped in the first two, and comes twice in the others.
		{"America/Sao_Paulo", "2018-11-04", "2018-11-04T03:00:00Z"},
		{"Asia/Beirut", "2021-03-28", "2021-03-27T22:00:00Z"},
		{"America/Havana", "2021-11-07", "2021-11-07T04:00:00Z"},
		{"Asia/Amman", "2021-10-29", "2021-10-28T21:00:00Z"},
	} {
		if got, err := when.Parse(c.text, now, zone(t, c.zone)); err != nil || when.Format(got) != c.want {
			t.Errorf("%q in %q is %s, %v; want %s", c.text, c.zone, when.Format(got), err, c.want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for want, texts := range map[string][]string{
		"the day or the month could come first": {"03/04/2025", "3.4.25", "03-04-2025 10:00"},
		"could be a year":                       {"2025", "202507"},
		"could be a date or an epoch number":    {"202507142317", "20250714231705"},
		"showed it twice":                       {"2025-10-26 02:00", "2025-10-26 02:59:59"},
		"went forward":                          {"2025-03-30 02:00", "2025-03-30T02:30:00"},
		"check its month":                       {"2025-02-29", "2025-13-01", "2025-07-14 24:01", "2025-07-14 10:60"},
		"outside the years":                     {"0000-12-31", "9999-12-31T23:00:00-02:00", "1752535025123456", "200000w ago"},
		"can't be read":                         {"", "soon", "2025-07", "2025-07-14 10:00 PST", "2025-07-14 10:00+25", "2025-07-14 1:00 pm", "3M ago", "1 year ago", "-2h ago", "7d"},
	} {
		for _, text := range texts {
			if got, err := when.Parse(text, now, zone(t, "Europe/Paris")); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q is %v, %v; want an error with %q", text, got, err, want)
			}
		}
	}
}

func TestParsePast(t *testing.T) {
	for text, want := range map[string]string{
		"1d": "2025-03-09T01:30:00Z", " 1h30m ": "2025-03-10T00:00:00Z", "2 Weeks": "2025-02-24T01:30:00Z", "0s": "2025-03-10T01:30:00Z",
		// What Parse reads keeps its meaning.
		"1d ago": "2025-03-09T01:30:00Z", "25": "1970-01-01T00:00:25Z", "20250714": "2025-07-14T00:00:00Z",
	} {
		if got, err := when.ParsePast(text, now, time.UTC); err != nil || when.Format(got) != want {
			t.Errorf("%q is %s, %v; want %s", text, when.Format(got), err, want)
		}
	}
	for text, want := range map[string]string{
		"-1d": "or a duration", "1M": "or a duration", "1y": "or a duration", "200000w": "outside the years", "2025": "could be a year",
	} {
		if got, err := when.ParsePast(text, now, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestParseEpoch(t *testing.T) {
	for number, want := range map[string]string{
		"0": "1970-01-01T00:00:00Z", "1.752535025e9": "2025-07-14T23:17:05Z", "1752535025123.456": "2025-07-14T23:17:05.123456Z",
		"20250714": "", "1e30": "", "NaN": "", "-99999999999": "",
	} {
		if got, err := when.ParseEpoch(number); (err != nil) != (want == "") || err == nil && when.Format(got) != want {
			t.Errorf("%s is %v, %v; want %q", number, got, err, want)
		}
	}
}

func TestParseSpan(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0s": 0, "7us": 7 * time.Microsecond, "250ms": time.Second / 4, "1h30m": 90 * time.Minute, "1.5 Hours": 90 * time.Minute,
		"-2d": -48 * time.Hour, " 1w 1 min ": 168*time.Hour + time.Minute,
	} {
		if got, err := when.ParseSpan(text); err != nil || got != want.Microseconds() {
			t.Errorf("%q is %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "5", "h", "1h30", "1M", "1 month", "1y", "1..2s", "1h-5m", "99999999w"} {
		if got, err := when.ParseSpan(text); err == nil {
			t.Errorf("%q reads as %d", text, got)
		}
	}
}

func TestUnknownZones(t *testing.T) {
	for _, name := range []string{"Mars/Olympus", "+24:00", "+2:3", "+"} {
		if _, err := when.Zone(name); err == nil || !strings.Contains(err.Error(), "Europe/Paris") {
			t.Errorf("%q gives %v", name, err)
		}
	}
}

func TestInKeepsToWhatRFC3339CanWrite(t *testing.T) {
	for want, instant := range map[string]time.Time{
		"2025-03-10T02:30:00+01:00": now,
		"1800-01-01T00:00:00Z":      time.Date(1800, 1, 1, 0, 0, 0, 0, time.UTC),
		"9999-12-31T23:59:59Z":      when.FromMicros(when.Max),
	} {
		if got := when.In(instant, zone(t, "Europe/Paris")).Format(time.RFC3339); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheFirstInstantCanBeGiven(t *testing.T) {
	if first := when.Given(when.FromMicros(when.Min)); first.IsZero() || first.UnixMicro() != when.Min {
		t.Errorf("got %v", first)
	}
}
