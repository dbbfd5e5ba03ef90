package render

import (
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection/tasks"
)

func TestLargeObjectWritesAnAgendaAsObjectDoes(t *testing.T) {
	var list []tasks.Task
	due := time.Date(2025, 3, 9, 9, 30, 0, 1000, time.FixedZone("", 5*3600+45*60))
	for i := range 500 {
		title := strings.Repeat("三<&\x1b\x7f\u009b\u2028\u202e\"", i%90)
		list = append(list, tasks.Task{Line: i, Title: title, Due: due, Tags: []string{"a"}[:i%2]})
	}
	var got, want strings.Builder
	agenda := tasks.AgendaOf(list, due)
	if err := LargeObject(&got, agenda); err != nil {
		t.Fatal(err)
	} else if err := Object(&want, agenda); err != nil {
		t.Fatal(err)
	} else if got.String() != want.String() {
		t.Errorf("got %.400s, want %.400s", got.String(), want.String())
	}
}
