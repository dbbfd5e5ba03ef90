package exec

import (
	"bufio"
	"cmp"
	"container/heap"
	"io"
	"iter"

	"github.com/ansdb/ansdb/internal/projection/value"
)

// spill is a temporary file of sorted parts, all of whose rows have as many values.
type spill struct {
	temporaryFile
	width int
	parts []*part
}

type part struct {
	from   *bufio.Reader
	offset int64
	// left counts the rows that are still to be read, and row is the last that was.
	left int
	row  []value.Value
}

func (s *spill) write(rows iter.Seq[[]value.Value]) {
	out, written := bufio.NewWriterSize(s, 64<<10), &part{offset: s.size}
	var encoded []byte
	for row := range rows {
		encoded = encoded[:0]
		for _, v := range row {
			encoded = v.Append(encoded)
		}
		_, err := out.Write(encoded)
		s.fail(err)
		if !s.run.alive() {
			return
		}
		s.width, written.left = len(row), written.left+1
	}
	s.fail(out.Flush())
	written.from = bufio.NewReader(io.NewSectionReader(s, written.offset, s.size-written.offset))
	s.parts = append(s.parts, written)
}

// merge visits the rows of all parts in order. Of equal rows, an earlier part's come first.
func (s *spill) merge(compare func(a, b []value.Value) int, visit func([]value.Value) bool) bool {
	next := &queue[*part]{compare: func(a, b *part) int { return cmp.Or(compare(a.row, b.row), cmp.Compare(a.offset, b.offset)) }}
	advance := func(p *part) {
		if p.left == 0 {
			return
		}
		p.left, p.row = p.left-1, make([]value.Value, s.width)
		for i := range p.row {
			var err error
			p.row[i], err = value.Read(p.from)
			s.fail(err)
		}
		heap.Push(next, p)
	}
	for _, p := range s.parts {
		advance(p)
	}
	for next.Len() > 0 && s.run.alive() {
		p := next.take()
		if !visit(p.row) {
			return false
		}
		advance(p)
	}
	return s.run.err == nil
}

// queue is a heap.Interface that gives its least item first.
type queue[T any] struct {
	items   []T
	compare func(a, b T) int
}

func (q *queue[T]) take() T {
	least := q.items[0]
	heap.Pop(q)
	return least
}

func (q *queue[T]) Len() int           { return len(q.items) }
func (q *queue[T]) Less(i, j int) bool { return q.compare(q.items[i], q.items[j]) < 0 }
func (q *queue[T]) Swap(i, j int)      { q.items[i], q.items[j] = q.items[j], q.items[i] }
func (q *queue[T]) Push(item any)      { q.items = append(q.items, item.(T)) }

func (q *queue[T]) Pop() any {
	last := len(q.items) - 1
	item := q.items[last]
	clear(q.items[last:])
	q.items = q.items[:last]
	return item
}
