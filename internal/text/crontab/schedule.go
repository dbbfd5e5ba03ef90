package crontab

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/ansdb/ansdb/internal/text/suggest"
)

var (
	fieldNames = [...]string{"minute", "hour", "day of the month", "month", "day of the week"}
	macros     = map[string]string{
		"@reboot": "", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *", "@monthly": "0 0 1 * *",
		"@weekly": "0 0 * * 0", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@hourly": "0 * * * *",
	}
)

// Schedule is when a job runs.
type Schedule struct {
	text string
	// zone is nil if the times can't be known, as for @reboot.
	zone                                  *time.Location
	minutes, hours, days, months, weekday uint64
	// bothDays says that the two day fields must both match, and not just either.
	bothDays bool
	// fixed says that the job has times of day, which cron keeps to when clocks change.
	fixed bool
}

func (s Schedule) String() string { return s.text }

// MarshalText makes a schedule a string in JSON.
func (s Schedule) MarshalText() ([]byte, error) { return []byte(s.text), nil }

// Timed reports whether the schedule's times are known.
func (s Schedule) Timed() bool { return s.zone != nil }

// ParseSchedule reads five fields, or a macro such as @daily.
func ParseSchedule(text string, zone *time.Location) (Schedule, error) {
	fields := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' })
	s := Schedule{text: strings.Join(fields, " ")}
	if strings.HasPrefix(s.text, "@") {
		spelt, known := macros[s.text]
		if !known {
			return s, fmt.Errorf("cron has no schedule %.40q%s", s.text, suggest.Hint(s.text, slices.Sorted(maps.Keys(macros))))
		} else if spelt == "" {
			return s, nil
		}
		fields = strings.Fields(spelt)
	}
	if len(fields) != len(fieldNames) {
		return s, errors.New("a schedule is five fields (minute, hour, day of the month, month, day of the week) or a macro such as @daily")
	}
	for i, bits := range []*uint64{&s.minutes, &s.hours, &s.days, &s.months, &s.weekday} {
		var err error
		if *bits, err = parseField(i, fields[i]); err != nil {
			return s, fmt.Errorf("the %s, %.40q, is wrong: %.120w", fieldNames[i], fields[i], err)
		}
	}
	// Vixie cron looks only at a field's first character, so */2 is a star too.
	s.bothDays = fields[2][0] == '*' || fields[4][0] == '*'
	s.fixed = fields[0][0] != '*' && fields[1][0] != '*'
	s.zone = zone
	return s, nil
}

func parseField(index int, field string) (uint64, error) {
	if err := checkSyntax(field); err != nil {
		return 0, err
	} else if index == 4 {
		return parseWeekdays(field)
	}
	parsed, err := cron.NewParser([]cron.ParseOption{cron.Minute, cron.Hour, cron.Dom, cron.Month}[index]).Parse(field)
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		// The parser's own words for this quote strconv.
		if strings.HasPrefix(err.Error(), "failed to parse") {
			err = errors.New("it has something that is no number and no name")
		}
		return 0, err
	}
	const star = 1 << 63
	return []uint64{spec.Minute, spec.Hour, spec.Dom, spec.Month}[index] &^ star, nil
}

// checkSyntax refuses what the parser takes and cron doesn't: ?, +5, 1,,2, *-5 and
// 5/10. It also keeps out TZ=, on which the parser can panic, and steps that overflow.
func checkSyntax(field string) error {
	for item := range strings.SplitSeq(strings.ToLower(field), ",") {
		span, step, stepped := strings.Cut(item, "/")
		switch {
		case span == "" || len(step) > 4 || strings.Trim(step, "0123456789") != "",
			span != "*" && strings.Trim(span, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
			return errors.New("write *, 5, 1-5, */5 or 1-9/2, or a list of those")
		case stepped && span != "*" && !strings.Contains(span, "-"):
			return errors.New("a step must follow * or a range")
		}
	}
	return nil
}

// upToSunday matches a range such as 5-0, which cronie reads as 5-7 unless it has a step.
var upToSunday = regexp.MustCompile(`^(0*[1-7])-0+$`)

// parseWeekdays reads the field as hours, since the parser's weekdays stop short of
// 7, which is Sunday again.
func parseWeekdays(field string) (uint64, error) {
	numbers := strings.NewReplacer("*", "0-7", "sun-sun", "0", "0-sun", "0", "-sun", "-7", "sun", "0", "mon", "1", "tue", "2", "wed", "3", "thu", "4", "fri", "5", "sat", "6")
	items := strings.Split(numbers.Replace(strings.ToLower(field)), ",")
	for i, item := range items {
		items[i] = upToSunday.ReplaceAllString(item, "$1-7")
	}
	bits, err := parseField(1, strings.Join(items, ","))
	if err != nil || bits>>8 != 0 {
		return 0, errors.New("the days are 0 to 7 or sun to sat, a range goes upwards, and a step is at least 1")
	}
	return bits&0x7f | bits>>7, nil
}
