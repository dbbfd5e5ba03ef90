package evidence

import (
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/files"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/sys/git"
	"github.com/ansdb/ansdb/internal/text/when"
)

// One session may work on several commits, so each gets a span of it. The span begins with the
// first edit for the commit. It ends when the session turns to something else, and so it has the
// closing message, where most claims are.

// never is after every step.
var never = trail.Position{Time: when.Max + 1}

// spanner finds the span of one family's work on one commit.
type spanner struct {
	*family
	commit git.Commit
	paths  []string
	// edits are those that wrote the commit's lines, in order, and made is the call that made it, or nil.
	edits []trail.Position
	made  *commitCall
}

func (s *spanner) first() trail.Position {
	if s.made == nil {
		return s.edits[0]
	}
	// An edit that can't be followed, such as sed's, is still work on the next commit.
	previous := trail.Start
	for _, c := range s.commits {
		if c.succeeded && c.begun.Before(s.made.begun) {
			previous = c.ended
		}
	}
	first := s.made.begun
	if len(s.edits) > 0 && s.edits[0].Before(first) {
		first = s.edits[0]
	}
	for i := range s.uses {
		at := positionOf(&s.uses[i])
		if previous.Before(at) && at.Before(first) && isChange(&s.uses[i]) && fileOf(&s.uses[i], s.paths) != "" {
			return at
		}
	}
	if len(s.edits) > 0 {
		return first
	}
	// It only made the commit, so its work is that turn.
	start := previous
	for _, prompt := range s.prompts {
		if start.Before(prompt) && prompt.Before(first) {
			start = prompt
		}
	}
	if start == trail.Start {
		return trail.Position{Time: min(s.members[0].Info.FirstTime, first.Time)}
	}
	return start
}

// settled returns the last step that is surely work on the commit.
func (s *spanner) settled() trail.Position {
	last := trail.Start
	if len(s.edits) > 0 {
		last = s.edits[len(s.edits)-1]
	}
	if s.made != nil && last.Before(s.made.ended) {
		return s.made.ended
	}
	return last
}

// closed returns the position from which the commit's content was fixed: the first commit that
// the session made since its last edit, which may have been squashed, or else the commit's own time.
func (s *spanner) closed() trail.Position {
	settled := s.settled()
	if s.made != nil {
		return settled
	}
	closed := trail.Position{Time: s.commit.Authored.Add(time.Second).UnixMicro()}
	for _, c := range s.commits {
		if c.succeeded && settled.Before(c.ended) && c.ended.Before(closed) {
			closed = c.ended
		}
	}
	return slices.MaxFunc([]trail.Position{settled, closed}, trail.Position.Compare)
}

// stop returns the first step of other work: a prompt or an edit once the commit is closed, or
// before that a prompt which leads only to edits of other files.
func (s *spanner) stop() trail.Position {
	settled, closed, stop := s.settled(), s.closed(), never
	for i, prompt := range s.prompts {
		next := never
		if i+1 < len(s.prompts) {
			next = s.prompts[i+1]
		}
		edits := s.editsBetween(prompt, next)
		isElsewhere := edits != nil && !slices.ContainsFunc(edits, func(u *files.Use) bool { return fileOf(u, s.paths) != "" })
		if settled.Before(prompt) && (closed.Before(prompt) || isElsewhere) {
			stop = prompt
			break
		}
	}
	if later := s.editsBetween(closed, stop); later != nil {
		return positionOf(later[0])
	}
	return stop
}

// editsBetween leaves out scratch files, which are outside the session's folder.
func (s *spanner) editsBetween(after, before trail.Position) (edits []*files.Use) {
	for i := range s.uses {
		u := &s.uses[i]
		if !isChange(u) || !after.Before(positionOf(u)) || !positionOf(u).Before(before) {
			continue
		}
		_, inside := files.Within(s.folder, u.Path)
		if inside || s.folder == "" || fileOf(u, s.paths) != "" {
			edits = append(edits, u)
		}
	}
	return edits
}

// last returns the family's last step before stop.
func (s *spanner) last(r *trail.Reader) (trail.Position, error) {
	last, stop := s.settled(), s.stop()
	for _, member := range s.members {
		for step, err := range r.Through(stop).Backward(member.Info) {
			if err != nil {
				return last, err
			}
			if !last.Before(step.Position) {
				break
			}
			if step.Before(stop) && (step.Code == trail.Message || step.Code == trail.Call || step.Code == trail.Result || step.Code == trail.System) {
				last = step.Position
			}
		}
	}
	return last, nil
}
