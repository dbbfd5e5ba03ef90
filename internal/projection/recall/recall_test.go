package recall_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/recall"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/ledger"
)

// answerAt returns recall's part of what the session a/s knew.
func answerAt(t *testing.T, view *ledger.View, minute int) *knew.Answer {
	t.Helper()
	_, s, err := streams.Moment{}.Choose(view, "a", "s")
	storetest.Check(t, err)
	head := view.Head().Seq
	a, err := knew.At([]knew.Part{recall.Spec.Knew}, knew.Question{View: view, Seq: head, Stream: s, Zone: time.UTC}, storetest.Minute(minute), head)
	storetest.Check(t, err)
	return a
}

func read(minute int, path string, first, last int) string {
	return fmt.Sprintf(`%d a/s tool.result {"call_id":"r","tool":"Read","input":{"file_path":%q},"is_error":false,"file":{"first_line":%d,"last_line":%d,"total_lines":100}}`+"\n", minute, path, first, last)
}

func edit(minute int, stream, path string, failed bool) string {
	return fmt.Sprintf(`%d %s tool.result {"call_id":"e","tool":"Edit","input":{"file_path":%q},"is_error":%t}`+"\n", minute, stream, path, failed)
}

var checksStory = storetest.Ran(1, "a/s", "pytest", 1, "1 failed in 0.1s") + storetest.Ran(2, "a/s", "mypy .", 0, "Success: no issues found in 1 source file") + `
	3 a/s tool.call   {"call_id":"c","tool":"Bash","input":{"command":"pytest -x"}}
	4 a/s tool.result {"call_id":"c","denied":true}
	5 a/s tool.result {"call_id":"d","tool":"Bash","input":{"command":"pytest -q"},"interrupted":true}
	` + storetest.Ran(6, "a/s", "pytest", 0, "1 passed in 0.1s")

func TestTheLastCheck(t *testing.T) {
	view := storetest.View(t, storetest.Story(t, checksStory))
	describe := func(c *knew.Check) string {
		if c == nil {
			return "none"
		}
		return c.Command + " " + c.Outcome
	}
	for minute, want := range []string{
		"none; none; 0 failing",
		"pytest failed; none; 1 failing",
		"mypy . ok; none; 1 failing",
		"pytest -x running; mypy . ok; 1 failing",
		"mypy . ok; none; 1 failing", // A check that was refused never ran.
		"pytest -q interrupted; mypy . ok; 1 failing",
		"pytest ok; none; 0 failing",
	} {
		a := answerAt(t, view, minute)
		storetest.Equal(t, fmt.Sprint("at minute ", minute), fmt.Sprintf("%s; %s; %d failing", describe(a.LastCheck), describe(a.LastFinishedCheck), len(a.Failing)), want)
	}
}

var linesStory = read(0, "/w/a", 10, 19) + read(1, "/w/a", 40, 49) + read(2, "/w/a", 20, 29) + read(3, "/w/a", 1, 100) + "4 a/s compaction {}\n" + read(5, "/w/a", 5, 6)

func TestTheLinesThatWereRead(t *testing.T) {
	view := storetest.View(t, storetest.Story(t, linesStory))
	for minute, want := range []string{"false [[10 19]]", "false [[10 19] [40 49]]", "false [[10 29] [40 49]]", "true [[1 100]]", "true [[1 100]]", "false [[5 6]]"} {
		lines := answerAt(t, view, minute).Files.Lines["/w/a"]
		storetest.Equal(t, fmt.Sprint("at minute ", minute), fmt.Sprint(lines.Whole, lines.Ranges), want)
	}
}

var filesStory = `0 a/s session {"cwd":"/w"}` + "\n" +
	edit(0, "b/t", "/w/a.go", false) + // Before the read, so that isn't stale.
	read(1, "/w/a.go", 1, 9) +
	storetest.Ran(2, "a/s", "cat b.go", 0, "text") +
	storetest.Ran(3, "a/s", "cat ./a.go", 0, "text") +
	edit(4, "a/s", "/w/c.go", false) +
	storetest.Ran(5, "a/s", "pytest", 0, "1 passed in 0.1s") +
	edit(6, "a/s", "/w/refused.go", true) +
	storetest.Ran(7, "a/s", "cd sub", 0, "") +
	storetest.Ran(8, "a/s", "sed -i s/x/y/ a.go", 0, "") +
	edit(9, "b/t", "/w/b.go", false)

func TestFiles(t *testing.T) {
	files := answerAt(t, storetest.View(t, storetest.Story(t, filesStory)), 9).Files
	storetest.Equal(t, "read", files.Read, []string{"/w/a.go", "/w/b.go"})
	storetest.Equal(t, "edited", files.Edited, []string{"/w/sub/a.go", "/w/c.go"})
	storetest.Equal(t, "edited since the check", files.EditedSinceCheck, []string{"/w/sub/a.go"})
	if changed := files.ChangedElsewhere; len(changed) != 1 || changed[0].Path != "/w/b.go" || changed[0].Agent != "b" {
		t.Errorf("the stale reads are %+v", changed)
	}
}

func TestEventsWithNoSessionCount(t *testing.T) {
	view := storetest.View(t, storetest.Story(t, `
		0 a/s observation {"text":"own"}
		1 a/  observation {"text":"shared"}
		2 a/s observation {"text":"own again"}
		3 a/t observation {"text":"another session's"}
		3 a/  wake        {"trigger":"cron"}`))
	for minute, want := range []string{"own 1 false", "shared 2 false", "own again 3 false", "own again 4 true"} {
		a := answerAt(t, view, minute)
		storetest.Equal(t, fmt.Sprint("at minute ", minute), fmt.Sprint(a.Instruction.Text, " ", a.Events, " ", a.LastWake != nil), want)
	}
}

func TestAFoldRestoredAtEveryStepEndsTheSame(t *testing.T) {
	all, s, err := streams.Moment{}.Choose(storetest.View(t, storetest.Story(t, strings.Join([]string{checksStory, linesStory, filesStory}, "\n"))), "a", "s")
	storetest.Check(t, err)
	plain, restored := recall.Projection.New(all.Reader), recall.Projection.New(all.Reader)
	for step, err := range all.Reader.Own(s.Info, trail.Start) {
		storetest.Check(t, err)
		storetest.Check(t, plain.Step(step))
		storetest.Check(t, restored.Step(step))
		saved := binenc.NewReader(restored.Append(nil))
		restored = recall.Projection.New(all.Reader)
		restored.Restore(&saved)
		storetest.Check(t, saved.Err())
		got, want := restored.(*recall.State), plain.(*recall.State)
		storetest.Equal(t, "the files", fmt.Sprint(got.Reads, got.Edits), fmt.Sprint(want.Reads, want.Edits))
		storetest.Equal(t, "the snapshot", restored.Append(nil), plain.Append(nil))
	}
}
