package ledger

import (
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/when"
)

// place is where a body is in its page.
type place struct {
	block      uint8
	start, end uint32
}

// headerReader steps through the headers of a page. Each depends on those before it, but
// only the wanted ones need be made into events.
type headerReader struct {
	page *page
	r    binenc.Reader
	// all is the whole section. Each header's text is a part of this one string.
	all string
	// filled is how many bytes of each block the headers so far account for.
	filled [maxBlocks]uint64

	// The current header.
	seq                uint64
	flags              byte
	recorded, from, to int64
	texts              [len(headerNames)]struct{ start, end int }
	place              place
}

// readHeaders calls visit at each of the page's headers. It fails if they are malformed.
func (p *page) readHeaders(visit func(*headerReader)) error {
	s := scratchPages.Get().(*pageScratch)
	defer s.release()
	plain, err := p.headers.unpack(&s.packed)
	if err != nil {
		return err
	}
	h := &headerReader{page: p, r: binenc.NewReader(plain), all: string(plain)}
	for h.seq = p.first; h.seq <= p.last; h.seq++ {
		if err := h.next(); err != nil {
			return err
		}
		visit(h)
	}
	p.filled = h.filled
	return nil
}

func (h *headerReader) next() error {
	r := &h.r
	h.flags = r.Byte()
	same := r.Byte()
	h.recorded += r.Int()
	h.from += r.Int()
	if h.flags&flagEnds != 0 {
		h.to = h.from + r.Int()
	}
	for i := range h.texts {
		if same&(1<<i) != 0 {
			continue
		}
		size := len(r.Bytes())
		if size > MaxHeaderBytes {
			return binenc.ErrMalformed
		}
		end := len(h.all) - r.Left()
		h.texts[i].start, h.texts[i].end = end-size, end
	}
	block, size := h.flags>>blockShift, min(r.Uint(), MaxBodyBytes+1)
	if int(block) >= len(h.page.blocks) {
		return binenc.ErrMalformed
	}
	// A place that is cut here is never used: its block's size will disagree with filled.
	h.place = place{block, uint32(h.filled[block]), uint32(h.filled[block] + size)}
	h.filled[block] += size
	return r.Err()
}

// fill makes e the current event, without its body or its hashes.
func (h *headerReader) fill(e *Event) {
	*e = Event{
		Seq: h.seq, RecordTime: when.FromMicros(h.recorded), ValidFrom: when.FromMicros(h.from),
		Backfilled: h.flags&flagBackfilled != 0, Continues: h.flags&flagContinues != 0, Erased: h.flags&flagErased != 0,
		salt: salt(h.page.seals[int(h.seq-h.page.first)*sealSize+checkSize:]),
	}
	if h.flags&flagEnds != 0 {
		e.ValidTo = when.FromMicros(h.to)
	}
	for i, text := range e.headers() {
		*text = h.all[h.texts[i].start:h.texts[i].end]
	}
}
