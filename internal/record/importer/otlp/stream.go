package otlp

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansdb/ansdb/internal/record/importer/format"
	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// maxHeldBytes bounds the groups that a Stream holds, besides those of the latest request.
const maxHeldBytes = 96 << 20

// Archive is the ledger, as a [Stream] needs it.
type Archive interface {
	// Has reports whether an event has that id, even an erased one.
	Has(id string) (bool, error)
	// Body returns the body that an event was recorded with, or nil.
	Body(id string) (rawjson.Value, error)
	// Records returns the received records that have a subject, or else are in a session.
	Records(subject, session string) ([]Kept, error)
}

// Kept is the event of a span or a log record, as it was recorded.
type Kept struct {
	Seq  uint64
	ID   string
	Time time.Time
	Body rawjson.Value
}

// Change is an event that now reads differently. One with no Kind is no longer made.
type Change struct {
	format.Event
	// IsRecord says that it is a record's own event, which [Archive.Records] finds by its Subject.
	IsRecord bool
	Subject  string
}

// Stream reads export requests one at a time. Its changes add up to the events that Read
// makes of a file of them all.
//
// Records that share a trace or a session are a group, which is read in order of time. A
// record that comes late takes its group's reading back to the first record that it affects.
// A Stream is only a cache: a group that it lacks is read again from the archive. The zero
// value is ready, and after an error it must be replaced.
type Stream struct {
	// groups has each group under each of its keys.
	groups map[string]*group
	clock  int
}

// Receive reads a request, and returns what it changes and how many of its records are damaged
// beyond use. A record that the archive has is passed over, so a retry changes nothing.
func (s *Stream) Receive(export rawjson.Value, now time.Time, archive Archive, damaged func(reason string)) (changed []Change, rejected int, err error) {
	sink := damageSink{damaged: damaged}
	records, rejected, err := recordsOf(export, now, sink)
	if err != nil {
		return nil, 0, err
	}
	s.clock++
	log, seen := &changeLog{byID: map[string]*difference{}, sink: sink}, map[string]bool{}
	// Records that name neither a trace nor a session are read only with their own request.
	loose := newGroup()
	var groups []*group
	for _, rec := range records {
		known, err := archive.Has(rec.id)
		if err != nil {
			return nil, 0, err
		}
		if known || seen[rec.id] {
			continue
		}
		seen[rec.id] = true
		g := loose
		if keys := keysOf(rec); keys != nil {
			g, err = s.join(keys, archive, log)
			if err != nil {
				return nil, 0, err
			}
		}
		if g.used != s.clock {
			g.used, groups = s.clock, append(groups, g)
		}
		g.add(&step{id: rec.id, start: rec.start, fresh: rec}, rec)
	}
	for _, g := range groups {
		g.catchUp(log)
	}
	s.trim()
	return log.changes(), rejected, nil
}

const (
	traceKey   = "trace:"
	sessionKey = "session:"
)

// keysOf returns what ties a record to others. The first is its event's subject.
func keysOf(rec *record) (keys []string) {
	if rec.trace != "" {
		keys = append(keys, traceKey+rec.trace)
	}
	if name := cmp.Or(namedSession(rec), rec.from.session); name != "" {
		keys = append(keys, sessionKey+name)
	}
	return keys
}

// join returns the one group of those keys. The smaller of two moves into the larger.
func (s *Stream) join(keys []string, archive Archive, log *changeLog) (joined *group, err error) {
	for _, key := range keys {
		if s.groups[key] == nil {
			if err := s.load(key, archive); err != nil {
				return nil, err
			}
		}
		g := s.groups[key]
		if joined == nil || joined == g {
			joined = g
			continue
		}
		if g.size > joined.size {
			joined, g = g, joined
		}
		for _, moved := range g.keys {
			s.groups[moved] = joined
		}
		joined.absorb(g, log)
	}
	return joined, nil
}

// load makes a key's group of what the archive has, following each record's other key.
func (s *Stream) load(key string, archive Archive) error {
	g, bySeq := newGroup(), map[uint64]*step{}
	g.keys = []string{key}
	put(&s.groups, key, g)
	for i := 0; i < len(g.keys); i++ {
		session, isSession := strings.CutPrefix(g.keys[i], sessionKey)
		if !isSession {
			session = ""
		}
		records, err := archive.Records(g.keys[i], session)
		if err != nil {
			return err
		}
		for _, kept := range records {
			if bySeq[kept.Seq] != nil {
				continue
			}
			if err := g.values.fetch(kept.Body, archive); err != nil {
				return err
			}
			st := &step{id: kept.ID, start: kept.Time, body: kept.Body}
			bySeq[kept.Seq] = st
			for _, other := range keysOf(st.record(nil)) {
				if s.groups[other] == nil {
					s.groups[other], g.keys = g, append(g.keys, other)
				}
			}
		}
	}
	for _, seq := range slices.Sorted(maps.Keys(bySeq)) {
		g.add(bySeq[seq], bySeq[seq].record(g.values))
	}
	// The archive has these events already.
	g.catchUp(&changeLog{})
	return nil
}

// trim drops the groups that were used longest ago. It looks only now and then, since it
// goes through them all.
func (s *Stream) trim() {
	const every = 16
	if s.clock%every != 0 {
		return
	}
	var groups []*group
	for key, g := range s.groups {
		if key == g.keys[0] {
			groups = append(groups, g)
		}
	}
	slices.SortFunc(groups, func(a, b *group) int { return cmp.Compare(b.used, a.used) })
	room := maxHeldBytes
	for _, g := range groups {
		if g.used == s.clock {
			continue
		}
		room -= g.size
		if room < 0 {
			for _, key := range g.keys {
				delete(s.groups, key)
			}
		}
	}
}

// changeLog has the events that one request has touched. With no map it notes nothing.
type changeLog struct {
	byID  map[string]*difference
	clock int
	sink  format.Sink
}

type difference struct {
	before, after Change
	// at orders the events as the reader made them.
	at int
}

func (l *changeLog) note(id string, before, after Change) {
	if l.byID == nil {
		return
	}
	if l.byID[id] == nil {
		l.byID[id] = &difference{before: before}
	}
	d := l.byID[id]
	l.clock++
	if before.Kind == "" || d.at == 0 {
		d.at = l.clock
	}
	d.after = after
	d.after.ID = id
}

func (l *changeLog) changes() (changed []Change) {
	for _, d := range slices.SortedFunc(maps.Values(l.byID), func(a, b *difference) int { return cmp.Compare(a.at, b.at) }) {
		a, b := d.before, d.after
		if a.Kind != b.Kind || a.Session != b.Session || !a.Time.Equal(b.Time) || !bytes.Equal(a.Body, b.Body) {
			changed = append(changed, b)
		}
	}
	return changed
}
