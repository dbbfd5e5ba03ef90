package trail

import (
	"encoding/json"
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/outcome"
	"github.com/ansdb/ansdb/internal/rawjson"
	"github.com/ansdb/ansdb/internal/when"
	"github.com/ansdb/ansdb/projections/internal/stream"
)

// maxHeldBack is how many calls may wait behind an unanswered one, to be yielded
// in order, before that one is set aside to the end.
const maxHeldBack = 4096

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

	trail     *Trail
	outcome   outcome.Outcome
	inherited bool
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

	call outcome.Call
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
	body, err := c.trail.body(c.Seq)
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
	r.call = outcome.Describe(c.Tool, rawjson.Value(r.Input))
	r.Target = r.call.Target
	return r, err
}

// Reply reads the result's event. It is empty while the call is running.
func (c *Call) Reply() (r Reply, err error) {
	if c.ResultSeq == 0 {
		return r, nil
	}
	body, err := c.trail.body(c.ResultSeq)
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

// Outcome returns ok, failed, rejected, interrupted, running or unknown. It reads
// no body if the result states its outcome.
func (c *Call) Outcome() (string, error) {
	if c.ResultSeq == 0 {
		return string(outcome.Running), nil
	}
	if c.outcome == "" {
		request, reply, err := c.exchange()
		if err != nil {
			return "", err
		}
		c.outcome, _ = outcome.Classify(outcome.Evidence{Call: request.call, ExitCode: reply.ExitCode, Output: reply.Output})
	}
	return string(c.outcome), nil
}

// Check returns the runner, such as "pytest", and its own summary line, if the
// call ran tests, a build, a type checker or a linter.
func (c *Call) Check() (runner, summary string, err error) {
	request, err := c.Request()
	if err != nil || !request.call.Shell {
		return "", "", err
	}
	reply, err := c.Reply()
	check, summary, _ := outcome.FindCheck(request.call, reply.Output)
	return check.Runner, summary, err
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

func (c *Call) exchange() (Request, Reply, error) {
	request, err := c.Request()
	if err != nil {
		return Request{}, Reply{}, err
	}
	reply, err := c.Reply()
	return request, reply, err
}

// pairing is the fold that matches each result with the oldest unanswered call of its id.
type pairing struct {
	trail *Trail
	open  map[uint64][]*Call
}

// step returns the call that a step begins, and the one that it answers. A result
// that carries its own input, and has no call, does both.
func (p *pairing) step(s *stream.Step) (begun, answered *Call) {
	waiting := p.open[s.Key]
	switch {
	case s.Code == stream.Call:
		begun = p.begin(s)
		if p.open == nil {
			p.open = map[uint64][]*Call{}
		}
		if s.Key != 0 {
			p.open[s.Key] = append(waiting, begun)
		}
		return begun, nil
	case s.Code != stream.Result:
		return nil, nil
	case len(waiting) > 1:
		answered, p.open[s.Key] = waiting[0], waiting[1:]
	case len(waiting) == 1:
		answered = waiting[0]
		delete(p.open, s.Key)
	case s.HasInput:
		begun = p.begin(s)
		answered = begun
	default:
		return nil, nil
	}
	answered.ResultSeq, answered.Ended, answered.outcome = s.Seq, when.FromMicros(s.Time), s.Outcome
	if answered.Tool == "" {
		answered.Tool = s.Name
	}
	return begun, answered
}

func (p *pairing) begin(s *stream.Step) *Call {
	return &Call{Seq: s.Seq, Time: when.FromMicros(s.Time), Tool: s.Name, trail: p.trail, inherited: s.Inherited}
}

// Calls yields the calls that a stream made from first to last, both included,
// each with its result if that came by the trail's point. They come in order,
// except that one which stays unanswered for thousands of calls comes late.
func (t *Trail) Calls(s Stream, first, last time.Time) iter.Seq2[*Call, error] {
	return func(yield func(*Call, error) bool) {
		pairs := pairing{trail: t}
		var queue, aside []*Call
		for step, err := range t.streams.Lineage(s.info) {
			if err != nil {
				yield(nil, err)
				return
			}
			if step.Time > last.UnixMicro() && len(queue)+len(aside) == 0 {
				return
			}
			if begun, _ := pairs.step(step); begun != nil && !begun.inherited && !begun.Time.Before(first) && !begun.Time.After(last) {
				queue = append(queue, begun)
			}
			for ; len(queue) > 0 && (queue[0].ResultSeq != 0 || len(queue) > maxHeldBack); queue = queue[1:] {
				if queue[0].ResultSeq == 0 {
					aside = append(aside, queue[0])
				} else if !yield(queue[0], nil) {
					return
				}
			}
		}
		for _, call := range slices.Concat(aside, queue) {
			if !yield(call, nil) {
				return
			}
		}
	}
}
