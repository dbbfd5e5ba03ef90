package claudecode

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// taskNews is what a notice or a poll says of a task.
type taskNews struct {
	id, callID, status, summary, output string
	exitCode                            *int64
}

var exitWords = pattern.Lazy(`\bexit code (-?\d+)(?:\)|: [^"]*\))?$`)

// readNotices reads the notices of tasks' ends in a text of the harness's.
func (r *reader) readNotices(text rawjson.Value, e format.Event) {
	if len(r.Tasks) == 0 {
		return
	}
	for _, name := range []string{"task-notification", "bash-notification"} {
		for _, notice := range strings.Split(text.Text(), "<"+name+">")[1:] {
			// A subagent's answer may quote any tag.
			head, output := cutElement(notice, "result")
			r.notice(taskNews{
				id: cmp.Or(element(head, "task-id"), element(head, "shell-id")), callID: element(head, "tool-use-id"),
				status: element(head, "status"), summary: element(head, "summary"), output: output,
			}, e)
		}
	}
}

func (r *reader) notice(news taskNews, e format.Event) {
	t := r.findTask(news.id, news.callID)
	if t == nil {
		return
	}
	// A poll that is waiting for the task will have its output too.
	for _, call := range r.Calls {
		if call.pollsTask() && call.taskID() == t.ID {
			return
		}
	}
	match := exitWords().FindStringSubmatch(news.summary)
	if match != nil && t.Call.Acts.Shell {
		news.exitCode = format.ExitCode(rawjson.Value(match[1]))
	}
	r.end(t, news, e)
}

func (c *openCall) pollsTask() bool {
	return slices.Contains([]string{"TaskOutput", "BashOutput", "AgentOutputTool", "BashOutputTool"}, c.Tool)
}

func (c *openCall) stopsTask() bool {
	return slices.Contains([]string{"TaskStop", "KillShell", "KillBash"}, c.Tool)
}

func (c *openCall) taskID() string {
	return rawjson.Value(c.Input).First("task_id", "bash_id", "shell_id", "agentId").Text()
}

// look reads what another call's result says of the tasks.
func (r *reader) look(call *openCall, result format.Result, e format.Event) {
	if len(r.Tasks) == 0 || result.Flag == outcome.FlagError {
		return
	}
	text, _ := format.SplitContent(result.Content)
	for _, t := range r.Tasks {
		isNamed := slices.ContainsFunc(t.Handles, func(handle string) bool { return bytes.Contains(call.Input, []byte(handle)) })
		running := effect.Effect{Call: t.Call.Acts, Outcome: outcome.Running}
		t.Reported = t.Reported || isNamed && running.WithSequel(text.Text()) != nil
	}
	t := r.findTask(call.taskID(), "")
	switch {
	case t == nil:
	case call.stopsTask():
		r.end(t, taskNews{status: "killed"}, e)
	case call.pollsTask():
		r.poll(t, text.Text(), e)
	}
}

// poll reads the result of TaskOutput, which has all the output so far, or of BashOutput,
// which has what is new.
func (r *reader) poll(t *task, text string, e format.Event) {
	head, output := cutElement(text, "output")
	if output == "" {
		head, _, _ = strings.Cut(head, "<stdout>")
		head, _, _ = strings.Cut(head, "<stderr>")
		_, stdout := cutElement(text, "stdout")
		_, stderr := cutElement(text, "stderr")
		output = strings.Trim(t.Gathered+"\n"+stdout+"\n"+stderr, "\n")
	}
	t.Gathered = strings.Clone(strings.ToValidUTF8(output[max(len(output)-maxGathered, 0):], ""))
	r.end(t, taskNews{status: element(head, "status"), exitCode: format.ExitCode(rawjson.Value(element(head, "exit_code"))), output: output}, e)
}

// element returns the content of the first element of that name.
func element(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	content, _, _ := strings.Cut(rest, "</"+name+">")
	return strings.TrimSpace(content)
}

// cutElement returns the text before an element whose content may be anything, and that content.
func cutElement(text, name string) (before, content string) {
	before, content, _ = strings.Cut(text, "<"+name+">")
	end := strings.LastIndex(content, "</"+name+">")
	if end >= 0 {
		content = content[:end]
	}
	return before, strings.Trim(content, "\n")
}
