package recall

import (
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// These bound what a snapshot has of one file.
const maxRanges, maxPath = 16, 4096

// name is a path as calls name it. A fold can't resolve a relative one, since the session's
// folder may be recorded later.
type name struct {
	path string
	// moved is State.moved if a lasting shell named the path relatively, and otherwise 0.
	moved uint64
}

// File is the last successful use of a name. It has all that an answer needs, so that
// a session of a thousand files costs no thousand events to read.
type File struct {
	name
	// Position and source are the call's, and place is the file's among those of that call.
	trail.Position
	source string
	place  int
	// shell is the call's tool if it ran a command, or "".
	shell string
	// lines is what was read of it since the compaction at the seq era.
	lines knew.Lines
	era   uint64
}

// Files has the last use of each name.
type Files map[name]File

func (s *State) noteFiles(call *calls.Call, request calls.Request, ended outcome.Outcome) error {
	acts := calls.Acts(request)
	touches, err := s.touchesOf(call, request, ended)
	f := File{Position: calls.Begun(call), source: request.Source[:min(len(request.Source), maxPath)]}
	if acts.Shell {
		f.shell = acts.Tool
	}
	for _, t := range touches {
		for _, path := range []string{t.Path, t.To} {
			if path == "" || len(path) > maxPath || t.Action == touch.Disturb {
				continue
			}
			f.name = name{path: path}
			if trail.HasLastingShell(f.shell) && !shell.IsAbs(path) {
				f.moved = s.moved
			}
			s.noteFile(f, t)
			f.place++
		}
	}
	if folder := trail.LastingFolder(acts); folder != "" {
		s.moved = trail.Hash(folder)
	}
	return err
}

// touchesOf returns what a call did with files. It reads the result only if that can matter.
func (s *State) touchesOf(call *calls.Call, request calls.Request, ended outcome.Outcome) (touches []touch.Touch, err error) {
	acts := calls.Acts(request)
	if !acts.Shell && (acts.File == outcome.NoFile || ended != outcome.OK && ended != outcome.Unknown) {
		return nil, nil
	}
	if acts.File == outcome.EditsFile {
		for _, path := range acts.Files() {
			touches = append(touches, touch.Touch{Path: path, Action: touch.Edit})
		}
		return touches, nil
	}
	input := rawjson.Value(request.Input)
	if paths, _ := touch.Paths(acts, input); paths == nil {
		return nil, nil
	}
	body, bodyErr := s.pairs.Reader.Body(call.ResultSeq)
	if !acts.Shell {
		return toolReads(acts, input, touch.Result{Outcome: ended, Body: body}), bodyErr
	}
	checks, err := call.Checks()
	checked := slices.ContainsFunc(checks, func(check outcome.Check) bool { return check.Reported })
	return touch.Of(acts, input, touch.Result{Outcome: ended, Body: body, Checked: checked}), cmp.Or(bodyErr, err)
}

// toolReads keeps the paths as the call spelled them. It goes through the text that was shown
// only if the source doesn't state its lines.
func toolReads(acts outcome.Call, input rawjson.Value, result touch.Result) (touches []touch.Touch) {
	for _, path := range acts.Files() {
		touches = append(touches, touch.Touch{Path: path, Action: touch.Read})
	}
	if len(touches) != 1 {
		return touches
	}
	file := result.Body.Get("file")
	first, _ := file.Get("first_line").Int()
	last, _ := file.Get("last_line").Int()
	if total, _ := file.Get("total_lines").Int(); first > 0 && total > 0 {
		touches[0].Shown = touch.Shown{First: int(first), Last: int(last), Whole: first == 1 && last == total}
	} else if shown := touch.Of(acts, input, result); len(shown) == 1 {
		touches[0].Shown = shown[0].Shown
	}
	return touches
}

func (s *State) noteFile(f File, t touch.Touch) {
	files := s.Edits
	if t.Action == touch.Read {
		files = s.Reads
	}
	held, isHeld := files[f.name]
	if t.Action == touch.Read {
		f.era, f.lines = s.Compaction.Seq, knew.Lines{Whole: t.Shown.Whole, Since: f.Position}
		if t.Shown.First > 0 && t.Shown.Last >= t.Shown.First {
			f.lines.Ranges = [][2]int{{t.Shown.First, t.Shown.Last}}
		}
		if isHeld && held.era == f.era {
			f.lines = union(held.lines, f.lines)
		}
	}
	// Calls can end in another order than they began.
	if isHeld && f.Before(held.Position) {
		held.era, held.lines = f.era, f.lines
		f = held
	}
	files[f.name] = f
	if s.OnFile != nil {
		s.OnFile(f, t.Action != touch.Read)
	}
}

// union joins the ranges that overlap or meet.
func union(a, b knew.Lines) knew.Lines {
	both := knew.Lines{Whole: a.Whole || b.Whole, Since: a.Since}
	if b.Since.Before(a.Since) {
		both.Since = b.Since
	}
	ranges := slices.Concat(a.Ranges, b.Ranges)
	slices.SortFunc(ranges, func(x, y [2]int) int { return x[0] - y[0] })
	for _, r := range ranges {
		last := len(both.Ranges) - 1
		if last >= 0 && r[0] <= both.Ranges[last][1]+1 {
			both.Ranges[last][1] = max(both.Ranges[last][1], r[1])
		} else if len(both.Ranges) < maxRanges {
			both.Ranges = append(both.Ranges, r)
		}
	}
	return both
}
