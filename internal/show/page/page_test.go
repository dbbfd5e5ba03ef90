package page

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/storetest"
)

func seqsOf(w Window) (seqs []uint64) {
	for _, item := range w.Items {
		seqs = append(seqs, item.Seq)
	}
	return seqs
}

func TestACallsMomentIsItsResult(t *testing.T) {
	r, s := session(t, story(t), "retry-fix")
	plot, err := r.Plot(s)
	storetest.Check(t, err)
	var got []string
	for i, letter := range []byte(plot.Marks) {
		if strings.ContainsRune("fsqwx", rune(letter)) {
			got = append(got, fmt.Sprintf("%s %c", time.UnixMilli(int64(plot.Times[i])).UTC().Format(time.TimeOnly), letter))
		}
	}
	if want := []string{"09:00:44 f", "09:01:34 f", "09:02:30 x", "09:06:14 f", "09:07:10 s"}; !slices.Equal(got, want) {
		t.Errorf("the plot has %q, want %q", got, want)
	}
}

func TestStretchesOfAConversation(t *testing.T) {
	s := newScript(1)
	for range 5 {
		s.wait(time.Second)
		s.call("a", 1)()
	}
	r, stream := session(t, storetest.With(t, s.String()), "a")
	for span, want := range map[Span]string{
		{From: 2}:                         "[1 3] false true",
		{Seq: 5, Before: 1, From: 2}:      "[3 5 7] true true",
		{Seq: 6, From: 1}:                 "[5] true true",
		{Seq: 3, Before: 1, From: 9}:      "[1 3 5 7 9] false false",
		{IsEnd: true, Before: 2, From: 1}: "[7 9] true false",
	} {
		w, err := r.Items(stream, span)
		if got := fmt.Sprint(seqsOf(w), w.HasEarlier, w.HasLater); err != nil || got != want {
			t.Errorf("%+v gave %s, want %s: %v", span, got, want, err)
		}
	}
}

func TestACardHasItsSubagentsWork(t *testing.T) {
	s := newScript(1)
	usage := func(id string) object {
		return object{"response_id": id, "model": "claude-sonnet-4-20250514", "output_tokens": 100_000}
	}
	s.add("a", "observation", object{"text": "Go."}, nil)
	s.call("a", 1)()
	s.add("a", "usage", usage("1"), nil)
	s.wait(20 * time.Hour)
	s.add("a/x", "observation", object{"text": "Look."}, nil)
	s.call("a/x", 1)()
	s.add("a/x", "usage", usage("2"), nil)
	s.add("lost/y", "observation", object{"text": "Its parent is not on record."}, nil)
	r := open(t, storetest.With(t, s.String()), time.UTC)
	families, err := r.Families()
	storetest.Check(t, err)
	if len(families) != 2 {
		t.Fatalf("the families are %v", families)
	}
	card, err := r.Card(families[0])
	storetest.Check(t, err)
	if got := fmt.Sprint(card.Calls, *card.Cost, card.Days); got != "2 3 [{2025-03-04 1 1 1.5} {2025-03-05 0 1 1.5}]" {
		t.Errorf("the card has %s", got)
	}
}

func TestVersionsAddUpToTheFileAtEachMoment(t *testing.T) {
	s := newScript(1)
	edit := func(session string, input object) {
		s.wait(time.Second)
		input["file_path"] = "/p/a.txt"
		tool := "Edit"
		if input["content"] != nil {
			tool = "Write"
		}
		s.add(session, "tool.call", object{"call_id": "c", "tool": tool, "input": input}, nil)
		s.add(session, "tool.result", object{"call_id": "c", "outcome": "ok"}, nil)
	}
	s.add("a", "session", object{"cwd": "/p"}, nil)
	edit("a", object{"content": "one\ntwo\ntwo\nthree\n"})
	edit("a", object{"old_string": "one\ntwo\n", "new_string": "one\n"})
	edit("a", object{"old_string": "three", "new_string": "three\nfour"})
	edit("other", object{"old_string": "one", "new_string": "private"})
	edit("a", object{"old_string": "four", "new_string": "five"})
	edit("a/sub", object{"old_string": "five", "new_string": "six"})
	r, stream := session(t, storetest.With(t, s.String()), "a")
	versions, err := r.FileVersions(stream)
	storetest.Check(t, err)
	textOf := func(rows []FileRow) (text string) {
		for _, row := range rows {
			text += row.Text + " "
		}
		return text
	}
	var rows []FileRow
	var got []string
	for _, v := range versions["a.txt"] {
		rows = slices.Concat(rows[:v.KeptFirst], v.Rows, rows[len(rows)-v.KeptLast:])
		got = append(got, textOf(rows))
	}
	if want := []string{"one two two three ", "one two three ", "one two three four ", "one two three five ", "one two three six "}; !slices.Equal(got, want) {
		t.Errorf("the versions are %q, want %q", got, want)
	}
	for seq, want := range map[uint64]string{1: "", 5: "one two three ", 0: "private two three six "} {
		if file, err := r.File(stream, "a.txt", seq); err != nil || textOf(file.Rows) != want {
			t.Errorf("at seq %d the file is %q, want %q: %v", seq, textOf(file.Rows), want, err)
		}
	}
}

func TestTheInfluenceGraphKeepsTheHeaviestEdges(t *testing.T) {
	s := newScript(1)
	for i := range maxEdges + 2 {
		for range 2 {
			s.add("", "influence", object{"source": fmt.Sprint(i), "target": "z", "weight": float64(i)}, nil)
		}
	}
	skills, err := open(t, storetest.With(t, s.String()), time.UTC).Skills("finch", nil)
	storetest.Check(t, err)
	if first := skills.Edges[0]; skills.Omitted != 2 || first.Source != "2" || first.Turns != 2 || first.Weight != 2 {
		t.Errorf("the graph is %+v", skills)
	}
}

func TestTextsAreCutBetweenCharacters(t *testing.T) {
	for got, want := range map[string]string{
		start("ééé", 3): "é…", start("abc", 3): "abc", ends("éééééé", 6): "é\n… 6 bytes cut …\néé",
		arguments(Name{"finch", "a/b"}): "finch --session a/b", arguments(Name{"it's", "$(x)"}): `'it'\''s' --session '$(x)'`, arguments(Name{"-a", "-s"}): "--session=-s",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
