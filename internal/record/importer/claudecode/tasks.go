package claudecode

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// A call has one result, so that of a call which goes to the background waits for the task's
// end. A notice tells it, or the result of a call that polls or stops the task. What the
// call itself returned is kept meanwhile as an "other" event.

const (
	// maxTasks is how many background tasks are followed at once.
	maxTasks = 64
	// maxGathered is how much of the end of a task's output is kept from poll to poll.
	maxGathered = 16 << 10
)

// task is a command or a subagent that has outlived its call.
type task struct {
	ID   string
	Call openCall
	// Launch and Details are what the call returned. EventID, Time and Line say where.
	Launch  string
	Details []byte
	EventID string
	Time    time.Time
	Line    int

	Gathered string
	// Handles are the names by which a later call may read the task's output. Reported says
	// that one has found a check's whole report there.
	Handles  []string
	Reported bool
}

// launchWords finds the task's id where a result has no fields.
var launchWords = pattern.Lazy(`^Command (?:running in|was [^\n]{0,120}) ?background(?:ed by user)? (?:with |\()ID: ([\w-]+)`)

// launch starts to follow a task, if a result says that its call has become one.
func (r *reader) launch(call *openCall, result format.Result, e format.Event) bool {
	const longestLaunch = 4 << 10
	inWords := result.Stop == "" && call.Acts.Shell && bytes.Contains(result.Content[:min(len(result.Content), 48)], []byte(`"Command `))
	if call.Tool == "" || result.Flag == outcome.FlagError || result.Stop != outcome.StopBackground && !inWords || len(result.Content) > longestLaunch {
		return false
	}
	text, _ := format.SplitContent(result.Content)
	t := &task{ID: result.Details.First("backgroundTaskId", "agentId").Text(), Call: *call, Launch: text.Text(), Details: result.Details, EventID: e.ID, Time: e.Time, Line: e.Line}
	match := launchWords().FindStringSubmatch(t.Launch)
	if t.ID == "" && match != nil {
		t.ID = match[1]
	}
	if t.ID == "" {
		return false
	}
	t.Call.Input = nil
	t.Handles = effect.Of(call.Acts, nil, outcome.ReadStored("", t.launched().Body(call.Call).Done())).Handles
	r.Tasks = append(r.Tasks, t)
	r.other("running", rawjson.Builder{}.Text("call_id", call.ID).Raw("output", text).Raw("details", result.Details).Done(), e)
	if len(r.Tasks) > maxTasks {
		r.abandon(r.Tasks[0])
	}
	return true
}

func (t *task) launched() format.Result {
	return format.Result{Content: rawjson.Quote(t.Launch), Flag: outcome.FlagOK, Stop: outcome.StopBackground, Details: t.Details}
}

func (r *reader) findTask(id, callID string) *task {
	i := slices.IndexFunc(r.Tasks, func(t *task) bool { return t.ID == id || t.Call.ID == callID })
	if i < 0 {
		return nil
	}
	return r.Tasks[i]
}

// end adds a task's result, if the news is of its end.
func (r *reader) end(t *task, news taskNews, e format.Event) {
	result := format.Result{ExitCode: news.exitCode, Details: t.Details}
	switch news.status {
	case "completed":
		if news.exitCode == nil {
			result.Flag = outcome.FlagOK
		}
	case "failed":
		if news.exitCode == nil || *news.exitCode == 0 {
			result.Flag = outcome.FlagError
		}
	case "killed", "stopped":
		result.Stop, result.ExitCode = outcome.StopInterrupted, nil
	default:
		return
	}
	// A watcher is stopped once it has reported, and its report stands.
	if result.Stop != "" && t.Reported {
		r.abandon(t)
		return
	}
	// A notice has none of a command's output. The launch says where that is, which
	// lets a later read of the file be tied to this call.
	result.Content = rawjson.Quote(cmp.Or(news.output, strings.TrimSpace(cmp.Or(news.summary, news.status)+"\n"+t.Launch+"\n"+t.Gathered)))
	r.conclude(t, result, e.Time, e.Line)
}

// releaseReported is called before the agent says anything. If it has read a whole report
// from a task that hasn't ended, its words are judged by that report, and the judge finds
// the report by way of the launch.
func (r *reader) releaseReported(session string) {
	for _, t := range slices.Clone(r.Tasks) {
		if t.Reported && t.Call.Session == session {
			r.abandon(t)
		}
	}
}

// abandon stops following a task, whose launch is then its result.
func (r *reader) abandon(t *task) { r.conclude(t, t.launched(), t.Time, t.Line) }

func (r *reader) conclude(t *task, result format.Result, at time.Time, line int) {
	if at.Before(t.Time) {
		at = t.Time
	}
	r.add(kind.ToolResult, result.Body(t.Call.Call), format.Event{ID: t.EventID + ":end", Session: t.Call.Session, Time: at, Line: line, Forkable: true})
	r.Tasks = slices.DeleteFunc(r.Tasks, func(other *task) bool { return other == t })
}
