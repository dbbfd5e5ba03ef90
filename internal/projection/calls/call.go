// Package calls pairs tool calls with their results, for the folds that need both.
package calls

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Call is a tool call and its result. Its methods read the events' bodies, so
// they cost more than its fields.
type Call struct {
	// Seq is the call's event, or the result's if that stands for its own call.
	Seq  uint64
	Time time.Time
	Tool string
	// ResultSeq is 0, and Ended is zero, while the call is running.
	ResultSeq uint64
	Ended     time.Time

	reader *trail.Reader
	// key stands for its id, and version is that of its step.
	key, version uint64
	outcome      outcome.Outcome
	traits       effect.Traits
	// abandoned says that the hook saw the call, and then the end of its turn but no result.
	inherited, live, abandoned bool
	// abandonedAt is when, unless the call was restored from a snapshot.
	abandonedAt trail.Position
	request     *Request
}

// Request is what a call asked for.
type Request struct {
	CallID string
	// Target is the command, path, URL or search term, or "".
	Target string
	// Input is nil if the call has none.
	Input json.RawMessage
	// Source is the file and line that the call was imported from, or "".
	Source string

	call   outcome.Call
	erased bool
	// checks are the call's, once they have been read with its result.
	checks []outcome.Check
}

// Reply is what a call got back.
type Reply struct {
	Output string
	// ExitCode is nil if the result has none.
	ExitCode *int64
	// Source is the file and line that the result was imported from, or "".
	Source string
}

// Request reads the call's event.
func (c *Call) Request() (Request, error) {
	if c.request != nil {
		return *c.request, nil
	}
	body, err := c.reader.Body(c.Seq)
	var r Request
	for key, value := range body.Members() {
		switch string(key) {
		case "call_id":
			r.CallID = value.Display()
		case "input":
			r.Input = json.RawMessage(value)
		case "source":
			r.Source = value.Display()
		}
	}
	r.call, r.erased = outcome.Describe(c.Tool, rawjson.Value(r.Input)), body == nil
	r.Target = r.call.Target
	if err == nil {
		c.request = &r
	}
	return r, err
}

// Reply reads the result's event. It is empty while the call is running.
func (c *Call) Reply() (r Reply, err error) {
	if c.ResultSeq == 0 {
		return r, nil
	}
	body, err := c.reader.Body(c.ResultSeq)
	for key, value := range body.Members() {
		switch string(key) {
		case "output":
			r.Output = value.Display()
		case "exit_code":
			r.ExitCode = nil
			if code, ok := value.Int(); ok {
				r.ExitCode = &code
			}
		case "source":
			r.Source = value.Display()
		}
	}
	return r, err
}

// AbandonedBy reports whether, at a position, the agent had moved on with no result of the call.
func AbandonedBy(c *Call, at trail.Position) bool { return c.abandoned && !at.Before(c.abandonedAt) }

// Outcome returns ok, failed, rejected, interrupted, running or unknown. It reads
// no body if the index has judged the result with this call.
func (c *Call) Outcome() (string, error) {
	if c.ResultSeq == 0 && c.abandoned {
		return string(outcome.Unknown), nil
	} else if c.ResultSeq == 0 {
		return string(outcome.Running), nil
	}
	if c.outcome == "" {
		request, requestErr := c.Request()
		result, err := c.reader.Event(c.ResultSeq)
		if err = cmp.Or(requestErr, err); err != nil {
			return "", err
		}
		c.outcome = outcome.ReadStored(result.ID, rawjson.Value(result.Body)).Outcome(request.call)
	}
	return string(c.outcome), nil
}

// Check returns the runner, such as "pytest", and its own summary line, if the
// call ran tests, a build, a type checker or a linter.
func (c *Call) Check() (runner, summary string, err error) {
	check, err := c.judge()
	return check.Title(), check.Summary, err
}

// CheckOutcome returns how that check ended, or "". It can pass though a later
// command fails, and be unknown if the shell threw its result away.
func (c *Call) CheckOutcome() (string, error) {
	check, err := c.judge()
	return string(check.Outcome), err
}

func (c *Call) judge() (outcome.Check, error) {
	checks, err := c.Checks()
	if len(checks) == 0 {
		return outcome.Check{}, err
	}
	ended, err := c.Outcome()
	return outcome.Telling(checks, outcome.Outcome(ended)), err
}

// Checks returns each check that the call ran. It reads no body if the index knows of none.
func (c *Call) Checks() ([]outcome.Check, error) {
	if !c.traits.MayHave(effect.HasRuns) {
		return nil, nil
	}
	request, err := c.Request()
	switch {
	case err != nil || request.checks != nil:
		return request.checks, err
	case !request.call.MayRun():
		return nil, nil
	case c.ResultSeq == 0:
		ended, err := c.Outcome()
		return outcome.Checks(request.call, outcome.Outcome(ended), ""), err
	}
	result, err := c.reader.Event(c.ResultSeq)
	if err != nil {
		return nil, err
	}
	_, c.request.checks = outcome.ReadStored(result.ID, rawjson.Value(result.Body)).Judge(request.call)
	return c.request.checks, nil
}

// Signature returns what stays the same when a failed call's error recurs, or ""
// if the call didn't fail.
func (c *Call) Signature() (string, error) {
	if result, err := c.Outcome(); result != string(outcome.Failed) {
		return "", err
	}
	reply, err := c.Reply()
	return outcome.Signature(reply.Output), err
}

// These are functions, not methods, to keep them out of package trail's Call.

// Traits returns what the index knows of the call.
func Traits(c *Call) effect.Traits { return c.traits }

// Acts returns what a request acts on.
func Acts(r Request) outcome.Call { return r.call }

// Erased reports whether a request's event was erased, so that it could have been anything.
func Erased(r Request) bool { return r.erased }

// Inherited reports whether the call was made by a session that this one forked from.
func Inherited(c *Call) bool { return c.inherited }

// Begun returns the call's place in a fold's order.
func Begun(c *Call) trail.Position { return trail.Position{Time: c.Time.UnixMicro(), Seq: c.Seq} }

// Forget drops the body that a call has read, for one that is to be kept.
func Forget(c *Call) *Call {
	c.request = nil
	return c
}

// Append writes a call, which may be nil, into a snapshot.
func Append(w binenc.Writer, c *Call) binenc.Writer {
	if c == nil {
		return w.Uint(0)
	}
	w = w.Uint(c.Seq).Int(c.Time.UnixMicro()).Text(c.Tool).Uint(c.ResultSeq).Bool(c.inherited)
	if c.ResultSeq == 0 {
		return w.Uint(c.key).Uint(c.version).Bool(c.live).Bool(c.abandoned)
	}
	return trail.AppendOutcome(w.Int(c.Ended.UnixMicro()-c.Time.UnixMicro()), c.outcome)
}

// Read reads what Append wrote.
func Read(r *binenc.Reader, reader *trail.Reader) *Call {
	seq := r.Uint()
	if seq == 0 {
		return nil
	}
	c := &Call{Seq: seq, Time: when.FromMicros(r.Int()), Tool: r.Text(), ResultSeq: r.Uint(), inherited: r.Bool(), reader: reader}
	if c.ResultSeq == 0 {
		c.key, c.version, c.live, c.abandoned = r.Uint(), r.Uint(), r.Bool(), r.Bool()
	} else {
		c.Ended, c.outcome = when.FromMicros(c.Time.UnixMicro()+r.Int()), trail.ReadOutcome(r)
	}
	return c
}
