package heartbeat

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/ansdb/ansdb/internal/projection/tasks"
	"github.com/ansdb/ansdb/internal/text/org"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// Counts says how many tasks a beat found to differ.
type Counts struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Gone    int `json:"gone"`
}

// differ works out what one beat must record.
type differ struct {
	view   *ledger.View
	reader *tasks.Reader
	agent  string
	at     time.Time
	lastID uint64

	counts Counts
	// changes is by valid time in microseconds. Only a late beat has more than its own.
	changes map[int64]*tasks.Changes
	// states caches the tasks at a time, by file.
	states map[int64]map[string][]tasks.Task
}

func (d *differ) stateAt(t time.Time) (map[string][]tasks.Task, error) {
	if state, ok := d.states[t.UnixMicro()]; ok {
		return state, nil
	}
	list, err := d.reader.At(d.agent, t)
	d.states[t.UnixMicro()] = byFile(list)
	return d.states[t.UnixMicro()], err
}

func byFile(list []tasks.Task) map[string][]tasks.Task {
	files := map[string][]tasks.Task{}
	for _, t := range list {
		files[t.File] = append(files[t.File], t)
	}
	return files
}

// compare notes the changes from the ledger's tasks to those that were read, and
// returns the tasks of every file that was named. For a file that could not be
// read, they are the ledger's.
func (d *differ) compare(read []tasks.Task, scope org.Scope) (current []tasks.Task, err error) {
	known, err := d.stateAt(d.at)
	if err != nil {
		return nil, err
	}
	files := byFile(read)
	for file, list := range known {
		if _, found := files[file]; !found && scope.Names(file) {
			files[file] = nil
			if !scope.Covers(file) {
				files[file] = slices.Clone(list)
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if err := d.compareFile(file, files[file], known[file]); err != nil {
			return nil, err
		}
		current = append(current, files[file]...)
	}
	return current, nil
}

func (d *differ) compareFile(file string, read, known []tasks.Task) error {
	identify(read, known)
	before := byID(known)
	if len(read) != len(known) || slices.ContainsFunc(read, func(t tasks.Task) bool { return !same(t, before[t.ID]) }) {
		if err := d.record(file, read, known); err != nil {
			return err
		}
	}
	for i := range read {
		t := &read[i]
		if old := before[t.ID]; t.Noted.IsZero() && org.IsWaiting(t.State) {
			t.Since = d.at
			if old.State == t.State {
				t.Since = old.Since
			}
		}
	}
	return nil
}

// record notes how a file changed. If a later beat has read the file already, it
// also changes the tasks back at that beat's time, so that what it saw still stands.
func (d *differ) record(file string, read, known []tasks.Task) error {
	next, late, err := d.nextBeat(file)
	var later map[string][]tasks.Task
	if late {
		later, err = d.stateAt(next)
	}
	if err != nil {
		return err
	}
	identify(read, later[file])
	for i := range read {
		if read[i].ID == 0 {
			d.lastID++
			read[i].ID = d.lastID
		}
	}
	counts := d.note(d.at, known, read)
	d.counts = Counts{d.counts.Added + counts.Added, d.counts.Changed + counts.Changed, d.counts.Gone + counts.Gone}
	if late {
		d.note(next, read, later[file])
	}
	return nil
}

// nextBeat finds the first beat after this one that read a file.
func (d *differ) nextBeat(file string) (at time.Time, found bool, err error) {
	for seq, err := range d.reader.BeatsAfter(d.agent, d.at) {
		if err != nil {
			return at, false, err
		}
		e, err := d.view.Event(seq, ledger.Bodies)
		if err != nil {
			return at, false, err
		}
		if scope := (org.Scope{}); json.Unmarshal(e.Body, &scope) == nil && scope.Covers(file) {
			return e.ValidFrom, true, nil
		}
	}
	return at, false, nil
}

// note adds the changes that turn one list into another.
func (d *differ) note(at time.Time, from, to []tasks.Task) (n Counts) {
	c := d.changes[at.UnixMicro()]
	if c == nil {
		c = &tasks.Changes{}
		d.changes[at.UnixMicro()] = c
	}
	before, after := byID(from), byID(to)
	for _, t := range to {
		if old, known := before[t.ID]; !known {
			n.Added++
		} else if same(old, t) {
			continue
		} else {
			n.Changed++
		}
		t.Line, t.Seq, t.Since = 0, 0, time.Time{}
		c.Set = append(c.Set, t)
	}
	for _, t := range from {
		if _, kept := after[t.ID]; !kept {
			n.Gone++
			c.Gone = append(c.Gone, t.ID)
		}
	}
	return n
}

func byID(list []tasks.Task) map[uint64]tasks.Task {
	found := make(map[uint64]tasks.Task, len(list))
	for _, t := range list {
		found[t.ID] = t
	}
	return found
}

// same compares what is recorded of two tasks.
func same(a, b tasks.Task) bool {
	return a.File == b.File && a.Title == b.Title && a.Parent == b.Parent && a.OrgID == b.OrgID &&
		a.State == b.State && a.Done == b.Done && a.Priority == b.Priority && slices.Equal(a.Tags, b.Tags) &&
		a.Deadline.Equal(b.Deadline) && a.Due.Equal(b.Due) && a.WarnFrom.Equal(b.WarnFrom) &&
		a.Scheduled.Equal(b.Scheduled) && a.ShowFrom.Equal(b.ShowFrom) && a.Noted.Equal(b.Noted)
}

// tasksPerEvent keeps bodies small, and lets one batch hold any number of tasks that fits its bytes.
const tasksPerEvent = 256

func (d *differ) entries() (entries []ledger.Entry, err error) {
	for _, micros := range slices.Sorted(maps.Keys(d.changes)) {
		for left := *d.changes[micros]; len(left.Set)+len(left.Gone) > 0; {
			n := min(len(left.Set), tasksPerEvent)
			entry, err := entryOf(kind.Tasks, d.agent, time.UnixMicro(micros), tasks.Changes{Set: left.Set[:n], Gone: left.Gone})
			if err != nil {
				return nil, err
			}
			entries, left = append(entries, entry), tasks.Changes{Set: left.Set[n:]}
		}
	}
	return entries, nil
}
