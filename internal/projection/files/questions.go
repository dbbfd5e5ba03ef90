package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/judge/shell"
	"github.com/ansdb/ansdb/internal/projection/streams"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Question is what a person or a model asks about a file.
type Question struct {
	// Path may be only the end of one, and Here is the asker's own folder, or "".
	Path, Here string
	// Session is a prefix. It and Agent may be "".
	Agent, Session string
	streams.Moment
	Zone *time.Location
}

// OnDisk returns the path as seen from the asker's folder.
func (q Question) OnDisk() string { return Clean(shell.Resolve(q.Here, q.Path)) }

// open returns the trail at the question's moment, and the session that it names, or the zero one.
func (q Question) open(view *ledger.View) (*streams.Trail, streams.Stream, error) {
	t, session, err := q.Open(view)
	if err == nil && q.Agent+q.Session != "" {
		session, err = t.Choose(q.Agent, q.Session)
	}
	return t, session, err
}

// Rebuild returns a file as the record has it.
func Rebuild(view *ledger.View, q Question) (*File, error) {
	t, session, err := q.open(view)
	if err != nil {
		return nil, err
	}
	folder, err := Open(t.Reader, session.Info).Folder()
	if err != nil {
		return nil, err
	}
	finder := NewFinder(t.Reader)
	if strings.HasPrefix(q.Path, "../") || strings.HasPrefix(q.Path, "./") {
		q.Path = shell.Resolve(cmp.Or(folder, q.Here), q.Path)
	}
	path, err := finder.Find(q.Path, session.Info, shell.Resolve(folder, q.Path), q.OnDisk())
	if err != nil {
		return nil, err
	}
	file, err := finder.File(path, session.Info)
	file.Time = when.In(file.Time, q.Zone)
	return file, err
}

// Trace says which edit wrote each line of a text. The question's Path is where that is on
// disk. If the record lacks it, as when the project has moved, it takes the longest ending of
// it that the record has, with at least two names or all that was asked for.
func Trace(view *ledger.View, q Question, text string) (lines []Blamed, recorded string, err error) {
	t, session, err := q.open(view)
	if err != nil {
		return nil, "", err
	}
	finder, onDisk := NewFinder(t.Reader), q.OnDisk()
	for ending := onDisk; ; {
		recorded, err = finder.Find(ending, session.Info)
		_, shorter, _ := strings.Cut(ending, "/")
		if !errors.Is(err, streams.ErrNotFound) || !strings.Contains(shorter, "/") && shorter != Clean(q.Path) {
			break
		}
		ending = shorter
	}
	if errors.Is(err, streams.ErrNotFound) {
		recorded, err = onDisk, nil
	}
	if err != nil {
		return nil, "", err
	}
	lines, err = finder.Blame(recorded, text, recorded != onDisk)
	for i, l := range lines {
		if l.Time != nil {
			lines[i].Time = new(when.In(*l.Time, q.Zone))
		}
	}
	return lines, recorded, err
}

// Change returns a session's net change since just after an event, or with 0 all of it, and
// the session's folder. The question's Path, unless it is "", picks a file or a folder.
func Change(view *ledger.View, q Question, fromSeq uint64) (nets []Net, folder string, err error) {
	t, session, err := q.open(view)
	if err != nil {
		return nil, "", err
	}
	after := trail.Start
	if fromSeq != 0 {
		from, _, err := streams.Moment{Seq: fromSeq}.Open(view)
		if err != nil {
			return nil, "", err
		}
		after = from.Reader.End()
	}
	if t.Reader.End().Before(after) {
		return nil, "", fmt.Errorf("event %d comes after the moment that was asked for", fromSeq)
	}
	folder, folderErr := Open(t.Reader, session.Info).Folder()
	nets, err = NetChange(t, session, after)
	if err := cmp.Or(folderErr, err); err != nil || q.Path == "" {
		return nets, folder, err
	}
	nets, err = pick(nets, Clean(q.Path), folder)
	return nets, folder, err
}

// pick keeps the files at or under a path in the folder, or else the one whose path has that ending.
func pick(nets []Net, wanted, folder string) ([]Net, error) {
	full := Clean(shell.Resolve(folder, wanted))
	picked := slices.DeleteFunc(slices.Clone(nets), func(n Net) bool {
		return n.Path != full && n.NewPath != full && !strings.HasPrefix(n.Path, full+"/")
	})
	if len(picked) > 0 {
		return picked, nil
	}
	picked = slices.DeleteFunc(nets, func(n Net) bool { return !endsWith(n.Path, wanted) && !endsWith(n.NewPath, wanted) })
	var paths []string
	for _, n := range picked {
		paths = append(paths, n.Path)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%w: the session left no change in a file whose path ends with %q", streams.ErrNotFound, wanted)
	} else if len(paths) > 1 {
		return nil, ambiguous(wanted, paths)
	}
	return picked, nil
}
