package recall

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/calls"
	"github.com/ansdb/ansdb/internal/projection/knew"
	"github.com/ansdb/ansdb/internal/projection/trail"
)

// fileList keeps an answer's list of files in order, the most recently used first.
type fileList struct {
	paths []string
	// order has the citation of each of paths.
	order []knew.Citation
	last  map[string]knew.Citation
	// changed has the files whose last call is not yet in the list.
	changed Files
}

func newFileList(files Files) fileList {
	changed := Files{}
	maps.Copy(changed, files)
	return fileList{paths: []string{}, last: map[string]knew.Citation{}, changed: changed}
}

// newerThan counts the files that were last used after an event.
func (l *fileList) newerThan(c knew.Citation) int {
	n, _ := slices.BinarySearchFunc(l.order, c, func(a, b knew.Citation) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Seq, a.Seq))
	})
	return n
}

// update moves the files that have changed to their new places.
func (l *fileList) update(s *knew.Span) error {
	if len(l.changed) == 0 {
		return nil
	}
	// With the newest first, filling an empty list only ever appends.
	newest := slices.SortedFunc(maps.Values(l.changed), func(a, b *calls.Call) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Seq, a.Seq))
	})
	for _, call := range slices.CompactFunc(newest, func(a, b *calls.Call) bool { return a.Seq == b.Seq }) {
		request, requestErr := call.Request()
		citation, _, err := s.Cite(call.Seq)
		if err := cmp.Or(requestErr, err); err != nil {
			return err
		}
		// A patch may change several files, of which a later call has changed some again.
		for _, path := range slices.Backward(calls.Acts(request).Files()) {
			if last := l.changed[trail.Hash(path)]; last != nil && last.Seq == call.Seq {
				l.move(path, citation)
			}
		}
		calls.Forget(call)
	}
	l.changed = Files{}
	return nil
}

func (l *fileList) move(path string, to knew.Citation) {
	if old, listed := l.last[path]; listed {
		// One call can have touched several files.
		i := l.newerThan(old)
		i += slices.Index(l.paths[i:], path)
		l.paths, l.order = slices.Delete(l.paths, i, i+1), slices.Delete(l.order, i, i+1)
	}
	i := l.newerThan(to)
	l.paths, l.order = slices.Insert(l.paths, i, path), slices.Insert(l.order, i, to)
	l.last[path] = to
}
