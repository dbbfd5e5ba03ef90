package search

import "github.com/ansdb/ansdb/internal/projection/trail"

// waiting is a block or an event that has yet to be read. No hit in it is after its position.
type waiting struct {
	trail.Position
	// block is zero for an event.
	block block
}

func (w *waiting) isBlock() bool { return w.block.events != 0 }

// queue is a heap with the latest on top.
type queue []waiting

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[j].Before((*q)[i].Position) }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(item any)      { *q = append(*q, item.(waiting)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
