package files

import (
	"path"
	"slices"

	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// StreamsNaming returns the FirstSeq of each stream with a call that names a file of the same
// last name as a path. It reads only the index, so Session.Used must confirm each.
func StreamsNaming(r *trail.Reader, ending string) (map[uint64]bool, error) {
	naming := map[uint64]bool{}
	for use, err := range r.Uses(path.Base(Clean(ending))) {
		if err != nil {
			return nil, err
		}
		naming[use.Stream] = true
	}
	return naming, nil
}

// Used reports whether the session read or changed a file whose path has an ending.
func (s *Session) Used(ending string) (bool, error) {
	ending = Clean(ending)
	isOfFile := func(u Use) bool {
		return u.Action != touch.Disturb && (endsWith(u.Path, ending) || endsWith(u.To, ending))
	}
	for named, err := range s.reader.UsesBackward(path.Base(ending), s.info, trail.Start) {
		if err != nil {
			return false, err
		}
		call, err := s.callAt(named.Position)
		if err != nil {
			return false, err
		}
		if call == nil {
			continue
		}
		uses, err := s.UsesOf(call)
		if err != nil || slices.ContainsFunc(uses, isOfFile) {
			return err == nil, err
		}
	}
	return false, nil
}
