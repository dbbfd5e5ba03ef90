package exec

import (
	"math"
	"slices"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// maxDeferred is the largest LIMIT for which a sort keeps rows rather than their
// values, so that only the winners' bodies are read.
const maxDeferred = 1024

// ordering is an ORDER BY.
type ordering struct {
	terms []plan.Order
	keys  []*expr
}

func (s *compiler) ordering(terms []plan.Order) ordering {
	o := ordering{terms: terms}
	for _, term := range terms {
		o.keys = append(o.keys, s.compile(term.Expr))
	}
	return o
}

// compare orders two lists that start with the values of the keys.
func (o ordering) compare(a, b []value.Value) int {
	for i, term := range o.terms {
		order := value.Compare(a[i], b[i])
		if order == 0 {
			continue
		}
		if hasNull := a[i].IsNull() || b[i].IsNull(); hasNull && !term.NullsFirst || !hasNull && term.Desc {
			return -order
		}
		return order
	}
	return 0
}

// sortAlive is a sort that ends soon after the run does.
func sortAlive[T any](r *Run, list []T, compare func(a, b T) int) {
	const checkEvery = 256
	compared := 0
	slices.SortFunc(list, func(a, b T) int {
		compared++
		if r.err != nil || compared%checkEvery == 0 && !r.alive() {
			return 0 // With everything equal, the sort ends at once.
		}
		return compare(a, b)
	})
}

type sorter struct {
	run   *Run
	input operator
	ordering
	top    bounds
	keeper *keeper
}

func (s *compiler) sort(n *plan.Sort) operator {
	return &sorter{s.run, s.operator(n.Input), s.ordering(n.Order), s.bounds(n.Top), s.keeper(n.Keep)}
}

func (s *sorter) explain(analyze bool) []string {
	if s.top.count != nil {
		return append(s.input.explain(analyze), "SORT, keeping only the top rows")
	}
	return append(s.input.explain(analyze), "SORT")
}

// sorting is one run of a sorter.
type sorting struct {
	*sorter
	memory  budget
	keep    int64
	entries []sorted
	arrived int64
	// cutoff is the last of the best rows so far, once there are enough.
	cutoff, current []value.Value
	spill           spill
}

type sorted struct {
	// values has the keys, and then the kept columns unless rows has them unread.
	values  []value.Value
	rows    []table.Row
	arrival int64
}

func (e *sorted) size() int64 {
	total := sizeOf(e.values)
	for _, row := range e.rows {
		if values, inMemory := row.(table.Values); inMemory {
			total += sizeOf(values)
		}
	}
	return total
}

func (s *sorter) each(visit func() bool) bool {
	skip, take := s.top.resolve()
	state := sorting{sorter: s, memory: budget{run: s.run}, keep: min(take, math.MaxInt64/4) + min(skip, math.MaxInt64/4)}
	defer state.memory.release()
	defer state.spill.close()
	if !s.input.each(state.add) {
		return false
	}
	if state.spill.parts != nil {
		state.flush()
		return state.spill.merge(s.compare, func(values []value.Value) bool {
			s.keeper.restore(values[len(s.keys):])
			return visit()
		})
	}
	state.sort()
	for _, entry := range state.entries {
		state.restore(entry)
		if !s.run.alive() || !visit() {
			return false
		}
	}
	return s.run.err == nil
}

// add takes the current row.
func (s *sorting) add() bool {
	s.current = evalAll(s.current[:0], s.keys)
	if s.cutoff != nil && s.compare(s.current, s.cutoff) >= 0 {
		return true
	}
	s.arrived++
	entry := sorted{arrival: s.arrived}
	if s.keep <= maxDeferred && s.spill.parts == nil {
		entry.values = slices.Clone(s.current)
		for _, part := range s.keeper.parts {
			entry.rows = append(entry.rows, part.cursor.row)
		}
	} else {
		entry.values = slices.Concat(s.current, s.keeper.save())
	}
	s.entries = append(s.entries, entry)
	s.memory.charge(entry.size())
	if int64(len(s.entries)) >= 2*s.keep {
		s.sort()
		s.cutoff = s.entries[s.keep-1].values
	}
	// Go's heap grows to about twice what is live, so half of the limit is the most to hold.
	if s.run.held > s.run.MaxMemory/2 && s.memory.held > s.run.MaxMemory/8 && s.spill.open(s.run) {
		s.flush()
	}
	return s.run.err == nil
}

// sort orders the entries, and drops those beyond the ones to keep.
func (s *sorting) sort() {
	sortAlive(s.run, s.entries, func(a, b sorted) int {
		if order := s.compare(a.values, b.values); order != 0 {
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

func (s *sorting) restore(entry sorted) {
	if entry.rows == nil && len(s.keeper.parts) > 0 {
		s.keeper.restore(entry.values[len(s.keys):])
	}
	for i, row := range entry.rows {
		s.keeper.parts[i].cursor.row = row
	}
}

// flush moves the entries to the file. The input is in the middle of a row, so its cursors are put back.
func (s *sorting) flush() {
	var current sorted
	for _, part := range s.keeper.parts {
		current.rows = append(current.rows, part.cursor.row)
	}
	s.sort()
	s.spill.write(func(yield func([]value.Value) bool) {
		for _, entry := range s.entries {
			if entry.rows != nil {
				s.restore(entry)
				entry.values = slices.Concat(entry.values, s.keeper.save())
			}
			if !yield(entry.values) {
				return
			}
		}
	})
	s.restore(current)
	s.entries = nil
	s.memory.release()
}
