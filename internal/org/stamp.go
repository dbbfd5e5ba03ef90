package org

import (
	"errors"
	"fmt"
	"strconv"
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

func (s *Stamp) read(inside string) (err error) {
	date, rest := cutWord(inside)
	if s.Wall, err = time.Parse("2006-1-2", date); err != nil || s.Wall.Year() < 1 {
		return errors.New("doesn't start with a date that exists, as YYYY-MM-DD")
	}
	for word := range strings.FieldsSeq(rest) {
		switch {
		case word[0] == '+' || strings.HasPrefix(word, ".+"):
			// A habit has its longest interval after a slash.
			least, most, habit := strings.Cut(strings.TrimPrefix(word[1:], "+"), "/")
			if period(least).Unit == 0 || habit && period(most).Unit == 0 {
				return errors.New("has a repeater that is not like +1w, ++1w or .+1w")
			}
		case word[0] == '-':
			if s.Period = period(strings.TrimPrefix(word[1:], "-")); s.Period.Unit == 0 {
				return errors.New("has a warning or delay period that is not like -5d")
			}
		case strings.ContainsAny(word, digits):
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

const digits = "0123456789"

func number(text string, maxDigits int) (int, bool) {
	n, err := strconv.Atoi(text)
	return n, err == nil && len(text) <= maxDigits && strings.Trim(text, digits) == ""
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
	text = strings.TrimLeft(text, blanks)
	if end := strings.IndexAny(text, blanks); end >= 0 {
		return text[:end], strings.TrimLeft(text[end:], blanks)
	}
	return text, ""
}

const blanks = " \t"
