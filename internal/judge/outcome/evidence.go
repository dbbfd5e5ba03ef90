package outcome

import (
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Flag is a source's own verdict on a result.
type Flag uint8

// The flags.
const (
	NoFlag Flag = iota
	FlagOK
	FlagError
	// FlagReturned says only that the tool returned normally. The output's own
	// fields can overrule that, but its prose can't.
	FlagReturned
)

// Stop is what a source says cut a call short. Each is also a key of a result's body.
type Stop string

// The stops. A call that ran to its end has none.
const (
	StopDenied      Stop = "denied"
	StopInterrupted Stop = "interrupted"
	// StopBackground says that the call returned while its work goes on.
	StopBackground Stop = "background"
)

// Evidence is all that a source says about one result.
type Evidence struct {
	Call     Call
	Flag     Flag
	Stop     Stop
	ExitCode *int64
	Output   string
}

// opinionKey marks an outcome as ansdb's opinion when the event was written. That is
// there for programs that read bodies, and no projection believes it.
const opinionKey = "outcome_by"

// Append adds to a tool.result's body the evidence, less the call and the output, and
// the present opinion of it.
func (e Evidence) Append(body rawjson.Builder) rawjson.Builder {
	ended, exitCode := Classify(e)
	body = body.Text("outcome", string(ended)).Text(opinionKey, "ansdb")
	if exitCode != nil {
		body = body.Int("exit_code", *exitCode)
	}
	switch e.Flag {
	case FlagOK:
		body = body.Raw("is_error", rawjson.Value("false"))
	case FlagError:
		body = body.Raw("is_error", rawjson.Value("true"))
	case FlagReturned:
		body = body.Raw("returned", rawjson.Value("true"))
	case NoFlag:
	}
	if e.Stop != "" {
		body = body.Raw(string(e.Stop), rawjson.Value("true"))
	}
	return body
}

// IsJudgementKey reports whether Append writes that key.
func IsJudgementKey(key string) bool {
	return slices.Contains([]string{"outcome", opinionKey, "exit_code", "is_error", "returned", string(StopDenied), string(StopInterrupted), string(StopBackground)}, key)
}

// Stored is a tool.result event, read for judging.
type Stored struct {
	// Given is an outcome that stands without judging, or "": one that the caller of an
	// append gave, or one from the first release whose evidence is lost.
	Given Outcome
	// Written is the outcome in the body, whoever's it is.
	Written Outcome

	evidence Evidence
	output   rawjson.Value
}

// ReadStored reads the evidence in a tool.result that has that id. Any body will do.
func ReadStored(id string, body rawjson.Value) Stored {
	var (
		s                     Stored
		isOpinion             bool
		source, details, tool rawjson.Value
	)
	for key, value := range body.Members() {
		switch string(key) {
		case "outcome":
			s.Written = outcomeNamed(value)
		case opinionKey:
			isOpinion = value.Text() == "ansdb"
		case "is_error":
			if value.Kind() == rawjson.Bool {
				s.evidence.Flag = flagOf(value.True())
			}
		case "returned":
			if value.True() && s.evidence.Flag == NoFlag {
				s.evidence.Flag = FlagReturned
			}
		case string(StopDenied), string(StopInterrupted), string(StopBackground):
			if value.True() {
				s.evidence.Stop = Stop(key)
			}
		case "exit_code":
			s.evidence.ExitCode = nil
			if code, ok := value.Int(); ok {
				s.evidence.ExitCode = &code
			}
		case "output":
			s.output = value
		case "details":
			details = value
		case "source":
			source = value
		case "tool":
			tool = value
		}
	}
	if isOpinion || s.Written == "" {
		return s
	}
	writer, _, _ := strings.Cut(id, ":")
	if source.Given() && slices.Contains(firstWriters, writer) {
		s.inferFirstRelease(writer, tool.Text(), details)
	} else {
		s.Given = s.Written
	}
	return s
}

func outcomeNamed(name rawjson.Value) Outcome {
	switch {
	case !name.Given():
		return ""
	case slices.Contains(Names(), name.Text()):
		return Outcome(name.Text())
	}
	return Unknown
}

// Outcome judges the result as the answer to call.
func (s Stored) Outcome(call Call) Outcome {
	if s.Given != "" {
		return s.Given
	}
	return s.judging(call).outcome()
}

// Judge is Outcome, with the call's checks.
func (s Stored) Judge(call Call) (Outcome, []Check) {
	j, ended := s.judging(call), s.Given
	if ended == "" {
		ended = j.outcome()
	}
	return ended, j.judged(ended)
}

// Output returns what came back.
func (s Stored) Output() string { return s.output.Display() }

func (s Stored) judging(call Call) *judging {
	e := s.evidence
	e.Call = call
	if e.NeedsOutput(s.output) {
		e.Output = s.Output()
	}
	return newJudging(e)
}

// NeedsOutput reports whether the output, as JSON, can bear on the outcome. Most is that of
// a read which succeeded, and needn't be decoded.
func (e Evidence) NeedsOutput(output rawjson.Value) bool {
	const opening = 16
	mayBeObject := slices.Contains(output[:min(len(output), opening)], '{')
	if e.Stop != "" || e.Flag == NoFlag || e.Flag == FlagError || e.Flag == FlagReturned && mayBeObject {
		return true
	}
	// A shell's own words, such as that a command went to the background, are short.
	const longestNotice = 1024
	return e.Call.Shell && len(output) < longestNotice || e.Call.MayRun()
}

// SameEvidence reports whether two results have the same flag, stop and exit code.
func SameEvidence(a, b Stored) bool {
	x, y := a.evidence, b.evidence
	sameCode := x.ExitCode == nil && y.ExitCode == nil || y.ExitCode != nil && x.exitIs(*y.ExitCode)
	return a.Given == b.Given && x.Flag == y.Flag && x.Stop == y.Stop && sameCode
}

// StopIn returns the stop that the fields of a Claude Code tool's response show, or "".
func StopIn(response rawjson.Value) (stop Stop) {
	for key, value := range response.Members() {
		switch {
		case string(key) == "interrupted" && value.True():
			return StopInterrupted
		case string(key) == "backgroundTaskId" && value.Given(), string(key) == "status" && value.Text() == "async_launched":
			stop = StopBackground
		}
	}
	return stop
}
