package agenda

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/text/render"
)

// maxTasks is how many of each list go on a screen that has other things to say.
const maxTasks = 3

var listColours = map[string]string{Overdue: render.Red, Stalled: render.Yellow}

// Print writes every task of an agenda that was made for at.
func Print(w io.Writer, a tasks.Agenda, at time.Time, style render.Style) error {
	s := render.NewScreen(style)
	fmt.Fprintln(s, s.Bold("Agenda at "+at.Format("Mon 2006-01-02 15:04 MST")))
	if a.Empty() {
		fmt.Fprintln(s, "Nothing is overdue, upcoming or stalled.")
	}
	for _, list := range Lists(a, at) {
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
			when := s.Paint(listColours[list.Name], fmt.Sprintf("%-*s", column, item.When(at.Location())))
			fmt.Fprintf(s, "  %s  %s  %s\n", when, render.Safe(strings.TrimSpace(item.State+" "+heading)), s.Dim(render.Safe(item.Place())))
		}
	}
	return s.Flush(w)
}

// PrintHead shows the head of each list.
func PrintHead(s *render.Screen, a tasks.Agenda, at time.Time) {
	for _, list := range Lists(a, at) {
		label := list.Name
		for _, item := range list.Items[:min(len(list.Items), maxTasks)] {
			s.Line(label, item.When(at.Location())+": "+item.Title, listColours[list.Name], &render.Citation{Seq: item.Seq})
			label = ""
		}
		if more := len(list.Items) - maxTasks; more > 0 {
			s.Line("", "and "+render.Count(more, "more task"), render.Dim, nil)
		}
	}
}
