package sensor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/sense/diagnosis"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/render"
)

func TestTelemetryIsTheSessionsOwn(t *testing.T) {
	s := Sensors{DB: storetest.Story(t, `
		0 finch/old usage {"model":"m0","input_tokens":5000,"output_tokens":5000}
		1 finch/s1  usage {"response_id":"r1","model":"m1","input_tokens":1,"cache_read_tokens":20,"cache_write_tokens":300,"output_tokens":4}
		1 finch/s1  usage {"response_id":"r1","model":"m1","input_tokens":1,"cache_read_tokens":20,"cache_write_tokens":300,"output_tokens":4}
		2 finch/s1  usage {"model":"m2","input_tokens":1000,"output_tokens":50}
		3 finch/s1  usage {"output_tokens":600}
		3 other/s1  usage {"model":"m3","input_tokens":7000}`)}
	for minute, want := range map[int]string{1: "s1 m1 321 4 20 300", 9: "s1 m2 1321 654 20 300", -1: "  0 0 0 0"} {
		state, _, err := s.Recall(t.Context(), diagnosis.Question{Agent: "finch", At: storetest.Minute(minute)})
		storetest.Check(t, err)
		m := state.Telemetry
		got := fmt.Sprintf("%s %s %d %d %d %d", m.Conversation, m.Model, m.InputTokens, m.OutputTokens, m.CacheReadTokens, m.CacheWriteTokens)
		storetest.Equal(t, fmt.Sprint("at minute ", minute), got, want)
	}
}

func TestWhoCanBeSensed(t *testing.T) {
	s := Sensors{DB: storetest.Story(t, `0 finch/s1 message {"text":"hi"}`)}
	state, _, err := s.Sense(t.Context(), diagnosis.Question{Agent: "new"})
	storetest.Check(t, err)
	storetest.Equal(t, "a new agent", []string{state.Agent, state.Pain.Severity, state.Fatigue.Level, state.Mode}, []string{"new", "clear", "fresh", "FAST"})
	_, _, err = s.Sense(t.Context(), diagnosis.Question{Agent: " "})
	storetest.WantError(t, err, "name is empty")
	_, _, err = s.Sense(t.Context(), diagnosis.Question{Agent: "finch", Session: "s2"})
	storetest.WantError(t, err, "s2")
}

func TestLesionsAndCitations(t *testing.T) {
	lesion := func(id, severity string, evidence ...uint64) diagnosis.Advised {
		return diagnosis.Advised{Lesion: physiology.Lesion{ID: id, Severity: severity, Evidence: evidence}}
	}
	s := State{Fatigue: physiology.Fatigue{Evidence: []uint64{9}}, ReasonEvidence: []uint64{4}, Agenda: tasks.Agenda{Stalled: []tasks.Task{{Seq: 1}}}}
	s.Pain.InternalPain = []diagnosis.Advised{lesion("a", "ache", 7, 9), lesion("b", "watch", 2)}
	s.Pain.ExternalPain = []diagnosis.Advised{lesion("c", "block", 4), lesion("d", "watch")}
	order := ""
	for _, l := range s.Lesions() {
		order += l.ID
	}
	storetest.Equal(t, "the lesions, the worst first", order, "cabd")
	storetest.Equal(t, "the citations", s.Cited(), []uint64{1, 2, 4, 7, 9})
}

func TestPrint(t *testing.T) {
	s := Sensors{Root: Root(storetest.Folder(t, storetest.Files{"inbox/finch/note.md": ""})), DB: storetest.Story(t, `
		0 finch/s1 usage {"input_tokens":10,"cache_read_tokens":5,"output_tokens":2}
		1 finch/   signal {"name":"gpu","level":"warn","value":91,"detail":"fan\n\u001b[2Jstalled"}`)}
	state, reading, err := s.Recall(t.Context(), diagnosis.Question{Agent: "finch"})
	storetest.Check(t, err)
	var out strings.Builder
	storetest.Check(t, Print(&out, state, reading, render.Style{Width: 100}))
	storetest.Contains(t, out.String(), "gpu: warn 91 fan", "1 unread: note.md", "15 in (5 from the cache), 2 out", "0 scripts ran")
	if strings.Contains(out.String(), "\x1b") {
		t.Errorf("a stored escape reached the terminal: %q", &out)
	}
}
