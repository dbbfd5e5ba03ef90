// Package files rebuilds files from what agents read, wrote and edited: the tables reads and
// edits, a file at a moment, a session's net change, and the edit behind each line.
//
// Nothing is stored but the trail's list of the calls that name each file. Package touch says
// what a call did, and package partial keeps what is known of a text.
package files

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/outcome"
	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// Use is what one call did with one file. Its paths are absolute where the session's folder is known.
type Use struct {
	touch.Touch
	Agent, Session string
	// Seq and Time are the call's. ResultSeq is 0 if it has no result.
	Seq, ResultSeq uint64
	Time           time.Time
	// Tool is the call's tool, and Title its command, or its tool and target.
	Tool, Title string
	// ended is when it took effect.
	ended trail.Position
}

func byEnd(a, b Use) int { return a.ended.Compare(b.ended) }

// Session reads the uses of one session's calls.
type Session struct {
	reader *trail.Reader
	info   trail.Info
	folder *string
}

// Open returns a session, as a reader has it.
func Open(r *trail.Reader, info trail.Info) *Session { return &Session{reader: r, info: info} }

// Folder returns the session's working folder, with forward slashes, or "".
func (s *Session) Folder() (string, error) {
	if s.folder != nil {
		return *s.folder, nil
	}
	cwd, err := s.reader.Folder(s.info)
	if cwd != "" {
		cwd = Clean(cwd)
	}
	s.folder = &cwd
	return cwd, err
}

// Clean returns a path as the tables have it: with forward slashes, and any drive in upper case.
func Clean(file string) string {
	file = shell.Resolve("", file)
	if len(file) > 2 && file[1:3] == ":/" {
		return strings.ToUpper(file[:1]) + file[1:]
	}
	return file
}

// Within returns a path as seen from a folder, or else as it is, and false.
func Within(folder, file string) (string, bool) {
	if folder == "" {
		return file, !shell.IsAbs(file) && !strings.HasPrefix(file, "../")
	}
	return strings.CutPrefix(file, strings.TrimSuffix(folder, "/")+"/")
}

// shellFolder returns the folder that a lasting shell was in before a call. Claude Code puts
// it back in the session's if it leaves that, and for each call of a subagent.
func (s *Session) shellFolder(before trail.Position) (string, error) {
	const mostMoves = 16
	home, err := s.Folder()
	if err != nil || strings.Contains(s.info.Session, "/") {
		return home, err
	}
	var moves []string
	for use, err := range s.reader.Through(before).UsesBackward(trail.ShellFolder, s.info, trail.Start) {
		if err != nil {
			return "", err
		}
		if use.Position == before {
			continue
		}
		moves = append(moves, use.Paths[0])
		if shell.IsAbs(use.Paths[0]) || len(moves) == mostMoves {
			break
		}
	}
	folder := home
	for _, move := range slices.Backward(moves) {
		// An agent that repeats "cd web" is still in web, since the second fails.
		if !strings.HasSuffix(folder, "/"+move) {
			folder = Clean(shell.Resolve(folder, move))
		}
		if _, inside := Within(home, folder); !inside {
			folder = home
		}
	}
	return folder, nil
}

// resolve returns the path that a call of a tool means.
func (s *Session) resolve(file, tool string, at trail.Position) (string, error) {
	if file == "" || shell.IsAbs(file) {
		return s.respell(Clean(file))
	}
	folder, err := s.Folder()
	if trail.HasLastingShell(tool) && err == nil {
		folder, err = s.shellFolder(at)
	}
	return Clean(shell.Resolve(folder, file)), err
}

// hasDrive reports whether a path starts with a drive, as "C:/" or in Git Bash's way, as "/c/".
func hasDrive(file string) bool {
	return len(file) > 2 && file[2] == '/' && (file[1] == ':' || file[0] == '/')
}

// respell gives a path of a session on Windows the spelling of that session's folder.
func (s *Session) respell(file string) (string, error) {
	if !hasDrive(file) {
		return file, nil
	}
	folder, err := s.Folder()
	if !hasDrive(folder) || folder[0] == '/' {
		return file, err
	}
	if file[0] == '/' {
		file = Clean(file[1:2] + ":" + file[2:])
	}
	if n := len(folder); len(file) > n && strings.EqualFold(file[:n+1], folder+"/") {
		file = folder + file[n:]
	}
	return file, err
}

// UsesOf returns what one of the session's calls did with files.
func (s *Session) UsesOf(c *calls.Call) ([]Use, error) {
	request, err := c.Request()
	if err != nil {
		return nil, err
	}
	acts, input := calls.Acts(request), rawjson.Value(request.Input)
	use := Use{Agent: s.info.Agent, Session: s.info.Session, Seq: c.Seq, ResultSeq: c.ResultSeq, Time: c.Time, Tool: acts.Tool, Title: acts.Title(), ended: calls.Begun(c)}
	if c.ResultSeq != 0 {
		use.ended = trail.Position{Time: c.Ended.UnixMicro(), Seq: c.ResultSeq}
	}
	if c.ResultSeq == 0 && use.ended == s.reader.End() {
		return nil, nil
	}
	if calls.Erased(request) {
		use.Action, use.Title = touch.Disturb, "a call that was erased"
		return []Use{use}, nil
	}
	if paths, wide := touch.Paths(acts, input); paths == nil && !wide {
		return nil, nil
	}
	result, err := s.resultOf(c)
	if err != nil {
		return nil, err
	}
	var uses []Use
	for _, use.Touch = range touch.Of(acts, input, result) {
		from, fromErr := s.resolve(use.Path, acts.Tool, calls.Begun(c))
		to, err := s.resolve(use.To, acts.Tool, calls.Begun(c))
		if err := cmp.Or(fromErr, err); err != nil {
			return nil, err
		}
		use.Path, use.To = from, to
		uses = append(uses, use)
	}
	return uses, nil
}

func (s *Session) resultOf(c *calls.Call) (result touch.Result, err error) {
	ended, err := c.Outcome()
	result.Outcome = outcome.Outcome(ended)
	if err != nil || c.ResultSeq == 0 {
		return result, err
	}
	result.Body, err = s.reader.Body(c.ResultSeq)
	if err != nil || result.Outcome != outcome.Failed {
		return result, err
	}
	checks, err := c.Checks()
	result.Checked = slices.ContainsFunc(checks, func(check outcome.Check) bool { return check.Reported })
	return result, err
}

// callAt returns the call at a position with its result. It returns nil if no step counts
// there, or if the agent is still waiting for the result.
func (s *Session) callAt(at trail.Position) (*calls.Call, error) {
	// A result that comes later than this is taken not to have come.
	const within = 4096
	var (
		pairs = calls.Pairing{Reader: s.reader}
		call  *calls.Call
		key   uint64
		seen  int
		// movedOn says that the conversation has gone on since.
		movedOn bool
	)
	for step, err := range s.reader.Own(s.info, trail.Position{Time: at.Time, Seq: at.Seq - 1}) {
		seen++
		switch {
		case err != nil || call == nil && step.Position != at:
			return nil, err
		case call == nil:
			call, _ = pairs.Step(step)
			key = step.Key
		case step.Code == trail.Result && step.Key == key:
			pairs.Step(step)
		case step.Code == trail.Message || step.Code == trail.Observation:
			movedOn = true
		}
		if call == nil || call.ResultSeq != 0 || seen == within {
			return call, nil
		}
	}
	if !movedOn {
		return nil, nil
	}
	return call, nil
}
