package witness

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/skillfile"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/sessions"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/text/pattern"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/internal/text/when"
)

// windowSize is how many results before a save bear on it.
const windowSize = 12

// session is the trail that a skill is graded against.
type session struct {
	trail  *streams.Trail
	stream streams.Stream
	// calls are those that have ended, in the order of their results.
	calls       []*calls.Call
	cwd, parent string
}

// result is what the findings need of one call.
type result struct {
	call, seq         uint64
	action, signature string
	outcome           outcome.Outcome
	check             bool
	// erased says that an erasure hides whether this was a passing check.
	erased bool
}

func readSession(t *streams.Trail, stream streams.Stream) (*session, error) {
	s := &session{trail: t, stream: stream}
	for state, err := range sessions.History(t, stream) {
		if err != nil {
			return nil, err
		}
		s.cwd, s.parent = state.Cwd, state.Parent
	}
	for call, err := range calls.Of(t, stream, when.FromMicros(when.Min), when.FromMicros(when.Max)) {
		if err != nil {
			return nil, err
		} else if call.ResultSeq != 0 {
			s.calls = append(s.calls, call)
		}
	}
	slices.SortFunc(s.calls, func(a, b *calls.Call) int {
		return cmp.Or(a.Ended.Compare(b.Ended), cmp.Compare(a.ResultSeq, b.ResultSeq))
	})
	return s, nil
}

// findSession returns the session of exactly that name, or nil.
func findSession(t *streams.Trail, agent, name string) (*session, error) {
	all, err := t.Streams(name)
	if i := slices.IndexFunc(all, func(s streams.Stream) bool { return s.Agent() == agent }); i >= 0 {
		return readSession(t, all[i])
	}
	return nil, err
}

// resolve makes a call's path absolute, if the session's folder is known.
func (s *session) resolve(file string) string {
	if skillfile.IsAbs(file) || s.cwd == "" || strings.HasPrefix(file, "~") {
		return file
	}
	return path.Join(skillfile.Slashed(s.cwd), skillfile.Slashed(file))
}

var (
	bookkeeping = pattern.Lazy(`(?i)(?:^|__|[.:])(?:todo\w*|write_todos|update_plan|write_stdin|task(?:create|update|list|get)|(?:\w+_)?memory(?:_\w+)?|remember|witness)$|^mcp__(?:ansdb|memory)__`)
	missingFile = pattern.Lazy(`(?i)no such file|does not exist|cannot find (?:the )?path`)
)

// window returns the last results before the call at end.
func (s *session) window(end int, file string) (window []result, err error) {
	for _, call := range slices.Backward(s.calls[:end]) {
		if len(window) == windowSize {
			break
		}
		r, counts, err := s.read(call, file)
		if err != nil {
			return nil, err
		} else if counts {
			window = append(window, r)
		}
	}
	slices.Reverse(window)
	return window, nil
}

// read leaves out bookkeeping, and what is part of saving the skill: an earlier try
// at its file, or a look that found it wasn't there yet.
func (s *session) read(call *calls.Call, file string) (r result, counts bool, err error) {
	request, err := call.Request()
	if err != nil || bookkeeping().MatchString(call.Tool) {
		return r, false, err
	} else if calls.Erased(request) {
		// Even its failure says nothing, since it may have been one that doesn't count.
		return result{call: call.Seq, seq: call.ResultSeq, outcome: outcome.Unknown, erased: true}, true, nil
	}
	acts := outcome.Describe(call.Tool, rawjson.Value(request.Input))
	programs := slices.DeleteFunc(outcome.Programs(acts), func(name string) bool { return name == "cd" })
	if slices.Equal(programs, []string{"ansdb"}) || acts.File != outcome.NoFile && s.same(acts.Target, file) {
		return r, false, nil
	}
	ended, outcomeErr := call.Outcome()
	signature, signatureErr := call.Signature()
	runner, _, checkErr := call.Check()
	onlyLooks := !slices.ContainsFunc(programs, func(name string) bool {
		return !slices.Contains([]string{"ls", "cat", "find", "stat", "head", "tree"}, name)
	})
	probe := onlyLooks && missingFile().MatchString(signature) && strings.Contains(strings.ToLower(string(request.Input)), "skill")
	reply, replyErr := call.Reply()
	r = result{call.Seq, call.ResultSeq, cmp.Or(request.Target, call.Tool), signature, outcome.Outcome(ended), runner != "", acts.Shell && isBlank(ended, reply)}
	return r, !probe, cmp.Or(outcomeErr, signatureErr, checkErr, replyErr)
}

