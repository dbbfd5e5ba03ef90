package projections

import "time"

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

	// Since is Noted, or else when the ledger first saw the task in its state. In an
	// Agenda it is worked out only for a task that is waiting.
	Since time.Time `json:"since,omitzero"`
	// Seq is the event that recorded this version.
	Seq uint64 `json:"seq,omitzero"`
}

// Agenda has the open tasks that need attention, the most pressing first. One that
// is stalled may also be overdue or upcoming.
type Agenda struct {
	Overdue  []Task `json:"overdue"`
	Upcoming []Task `json:"upcoming"`
	Stalled  []Task `json:"stalled"`
}

// Empty reports whether nothing needs attention.
func (a Agenda) Empty() bool { return len(a.Overdue)+len(a.Upcoming)+len(a.Stalled) == 0 }
