package gemini

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/projections/kind"
)

// maxOpen is how many unanswered calls are remembered.
const maxOpen = 64

// calls is what is remembered of the calls so far.
type calls struct {
	// Open has the calls whose own records have no result. The next prompt may have it.
	Open []openCall
	// Called says that the session has had a call.
	Called bool
	Copies format.Copies
	// Streamed has the calls that were imported from headless output, by their keys.
	Streamed map[string]bool
}

type openCall struct {
	format.Call
	EventID string
	Args    rawjson.Value
}

// callKey stands for a call's id in the ids of its events, in a log and in headless output.
func callKey(callID string) string { return short(callID) }

// callKeys returns the keys of the calls that came from a session's headless output, or from its log.
func callKeys(ids []string, streamed bool) map[string]bool {
	keys := map[string]bool{}
	for _, id := range ids {
		rest, isCall := strings.CutSuffix(id, ":call")
		if isCall && strings.HasPrefix(id, headlessPrefix) == streamed {
			keys[rest[strings.LastIndexByte(rest, ':')+1:]] = true
		}
	}
	return keys
}

func (r *reader) toolCalls(list rawjson.Value, id string) {
	said := r.Time
	for i, element := range list.Elements() {
		raw := element.Fields()
		// A call's only time is that of its end, and a message may be stamped just after it.
		r.Stamp(raw.Get("timestamp"))
		if r.Time.Before(said) {
			r.Time = said
		}
		callID := cmp.Or(raw.Get("id").Display(), id+"#"+strconv.Itoa(i))
		c := openCall{EventID: id + ":" + callKey(callID), Args: raw.Get("args")}
		r.Called = true
		tool := raw.Get("name").Text()
		if r.Streamed[callKey(callID)] {
			// Its result is still kept, since the log tells more of that.
			c.Call = format.Call{ID: callID, Tool: tool, Time: r.Time, Acts: outcome.Describe(tool, c.Args)}
		} else {
			c.Call = r.Call(c.EventID+":call", callID, tool, c.Args)
		}
		r.Open = slices.DeleteFunc(r.Open, func(other openCall) bool { return other.EventID == c.EventID })
		status, own := raw.Get("status").Text(), ownParts(raw.Get("result"), callID, i)
		if isFinal(status) || status == "" && (own != nil || raw.Get("resultDisplay") != nil) {
			r.result(c, status, own, raw.Get("resultDisplay"))
			continue
		}
		c.Args = bytes.Clone(c.Args)
		r.Open = append(r.Open[max(len(r.Open)-maxOpen+1, 0):], c)
	}
}

// answer reads the results that the model was sent, and reports whether they are of calls
// that it has read. As a rule those calls' own records have had them already.
func (r *reader) answer(results []rawjson.Value) bool {
	for _, part := range results {
		response := part.Get("functionResponse")
		id, tool := response.Get("id").Display(), response.Get("name").Text()
		i := slices.IndexFunc(r.Open, func(c openCall) bool { return c.ID == id || id == "" && c.Tool == tool })
		if i >= 0 {
			r.result(r.Open[i], "", []rawjson.Value{part}, nil)
			r.Open = slices.Delete(r.Open, i, i+1)
		}
	}
	return r.Called
}

func (r *reader) result(c openCall, status string, own []rawjson.Value, display rawjson.Value) {
	result, context := resultOf(c.Call, status, own, display)
	r.keepFile(c, display, &result)
	r.Result(c.EventID+":result", c.Call, result)
	r.Say(kind.System, c.EventID+":context", rawjson.Quote(context))
}

// ownParts returns the parts of a result that are one call's, which is the nth of its message.
// On resuming, Gemini CLI gives each of a message's calls the responses of them all.
func ownParts(result rawjson.Value, callID string, nth int) []rawjson.Value {
	if result.Kind() != rawjson.Array {
		if !result.Given() {
			return nil
		}
		return []rawjson.Value{result}
	}
	// A group is a response, and the attachments after it.
	var groups [][]rawjson.Value
	for _, part := range result.Elements() {
		if groups == nil || part.Get("functionResponse") != nil {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], part)
	}
	if len(groups) < 2 {
		return slices.Concat(groups...)
	}
	own := slices.DeleteFunc(slices.Clone(groups), func(group []rawjson.Value) bool {
		return group[0].Get("functionResponse").Get("id").Display() != callID
	})
	switch {
	case len(own) == 1:
		return own[0]
	case nth < len(groups) && groups[0][0].Get("functionResponse") != nil:
		return groups[nth]
	}
	return slices.Concat(groups...)
}