// isBlank reports whether a result says nothing at all, as an erased one does.
func isBlank(ended string, reply calls.Reply) bool {
	return outcome.Outcome(ended) == outcome.Unknown && reply == calls.Reply{}
}

// hidesSave reports whether an erased call may have saved the text. known is the last
// save that can be seen, or nil.
func (s *session) hidesSave(known *save, text string) (bool, error) {
	later := s.calls
	if known != nil && strings.TrimSpace(known.text) == strings.TrimSpace(text) {
		return false, nil
	} else if known != nil {
		later = later[known.at+1:]
	}
	for _, call := range later {
		if request, err := call.Request(); err != nil || calls.Erased(request) {
			return err == nil, err
		}
	}
	return false, nil
}

// same reports whether a call's path is that skill's file.
func (s *session) same(given, file string) bool {
	return file != "" && skillfile.Is(given) && skillfile.Touch{Name: skillfile.Folder(s.resolve(given)), Path: s.resolve(given)}.Is("", file)
}

// testModule is a file that a runner finds for itself.
var testModule = pattern.Lazy(`^test_.*\.py$|_test\.(?:py|rb)$|\.test\.\w+$|Test\.php$`)

// unrun returns the scripts that no successful call ran: in the session up to end,
// or by then in its parent or a subagent.
func (s *session) unrun(scripts []mention, end int) (_ []mention, err error) {
	if scripts, err = withoutRun(scripts, s.calls[:end]); err != nil || len(scripts) == 0 {
		return nil, err
	}
	all, err := s.trail.Streams()
	if err != nil {
		return nil, err
	}
	for _, other := range all {
		isKin := s.parent != "" && other.Session() == s.parent || strings.HasPrefix(other.Session(), s.stream.Session()+"/")
		if !isKin || other.Agent() != s.stream.Agent() {
			continue
		}
		kin, err := readSession(s.trail, other)
		if err != nil {
			return nil, err
		}
		late := func(c *calls.Call) bool { return end < len(s.calls) && c.Ended.After(s.calls[end].Ended) }
		if scripts, err = withoutRun(scripts, slices.DeleteFunc(kin.calls, late)); err != nil {
			return nil, err
		}
	}
	return scripts, nil
}

func withoutRun(scripts []mention, made []*calls.Call) ([]mention, error) {
	for _, call := range slices.Backward(made) {
		if len(scripts) == 0 {
			break
		}
		ended, err := call.Outcome()
		if err != nil {
			return nil, err
		} else if o := outcome.Outcome(ended); o == outcome.Failed || o == outcome.Rejected || o == outcome.Interrupted {
			continue
		}
		request, err := call.Request()
		acts := outcome.Describe(call.Tool, rawjson.Value(request.Input))
		switch {
		case err != nil:
			return nil, err
		case calls.Erased(request):
			return nil, nil // It may have run any of them.
		case !acts.Shell:
			continue
		}
		reply, err := call.Reply()
		if err != nil {
			return nil, err
		}
		checks, err := call.Checks()
		if err != nil {
			return nil, err
		}
		check, isCheck := outcome.Telling(checks, outcome.OK), len(checks) > 0
		if isCheck && isBlank(ended, reply) {
			return nil, nil
		}
		scripts = slices.DeleteFunc(scripts, func(m mention) bool {
			// A task runner echoes the script that it runs.
			return outcome.MayRunScript(acts, m.words) || isCheck && strings.Contains(reply.Output, m.words) || check.Sort == outcome.Tests && testModule().MatchString(m.words)
		})
	}
	return scripts, nil
}
