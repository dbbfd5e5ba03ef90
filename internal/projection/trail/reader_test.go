package trail_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/storetest"
)

// latest is a seq after all others.
const latest = math.MaxUint64

func minute(n int) int64 { return storetest.Minute(n).UnixMicro() }

// open returns a reader of all of a store.
func open(t *testing.T, store storetest.Store) *trail.Reader {
	t.Helper()
	r, err := trail.Open(storetest.View(t, store), latest, math.MaxInt64)
	storetest.Check(t, err)
	return r
}

// stream finds a session of the agent a.
func stream(t *testing.T, r *trail.Reader, session string) trail.Info {
	t.Helper()
	info, err := r.Find("a", session)
	storetest.Check(t, err)
	return info
}

// seqs lists some steps. An inherited one is marked ^, one of the whole agent *, and a setting !.
func seqs(t *testing.T, steps trail.Steps) string {
	t.Helper()
	var all []string
	for step, err := range steps {
		storetest.Check(t, err)
		text := fmt.Sprint(step.Seq)
		switch {
		case step.Inherited:
			text += "^"
		case step.Shared:
			text += "*"
		case step.Code == trail.Config:
			text += "!"
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

func TestAStreamIsReadAtAnyPoint(t *testing.T) {
	r := open(t, storetest.Story(t, `
		5 a/s note {}
		1 a/s note {}
		1 b/s note {}
		5 a/s note {}
		3 a/s2 note {}
		5 a/s note {}`))
	s, tie := stream(t, r, "s"), trail.Position{Time: minute(5), Seq: 4}
	for _, c := range []struct {
		name  string
		steps trail.Steps
		want  string
	}{
		{"in order of time, and then of seq", r.Own(s, trail.Start), "2 1 4 6"},
		{"backward", r.Backward(s), "6 4 1 2"},
		{"after a position", r.Own(s, tie), "6"},
		{"through a position", r.Through(tie).Own(s, trail.Start), "2 1 4"},
		{"up to a seq", r.At(3, math.MaxInt64).Own(s, trail.Start), "2 1"},
		{"up to a time", r.At(latest, minute(1)).Own(s, trail.Start), "2"},
		{"just before it", r.At(latest, minute(1)-1).Own(s, trail.Start), ""},
		{"never later than the reader it came from", r.At(5, minute(5)).Through(tie).At(latest, minute(9)).Backward(s), "4 1 2"},
		{"a stream with no events", r.Own(stream(t, r, "none"), trail.Start), ""},
	} {
		storetest.Equal(t, c.name, seqs(t, c.steps), c.want)
	}
	storetest.Equal(t, "the sessions that start with s, and those that are s",
		[]int{len(storetest.Collect(t, r.Directory("s", false))), len(storetest.Collect(t, r.Directory("s", true)))}, []int{3, 2})
}

func TestWhatAForkInherits(t *testing.T) {
	r := open(t, storetest.Story(t, `
		0 a/p session {}
		1 a/p note {}
		2 a/p note {}
		3 a/p message {"text":"hi","source":"hook"}
		9 a/p note {}
		5 a/ranged fork {"parent":"p","first_seq":3,"last_seq":5}
		5 a/timed fork {"parent":"p"}
		6 a/timed note {}
		7 a/grandchild fork {"parent":"timed"}
		5 a/itself fork {"parent":"itself"}
		5 a/orphan fork {"parent":"none"}
		4 a/p note {}
		2 a/ signal {"name":"x"}`))
	for session, want := range map[string]string{"ranged": "3^ 6 5^", "timed": "2^ 3^ 12^ 7 8", "grandchild": "8^ 9", "itself": "10", "orphan": "11"} {
		storetest.Equal(t, session, seqs(t, r.Lineage(stream(t, r, session), trail.Start)), want)
	}
	timed := stream(t, r, "timed")
	storetest.Equal(t, "before the fork", seqs(t, r.At(latest, minute(4)).Lineage(timed, trail.Start)), "")
	storetest.Equal(t, "with the agent's own events", seqs(t, r.Context(timed, trail.Start)), "2^ 3^ 13* 12^ 7 8")
}

func TestWhatAStepKeeps(t *testing.T) {
	const missing = trail.Missing
	db := storetest.Story(t, `
		0 a/s tool.call   {"call_id":"c","tool":"Bash","input":{"command":"false"}}
		0 a/s tool.result {"call_id":"c","exit_code":1,"output":"a\nb\\"}
		0 a/s usage       {"model":"m","input_tokens":1,"output_tokens":0,"context_window":9,"total":true,"cost_usd":0.5}
		0 a/s signal      {"name":"gpu","level":"critical","value":"91.5"}
		0 a/s message     {"text":"All tests pass."}
		0 a/s system      {"type":"summary","text":"So far"}
		0 a/s other       {"type":"rewind","dropped_from":"2025-03-04T09:00:00Z"}
		0 a/s other       {"ends_turn":true,"source":"hook"}
		0 a/s other       {"ends_turn":true}`)
	r := open(t, db)
	var steps []trail.Step
	var got []string
	for step, err := range r.Own(stream(t, r, "s"), trail.Start) {
		storetest.Check(t, err)
		steps, got = append(steps, *step), append(got, fmt.Sprintf("%s|%d|%s|%t", step.Name, step.Size, step.Outcome, step.Claims))
	}
	storetest.Equal(t, "each one's name, size, outcome and whether it claims", got, []string{
		"Bash|19||false", "|4|failed|false", "m|0||false", "gpu|0||false", "|15||true", "summary|6||false", "rewind|0||false", "turn end|0||false", "|0||false",
	})
	call, result, usage, signal := steps[0], steps[1], steps[2], steps[3]
	if result.Key != call.Key || call.Key == 0 || result.JudgedWith != call.Version() {
		t.Errorf("the result %+v is not tied to the call %+v", result, call)
	}
	if usage.Numbers != [5]int64{1, missing, missing, 0, 9} || !usage.Total || !usage.StatesCost || usage.Cost != 0.5 {
		t.Errorf("the usage is %+v", usage)
	}
	if reading, ok := signal.Reading(); !ok || reading != 91.5 || trail.Levels[signal.Numbers[trail.Level]] != "critical" {
		t.Errorf("the signal is %+v", signal)
	}
}

func TestOneUsageCountsForEachResponse(t *testing.T) {
	all := open(t, storetest.Story(t, `
		1 a/s usage {"response_id":"r","output_tokens":1}
		1 a/s usage {"response_id":"r","output_tokens":9}
		2 a/s usage {"response_id":"r","output_tokens":9}
		2 b/s usage {"response_id":"r","output_tokens":99}
		3 a/s usage {}`))
	for name, c := range map[string]struct {
		reader *trail.Reader
		want   []uint64
	}{
		"in the end":                        {all, []uint64{2, 5}},
		"before the fuller was recorded":    {all.At(1, math.MaxInt64), []uint64{1}},
		"between two that share their time": {all.Through(trail.Position{Time: minute(1), Seq: 1}), []uint64{1}},
	} {
		// A reader that is asked often goes over to reading all of an agent's responses at once.
		for round := range 600 {
			var got []uint64
			for step, err := range c.reader.Own(stream(t, all, "s"), trail.Start) {
				storetest.Check(t, err)
				counts, err := c.reader.Counts("a", step)
				storetest.Check(t, err)
				if counts {
					got = append(got, step.Seq)
				}
			}
			if round == 0 || round == 599 {
				storetest.Equal(t, name, got, c.want)
			}
		}
	}
}

func TestTheListsOfFilesAndErrors(t *testing.T) {
	const failure = "KeyError: 'the_missing_name'"
	r := open(t, storetest.Story(t, `
		1 a/s tool.call {"call_id":"r","tool":"Read","input":{"file_path":"/w/src/x.go"}}
		2 b/s tool.call {"call_id":"e","tool":"Edit","input":{"file_path":"/w/./x.go"}}
		`+storetest.Ran(3, "a/s", "sed -i s/a/b/ lib/x.go", 0, "")+storetest.Ran(4, "a/s", "python a.py", 1, failure)+storetest.Ran(5, "b/s", "python b.py", 1, failure)))
	paths := func(uses []trail.Use) (all []string) {
		for _, use := range uses {
			all = append(all, use.Paths...)
		}
		return all
	}
	storetest.Equal(t, "the uses", paths(storetest.Collect(t, r.Uses("x.go"))), []string{"/w/src/x.go", "lib/x.go", "/w/x.go"})
	storetest.Equal(t, "those by a time", paths(storetest.Collect(t, r.At(latest, minute(1)).Uses("x.go"))), []string{"/w/src/x.go"})
	storetest.Equal(t, "one stream's", paths(storetest.Collect(t, r.UsesBackward("x.go", stream(t, r, "s"), trail.Start))), []string{"lib/x.go", "/w/src/x.go"})
	storetest.Equal(t, "the changes", paths(storetest.Collect(t, r.Changes("x.go", trail.Start))), []string{"lib/x.go", "/w/x.go"})
	storetest.Equal(t, "those up to a seq", paths(storetest.Collect(t, r.At(2, math.MaxInt64).Changes("x.go", trail.Start))), []string{"/w/x.go"})

	failures := storetest.Collect(t, r.Failures())
	if len(failures) != 2 || failures[0].Agent != "b" || failures[1].Seq != 6 || failures[0].Error != failures[1].Error {
		t.Errorf("the failures are %+v", failures)
	}
	storetest.Equal(t, "the failures by a time", storetest.Collect(t, r.At(latest, minute(4)).Failures()), failures[1:])
}

func TestFolder(t *testing.T) {
	r := open(t, storetest.Story(t, `
		0 a/moved session {"cwd":"/first"}
		1 a/moved session {"cwd":"/second"}
		0 a/titled session {"title":"A later event adds to this"}
		1 a/titled session {"cwd":"/w"}
		0 a/bare note {"cwd":"/w"}`))
	for session, want := range map[string]string{"moved": "/first", "titled": "/w", "bare": ""} {
		got, err := r.Folder(stream(t, r, session))
		storetest.Check(t, err)
		storetest.Equal(t, session, got, want)
	}
}

func TestNextAtWork(t *testing.T) {
	r := open(t, storetest.Story(t, `
		0 a/s     message {"text":"x"}
		1 a/s/sub message {"text":"x"}
		2 b/t     message {"text":"x"}
		3 a/      signal  {"name":"x"}
		4 a/t     session {}
		5 a/t     message {"text":"x"}
		6 a/s2    message {"text":"x"}`))
	for after, want := range map[int]int64{0: minute(5), 5: minute(6), 6: math.MaxInt64} {
		got, err := r.NextAtWork(stream(t, r, "s"), minute(after))
		storetest.Check(t, err)
		storetest.Equal(t, fmt.Sprint("after minute ", after), got, want)
	}
}

func TestOriginOf(t *testing.T) {
	for body, want := range map[string]trail.Origin{
		`{"text":"x","reader":12,"source":"/a/b.jsonl:7"}`: {Path: "/a/b.jsonl", Line: 7, Reader: 12},
		`{"source":"C:\\logs\\\"source\":.jsonl:7"}`:       {Path: `C:\logs\"source":.jsonl`, Line: 7, Reader: 1},
		`{"source":"hook"}`:                                {},
		`{"source":"7"}`:                                   {},
		`{"source":"a:7","text":"line 8"}`:                 {},
		`{"input":{"source":"a:7"}}`:                       {},
		`7`:                                                {},
	} {
		storetest.Equal(t, body, trail.OriginOf([]byte(body)), want)
	}
}
