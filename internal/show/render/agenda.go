package render

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/schedule/heartbeat"
	"github.com/ansdb/ansdb/internal/sense/agenda"
	"github.com/ansdb/ansdb/query"
)

// maxTasks is how many of each list go on a screen that has other things to say.
const maxTasks = 3

var listColours = map[string]string{agenda.Overdue: red, agenda.Stalled: yellow}

// Agenda writes every task of an agenda that was made for at.
func Agenda(w io.Writer, a tasks.Agenda, at time.Time, style Style) error {
	s := newScreen(style)
	fmt.Fprintln(s, s.Bold("Agenda at "+at.Format("Mon 2006-01-02 15:04 MST")))
	if a.Empty() {
		fmt.Fprintln(s, "Nothing is overdue, upcoming or stalled.")
	}
	for _, list := range agenda.Lists(a, at) {
		fmt.Fprintf(s, "\n%s\n", s.Bold(fmt.Sprintf("%s (%d)", list.Name, len(list.Items))))
		column := 0
		for _, item := range list.Items {
			column = max(column, len(item.When(at.Location())))
		}
		for _, item := range list.Items {
			heading := item.Title
			if item.Priority != "" {
				heading = "[#" + item.Priority + "] " + heading
			}
			when := s.paint(listColours[list.Name], fmt.Sprintf("%-*s", column, item.When(at.Location())))
			fmt.Fprintf(s, "  %s  %s  %s\n", when, Safe(strings.TrimSpace(item.State+" "+heading)), s.Dim(Safe(item.Place())))
		}
	}
	return s.flush(w)
}

// Beat writes a heartbeat's prompt, and what it recorded.
func Beat(w io.Writer, b *heartbeat.Beat, style Style) error {
	s, sent := newScreen(style), 0
	if b.Prompt != "" {
		fmt.Fprintf(s, "%s\n\n", SafeLines(b.Prompt))
	} else {
		fmt.Fprintln(s, "Nothing needs attention.")
	}
	for _, alert := range b.Alerts {
		if alert.Sent {
			sent++
		}
	}
	summary := fmt.Sprintf("Recorded as seq %d: %s added, %d changed, %d gone; %s sent.", b.Seq, Count(b.Changes.Added, "task"), b.Changes.Changed, b.Changes.Gone, Count(sent, "alert"))
	if b.Grooming {
		summary += " It is time for grooming."
	}
	fmt.Fprintln(s, s.Dim(summary))
	return s.flush(w)
}

// agenda shows the head of each list.
func (s *screen) agenda(a tasks.Agenda, at time.Time) {
	for _, list := range agenda.Lists(a, at) {
		label := list.Name
		for _, item := range list.Items[:min(len(list.Items), maxTasks)] {
			s.line(label, item.When(at.Location())+": "+item.Title, listColours[list.Name], &query.Citation{Seq: item.Seq})
			label = ""
		}
		if more := len(list.Items) - maxTasks; more > 0 {
			s.line("", "and "+Count(more, "more task"), dim, nil)
		}
	}
}
