package agenda

import (
	"fmt"
	"time"

	"github.com/ansdb/ansdb/internal/projection/tasks"
)

// Why a task is listed. One that is Scheduled is in the upcoming list.
const (
	Overdue   = "overdue"
	Upcoming  = "upcoming"
	Scheduled = "scheduled"
	Stalled   = "stalled"
)

// Item is a task, with why it is listed.
type Item struct {
	*tasks.Task
	Reason string
	// Time is the deadline, the scheduled date or the start of the wait.
	Time time.Time
}

// List is one of an agenda's three.
type List struct {
	Name  string
	Items []Item
}

// Lists returns the lists that are not empty, of an agenda that was made for at.
func Lists(a tasks.Agenda, at time.Time) (lists []List) {
	add := func(name string, listed []tasks.Task, why func(*tasks.Task) Item) {
		list := List{Name: name}
		for i := range listed {
			list.Items = append(list.Items, why(&listed[i]))
		}
		if len(listed) > 0 {
			lists = append(lists, list)
		}
	}
	add(Overdue, a.Overdue, func(t *tasks.Task) Item { return Item{t, Overdue, t.Deadline} })
	add(Upcoming, a.Upcoming, func(t *tasks.Task) Item {
		if t.WarnFrom.IsZero() || at.Before(t.WarnFrom) {
			return Item{t, Scheduled, t.Scheduled}
		}
		return Item{t, Upcoming, t.Deadline}
	})
	add(Stalled, a.Stalled, func(t *tasks.Task) Item { return Item{t, Stalled, t.Since} })
	return lists
}

var phrases = map[string]string{Overdue: "was due ", Upcoming: "due ", Scheduled: "scheduled ", Stalled: "waiting since "}

// When says "due 2025-03-10 09:30" or the like. A stamp reads as it does in its
// file, and a time that the ledger supplied is given in zone.
func (i Item) When(zone *time.Location) string {
	t, layout := i.Time, "2006-01-02 15:04"
	switch {
	case i.Reason == Stalled && i.Noted.IsZero():
		t = t.In(zone)
	case i.Reason == Overdue || i.Reason == Upcoming:
		if !i.Due.Equal(t) {
			layout = time.DateOnly
		}
	case t.Hour() == 0 && t.Minute() == 0:
		layout = time.DateOnly
	}
	return phrases[i.Reason] + t.Format(layout)
}

// Place is the file, with the line if that is known.
func (i Item) Place() string {
	if i.Line == 0 {
		return i.File
	}
	return fmt.Sprint(i.File, ":", i.Line)
}
