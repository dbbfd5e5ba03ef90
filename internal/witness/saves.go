package witness

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/projection/grades"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// save is a call that wrote a skill's file.
type save struct {
	// at is its position among its session's calls.
	at   int
	path string
	// text is the whole file afterwards, or "" if the trail doesn't show it.
	text string
	// id is the same whether the hook or a transcript recorded the call.
	id string
}

// saves lists the session's saves, and follows each file's text through them.
func (s *session) saves() (saves []save, err error) {
	texts := map[string]string{}
	for i, call := range s.calls {
		request, err := call.Request()
		if err != nil {
			return nil, err
		} else if !strings.Contains(strings.ToUpper(request.Target), strings.ToUpper(skillfile.Name)) {
			continue
		}
		input := rawjson.Value(request.Input)
		if input.Kind() == rawjson.String {
			input, _ = rawjson.Clean([]byte(input.Text()), rawjson.MaxDepth)
		}
		acts, file := outcome.Describe(call.Tool, rawjson.Value(request.Input)), s.resolve(request.Target)
		ended, outcomeErr := call.Outcome()
		reply, replyErr := call.Reply()
		switch o := outcome.Outcome(ended); {
		case outcomeErr != nil || replyErr != nil:
			return nil, cmp.Or(outcomeErr, replyErr)
		case acts.Shell && len(outcome.Printed(acts)) == 0:
			clear(texts) // It may have changed any of them.
		case o != outcome.OK && o != outcome.Unknown || !skillfile.Is(file):
		case acts.File == outcome.ReadsFile && !input.Get("offset").Given() && !input.Get("limit").Given():
			texts[file] = unnumbered(reply.Output)
		case acts.File == outcome.EditsFile:
			texts[file] = edited(texts[file], input)
			id := digest(strings.Join([]string{s.stream.Session(), request.CallID, request.Target, wholeText(input), input.Get("new_string").Text()}, "\x00"))
			saves = append(saves, save{i, file, texts[file], "grade:" + id[:32]})
		}
	}
	return saves, nil
}

func wholeText(input rawjson.Value) string {
	return normalize(cmp.Or(input.Get("content").Text(), input.Get("file_text").Text(), input.Get("contents").Text()))
}

// edited returns a file's text after a call, or "" if that can't be known.
func edited(text string, input rawjson.Value) string {
	if whole := wholeText(input); whole != "" {
		return whole
	}
	edits := []rawjson.Value{input}
	for i, edit := range input.Get("edits").Elements() {
		edits = append(edits[:i], edit)
	}
	for _, edit := range edits {
		old := normalize(cmp.Or(edit.Get("old_string").Text(), edit.Get("old_str").Text()))
		replacement := normalize(cmp.Or(edit.Get("new_string").Text(), edit.Get("new_str").Text()))
		n := strings.Count(text, old)
		if old == "" || n == 0 || n > 1 && !edit.Get("replace_all").True() || len(text)+n*len(replacement) > maxText {
			return ""
		}
		text = strings.ReplaceAll(text, old, replacement)
	}
	return text
}

// readLimit is the number of lines at which a read may have been cut short.
const readLimit = 2000

var numberedLine = pattern.Lazy(`^ *(\d+)(?:→|\t)`)

// unnumbered returns the file that a read shows with line numbers, or "".
func unnumbered(output string) string {
	var lines []string
	for line := range strings.SplitSeq(normalize(output), "\n") {
		m := numberedLine().FindStringSubmatch(line)
		if m == nil || m[1] != strconv.Itoa(len(lines)+1) {
			break
		}
		lines = append(lines, line[len(m[0]):])
	}
	if len(lines) >= readLimit {
		return ""
	}
	return strings.Join(lines, "\n")
}

// lastSave returns the session's last save of a file, or nil.
func (s *session) lastSave(file string) (*save, error) {
	saves, err := s.saves()
	for _, saved := range slices.Backward(saves) {
		if s.same(saved.path, file) {
			return &saved, nil
		}
	}
	return nil, err
}

// GradeImported grades each save in a session whose text the trail shows, unless it
// has been graded, and returns how many there were. Each grade is valid at its save's
// time. It reads and moves no file.
func GradeImported(ctx context.Context, db *ansdb.DB, agent, name string) (graded int, err error) {
	w, err := open(ctx, db)
	if err != nil {
		return 0, err
	}
	s, err := findSession(w.trail, agent, name)
	if s == nil {
		return 0, err
	}
	saves, err := s.saves()
	if err != nil {
		return 0, err
	}
	for _, saved := range saves {
		seq, err := w.view.SeqOfID(saved.id)
		if err != nil {
			return graded, err
		} else if seq != 0 || saved.text == "" || len(saved.text) > maxText || w.inQuarantine(saved.path) {
			continue
		}
		skill, err := w.judge(subject{path: saved.path, text: saved.text}, basis{s, &saved, saved.at}, nil)
		if err != nil {
			return graded, err
		}
		entry := gradeEntry(skill)
		entry.ID, entry.ValidFrom = saved.id, s.calls[saved.at].Ended
		receipts, err := w.append(entry)
		if err != nil {
			return graded, err
		} else if !receipts[0].Duplicate {
			graded++
		}
	}
	return graded, nil
}

// GradeLive grades the save that a session has just made of a file, and applies the
// gate. It returns the zero Skill if there is nothing to grade, or if the model need
// not be told: only a D that the gate is on for is returned.
func GradeLive(ctx context.Context, db *ansdb.DB, agent, name, file string) (none grades.Skill, err error) {
	w, err := openReconciled(ctx, db)
	if err != nil {
		return none, err
	}
	s, err := findSession(w.trail, agent, name)
	if s == nil {
		return none, err
	}
	saved, err := s.lastSave(s.resolve(file))
	if saved == nil {
		return none, err
	}
	request, err := s.calls[saved.at].Request()
	if err != nil {
		return none, err
	}
	sub := w.subjectAt(saved.path)
	sub.text = wholeText(rawjson.Value(request.Input))
	if sub.text == "" {
		// The trail's text is second best, since others may have changed the file.
		if sub.text, err = readSkill(saved.path); err != nil && saved.text == "" {
			return none, err
		} else if err != nil {
			sub.text = saved.text
		}
	}
	if len(sub.text) > maxText {
		return none, errTooLong
	}
	skill, err := w.judge(sub, basis{s, saved, saved.at}, nil)
	if err == nil {
		skill, err = w.record(skill, saved.id, true)
	}
	if !w.condemns(skill) {
		return none, err
	}
	return skill, err
}
