package copilot

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// calls is what is remembered of the calls that have not ended.
type calls struct {
	Pending format.Pending
	// Ranges has the lines that the latest reads asked for.
	Ranges []lineRange
	Shells []shell
}

type lineRange struct {
	CallID      string
	First, Last int64
}

// callID returns a call's id, less the suffix that VS Code gives it in some records.
func callID(data rawjson.Fields) string {
	id, _, _ := strings.Cut(data.Get("toolCallId").Display(), "__vscode-")
	return id
}

// requests adds the calls that a message asks for. When VS Code writes out a chat's earlier
// turns, it logs no other record of them.
func (r *reader) requests(id string, requests rawjson.Value) {
	for i, raw := range requests.Elements() {
		request := raw.Fields()
		r.call(id+"."+strconv.Itoa(i), callID(request), request.Get("name").Text(), request.Get("arguments"))
	}
}

func (r *reader) start(rec *record) {
	if r.lacks(rec, "toolName") {
		return
	}
	given := callID(rec.data)
	for _, open := range r.Calls.Pending.Open {
		if r.InVSCode && open.Given == given {
			return
		}
	}
	r.call(rec.id, given, rec.data.Get("toolName").Text(), rec.data.Get("arguments"))
}

func (r *reader) call(id, given, tool string, input rawjson.Value) {
	const mostRanges = 64
	input = format.Unquote(input)
	call := r.Call(id, r.unusedID(given, id), tool, input)
	r.Calls.Pending.Hold(given, call)
	if call.Acts.File != outcome.ReadsFile {
		return
	}
	first, last := input.Get("startLine"), input.Get("endLine")
	for i, bound := range input.Get("view_range").Elements() {
		if i == 0 {
			first = bound
		} else {
			last = bound
		}
	}
	if first.Given() {
		asked := lineRange{CallID: call.ID}
		asked.First, _ = format.Integer(first)
		asked.Last, _ = format.Integer(last)
		r.Calls.Ranges = format.AppendLatest(r.Calls.Ranges, asked, mostRanges)
	}
}

// unusedID returns a call_id that no unanswered call has.
func (r *reader) unusedID(given, place string) string {
	if slices.ContainsFunc(r.Calls.Shells, func(s shell) bool { return s.Call.ID == given }) {
		return given + "#" + place
	}
	return r.Calls.Pending.Name(given, place)
}

// errorStops has the stop that each error.code means.
var errorStops = map[string]outcome.Stop{
	"denied": outcome.StopDenied, "rejected": outcome.StopDenied, "aborted": outcome.StopInterrupted, "cancelled": outcome.StopInterrupted,
}

func (r *reader) complete(rec *record) {
	given := callID(rec.data)
	call, found := r.Calls.Pending.Take(given, "")
	result := evidence(rec.data, call)
	switch {
	// The user ran it, and the agent was only shown its output.
	case !found && rec.data.Get("isUserRequested").True():
		r.Say(kind.System, rec.id, result.Content)
		return
	case !found:
		call.ID = r.unusedID(given, rec.id)
	}
	i := slices.IndexFunc(r.Calls.Ranges, func(asked lineRange) bool { return asked.CallID == call.ID })
	if i >= 0 {
		if result.Flag == outcome.FlagOK {
			result.File.FirstLine, result.File.LastLine = r.Calls.Ranges[i].First, r.Calls.Ranges[i].Last
		}
		r.Calls.Ranges = slices.Delete(r.Calls.Ranges, i, i+1)
	}
	switch {
	case call.Acts.Shell:
		r.commandResult(rec, call, result)
	case slices.Contains(shellPolls, call.Tool):
		r.pollResult(rec, call, result)
	default:
		r.Result(rec.id, call, result)
	}
}

func evidence(data rawjson.Fields, call format.Call) format.Result {
	returned, problem := data.Get("result"), data.Get("error")
	result := format.Result{Content: returned.Get("content"), Stop: errorStops[problem.Get("code").Text()]}
	if !result.Content.Given() {
		result.Content = problem.Get("message")
	}
	switch {
	case data.Get("success").True():
		result.Flag = outcome.FlagOK
	case data.Get("success").Given():
		result.Flag = outcome.FlagError
	}
	for _, edit := range data.Get("fileEdits").Elements() {
		result.File.Created = result.File.Created || edit.Get("kind").Text() == "create" && edit.Get("path").Text() == call.Acts.Target
	}
	details := rawjson.Builder{}.Raw("error", problem)
	// An edit's diff has the lines that it changed. A read's only repeats the output.
	if call.Acts.File == outcome.EditsFile {
		details = details.Raw("diff", returned.Get("detailedContent"))
	}
	if details != nil {
		result.Details = details.Done()
	}
	return result
}
