package exec

import (
	"math"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
)

// maxDeferred is the largest LIMIT for which a sort keeps rows rather than their
// values, so that only the winners' bodies are read.
const maxDeferred = 1024

// Each runs the query, and gives each row to emit until that returns false. The
// caller then checks the Run's Err.
func (p *Plan) Each(emit func(row []value.Value) bool) {
	skip, take := p.count(p.offset, 0), p.count(p.limit, math.MaxInt64)
	if take == 0 || !p.run.alive() {
		return
	}
	// deliver takes the row as a function, since OFFSET skips it unread.
	deliver := func(row func() []value.Value) bool {
		if skip > 0 {
			skip--
			return true
		}
		values := row()
		take--
		return p.run.err == nil && emit(values) && take > 0
	}
	fresh := distinct{budget: budget{run: p.run}}
	defer fresh.release()
	if p.order == nil {
		p.rows(func() bool {
			if !p.distinct {
				return deliver(p.project)
			}
			row := p.project()
			return !fresh.add(row) || deliver(func() []value.Value { return row })
		})
		return
	}
	s := sorter{plan: p, memory: budget{run: p.run}, keep: min(take, math.MaxInt64/4) + min(skip, math.MaxInt64/4)}
	defer s.memory.release()
	p.rows(func() bool {
		if !p.distinct {
			return s.add(nil)
		}
		row := p.project()
		return !fresh.add(row) || s.add(row)
	})
	s.sort()
	for _, entry := range s.entries {
		if !p.run.alive() || !deliver(func() []value.Value { return s.values(entry) }) {
			return
		}
	}
}

// count evaluates LIMIT or OFFSET. As in SQLite, a negative one is none.
func (p *Plan) count(e *expr, none int64) int64 {
	if e == nil || p.run.err != nil {
		return none
	}
	v := p.run.converter(value.Float)(e.eval())
	if !v.Kind().Numeric() || value.Compare(v, value.OfInt(v.Int())) != 0 {
		p.run.mistake(e.offset, "LIMIT and OFFSET take a whole number")
	} else if v.Int() >= 0 {
		return v.Int()
	}
	return none
}

// rows visits each row, or each group that HAVING lets through.
func (p *Plan) rows(visit func() bool) {
	if p.grouping == nil {
		p.scan(visit)
		return
	}
	p.grouping.each(p.run, p.scan, func() bool { return p.having != nil && !p.having.eval().True() || visit() })
}

func (p *Plan) project() []value.Value {
	row := make([]value.Value, len(p.outputs))
	var size tally
	for i, e := range p.outputs {
		if row[i] = e.output()(); !p.run.fits(size.add(row[i])) {
			break
		}
	}
	return row
}

type distinct struct {
	budget
	seen map[string]bool
	key  []byte
}

// add reports whether the row is new.
func (d *distinct) add(row []value.Value) bool {
	d.key = d.key[:0]
	for _, v := range row {
		d.key = v.Plain().AppendKey(d.key)
	}
	if d.seen[string(d.key)] {
		return false
	} else if d.seen == nil {
		d.seen = map[string]bool{}
	}
	d.seen[string(d.key)] = true
	d.charge(entryOverhead + int64(len(d.key)))
	return true
}

// sorter keeps the first rows in the query's order. Ties stay in order of arrival.
type sorter struct {
	plan    *Plan
	memory  budget
	keep    int64
	entries []sorted
	arrived int64
	// cutoff is the last of the best rows so far, once there are enough.
	cutoff []value.Value
	keys   []value.Value
}

type sorted struct {
	keys, values []value.Value
	rows         []table.Row
	arrival      int64
}

func (s *sorted) size() int64 {
	total := sizeOf(s.keys) + sizeOf(s.values)
	for _, row := range s.rows {
		if values, inMemory := row.(table.Values); inMemory {
			total += sizeOf(values)
		}
	}
	return total
}

// add takes the current row, with its values if they are already known.
func (s *sorter) add(values []value.Value) bool {
	p := s.plan
	s.keys = s.keys[:0]
	for _, key := range p.order {
		s.keys = append(s.keys, key.eval())
	}
	if s.cutoff != nil && s.compare(s.keys, s.cutoff) >= 0 {
		return true
	}
	s.arrived++
	entry := sorted{keys: slices.Clone(s.keys), values: values, arrival: s.arrived}
	switch {
	case values != nil:
	case p.grouping == nil && s.keep <= maxDeferred:
		for _, src := range p.sources {
			entry.rows = append(entry.rows, src.row)
		}
	default:
		entry.values = p.project()
	}
	s.entries = append(s.entries, entry)
	s.memory.charge(entry.size())
	if int64(len(s.entries)) >= 2*s.keep {
		s.sort()
		s.cutoff = s.entries[s.keep-1].keys
	}
	return p.run.err == nil
}

// sort orders the entries, and drops those beyond the ones to keep.
func (s *sorter) sort() {
	slices.SortFunc(s.entries, func(a, b sorted) int {
		if !s.plan.run.alive() {
			return 0 // With everything equal, the sort ends at once.
		} else if order := s.compare(a.keys, b.keys); order != 0 {
			return order
		}
		return int(a.arrival - b.arrival)
	})
	for int64(len(s.entries)) > s.keep {
		last := len(s.entries) - 1
		s.memory.charge(-s.entries[last].size())
		s.entries = slices.Delete(s.entries, last, last+1)
	}
}

func (s *sorter) values(entry sorted) []value.Value {
	if entry.values != nil {
		return entry.values
	}
	for i, row := range entry.rows {
		s.plan.sources[i].row = row
	}
	return s.plan.project()
}

func (s *sorter) compare(a, b []value.Value) int {
	for i, key := range s.plan.order {
		order := value.Compare(a[i], b[i])
		if order == 0 {
			continue
		}
		if hasNull := a[i].IsNull() || b[i].IsNull(); hasNull && !key.nullsFirst || !hasNull && key.desc {
			return -order
		}
		return order
	}
	return 0
}
