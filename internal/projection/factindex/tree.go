package factindex

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/ansdb/ansdb/internal/text/binenc"
)

// A key's timeline is a B-tree of the portions of valid time in which it has a
// value. Each event copies the nodes that it changes, so every earlier timeline
// stays readable, and a lookup in any of them takes one node for each level.
// Nodes are never merged, which still keeps the height logarithmic in the history.
const fanOut = 16

// noEnd is the end of an open period.
const noEnd = math.MaxInt64

// period is [from, to), in microseconds.
type period struct{ from, to int64 }

func (p period) covers(other period) bool { return p.from <= other.from && other.to <= p.to }

// entry is a portion in a leaf, and otherwise a child with the extent of its portions.
type entry struct {
	period
	// event set a portion's value, and since is when the portion got this period.
	event point
	since int64
	child uint64
}

type node struct {
	inner   bool
	entries []entry
}

// loader reads a node.
type loader func(id uint64) (node, error)

// overlapping returns the bounds of the entries that overlap p.
func (n node) overlapping(p period) (first, end int) {
	return sort.Search(len(n.entries), func(i int) bool { return n.entries[i].to > p.from }),
		sort.Search(len(n.entries), func(i int) bool { return n.entries[i].from >= p.to })
}

// walk visits the portions that overlap p, until visit returns false.
func (n node) walk(load loader, p period, reverse bool, visit func(entry) bool) (more bool, err error) {
	first, end := n.overlapping(p)
	entries := slices.All(n.entries[first:max(first, end)])
	if reverse {
		entries = slices.Backward(n.entries[first:max(first, end)])
	}
	for _, e := range entries {
		var child node
		if !n.inner {
			more = visit(e)
		} else if child, err = load(e.child); err == nil {
			more, err = child.walk(load, p, reverse, visit)
		}
		if !more || err != nil {
			return false, err
		}
	}
	return true, nil
}

// edit is one event's change to a timeline.
type edit struct {
	period
	at point
	// adds is set until the event's own portion has its place. A retraction has none.
	adds  bool
	load  loader
	store func(node) (id uint64)
}

// apply returns the new root.
func (e *edit) apply(root node) (node, error) {
	root, err := e.splice(root)
	if len(root.entries) > fanOut {
		root = node{inner: true, entries: e.split(root)}
	}
	for err == nil && root.inner && len(root.entries) == 1 {
		root, err = e.load(root.entries[0].child)
	}
	root.inner = root.inner && len(root.entries) > 0
	return root, err
}

// splice returns a copy of n with the edit made, which may be empty or too full.
func (e *edit) splice(n node) (node, error) {
	first, end := n.overlapping(e.period)
	var middle []entry
	if !n.inner {
		middle = e.portions(n.entries[first:end])
	} else {
		if first == end {
			// The period lies between children, so the one before takes it.
			first = max(first-1, 0)
			end = first + 1
		}
		// The children between the two outermost lie wholly within the period.
		for _, i := range slices.Compact([]int{first, end - 1}) {
			child, err := e.load(n.entries[i].child)
			if err == nil {
				child, err = e.splice(child)
			}
			if err != nil {
				return node{}, err
			}
			middle = append(middle, e.split(child)...)
		}
	}
	return node{n.inner, slices.Concat(n.entries[:first], middle, n.entries[end:])}, nil
}

// portions returns what stands in the place of those that the edit overlaps.
func (e *edit) portions(overlapped []entry) (kept []entry) {
	if len(overlapped) > 0 && overlapped[0].from < e.from {
		kept = append(kept, entry{period: period{overlapped[0].from, e.from}, event: overlapped[0].event, since: e.at.time})
	}
	if e.adds {
		kept, e.adds = append(kept, entry{period: e.period, event: e.at, since: e.at.time}), false
	}
	if last := len(overlapped) - 1; last >= 0 && overlapped[last].to > e.to {
		kept = append(kept, entry{period: period{e.to, overlapped[last].to}, event: overlapped[last].event, since: e.at.time})
	}
	return kept
}

// split stores n as no node, one or two, and returns their entries for its parent.
func (e *edit) split(n node) (entries []entry) {
	size := len(n.entries)
	if size > fanOut {
		size = (size + 1) / 2
	}
	for part := range slices.Chunk(n.entries, cmp.Or(size, 1)) {
		entries = append(entries, entry{period: period{part[0].from, part[len(part)-1].to}, child: e.store(node{n.inner, part})})
	}
	return entries
}

// appendPeriod writes p after a time at or near its start.
func appendPeriod(w binenc.Writer, p period, after int64) binenc.Writer {
	if w = w.Int(p.from - after); p.to == noEnd {
		return w.Uint(0)
	}
	return w.Uint(uint64(p.to - p.from))
}

func readPeriod(r *binenc.Reader, after int64) period {
	p := period{from: after + r.Int(), to: noEnd}
	if length := r.Uint(); length != 0 {
		p.to = p.from + int64(length)
	}
	return p
}

// appendNode writes each number as its distance from one that it usually equals.
func appendNode(w binenc.Writer, n node) binenc.Writer {
	w = w.Bool(n.inner).Len(len(n.entries))
	var last entry
	for _, e := range n.entries {
		if w = appendPeriod(w, e.period, last.to); n.inner {
			w = w.Int(int64(e.child - last.child))
		} else {
			w = w.Int(int64(e.event.seq - last.event.seq)).Int(e.event.time - last.since).Int(e.since - e.event.time)
		}
		last = e
	}
	return w
}

func readNode(r *binenc.Reader) node {
	n := node{inner: r.Bool()}
	n.entries = make([]entry, r.Len())
	var last entry
	for i := range n.entries {
		e := entry{period: readPeriod(r, last.to)}
		if n.inner {
			e.child = last.child + uint64(r.Int())
		} else {
			e.event = point{seq: last.event.seq + uint64(r.Int()), time: last.since + r.Int()}
			e.since = e.event.time + r.Int()
		}
		n.entries[i], last = e, e
	}
	return n
}
