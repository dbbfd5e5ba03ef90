package when

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// ParseSpan reads a length of time such as "7d", "1h30m" or "2 hours", and
// returns microseconds. A day is 24 hours. Months and years have no one
// length, and are refused.
func ParseSpan(text string) (int64, error) {
	rest, negative := strings.CutPrefix(strings.TrimSpace(text), "-")
	var total float64
	for first := true; first || rest != ""; first = false {
		var amount, unit string
		amount, rest = take(rest, "0123456789.")
		unit, rest = take(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
		n, err := strconv.ParseFloat(amount, 64)
		size := unitMicros(unit)
		total += n * size
		if err != nil || size == 0 || total > float64(Max-Min) {
			return 0, fmt.Errorf("the duration %s can't be read: write a number and one of us, ms, s, m, h, d or w, such as 7d or 1h30m", quote(text))
		}
	}
	if negative {
		total = -total
	}
	return int64(math.Round(total)), nil
}

// take splits off the leading characters that are in set, and any spaces after.
func take(text, set string) (taken, rest string) {
	rest = strings.TrimLeft(text, set)
	return text[:len(text)-len(rest)], strings.TrimLeft(rest, " ")
}

func unitMicros(unit string) float64 {
	if unit == "M" { // Grafana and Elasticsearch mean a month by it.
		return 0
	}
	switch strings.ToLower(unit) {
	case "us", "microsecond", "microseconds":
		return 1
	case "ms", "millisecond", "milliseconds":
		return 1e3
	case "s", "sec", "secs", "second", "seconds":
		return 1e6
	case "m", "min", "mins", "minute", "minutes":
		return 60e6
	case "h", "hr", "hrs", "hour", "hours":
		return 3600e6
	case "d", "day", "days":
		return 86400e6
	case "w", "week", "weeks":
		return 7 * 86400e6
	}
	return 0
}
