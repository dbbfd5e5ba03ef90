package files

import (
	"iter"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/judge/touch"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/text/when"
)

// Version is a file from the end of one call on.
type Version struct {
	*File
	From time.Time
}

// Versions yields each file after each call of a session, or of its subagents, that read it or
// may have changed it. It uses no other session's calls, and reads each of its own once.
func Versions(t *streams.Trail, session streams.Stream) iter.Seq2[Version, error] {
	return func(yield func(Version, error) bool) {
		uses, err := usesWithSubagents(t, session)
		if err != nil {
			yield(Version{}, err)
			return
		}
		files, lastUse := tree{}, map[string]uint64{}
		for _, whole := range uses {
			for _, u := range files.spread(whole) {
				affected := files.affectedBy(u)
				files.applySeen(u, u.Session == session.Session())
				for _, path := range affected {
					if u.Action != touch.Disturb {
						lastUse[path] = u.Seq
					}
					file := &File{Path: path, Seq: lastUse[path]}
					file.describe(files[path])
					if !yield(Version{file, when.FromMicros(u.ended.Time)}, nil) {
						return
					}
				}
			}
		}
	}
}

// affectedBy returns the paths of which a use is about to tell something new.
func (t tree) affectedBy(u Use) []string {
	switch u.Action {
	case touch.Rename:
		return []string{u.Path, u.To}
	case touch.Disturb:
		var files []string
		for file, s := range t {
			if s.doubt == nil && u.Covers(file) {
				files = append(files, file)
			}
		}
		slices.Sort(files)
		return files
	default:
		return []string{u.Path}
	}
}
