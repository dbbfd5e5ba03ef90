package factindex

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/when"
	"github.com/ansdb/ansdb/ledger"
)

// Reader reads the facts in a view. Like its view, it is not safe for concurrent
// use. The lists that it returns are in order of agent, subject and predicate.
type Reader struct {
	view  *ledger.View
	index kv.Reader
	reads int
}

// Open returns a reader of the facts in view.
func Open(view *ledger.View) (*Reader, error) {
	index, err := view.Index(Indexer())
	if err != nil {
		return nil, err
	}
	return &Reader{view: view, index: index}, nil
}

// Get returns a key's value at one point. It costs one seek if the key's last
// event by then covers that valid time, and else one more for each 16-fold
// growth of the key's timeline.
func (r *Reader) Get(key Key, at At) (fact Fact, found bool, err error) {
	w, err := r.instant(at)
	if err != nil {
		return Fact{}, false, err
	}
	return r.one(key, w, false)
}

// State returns the facts at one point.
func (r *Reader) State(filter Filter, at At) ([]Fact, error) {
	w, err := r.instant(at)
	if err != nil {
		return nil, err
	}
	return r.list(filter, w)
}

// Timeline returns the facts over all valid time, as known at a point whose Valid
// it ignores. Those of one key are in order of valid time.
func (r *Reader) Timeline(filter Filter, at At) ([]Fact, error) {
	w, err := r.instant(at)
	if err != nil {
		return nil, err
	}
	w.valid = period{when.Min, noEnd}
	return r.list(filter, w)
}

// Diff returns the keys whose value is not the same at two points.
func (r *Reader) Diff(filter Filter, from, to At) (changes []Change, err error) {
	sides := map[Key]*Change{}
	for i, at := range []At{from, to} {
		state, err := r.State(filter, at)
		if err != nil {
			return nil, err
		}
		for _, fact := range state {
			change := cmp.Or(sides[fact.Key], &Change{Key: fact.Key})
			if sides[fact.Key] = change; i == 0 {
				change.Before = &fact
			} else {
				change.After = &fact
			}
		}
	}
	for _, c := range sides {
		if c.Before == nil || c.After == nil || !bytes.Equal(c.Before.Value, c.After.Value) {
			changes = append(changes, *c)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return compareKeys(a.Key, b.Key) })
	return changes, nil
}

// History returns the events of the keys, in the order in which they were recorded.
func (r *Reader) History(filter Filter) (revisions []Revision, err error) {
	head := r.head()
	for key, err := range r.keys(filter, head.seq) {
		if err != nil {
			return nil, err
		}
		for v, err := range r.versions(idOf(key.Key), point{time: when.Min}, head) {
			var fact Fact
			if err == nil {
				fact, err = r.portion(key.Key, v, v.own()).Fact()
			}
			if err != nil {
				return nil, err
			}
			revisions = append(revisions, Revision{Op: v.op, Fact: fact})
		}
	}
	slices.SortFunc(revisions, func(a, b Revision) int { return cmp.Compare(a.Fact.Seq, b.Fact.Seq) })
	return revisions, nil
}

func (r *Reader) one(key Key, w window, latest bool) (fact Fact, found bool, err error) {
	var portion *Portion
	_, err = r.portions(listing{Key: key}, w, latest, func(p *Portion) bool {
		portion = p
		return false
	})
	if portion != nil {
		fact, err = portion.Fact()
	}
	return fact, portion != nil && err == nil, err
}

func compareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Predicate, b.Predicate))
}

func (r *Reader) list(filter Filter, w window) (facts []Fact, err error) {
	for p, err := range r.scan(filter, w) {
		var fact Fact
		if err == nil {
			fact, err = p.Fact()
		}
		if err != nil {
			return nil, err
		}
		facts = append(facts, fact)
	}
	slices.SortStableFunc(facts, func(a, b Fact) int { return compareKeys(a.Key, b.Key) })
	return facts, nil
}

func (r *Reader) head() point { return point{r.view.RecordTime().UnixMicro(), r.view.Head().Seq} }

// pointOf returns the place in record time of an event, or of the head if that is earlier.
func (r *Reader) pointOf(seq uint64) (point, error) {
	if seq >= r.view.Head().Seq {
		return r.head(), nil
	} else if seq == 0 {
		return point{time: when.Min}, nil
	}
	e, err := r.view.Event(seq, ledger.Headers)
	return point{e.RecordTime.UnixMicro(), seq}, err
}

func (r *Reader) instant(at At) (w window, err error) {
	w.known = r.head()
	valid := r.view.Now().UnixMicro()
	if at.Seq != 0 {
		w.known, err = r.pointOf(at.Seq)
		valid = w.known.time
	}
	if !at.Known.IsZero() {
		valid = at.Known.UnixMicro()
		w.known.time = min(w.known.time, valid)
	}
	if !at.Valid.IsZero() {
		valid = at.Valid.UnixMicro()
	}
	w.valid = period{valid, valid + 1}
	return w, err
}
