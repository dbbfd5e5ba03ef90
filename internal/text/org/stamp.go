package org

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Stamp is a timestamp. Of a range it keeps the start. A repeater is checked and
// then dropped: Org itself moves the date on when the task is marked done.
type Stamp struct {
	// Wall is what a clock shows, held as UTC.
	Wall   time.Time
	Timed  bool
	Active bool
	// Period is a deadline's warning period, or a scheduled date's delay.
	Period Period
}

// Period is a count of hours, days, weeks, months or years. The zero Period is none.
type Period struct {
	Count int
	// Unit is one of h, d, w, m and y.
	Unit byte
}

// cutStamp reads the stamp that text starts with. Also after an error, rest is
// where reading can go on.
func cutStamp(text string) (s *Stamp, rest string, err error) {
	if text == "" || text[0] != '<' && text[0] != '[' {
		return nil, text, errors.New("has no stamp such as <2025-03-10 Mon>")
	} else if strings.HasPrefix(text, "<%%") {
		return nil, text[1:], errors.New("is a diary expression, which only Emacs can evaluate")
	}
	closer := text[0] + 2 // in ASCII, for both < and [
	end := 1 + strings.IndexAny(text[1:], "<>[]")
	if end == 0 || text[end] != closer {
		return nil, text[1:], fmt.Errorf("%.40q lacks its closing %c", text, closer)
	}
	s, rest = &Stamp{Active: text[0] == '<'}, text[end+1:]
	if err := s.read(text[1:end]); err != nil {
		return nil, rest, fmt.Errorf("%.60q %w", text[:end+1], err)
	}
	return s, rest, nil
}

func (s *Stamp) read(inside string) error {
	date, rest := cutWord(inside)
	var exists bool
	s.Wall, exists = midnight(date)
	if !exists {
		return errors.New("doesn't start with a date that exists, as YYYY-MM-DD")
	}
	for word := range strings.FieldsSeq(withoutNumberedDay(rest)) {
		switch {
		case word[0] == '+' || strings.HasPrefix(word, ".+"):
			// A habit has its longest interval after a slash.
			least, most, habit := strings.Cut(strings.TrimPrefix(word[1:], "+"), "/")
			if period(least).Unit == 0 || habit && period(most).Unit == 0 {
				return errors.New("has a repeater that is not like +1w, ++1w or .+1w")
			}
		case word[0] == '-':
			s.Period = period(strings.TrimPrefix(word[1:], "-"))
			if s.Period.Unit == 0 {
				return errors.New("has a warning or delay period that is not like -5d")
			}
		case strings.ContainsFunc(word, isDigit):
			from, to, ranged := strings.Cut(word, "-")
			offset, ok := clock(from)
			if _, ends := clock(strings.TrimPrefix(to, "-")); !ok || ranged && !ends || s.Timed {
				return errors.New("has a time that is not like 9:30 or 10:00-11:00")
			}
			s.Wall, s.Timed = s.Wall.Add(offset), true
		case strings.EqualFold(word, "pm") && s.Timed:
			// Taken for a day's name, it would leave the time twelve hours early.
			return errors.New("has a time that is not on the 24-hour clock")
		}
	}
	return nil
}

// withoutNumberedDay drops a day's name in Vietnamese, such as T3 or Th 3, which
// would be taken for a bad time.
func withoutNumberedDay(text string) string {
	for _, name := range [...]string{"Thứ", "Th", "T"} {
		if after, ok := strings.CutPrefix(text, name); ok {
			if day, rest := cutWord(after); len(day) == 1 && '2' <= day[0] && day[0] <= '7' {
				return rest
			}
		}
	}
	return text
}

const digits = "0123456789"

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func number(text string, maxDigits int) (n int, ok bool) {
	if text == "" || len(text) > maxDigits {
		return 0, false
	}
	for _, r := range text {
		if !isDigit(r) {
			return 0, false
		}
		n = 10*n + int(r-'0')
	}
	return n, true
}

// midnight reads 2025-03-09 or 2025-3-9, several times faster than time.Parse.
func midnight(date string) (t time.Time, exists bool) {
	y, rest, _ := strings.Cut(date, "-")
	m, d, _ := strings.Cut(rest, "-")
	year, _ := number(y, 4)
	month, _ := number(m, 2)
	day, _ := number(d, 2)
	t = time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t, len(y) == 4 && year >= 1 && month >= 1 && month <= 12 && t.Day() == day
}

func period(text string) Period {
	if last := len(text) - 1; last > 0 && strings.IndexByte("hdwmy", text[last]) >= 0 {
		if n, ok := number(text[:last], 5); ok {
			return Period{n, text[last]}
		}
	}
	return Period{}
}

func clock(text string) (sinceMidnight time.Duration, ok bool) {
	h, m, _ := strings.Cut(text, ":")
	hours, hoursOK := number(h, 2)
	minutes, minutesOK := number(m, 2)
	total := hours*60 + minutes
	return time.Duration(total) * time.Minute, hoursOK && minutesOK && len(m) == 2 && minutes < 60 && total <= 24*60
}

// cutWord splits off the first word, without the blanks on either side of it.
func cutWord(text string) (word, rest string) {
	text = trimLeft(text)
	for i := range len(text) {
		if isBlank(text[i]) {
			return text[:i], trimLeft(text[i:])
		}
	}
	return text, ""
}

const blanks = " \t"

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// trimLeft and trimRight drop blanks. Those of strings build their set anew for each word.
func trimLeft(text string) string {
	for text != "" && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}

func trimRight(text string) string {
	for text != "" && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}
