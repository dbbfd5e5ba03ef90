package atif

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// trajectory turns steps into events.
type trajectory struct {
	format.Writer
	pending    format.Pending
	model      string
	isSubagent bool
	// copied stands for the steps that were copied from another trajectory. The places
	// of the others start with it, so a continuation can join the session it continues.
	copied string
}

func (t *trajectory) step(raw rawjson.Value, position string) {
	step := raw.Fields()
	if step.Get("is_copied_context").True() {
		t.copied = format.ContentDigest(t.copied, step.Get("message"))[:8] + "-"
		return
	}
	t.Stamp(step.Get("timestamp"))
	place, message := t.copied+position, step.Get("message")
	switch source := step.Get("source").Text(); {
	case source == "agent":
		t.act(step, place)
		return
	case source == "user" && t.isSubagent:
		t.Say(format.Brief, place, message)
	case source == "user":
		t.Say(kind.Observation, place, message)
	case source == "system":
		t.Say(kind.System, place, message)
		if isCompaction(step) {
			t.Add(kind.Compaction, place+".compaction", nil, nil)
		}
	default:
		t.Other(source, place, raw)
		return
	}
	if observation := step.Get("observation"); observation.Given() {
		t.Other("observation", place+".observation", observation)
	}
}

// isCompaction knows the format's own mark, and the words of Harbor's agent.
func isCompaction(step rawjson.Fields) bool {
	return step.Get("extra").Get("context_management").Get("type").Text() == "compaction" ||
		step.Get("message").Text() == "Performed context summarization and handoff to continue task."
}

func (t *trajectory) act(step rawjson.Fields, place string) {
	t.pending.NextTurn()
	t.Say(kind.Thinking, place+".thinking", step.Get("reasoning_content"))
	t.Say(kind.Message, place, step.Get("message"))
	unanswered := 0
	for i, call := range step.Get("tool_calls").Elements() {
		at, given := place+".call"+strconv.Itoa(i), call.Get("tool_call_id").Display()
		t.pending.Hold(given, t.Call(at, t.pending.Name(given, at), call.Get("function_name").Text(), call.Get("arguments")))
		unanswered++
	}
	if metrics := step.Get("metrics").Fields(); metrics.Get("prompt_tokens").Given() || metrics.Get("completion_tokens").Given() {
		t.Usage(place+".usage", format.Usage{
			Model: cmp.Or(step.Get("model_name").Text(), t.model),
			Input: t.Count(metrics.Get("prompt_tokens")), Output: t.Count(metrics.Get("completion_tokens")),
			CacheRead: t.Count(metrics.Get("cached_tokens")), CacheWrite: t.Count(metrics.Get("extra").Get("cache_creation_input_tokens")),
			Cost: metrics.Get("cost_usd"),
		})
	}
	var results []rawjson.Value
	for _, result := range step.Get("observation").Get("results").Elements() {
		results = append(results, result)
	}
	t.answer(results, unanswered, step.Get("extra"), place)
}

// answer pairs results by their ids first, and the rest in order.
func (t *trajectory) answer(results []rawjson.Value, unanswered int, stepExtra rawjson.Value, place string) {
	calls := make([]format.Call, len(results))
	var unnamed []int
	for i, result := range results {
		if given := result.Get("source_call_id").Display(); given == "" {
			unnamed = append(unnamed, i)
		} else if call, found := t.pending.Take(given, ""); found {
			calls[i], unanswered = call, unanswered-1
		}
	}
	// One screen of a terminal may answer several commands. It is taken to be the last one's.
	for ; len(unnamed) > 0 && unanswered > len(unnamed); unanswered-- {
		if call, found := t.pending.Take("", ""); found {
			t.Result(place+".unseen"+strconv.Itoa(unanswered), call, format.Result{})
		}
	}
	for i, result := range results {
		at := place + ".result" + strconv.Itoa(i)
		if slices.Contains(unnamed, i) && unanswered > 0 {
			calls[i], _ = t.pending.Take("", "")
			unanswered--
		}
		calls[i].ID = cmp.Or(calls[i].ID, t.pending.Name(result.Get("source_call_id").Display(), at))
		extra := result.Get("extra")
		r := format.Result{Content: result.Get("content"), ExitCode: format.ExitCode(extra.First("exit_code", "returncode"))}
		if extra.First("is_error", "tool_result_is_error").True() || result.Get("is_error").True() || len(results) == 1 && stepExtra.Get("tool_result_is_error").True() {
			r.Flag = outcome.FlagError
		}
		if subagents := result.Get("subagent_trajectory_ref"); subagents.Given() {
			r.Details = rawjson.Builder{}.Raw("subagents", subagents).Done()
		}
		t.Result(at, calls[i], r)
	}
}
