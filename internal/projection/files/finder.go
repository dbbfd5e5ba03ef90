package files

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// Finder finds the calls of all sessions that name a file. Like its reader, it is not safe for concurrent use.
type Finder struct {
	reader *trail.Reader
	// sessions has each by the FirstSeq of its stream.
	sessions map[uint64]*Session
}

// NewFinder returns a finder at the reader's point.
func NewFinder(r *trail.Reader) *Finder { return &Finder{reader: r, sessions: map[uint64]*Session{}} }

// mention is a call that names a file, and has not been read.
type mention struct {
	session *Session
	trail.Position
}

func newestFirst(a, b mention) int { return b.Compare(a.Position) }

// sessionOf returns nil if a revision has since moved the call to another stream.
func (f *Finder) sessionOf(use trail.Use) (*Session, error) {
	if s := f.sessions[use.Stream]; s != nil {
		return s, nil
	}
	e, err := f.reader.Headers(use.Seq)
	if err != nil {
		return nil, err
	}
	info, err := f.reader.Find(e.Agent, e.Session)
	if err != nil || info.FirstSeq != use.Stream {
		return nil, err
	}
	f.sessions[use.Stream] = Open(f.reader, info)
	return f.sessions[use.Stream], nil
}

// endsWith reports whether a path ends with some whole names.
func endsWith(file, ending string) bool {
	return file == ending || !shell.IsAbs(ending) && strings.HasSuffix(file, "/"+ending)
}

// mayEndWith reports whether a path as a call names it may have an ending, once it is resolved.
func mayEndWith(named, ending string) bool {
	if shell.IsAbs(named) {
		return endsWith(named, ending) || hasDrive(named) && hasDrive(ending) && strings.EqualFold(named[2:], ending[2:])
	}
	inner := strings.TrimLeft(named, "./")
	return endsWith(named, ending) || strings.HasSuffix(ending, inner) || strings.HasSuffix(inner, ending)
}

// mentions returns the calls that name a file whose path has an ending, by that path.
func (f *Finder) mentions(ending string) (map[string][]mention, error) {
	byPath := map[string][]mention{}
	for use, err := range f.reader.Uses(path.Base(ending)) {
		if err != nil {
			return nil, err
		}
		for _, named := range use.Paths {
			named = Clean(named)
			if !mayEndWith(named, ending) {
				continue
			}
			session, err := f.sessionOf(use)
			if err != nil {
				return nil, err
			} else if session == nil {
				continue
			}
			file, err := session.resolveNamed(named, use.Position)
			if err != nil {
				return nil, err
			}
			if endsWith(file, ending) {
				byPath[file] = append(byPath[file], mention{session, use.Position})
			}
		}
	}
	return byPath, nil
}

// resolveNamed is resolve for a call whose tool is yet to be looked up.
func (s *Session) resolveNamed(file string, at trail.Position) (string, error) {
	if shell.IsAbs(file) {
		return s.respell(file)
	}
	for step, err := range s.reader.Own(s.info, trail.Position{Time: at.Time, Seq: at.Seq - 1}) {
		if err != nil {
			return "", err
		}
		return s.resolve(file, step.Name, at)
	}
	return file, nil
}

// uses returns what the call did with a file, or may have done.
func (m mention) uses(file string) ([]Use, error) {
	call, err := m.session.callAt(m.Position)
	if call == nil {
		return nil, err
	}
	uses, err := m.session.UsesOf(call)
	return slices.DeleteFunc(uses, func(u Use) bool { return !u.Covers(file) && u.To != file }), err
}

// maxListed is how many paths an error lists.
const maxListed = 12

// Find returns the one path that has an ending. If several have, it takes the one that a
// session has touched, and then the first of likely, which may be the ending as seen from some folders.
func (f *Finder) Find(ending string, session trail.Info, likely ...string) (string, error) {
	byPath, err := f.mentions(Clean(ending))
	if err != nil {
		return "", err
	}
	var all, own []string
	for _, file := range slices.Sorted(maps.Keys(byPath)) {
		isUsed := false
		// A call may have failed to find the file that it named.
		for _, m := range slices.Backward(byPath[file]) {
			isOwn := m.session.info.FirstSeq == session.FirstSeq
			if isUsed && !isOwn {
				continue
			}
			uses, err := m.uses(file)
			if err != nil {
				return "", err
			}
			if len(uses) > 0 && !isUsed {
				all, isUsed = append(all, file), true
			}
			if len(uses) > 0 && isOwn {
				own = append(own, file)
				break
			}
		}
	}
	if own != nil {
		all = own
	}
	for _, file := range append([]string{ending}, likely...) {
		if slices.Contains(all, Clean(file)) {
			return Clean(file), nil
		}
	}
	switch {
	case len(all) == 0:
		return "", fmt.Errorf("%w: no call had read or changed a file whose path ends with %q", streams.ErrNotFound, ending)
	case len(all) == 1:
		return all[0], nil
	}
	return "", ambiguous(ending, all)
}

func ambiguous(ending string, paths []string) error {
	if more := len(paths) - maxListed; more > 0 {
		paths = append(paths[:maxListed], fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("the path %q is ambiguous: it could be\n  %s", ending, strings.Join(paths, "\n  "))
}

// history returns a file's uses in order. It reads them backward, until enough says that the
// earlier ones don't matter. It follows the file to the path that it was moved from.
func (f *Finder) history(file string, enough func(Use) bool) ([]Use, error) {
	byPath, err := f.mentions(file)
	if err != nil {
		return nil, err
	}
	var (
		// backward has each call's uses, the latest call first.
		backward [][]Use
		oldest   = trail.Start
		active   = map[*Session]bool{}
	)
	slices.SortFunc(byPath[file], newestFirst)
	for _, m := range slices.Compact(byPath[file]) {
		own, err := m.uses(file)
		if err != nil {
			return nil, err
		}
		backward, oldest, active[m.session] = append(backward, own), m.Position, true
		i := slices.IndexFunc(own, func(u Use) bool { return u.To == file && u.Path != file })
		if i >= 0 {
			earlier, err := NewFinder(f.reader.Through(trail.Position{Time: m.Time, Seq: m.Seq - 1})).history(own[i].Path, enough)
			if err != nil {
				return nil, err
			}
			backward = append(backward, earlier)
		}
		if i >= 0 || slices.ContainsFunc(own, enough) {
			break
		}
	}
	disturbances, err := f.disturbances(file, active, oldest)
	slices.Reverse(backward)
	uses := append(slices.Concat(backward...), disturbances...)
	slices.SortStableFunc(uses, byEnd)
	return uses, err
}

// disturbances returns the latest call of each session, after a position, that may have
// changed a file without naming it.
func (f *Finder) disturbances(file string, sessions map[*Session]bool, after trail.Position) (found []Use, err error) {
	const mostRead = 256
	for _, s := range slices.SortedFunc(maps.Keys(sessions), func(a, b *Session) int { return cmp.Compare(a.info.FirstSeq, b.info.FirstSeq) }) {
		read := 0
		for use, err := range f.reader.UsesBackward(trail.AnyFile, s.info, after) {
			if err != nil {
				return nil, err
			}
			uses, err := mention{s, use.Position}.uses(file)
			if err != nil {
				return nil, err
			}
			i := slices.IndexFunc(uses, func(u Use) bool { return u.Action == touch.Disturb })
			if i >= 0 {
				found = append(found, uses[i])
			}
			read++
			if i >= 0 || read == mostRead {
				break
			}
		}
	}
	return found, nil
}
