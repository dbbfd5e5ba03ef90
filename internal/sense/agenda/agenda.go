// Package agenda turns Org's wall-clock stamps into instants, and says in words
// what an agenda holds.
package agenda

import (
	"fmt"
	"time"

	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/text/org"
	"github.com/ansdb/ansdb/internal/text/when"
)

// MaxDays is the furthest that an agenda looks ahead.
const MaxDays = 36500

// Calendar is how stamps are read.
type Calendar struct {
	Zone *time.Location
	// Days is how many days after today an upcoming task may be.
	Days int
}

// Validate refuses a number of days that makes no sense.
func (c Calendar) Validate() error {
	if c.Days < 0 || c.Days > MaxDays {
		return fmt.Errorf("--days must be from 0 to %d", MaxDays)
	}
	return nil
}

// Tasks returns those of the files, in order.
func (c Calendar) Tasks(files ...org.File) []tasks.Task {
	count := 0
	for _, file := range files {
		count += len(file.Tasks)
	}
	list := make([]tasks.Task, 0, count)
	for _, file := range files {
		for _, t := range file.Tasks {
			list = append(list, c.task(file.Path, t))
		}
	}
	return list
}

// Agenda returns the files' lists at a moment.
func (c Calendar) Agenda(files []org.File, at time.Time) tasks.Agenda {
	return tasks.AgendaAmong(func(yield func(tasks.Task) bool) {
		for _, file := range files {
			for _, t := range file.Tasks {
				if !t.Done && !yield(c.task(file.Path, t)) {
					return
				}
			}
		}
	}, at)
}

func (c Calendar) task(file string, from org.Task) tasks.Task {
	t := tasks.Task{
		File: file, Line: from.Line, Title: from.Title, Parent: from.Parent, OrgID: from.ID,
		State: from.Keyword, Done: from.Done, Priority: from.Priority, Tags: from.Tags,
	}
	ahead := org.Period{Count: c.Days, Unit: 'd'}
	if s := from.Deadline; s != nil {
		t.Deadline = c.instant(s.Wall)
		if t.Due = t.Deadline; !s.Timed {
			t.Due = c.instant(s.Wall.AddDate(0, 0, 1))
		}
		if t.WarnFrom = c.shift(s, ahead, -1); s.Period.Unit != 0 {
			t.WarnFrom = c.shift(s, s.Period, -1)
		}
	}
	if s := from.Scheduled; s != nil {
		if t.Scheduled, t.ShowFrom = c.instant(s.Wall), c.shift(s, ahead, -1); s.Period.Unit != 0 {
			t.ShowFrom = c.shift(s, s.Period, +1)
		}
	}
	if from.Noted != nil {
		t.Noted = c.instant(from.Noted.Wall)
		t.Since = t.Noted
	}
	return t
}

// shift moves a stamp back or forward by a period. But for hours, it counts in
// days of the calendar, and gives the start of one.
func (c Calendar) shift(s *org.Stamp, p org.Period, sign int) time.Time {
	n := sign * p.Count
	year, month, day := s.Wall.Date()
	switch p.Unit {
	case 'h':
		return c.storable(c.instant(s.Wall).Add(time.Duration(n) * time.Hour))
	case 'd':
		day += n
	case 'w':
		day += 7 * n
	case 'm':
		month += time.Month(n)
		// A month before 31 March is the last of February, not early March.
		day = min(day, time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day())
	case 'y':
		year += n
	}
	return c.storable(when.StartOfDay(year, month, day, c.Zone))
}

func (c Calendar) instant(wall time.Time) time.Time { return c.storable(when.FirstShown(wall, c.Zone)) }

// storable keeps t within what JSON can hold, and off the zero that means none.
func (c Calendar) storable(t time.Time) time.Time {
	return when.In(time.Unix(min(max(t.Unix(), when.Min/1e6+1), when.Max/1e6), 0), c.Zone)
}
