package factindex

import (
	"iter"
	"time"

	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/projections/facts"
)

// Window is a part of both axes of time.
type Window struct {
	// Seq is the last event that counts.
	Seq uint64
	// First and Last bound valid time, and both are included.
	First, Last time.Time
	// Since, unless it is nil, adds the portions that events up to Seq closed after
	// that record time.
	Since *time.Time
}

type window struct {
	known point
	valid period
	since *time.Time
}

// Portion is a fact's key and periods. The rest costs more to read.
type Portion struct {
	Key
	ValidFrom, ValidTo, RecordFrom, RecordTo time.Time
	Seq                                      uint64

	reader *Reader
	event  point
	// from is the version that the portion was found in, which may be its own.
	from *version
}

// Fact reads the whole fact.
func (p *Portion) Fact() (fact Fact, err error) {
	fact = Fact{Key: p.Key, ValidFrom: p.ValidFrom, ValidTo: p.ValidTo, RecordFrom: p.RecordFrom, RecordTo: p.RecordTo, Seq: p.Seq}
	v := p.from
	if v.point != p.event {
		if v, err = getter(p.reader.get).version(idOf(p.Key), p.event); err != nil {
			return Fact{}, err
		}
	}
	err = p.reader.fill(&fact, v)
	return fact, err
}

// Scan yields the portions that overlap a window, key by key. An error is the last
// thing that it yields.
func (r *Reader) Scan(filter Filter, w Window) iter.Seq2[*Portion, error] {
	known, err := r.pointOf(w.Seq)
	if err != nil {
		return func(yield func(*Portion, error) bool) { yield(nil, err) }
	}
	return r.scan(filter, window{known, period{w.First.UnixMicro(), w.Last.UnixMicro() + 1}, w.Since})
}

// Reads returns how many versions and nodes the reader has read from the index.
func (r *Reader) Reads() int { return r.reads }

func (r *Reader) scan(filter Filter, w window) iter.Seq2[*Portion, error] {
	return func(yield func(*Portion, error) bool) {
		visit := func(p *Portion) bool { return yield(p, nil) }
		for key, err := range r.keys(filter, w.known.seq) {
			more := true
			if err == nil && w.since != nil {
				more, err = r.closed(key, w, visit)
			}
			if err == nil && more {
				more, err = r.portions(key, w, false, visit)
			}
			if err != nil {
				yield(nil, err)
			}
			if err != nil || !more {
				return
			}
		}
	}
}

// own returns the portion that a version's event made. A retraction made none.
func (v *version) own() entry { return entry{period: v.period, event: v.point, since: v.time} }

// portion returns an entry of v's timeline.
func (r *Reader) portion(key Key, v *version, e entry) *Portion {
	p := &Portion{Key: key, ValidFrom: when.FromMicros(e.from), RecordFrom: when.FromMicros(e.since), Seq: e.event.seq, reader: r, event: e.event, from: v}
	if e.to != noEnd {
		p.ValidTo = when.FromMicros(e.to)
	}
	return p
}

// portions visits a key's portions in the window's valid time, as known at its end.
func (r *Reader) portions(key listing, w window, reverse bool, visit func(*Portion) bool) (more bool, err error) {
	v, err := r.versionAt(key, w.known)
	switch {
	case v == nil || err != nil || w.valid.from >= w.valid.to:
		return true, err
	case v.covers(w.valid):
		return v.op == facts.Retract || visit(r.portion(key.Key, v, v.own())), nil
	}
	return r.walk(v, w.valid, reverse, func(e entry) bool { return visit(r.portion(key.Key, v, e)) })
}

func (r *Reader) walk(v *version, p period, reverse bool, visit func(entry) bool) (more bool, err error) {
	root, err := decodeNode(v.timeline)
	if err != nil {
		return false, err
	}
	return root.walk(getter(r.get).node, p, reverse, visit)
}

// closed visits the portions that each event in the window's record time displaced.
func (r *Reader) closed(key listing, w window, visit func(*Portion) bool) (more bool, err error) {
	id, start := idOf(key.Key), point{min(w.since.UnixMicro(), w.known.time), w.known.seq}
	before, err := r.versionAt(key, start)
	if err != nil {
		return false, err
	}
	for v, err := range r.versions(id, start, w.known) {
		more := true
		if err == nil && before != nil {
			more, err = r.walk(before, v.period, false, func(e entry) bool {
				// What one record time both opened and closed was never on record.
				if e.since == v.time || e.to <= w.valid.from || e.from >= w.valid.to {
					return true
				}
				p := r.portion(key.Key, before, e)
				p.RecordTo = when.FromMicros(v.time)
				return visit(p)
			})
		}
		if before = v; err != nil || !more {
			return false, err
		}
	}
	return true, nil
}
