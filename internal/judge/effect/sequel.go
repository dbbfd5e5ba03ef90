package effect

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/text/pattern"
)

// A run's end may be told later than its call's result: by a notice or a poll if it went to
// the background, or by reading the file that it wrote. Such a text is the run's sequel.

var (
	handleIn   = pattern.Lazy(`(?:background with ID|shellId|session_id)["': ]+([\w-]{2,})|(?:saved|written) to: (\S+[^\s.])`)
	statedExit = pattern.Lazy(`<exit_code>(-?\d+)</exit_code>|\bexit code:? (-?\d+)\)?\s*</summary>|<status>(completed|failed|killed)</status>`)
)

// handles returns none if the call's own output told how its runs ended.
func (e *Effect) handles(output func() string) (handles []string) {
	untold := slices.ContainsFunc(e.Runs, func(r Run) bool { return !r.Final && !r.NotRun })
	if !e.Call.Shell || !untold && (e.Doubt == Understood || e.Runs != nil) {
		return nil
	}
	const opening = 512
	text := output()
	text = text[:min(len(text), opening)]
	if handleIn().MatchString(text) {
		for _, match := range handleIn().FindAllStringSubmatch(text, 2) {
			handles = append(handles, path.Base(match[1]+match[2]))
		}
	}
	for _, c := range e.Call.Commands() {
		if e.Call.Tools.RoleOf(c) != outcome.Runs || slices.ContainsFunc(e.Runs, func(r Run) bool { return r.Final }) {
			continue
		}
		for _, write := range c.Writes {
			handles = append(handles, path.Base(write.Path))
		}
		for _, stage := range c.Pipe {
			if files := stage.Operands(""); stage.Is("tee") && files != nil {
				handles = append(handles, path.Base(files[0]))
			}
		}
	}
	return slices.DeleteFunc(handles, func(handle string) bool { return handle == "null" || strings.Contains(handle, "$") })
}

// WithSequel returns the effect as a later text tells it, or nil if that says nothing of how
// the runs ended.
func (e *Effect) WithSequel(text string) *Effect {
	ended := e.Outcome
	for _, match := range statedExit().FindAllStringSubmatch(text, 3) {
		code, err := strconv.Atoi(match[1] + match[2])
		switch {
		case match[3] == "killed":
			ended = outcome.Interrupted
		case match[3] == "failed", err == nil && code != 0 && ended != outcome.Interrupted:
			ended = outcome.Failed
		case ended == outcome.Running:
			ended = outcome.OK
		}
	}
	// A whole report in the log of a run that nobody waited for is its end.
	assumed := ended
	if ended == outcome.Running {
		assumed = outcome.Unknown
	}
	checks := outcome.Checks(e.Call, assumed, withoutLineNumbers(text))
	told := slices.ContainsFunc(checks, func(c outcome.Check) bool { return c.Final })
	if !told && ended == e.Outcome {
		return nil
	}
	sequel := *e
	sequel.Outcome, sequel.Runs = assumed, nil
	for _, c := range checks {
		sequel.Runs = append(sequel.Runs, Run{Check: c, Dir: runDir(e.folder, c.Command), Selection: selectionOf(c)})
	}
	if told {
		sequel.Doubt = min(sequel.Doubt, Possible)
	}
	return &sequel
}

var lineNumber = pattern.Lazy(`(?m)^ *\d+(?:→|\t)`)

// withoutLineNumbers undoes what a tool for reading files adds.
func withoutLineNumbers(text string) string {
	const opening = 16
	if !lineNumber().MatchString(text[:min(len(text), opening)]) {
		return text
	}
	return lineNumber().ReplaceAllString(text, "")
}
