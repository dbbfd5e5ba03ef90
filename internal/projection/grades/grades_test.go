package grades_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/storetest"
)

const (
	path    = `"path":"/skills/ship/SKILL.md"`
	gradeD  = `grade {"skill":"ship",` + path + `,"sha256":"v1","grade":"D"}`
	gradeB  = `grade {"skill":"ship",` + path + `,"sha256":"v2","grade":"B"}`
	move    = `witness.move {` + path + `,"sha256":"v1","quarantine":"/q/ship"}`
	release = `witness.move {` + path + `,"sha256":"v1","quarantine":"/q/ship","release":true}`
	trust   = `witness.trust {` + path + `,"sha256":"v1"}`
)

func moved(seq int, done bool) string {
	return fmt.Sprintf(`witness.moved {"move":%d,"done":%t,"note":"busy"}`, seq, done)
}

// storeOf has an event at each minute from 0.
func storeOf(t *testing.T, events ...string) *ansdb.DB {
	t.Helper()
	var story strings.Builder
	for minute, event := range events {
		fmt.Fprintf(&story, "%d a/s %s\n", minute, event)
	}
	return storetest.Story(t, story.String())
}

func open(t *testing.T, db *ansdb.DB, minute int) *grades.Reader {
	t.Helper()
	view := storetest.View(t, db)
	r, err := grades.Open(view, view.Head().Seq, storetest.Minute(minute))
	storetest.Check(t, err)
	return r
}

func TestASkillsStatus(t *testing.T) {
	type step struct{ event, want string }
	for name, steps := range map[string][]step{
		"into quarantine and back": {
			{gradeD, "D active"},
			{move, "D active unfinished"},
			{moved(2, true), "D quarantined /q/ship held"},
			{release, "D quarantined /q/ship held unfinished"},
			{moved(4, false), "D quarantined /q/ship held"},
			{gradeB, "B active held"}, // It was written again, and the old text is still held.
			{release, "B active held unfinished"},
			{moved(7, true), "D trusted"},
			{gradeD, "D trusted"},
		},
		"a move that was done outweighs one given up": {
			{gradeD, "D active"}, {move, "D active unfinished"}, {moved(2, false), "D active busy"},
			{moved(2, true), "D quarantined /q/ship held"}, {moved(2, false), "D quarantined /q/ship held"},
		},
		"trust is bound to the text": {
			{gradeB, "B active"}, {trust, "B active"}, {gradeD, "D trusted"}, {gradeB, "B active"}, {moved(99, true), "B active"},
			{`grade {"skill":"ship",` + path + `,"grade":"A","given_text":true}`, "B active"},
		},
	} {
		var events []string
		for _, s := range steps {
			events = append(events, s.event)
		}
		db := storeOf(t, events...)
		for minute, s := range steps {
			r := open(t, db, minute)
			skill := r.Skills()[0]
			got := fmt.Sprintln(skill.Grade, skill.Status, skill.Quarantine, skill.Note, strings.Repeat("held ", len(r.Held())), strings.Repeat("unfinished ", len(r.Unfinished())))
			storetest.Equal(t, fmt.Sprint(name, ", after event ", minute+1), strings.Join(strings.Fields(got), " "), s.want)
		}
	}
}

func TestTheWorstSkillIsFirst(t *testing.T) {
	db := storeOf(t, `grade {"skill":"b","grade":"A"}`, `grade {"skill":"a","grade":"A"}`, `grade {"skill":"c","grade":"D","score":4}`, `grade {"skill":"d","grade":"D","score":6}`)
	storetest.Want(t, db, "SELECT group_concat(skill) FROM grades", "d,c,a,b")
}

func TestAPeriodHasARowForEachChange(t *testing.T) {
	storetest.Want(t, storeOf(t, gradeB, gradeD, move, moved(3, true), trust), "SELECT time(time), grade, status FROM grades FOR VALID_TIME FROM '2025-03-04 09:02' TO '2025-03-04 09:04'",
		"09:01:00|D|active", "09:03:00|D|quarantined")
}

func TestRules(t *testing.T) {
	db := storeOf(t, `witness.rule {"text":"Never push to main."}`, `witness.rule {"text":"Only deploy to staging.","folder":"/w"}`, `witness.rule {"removes":1}`)
	storetest.Equal(t, "before the removal", len(open(t, db, 1).Rules()), 2)
	storetest.Equal(t, "after it", open(t, db, 2).Rules(), []grades.Rule{{Text: "Only deploy to staging.", Folder: "/w", Seq: 2}})
}

func TestUses(t *testing.T) {
	const (
		called = `"tool":"Skill","input":{"skill":"ship"}`
		read   = `"tool":"Read","input":{"file_path":"/skills/ship/SKILL.md"}`
		saved  = `"tool":"Write","input":{"file_path":"/skills/ship/SKILL.md","content":"x"}`
	)
	db := storeOf(t, gradeB)
	for i, c := range []struct {
		name, first string
		// exitCodes are those of the session's other calls.
		exitCodes []int
		want      string
	}{
		{"a save is no use", saved, []int{1}, "0|false"},
		{"the last call failed", called, []int{1}, "1|false"},
		{"half of four calls failed, but two sessions are too few", read, []int{1, 1, 0}, "2|false"},
		{"two of three sessions", called, []int{1, 0}, "3|true"},
		{"two of four", called, []int{1, 1, 0, 0}, "4|false"},
		{"three of five is 60%", called, []int{1}, "5|true"},
	} {
		stream := fmt.Sprint("b/s", i)
		story := "1 " + stream + ` tool.result {"call_id":"first","is_error":false,` + c.first + "}\n"
		for minute, code := range c.exitCodes {
			story += storetest.Ran(2+minute, stream, "./ship", code, "")
		}
		storetest.Tell(t, db, story)
		storetest.Equal(t, c.name, storetest.Rows(t, db, "SELECT uses, degraded FROM grades"), c.want)
	}
	// Seq 5 is the call of the skill in s1.
	storetest.Tell(t, db, `9 b/s1 revise:5 {"withdrawn":true}`)
	storetest.Want(t, db, "SELECT uses FROM grades", "4")
	storetest.Want(t, db, "SELECT uses FROM grades FOR VALID_TIME AS OF '2025-03-04 09:00'", "0")
}
