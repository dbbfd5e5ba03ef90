package ledger

import (
	"iter"
	"runtime"
	"sync"

	"github.com/ansdb/ansdb/internal/kv"
)

const (
	// A lot of pages, which one core decodes in one go, ends at about this many decoded bytes.
	lotBytes = 256 << 10
	// maxDecoders bounds the memory in use, on a machine with many cores.
	maxDecoders = 32
)

// lot is consecutive pages on their way through wholePages.
type lot struct {
	pages []*page
	// errs has what decoding each page came to.
	errs    []error
	memory  []pageMemory
	size    uint64
	decoded chan struct{}
}

func newLot() *lot { return &lot{decoded: make(chan struct{}, 1)} }

func (l *lot) decode() {
	for i, p := range l.pages {
		if i < len(l.memory) {
			p.pageMemory = l.memory[i]
		}
		l.errs = append(l.errs, p.decode(Whole))
	}
	l.decoded <- struct{}{}
}

// reset empties the lot, and keeps its pages' memory if that is of a usual size.
func (l *lot) reset() {
	l.memory = l.memory[:0]
	for _, p := range l.pages {
		if p.bodyBytes() <= reusedBytes {
			l.memory = append(l.memory, p.pageMemory)
		}
	}
	l.pages, l.errs, l.size = nil, nil, 0
}

// wholePages yields a log's pages in order, each decoded and hashed as far as that
// went, while all cores work on those that follow. A page is valid only until the
// next. An error without a page is the last thing that it yields.
func wholePages(log kv.Reader) iter.Seq2[*page, error] {
	return func(yield func(*page, error) bool) {
		decoders := min(runtime.GOMAXPROCS(0), maxDecoders)
		depth := 4 * decoders
		work := make(chan *lot, depth)
		var workers sync.WaitGroup
		defer workers.Wait()
		defer close(work)
		for range decoders {
			workers.Go(func() {
				for l := range work {
					l.decode()
				}
			})
		}
		var (
			queue, spare []*lot
			queued       uint64
			filling      = newLot()
			failure      error
		)
		submit := func() {
			queue, queued = append(queue, filling), queued+filling.size
			work <- filling
			if n := len(spare); n > 0 {
				filling, spare = spare[n-1], spare[:n-1]
			} else {
				filling = newLot()
			}
		}
		yieldOldest := func() bool {
			l := queue[0]
			<-l.decoded
			for i, p := range l.pages {
				if !yield(p, l.errs[i]) {
					return false
				}
			}
			queue, queued, spare = queue[1:], queued-l.size, append(spare, l)
			l.reset()
			return true
		}
		for pair, err := range kv.Scan(log, kv.Range{}) {
			var p *page
			if err == nil {
				p, err = openPage(pair)
			}
			if failure = err; err != nil {
				break
			}
			if filling.pages, filling.size = append(filling.pages, p), filling.size+p.wholeWeight(); filling.size >= lotBytes {
				submit()
			}
			for len(queue) >= depth || queued >= uint64(2*depth)*lotBytes {
				if !yieldOldest() {
					return
				}
			}
		}
		submit()
		for len(queue) > 0 {
			if !yieldOldest() {
				return
			}
		}
		if failure != nil {
			yield(nil, failure)
		}
	}
}
