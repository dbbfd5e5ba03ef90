package wake

import (
	"time"

	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/sense/agenda"
)

// maxTasks is how many of each of the agenda's lists a prompt names.
const maxTasks = 5

// TaskList is the overdue, the upcoming or the stalled tasks. Tasks has the first
// few, and More counts the rest.
type TaskList struct {
	Name        string
	Count, More int
	Tasks       []Task
}

// Task is one that needs attention. When is such as "due 2025-03-10".
type Task struct {
	Title, File Text
	When        string
	Seq         uint64
}

func taskLists(a tasks.Agenda, at time.Time) (lists []TaskList) {
	for _, list := range agenda.Lists(a, at) {
		shown := TaskList{Name: list.Name, Count: len(list.Items), More: max(len(list.Items)-maxTasks, 0)}
		for _, item := range list.Items[:shown.Count-shown.More] {
			shown.Tasks = append(shown.Tasks, Task{Text(item.Title), Text(item.File), item.When(at.Location()), item.Seq})
		}
		lists = append(lists, shown)
	}
	return lists
}
