// Package tasks reads what heartbeats have recorded of an agent's Org tasks. A
// task's times are recorded as instants, so no answer depends on the reader's zone.
package tasks

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/text/org"
	"github.com/ansdb/ansdb/projections"
)

// stalledAfter is how long a task may wait.
const stalledAfter = 3 * 24 * time.Hour

// Task is the public type.
type Task = projections.Task

// Changes is the body of a tasks event.
type Changes struct {
	// Set has the tasks that are new or changed, and Gone the IDs of those that are no more.
	Set  []Task   `json:"set,omitempty"`
	Gone []uint64 `json:"gone,omitempty"`
}

// Agenda is the public type.
type Agenda = projections.Agenda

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
	return Agenda{Overdue: sorted(overdue), Upcoming: sorted(upcoming), Stalled: sorted(stalled)}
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
