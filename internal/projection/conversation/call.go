package conversation

import (
	"cmp"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// ToolCall is a call with its result. Its paths are from the session's folder, if they are in it.
type ToolCall struct {
	Tool string `json:"tool"`
	// Shell says that the item's text is a command.
	Shell bool `json:"shell,omitempty"`
	// Input is the whole input as JSON text. It is given for a full item, unless an edit shows it.
	Input string `json:"input,omitempty"`
	// Outcome is ok, failed, rejected, interrupted, running or unknown.
	Outcome string `json:"outcome"`
	// ResultSeq is 0 if there is no result.
	ResultSeq    uint64  `json:"result_seq,omitempty"`
	ResultErased bool    `json:"result_erased,omitempty"`
	ExitCode     *int64  `json:"exit_code,omitempty"`
	Output       string  `json:"output,omitempty"`
	Checks       []Check `json:"checks,omitempty"`
	Reads        []Shown `json:"reads,omitempty"`
	Edits        []Edit  `json:"edits,omitempty"`
}

// Check is a run of tests, a build, a type checker or a linter.
type Check struct {
	Runner  string `json:"runner"`
	Outcome string `json:"outcome"`
	// Summary is the runner's own line, or "".
	Summary string `json:"summary"`
}

// Shown is what a call showed of a file. The lines are 0 if they are unknown.
type Shown struct {
	Path      string `json:"path"`
	FirstLine int    `json:"first_line,omitempty"`
	LastLine  int    `json:"last_line,omitempty"`
	Whole     bool   `json:"whole"`
}

// Edit is a change to a file, as far as its own call gives it.
type Edit struct {
	Path string `json:"path"`
	// Action is create, edit, delete or rename, which has NewPath.
	Action  string `json:"action"`
	NewPath string `json:"new_path,omitempty"`
	// Diff is the body of a unified diff, or "" if the change is unknown. Added and Removed
	// count its lines before any were folded.
	Diff    string `json:"diff"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Overwrites says that Diff has the new text whole, and nothing of what that replaced.
	Overwrites bool `json:"overwrites,omitempty"`
}

func (d *describer) describeCall(item *Item, e *entry) error {
	request, requestErr := e.call.Request()
	ended, outcomeErr := e.call.Outcome()
	checks, checksErr := e.call.Checks()
	uses, err := d.files.UsesOf(e.call)
	if err := cmp.Or(requestErr, outcomeErr, checksErr, err); err != nil {
		return err
	}
	acts := calls.Acts(request)
	call := &ToolCall{Tool: cmp.Or(acts.Tool, e.call.Tool), Shell: acts.Shell, Outcome: ended, ResultSeq: e.call.ResultSeq}
	item.Kind, item.Call, item.Erased = Call, call, calls.Erased(request)
	if e.late {
		item.Kind = Result
	}
	for _, check := range checks {
		call.Checks = append(call.Checks, Check{check.Title(), string(check.Outcome), check.Summary})
	}
	for _, use := range uses {
		d.addUse(item, use)
	}
	item.Text = d.fold(item, d.target(acts, rawjson.Value(request.Input)), commandFold)
	if d.question.Full && call.Edits == nil && item.Text != string(request.Input) {
		call.Input = string(request.Input)
	}
	if call.ResultSeq == 0 {
		return nil
	}
	return d.addOutput(item, outputFold(call, acts))
}

// describeStray describes a result whose call is not on record, or is long before the part that is read.
func (d *describer) describeStray(item *Item, step *trail.Step) error {
	item.Kind, item.Text = Result, "(its call was not found)"
	item.Call = &ToolCall{Tool: step.Name, Outcome: string(cmp.Or(step.Outcome, outcome.Unknown)), ResultSeq: step.Seq}
	return d.addOutput(item, outputFold(item.Call, outcome.Call{}))
}

func (d *describer) addOutput(item *Item, f folding) error {
	result, err := d.reader.Event(item.Call.ResultSeq)
	body := rawjson.Value(result.Body)
	if code, ok := body.Get("exit_code").Int(); ok {
		item.Call.ExitCode = &code
	}
	item.Call.ResultErased = result.Erased
	item.Call.Output = d.fold(item, body.Get("output").Display(), f)
	return err
}

// target returns what a call acts on, or else its input.
func (d *describer) target(acts outcome.Call, input rawjson.Value) string {
	switch {
	case acts.Target == "" && string(input) == "{}":
		return ""
	case acts.Target == "":
		// A subagent's task is told by its description.
		return cmp.Or(input.Get("description").Text(), input.Display())
	case acts.Shell || acts.File == outcome.NoFile:
		return acts.Target
	}
	var paths []string
	for _, file := range acts.Files() {
		paths = append(paths, d.path(files.Clean(file)))
	}
	return strings.Join(paths, ", ")
}

func (d *describer) path(file string) string {
	within, _ := files.Within(d.Session.Folder, file)
	return within
}

func (d *describer) addUse(item *Item, use files.Use) {
	if use.Action == touch.Read {
		item.Call.Reads = append(item.Call.Reads, Shown{d.path(use.Path), use.Shown.First, use.Shown.Last, use.Shown.Whole})
		return
	}
	e, changed := files.Alone(use)
	if !changed {
		return
	}
	edit := Edit{Path: d.path(e.Path), Action: e.Kind(), NewPath: d.path(e.To)}
	hunks, known := e.Diff()
	if !known && e.After != nil {
		e.Before = new("")
		hunks, edit.Overwrites = e.Diff()
	}
	edit.Added, edit.Removed = hunks.Count()
	f := diffFold
	if edit.Action != "edit" || edit.Overwrites {
		f = wholeFileFold
	}
	edit.Diff = d.fold(item, string(hunks), f)
	item.Call.Edits = append(item.Call.Edits, edit)
}
