package exec

import (
	"slices"
	"sort"

	"github.com/ansdb/ansdb/internal/projection/value"
	"github.com/ansdb/ansdb/query/internal/plan"
)

// searchCost is about how many events a scan reads in the time that it takes to start one.
const searchCost = 1000

// lookup gives the rows of its input that meet conditions on rows outside it. It hashes the input,
// unless reading it again is cheaper. Where an index helps, it searches until that has cost as
// much as reading the whole ledger, and only then hashes, so it is never much slower than either.
type lookup struct {
	run   *Run
	node  *plan.Lookup
	input operator
	// inside and outside are the two sides of the keys, and all is the keys and the rest together.
	inside, outside, rest, all []*expr
	// nearest has the inside on its left.
	nearest  *hint
	outer    []*expr
	keeper   *keeper
	keepsAll bool

	// scan is the input, if hints let its indexes find the rows.
	scan  *scan
	hints []hint
	// neverHashes says that a search costs about as much as a probe, or that the rows didn't fit.
	neverHashes bool
	runs        int64

	memory  budget
	byKey   map[string][]*held
	ordered []*held // every row, with keepsAll
	// builtFor has the outer columns' values for which the rows were read.
	builtFor []value.Value
	key      []byte
}

type held struct {
	values   []value.Value
	rank     value.Value // its side of nearest
	isPaired bool
}

func (s *compiler) lookup(n *plan.Lookup) operator {
	l := &lookup{run: s.run, node: n, input: s.operator(n.Input), rest: s.compileAll(n.Rest), outer: s.columnsOf(n.Outer), keeper: s.keeper(n.Keep), memory: budget{run: s.run}}
	for _, key := range n.Keys {
		condition := s.compile(key.Expr)
		l.all = append(l.all, condition)
		if s.run.err == nil {
			l.inside, l.outside = append(l.inside, condition.hints[key.Side].left), append(l.outside, condition.hints[key.Side].right)
		}
	}
	l.all = append(l.all, l.rest...)
	if n.Nearest != nil {
		if condition := s.compile(n.Nearest.Expr); s.run.err == nil {
			l.nearest = &condition.hints[n.Nearest.Side]
		}
	}
	if src, isScan := l.input.(*scan); isScan && !n.Must {
		l.useIndexes(src)
	}
	return l
}

func (l *lookup) useIndexes(src *scan) {
	byKeys, byRest := src.usable(l.all[:len(l.node.Keys)]), src.usable(l.rest)
	if byKeys == nil && byRest == nil {
		return
	}
	l.scan, l.hints = src, slices.Concat(src.hints, byKeys, byRest)
	on := func(names ...string) func(hint) bool {
		return func(h hint) bool { return slices.Contains(names, h.left.column.Stored.Name) }
	}
	// A hash would have to go through all of a key's rows to find a range of seqs.
	isRange := len(byKeys) == len(l.node.Keys) && slices.ContainsFunc(byRest, on("seq"))
	l.neverHashes = src.table.BySeq && (isRange || slices.ContainsFunc(byKeys, on("seq", "id")))
}

func (l *lookup) shouldHash() bool {
	switch {
	case l.neverHashes:
		return false
	case l.byKey != nil:
		return true
	case l.scan != nil:
		return l.runs > 1 && l.scan.read+l.runs*searchCost > int64(l.run.View.Head().Seq)
	}
	return l.node.IsJoined && !l.node.FollowsOneRow || l.runs > 1
}

func (l *lookup) each(visit func() bool) bool {
	l.runs++
	if l.shouldHash() && l.hash() {
		return l.probe(visit)
	}
	if l.run.err != nil {
		return false
	}
	test := func() bool { return !holds(l.all) || visit() }
	if l.scan != nil {
		return l.scan.search(l.hints, test)
	}
	return l.input.each(test)
}

// makeKey encodes one side of the keys. It fails on a NULL, which equals nothing.
func (l *lookup) makeKey(side []*expr) bool {
	l.key = l.key[:0]
	for _, e := range side {
		v := e.eval()
		if v.IsNull() {
			return false
		}
		l.key = appendKey(l.key, v)
	}
	return true
}

