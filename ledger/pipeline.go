package ledger

import (
	"iter"
	"runtime"
	"sync"

	"github.com/ansdb/ansdb/internal/kv"
)

const (
	// pipelineRead is how many pages are asked for at once. A reader gives fewer if they are large.
	pipelineRead = 2048
	// A lot of pages, which one core decodes in one go, ends at about this many decoded bytes.
	lotBytes = 256 << 10
	// maxDecoders bounds the memory in use, on a machine with many cores.
	maxDecoders = 32
)

// lot is consecutive pages on their way through wholePages.
type lot struct {
	pages []*page
	// errs has what decoding each page came to, and then what stopped the reading, if anything.
	errs    []error
	memory  []pageMemory
	size    uint64
	decoded chan struct{}
}

func (l *lot) decode() {
	for i, p := range l.pages {
		if i < len(l.memory) {
			p.pageMemory = l.memory[i]
		}
		l.errs[i] = p.decode(Whole)
	}
	l.decoded <- struct{}{}
}

// reset empties the lot, and keeps its pages' memory if that is of a usual size.
func (l *lot) reset() {
	l.memory = l.memory[:0]
	for _, p := range l.pages {
		if cap(p.unpacked) <= 2*pageBytes {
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
		source := pageSource{log: log, more: true}
		var (
			queue, spare []*lot
			queued       uint64
		)
		for {
			for len(queue) < depth && queued < uint64(2*depth)*lotBytes && !source.done() {
				l := &lot{decoded: make(chan struct{}, 1)}
				if n := len(spare); n > 0 {
					l, spare = spare[n-1], spare[:n-1]
				}
				source.fill(l)
				queue, queued = append(queue, l), queued+l.size
				work <- l
			}
			if len(queue) == 0 {
				return
			}
			l := queue[0]
			<-l.decoded
			for i, err := range l.errs {
				var p *page
				if i < len(l.pages) {
					p = l.pages[i]
				}
				if !yield(p, err) {
					return
				}
			}
			queue, queued, spare = queue[1:], queued-l.size, append(spare, l)
			l.reset()
		}
	}
}

// pageSource reads a log's pages from the first.
type pageSource struct {
	log    kv.Reader
	from   kv.Key
	stored []kv.Pair
	more   bool
}

func (s *pageSource) done() bool { return len(s.stored) == 0 && !s.more }

func (s *pageSource) fill(l *lot) {
	for l.size < lotBytes && !s.done() {
		p, err := s.next()
		if err != nil {
			l.errs, s.stored, s.more = append(l.errs, err), nil, false
		} else if p != nil {
			l.pages, l.errs, l.size = append(l.pages, p), append(l.errs, nil), l.size+p.weight(Whole)
		}
	}
}

// next returns nil at the end of the log.
func (s *pageSource) next() (p *page, err error) {
	if len(s.stored) == 0 {
		if s.stored, s.more, err = s.log.Read(kv.Range{From: s.from}, pipelineRead); err != nil || len(s.stored) == 0 {
			s.more = false
			return nil, err
		}
		s.from = s.stored[len(s.stored)-1].Key.Next()
	}
	p, err = openPage(s.stored[0])
	s.stored = s.stored[1:]
	return p, err
}
