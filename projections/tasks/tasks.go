// Package tasks reads what heartbeats have recorded of an agent's Org tasks. A
// task's times are recorded as instants, so no answer depends on the reader's zone.
package tasks

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/org"
)

// stalledAfter is how long a task may wait.
const stalledAfter = 3 * 24 * time.Hour

// Task is one version of a task. A time that it lacks is zero.
type Task struct {
	// ID numbers an agent's tasks from 1, and is 0 for one that is not in the ledger.
	ID   uint64 `json:"id,omitzero"`
	File string `json:"file"`
	// Line is known only when the file was just read. It isn't recorded, or else
	// a new line would change every task below it.
	Line  int    `json:"line,omitzero"`
	Title string `json:"title"`
	// Parent is the title of the headline above, and OrgID the ID property.
	Parent   string   `json:"parent,omitzero"`
	OrgID    string   `json:"org_id,omitzero"`
	State    string   `json:"state"`
	Done     bool     `json:"done"`
	Priority string   `json:"priority,omitzero"`
	Tags     []string `json:"tags,omitempty"`

	// Deadline and Scheduled are at the start of their day if they have no time of day.
	Deadline  time.Time `json:"deadline,omitzero"`
	Scheduled time.Time `json:"scheduled,omitzero"`
	// WarnFrom and ShowFrom are when those two make the task upcoming.
	WarnFrom time.Time `json:"warn_from,omitzero"`
	ShowFrom time.Time `json:"show_from,omitzero"`
	// Due is when it becomes overdue.
	Due time.Time `json:"due,omitzero"`
	// Noted is when it came to its state, by a note in the file.
	Noted time.Time `json:"noted,omitzero"`

	// Since is Noted, or else when the ledger first saw the task in its state. But for
	// [Reader.History], it is worked out only for a task that is waiting.
	Since time.Time `json:"since,omitzero"`
	// Seq is the event that recorded this version.
	Seq uint64 `json:"seq,omitzero"`
}

// Changes is the body of a tasks event.
type Changes struct {
	// Set has the tasks that are new or changed, and Gone the IDs of those that are no more.
	Set  []Task   `json:"set,omitempty"`
	Gone []uint64 `json:"gone,omitempty"`
}

// Agenda has the open tasks that need attention, the most pressing first. One that
// is stalled may also be overdue or upcoming.
type Agenda struct {
	Overdue  []Task `json:"overdue"`
	Upcoming []Task `json:"upcoming"`
	Stalled  []Task `json:"stalled"`
}

// AgendaOf sorts tasks into the lists, as they stand at a moment.
func AgendaOf(tasks []Task, at time.Time) Agenda { return AgendaAmong(slices.Values(tasks), at) }

// AgendaAmong is AgendaOf for tasks that need not all be held at once.
func AgendaAmong(tasks iter.Seq[Task], at time.Time) Agenda {
	var overdue, upcoming, stalled []ranked
	reached := func(t time.Time) bool { return !t.IsZero() && !at.Before(t) }
	for t := range tasks {
		if t.Done {
			continue
		}
		switch {
		case reached(t.Due):
			overdue = append(overdue, ranked{t.Due, len(overdue), new(t)})
		case reached(t.WarnFrom):
			upcoming = append(upcoming, ranked{t.Due, len(upcoming), new(t)})
		case reached(t.ShowFrom):
			upcoming = append(upcoming, ranked{t.Scheduled, len(upcoming), new(t)})
		}
		if org.IsWaiting(t.State) && !t.Since.IsZero() && at.Sub(t.Since) > stalledAfter {
			stalled = append(stalled, ranked{t.Since, len(stalled), new(t)})
		}
	}
	return Agenda{sorted(overdue), sorted(upcoming), sorted(stalled)}
}

// ranked stands for a task while its list grows and is sorted, since a Task is slow to move.
type ranked struct {
	time  time.Time
	place int
	task  *Task
}

func sorted(list []ranked) []Task {
	slices.SortFunc(list, func(a, b ranked) int { return cmp.Or(a.time.Compare(b.time), a.place-b.place) })
	tasks := make([]Task, len(list))
	for i, r := range list {
		tasks[i] = *r.task
	}
	return tasks
}

// Empty reports whether nothing needs attention.
func (a Agenda) Empty() bool { return len(a.Overdue)+len(a.Upcoming)+len(a.Stalled) == 0 }