// hash reads the input if it has not yet, and reports whether its rows are held.
func (l *lookup) hash() bool {
	outer := evalAll(nil, l.outer)
	if l.byKey != nil && slices.Equal(outer, l.builtFor) {
		return true
	}
	l.memory.release()
	l.byKey, l.ordered, l.builtFor = map[string][]*held{}, nil, outer
	mayGiveUp := l.scan != nil || !l.node.IsJoined
	isWhole := l.input.each(func() bool {
		hasKey := l.makeKey(l.inside)
		row := &held{}
		if l.nearest != nil {
			row.rank = l.nearest.left.eval()
			hasKey = hasKey && !row.rank.IsNull()
		}
		if !hasKey && !l.keepsAll {
			return true
		}
		row.values = l.run.shelveAll(l.keeper.save())
		if hasKey {
			l.byKey[string(l.key)] = append(l.byKey[string(l.key)], row)
		}
		if l.keepsAll {
			l.ordered = append(l.ordered, row)
		}
		size := sizeOf(row.values) + entryOverhead + int64(len(l.key))
		return (!mayGiveUp || l.run.held+size < l.run.MaxMemory/2) && l.memory.charge(size)
	})
	if !isWhole {
		l.memory.release()
		l.byKey, l.neverHashes = nil, true
	}
	if l.nearest != nil {
		for _, rows := range l.byKey {
			slices.SortStableFunc(rows, func(a, b *held) int { return value.Compare(a.rank, b.rank) })
		}
	}
	return isWhole
}

func (l *lookup) probe(visit func() bool) bool {
	var rows []*held
	if l.makeKey(l.outside) {
		rows = l.byKey[string(l.key)]
	}
	if l.nearest != nil {
		return l.probeNearest(rows, visit)
	}
	for _, row := range rows {
		l.keeper.restore(row.values)
		if !l.run.alive() {
			return false
		}
		if !holds(l.rest) {
			continue
		}
		row.isPaired = true
		if !visit() {
			return false
		}
	}
	return l.run.alive()
}

// probeNearest visits the first row to meet the conditions, going outwards from the outside's value.
func (l *lookup) probeNearest(rows []*held, visit func() bool) bool {
	target, op := l.nearest.right.eval(), l.nearest.op
	edge := sort.Search(len(rows), func(i int) bool {
		order := value.Compare(rows[i].rank, target)
		return order > 0 || order == 0 && (op == "<" || op == ">=")
	})
	candidates := slices.All(rows[edge:])
	if op[0] == '<' {
		candidates = slices.Backward(rows[:edge])
	}
	for _, row := range candidates {
		if target.IsNull() || !l.run.alive() {
			break
		}
		l.keeper.restore(row.values)
		if holds(l.rest) {
			return visit()
		}
	}
	return l.run.alive()
}

func (l *lookup) forgetPairs() {
	for _, row := range l.ordered {
		row.isPaired = false
	}
}

// unpaired visits the rows that no probe has given.
func (l *lookup) unpaired(visit func() bool) bool {
	if !l.hash() {
		return false
	}
	for _, row := range l.ordered {
		l.keeper.restore(row.values)
		if !l.run.alive() || !row.isPaired && !visit() {
			return false
		}
	}
	return true
}

func (l *lookup) explain(analyze bool) []string {
	var lines []string
	switch {
	case l.scan != nil && l.neverHashes:
		lines = headed("for each row", []string{l.scan.describe(l.hints, analyze)})
	case l.scan != nil:
		lines = headed("by index, or by hash once that is cheaper", []string{l.scan.describe(l.hints, analyze)})
	case l.node.FollowsOneRow:
		lines = headed("for one row, or by hash for more", l.input.explain(analyze))
	case l.nearest != nil:
		lines = headed("with the nearest row", l.input.explain(analyze))
	case l.inside != nil:
		lines = headed("by hash", l.input.explain(analyze))
	default:
		lines = headed("with every row", l.input.explain(analyze))
	}
	if !l.node.IsJoined {
		lines[0] = "MATCH " + lines[0]
	}
	return lines
}
