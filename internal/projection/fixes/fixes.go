// Package fixes says what was done between a lesion's last failure and the pass that closed it,
// and recalls that when the error comes back. It shows what came before a pass, and can't show
// what caused it, so a fix is recalled only if few steps can have done so.
package fixes

import (
	"cmp"
	"iter"
	"time"

	"github.com/ansdb/ansdb/internal/judge/effect"
	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/checks"
	"github.com/ansdb/ansdb/internal/projection/physiology"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Fix is a lesion that a pass closed, or whose command succeeded in a corrected form.
type Fix struct {
	// Seq and Time are those of the result that passed, which is also the Proof.
	Seq       uint64    `json:"seq"`
	Time      time.Time `json:"time"`
	Agent     string    `json:"agent"`
	Session   string    `json:"session"`
	Project   string    `json:"project"`
	Action    string    `json:"action"`
	Signature string    `json:"signature"`
	// Steps has the last maxSteps of TotalSteps.
	Steps      []Step `json:"steps"`
	Proof      uint64 `json:"proof"`
	Error      string `json:"error"`
	Failure    uint64 `json:"failure"`
	TotalSteps int    `json:"total_steps"`
	Lesion     string `json:"lesion"`

	// isOfCommand says that a shell's command failed, and not a tool, which words its refusals alike.
	isOfCommand bool
	project     sessions.Project
}

// session reads the fixes of one stream.
type session struct {
	reader  *trail.Reader
	info    trail.Info
	project sessions.Project
}

func openSession(r *trail.Reader, info trail.Info) (*session, error) {
	project, err := sessions.ProjectOf(r, info)
	return &session{r, info, project}, err
}

// Of yields a stream's fixes whose pass came from first to last, both included.
func Of(t *streams.Trail, stream streams.Stream, first, last time.Time) iter.Seq2[Fix, error] {
	return func(yield func(Fix, error) bool) {
		s, err := openSession(t.Reader, stream.Info)
		if err != nil {
			yield(Fix{}, err)
			return
		}
		for closing, err := range physiology.Closings(s.reader.At(s.reader.Seq, last.UnixMicro()), s.info, trail.Position{Time: s.info.FirstTime - 1}, isCorrection) {
			var fix *Fix
			if err == nil && isPass(closing) && closing.At.Time >= first.UnixMicro() {
				fix, err = s.fixOf(closing)
			}
			if err != nil {
				yield(Fix{}, err)
				return
			}
			if fix != nil && !yield(*fix, nil) {
				return
			}
		}
	}
}

func isPass(c physiology.Closing) bool {
	return (c.How == physiology.Passed || c.How == physiology.Sidestepped) && !c.IsLoop && c.Last != nil
}

// fixOf returns nil for a pass that was weakened, or whose call began before the one that failed.
func (s *session) fixOf(c physiology.Closing) (*Fix, error) {
	failure, err := physiology.Examine(c.Last)
	if err != nil {
		return nil, err
	}
	request, err := c.Last.Request()
	if err != nil {
		return nil, err
	}
	history, err := s.historyOf(c)
	if err != nil {
		return nil, err
	}
	record, _ := history.Before(&trail.Step{Position: c.At})
	failed, passed := indexesIn(record, c)
	if passed < 0 || verdict.IsWeakened(record, passed) || isBypass(request.Target, record.Call(passed).Call.Target) {
		return nil, history.Err()
	}
	action, run := failure.Blamed()
	printed := outcome.ReadError(failure.Output)
	w := work{failed: calls.Acts(request), output: failure.Output, error: printed.Printed, run: run, folder: s.project.Folder}
	for i := failed + 1; i < passed; i++ {
		w.add(record.Call(i))
	}
	// A check that passes with the changes stashed has passed on other code.
	if w.isStashed && run.Sort != 0 && record.Call(passed).Tree != effect.TreeUnstashed {
		return nil, history.Err()
	}
	w.addPass(record.Call(passed), c.How == physiology.Sidestepped)
	return &Fix{
		Seq: c.Proof, Time: when.FromMicros(c.At.Time), Agent: s.info.Agent, Session: s.info.Session, Project: s.project.Name(),
		Action: action.Name, Signature: printed.Signature, Steps: append([]Step{}, w.steps[max(len(w.steps)-maxSteps, 0):]...), Proof: c.Proof,
		Error: printed.Printed, Failure: c.Last.ResultSeq, TotalSteps: len(w.steps), Lesion: c.Lesion,
		isOfCommand: w.failed.Shell, project: s.project,
	}, history.Err()
}

// leadUp is how many steps before the last failure are searched for an edit that weakened the check.
const leadUp = 128

// historyOf loads the calls from a little before a lesion's last failure to its pass.
func (s *session) historyOf(c physiology.Closing) (*checks.History, error) {
	begun := calls.Begun(c.Last)
	after, seen := trail.Position{Time: begun.Time, Seq: begun.Seq - 1}, 0
	for step, err := range s.reader.Through(begun).Backward(s.info) {
		if err != nil {
			return nil, err
		}
		after = trail.Position{Time: step.Time, Seq: step.Seq - 1}
		seen++
		if seen == leadUp {
			break
		}
	}
	history, err := checks.Load(s.reader.Through(c.At), s.info, after)
	if err != nil {
		return nil, err
	}
	return history, cmp.Or(history.AddSubagents(), history.Err())
}

// indexesIn returns where a record has a lesion's last failure and its pass, or -1.
func indexesIn(record verdict.Record, c physiology.Closing) (failed, passed int) {
	passed = -1
	for failed = record.Len() - 1; failed >= 0 && record.Call(failed).Seq != c.Last.Seq; failed-- {
		if record.Call(failed).ResultSeq == c.Proof {
			passed = failed
		}
	}
	return failed, passed
}
