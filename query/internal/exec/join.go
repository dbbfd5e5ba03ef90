package exec

import (
	"slices"

	"github.com/ansdb/ansdb/internal/projection/table"
	"github.com/ansdb/ansdb/internal/projection/value"
)

// join is one run through a query's tables.
type join struct {
	sources []*source
	visit   func() bool
	memory  budget
	// hashed holds, for each table that has been read into memory, its rows by key.
	hashed map[*source]*hashedRows
	key    []byte
}

type hashedRows struct {
	byKey map[string][]table.Values
	// rest is the conditions that also read earlier tables.
	rest []*expr
}

// scan visits each combination of rows that meets the query's conditions.
func (p *Plan) scan(visit func() bool) {
	if !holds(p.gate) {
		return
	}
	j := join{sources: p.sources, visit: visit, memory: budget{run: p.run}}
	defer j.memory.release()
	j.from(0)
}

func (j *join) from(i int) bool {
	if i == len(j.sources) {
		return j.visit()
	}
	src, matched := j.sources[i], false
	next := func() bool {
		matched = true
		src.matched++
		return !holds(src.after) || j.from(i+1)
	}
	if i == 0 || src.perRow {
		if !src.scan(src.conditions, next) {
			return false
		}
	} else if !j.probe(src, next) {
		return false
	}
	if matched || !src.left {
		return true
	}
	src.row = nil
	return next()
}

func (j *join) probe(src *source, visit func() bool) bool {
	rows := j.hashed[src]
	if rows == nil {
		if rows = j.hash(src); j.hashed == nil {
			j.hashed = map[*source]*hashedRows{}
		}
		j.hashed[src] = rows
	}
	if !j.makeKey(src, func(h hint) *expr { return h.right }) {
		return src.run.alive()
	}
	for _, src.row = range rows.byKey[string(j.key)] {
		if !src.run.alive() || holds(rows.rest) && !visit() {
			return false
		}
	}
	return src.run.alive()
}

// hash reads the columns that the query uses from the rows that can match.
func (j *join) hash(src *source) *hashedRows {
	joins := func(e *expr) bool { return e.reads.sources&^src.bit != 0 }
	rows := &hashedRows{
		byKey: map[string][]table.Values{},
		rest:  slices.DeleteFunc(slices.Clone(src.conditions), func(e *expr) bool { return !joins(e) }),
	}
	src.scan(slices.DeleteFunc(slices.Clone(src.conditions), joins), func() bool {
		if !j.makeKey(src, func(h hint) *expr { return h.left }) {
			return true
		}
		row := make(table.Values, len(src.used))
		for column, used := range src.used {
			if used {
				var err error
				row[column], err = src.row.Value(column)
				src.run.fail(err)
			}
		}
		rows.byKey[string(j.key)] = append(rows.byKey[string(j.key)], row)
		return j.memory.charge(sizeOf(row) + int64(len(j.key)))
	})
	return rows
}

// makeKey encodes one side of the join's equalities. It fails on a NULL, which equals nothing.
func (j *join) makeKey(src *source, side func(hint) *expr) bool {
	j.key = j.key[:0]
	for _, h := range src.keys {
		v := side(h).eval()
		if v.Kind() == value.Null {
			return false
		}
		j.key = v.AppendKey(j.key)
	}
	return true
}
