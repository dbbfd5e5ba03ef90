package files

import (
	"path"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Resolve returns the path that the session's call of a tool, at a position, means by a name.
func (s *Session) Resolve(file, tool string, at trail.Position) (string, error) {
	return s.resolve(file, tool, at)
}

// ChangedElsewhere returns the last change to a file that was begun after a position by any
// stream but one, or nil. ownEdit is the seq of that stream's own last change, or 0.
func (f *Finder) ChangedElsewhere(file string, stream trail.Info, after trail.Position, ownEdit uint64) (*Use, error) {
	// This bounds the cost of a name that many projects have.
	const mostRead = 128
	// Two sessions whose folders are unknown may mean different files by one name.
	if !shell.IsAbs(file) {
		return nil, nil
	}
	read := 0
	for use, err := range f.reader.Changes(path.Base(file), after) {
		read++
		isOwn := use.Stream == stream.FirstSeq
		// A change that the stream has inherited is its own, and so are those before it.
		if err != nil || read > mostRead || !isOwn && use.Seq == ownEdit {
			return nil, err
		}
		if isOwn || !slices.ContainsFunc(use.Paths, func(named string) bool { return !shell.IsAbs(named) || Clean(named) == file }) {
			continue
		}
		if change, err := f.changeBy(use, file, stream); change != nil || err != nil {
			return change, err
		}
	}
	return nil, nil
}

// IsRecordedTwice reports whether two streams are one session under two agents' names, as when
// its log and its telemetry are both imported. A short name may be shared by chance.
func IsRecordedTwice(a, b trail.Info) bool {
	const shortestID = 16
	return a.Session == b.Session && len(a.Session) >= shortestID
}

// changeBy returns the change that a call is known to have made to a file, or nil.
func (f *Finder) changeBy(use trail.Use, file string, asker trail.Info) (*Use, error) {
	session, err := f.sessionOf(use)
	if session == nil || IsRecordedTwice(session.info, asker) {
		return nil, err
	}
	// Resolving a path costs less than reading the call.
	isNamed := false
	for _, named := range use.Paths {
		meant, err := session.resolveNamed(Clean(named), use.Position)
		if err != nil {
			return nil, err
		}
		isNamed = isNamed || meant == file
	}
	if !isNamed {
		return nil, nil
	}
	uses, err := mention{session, use.Position}.uses(file)
	i := slices.IndexFunc(uses, func(u Use) bool { return u.Action != touch.Read && u.Action != touch.Disturb })
	if i < 0 {
		return nil, err
	}
	return &uses[i], err
}
