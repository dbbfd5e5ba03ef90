package ledger

import (
	"bytes"
	"sync"

	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/when"
)

// A page holds consecutive events of one commit, as one Pebble value. Events
// compress far better together than alone, and a page is compressed once, not
// again at each compaction. Headers are apart from bodies, so that a scan which
// needs no body decompresses none. Integers are varints.
//
//	page    = prev[32] ‖ count ‖ count × (check[4] ‖ salt[16]) ‖ section(headers) ‖ section(bodies)
//	header  = u8 flags ‖ u8 same ‖ Δrecord_time ‖ Δvalid_from ‖ [valid_to − valid_from]
//	          ‖ (size ‖ text) for each header whose bit in same is clear ‖ body size
//
// Δ and same compare with the event before in the page. Hashes are recomputed,
// not stored: check is the start of the event's hash, and serves to name the
// first wrong event, while the next page's prev holds the whole of the last one.
// An erased event has a zero salt, and its digest in place of its body.
const (
	// Larger pages compress a little better, and cost more to read one event from.
	pageBytes  = 64 << 10
	pageEvents = 256

	checkSize = 4
	sealSize  = checkSize + len(salt{})

	// The bits of a header's flags, after the leaf's own.
	flagErased = 1 << 2
	flagEnds   = 1 << 3
)

// paginate splits events into the runs that make one page each. An event that is
// larger than a page has one to itself.
func paginate(events []Event) (pages [][]Event) {
	start, bodies, headers := 0, 0, 0
	for i := range events {
		size := len(events[i].Body)
		if i > start && (bodies+size > pageBytes || headers > pageBytes || i-start == pageEvents) {
			pages = append(pages, events[start:i])
			start, bodies, headers = i, 0, 0
		}
		bodies += size
		for _, text := range events[i].headers() {
			headers += len(*text)
		}
	}
	if start < len(events) {
		pages = append(pages, events[start:])
	}
	return pages
}

// pageScratch is what encoding or decoding a page needs for a moment.
type pageScratch struct {
	page, headers, bodies binenc.Writer
	packed                []byte
}

var scratchPages = sync.Pool{New: func() any { return new(pageScratch) }}

func encodePage(events []Event) []byte {
	s := scratchPages.Get().(*pageScratch)
	page, headers, bodies := s.page[:0], s.headers[:0], s.bodies[:0]
	page = page.Fixed(events[0].Prev[:]).Len(len(events))
	before := &Event{RecordTime: when.FromMicros(0), ValidFrom: when.FromMicros(0)}
	for i := range events {
		e := &events[i]
		body := []byte(e.Body)
		if e.Erased {
			body = e.digest[:]
		}
		page = page.Fixed(e.Hash[:checkSize]).Fixed(e.salt[:])
		headers = appendHeader(headers, e, before).Len(len(body))
		bodies = bodies.Fixed(body)
		before = e
	}
	page = pack(headers, codecZstd, &s.packed).append(page)
	page = pack(bodies, codecS2, &s.packed).append(page)
	if cap(bodies) > 16*pageBytes {
		return page
	}
	s.page, s.headers, s.bodies = page, headers, bodies
	defer scratchPages.Put(s)
	return bytes.Clone(page)
}

func appendHeader(w binenc.Writer, e, before *Event) binenc.Writer {
	flags, same := e.flags(), byte(0)
	if e.Erased {
		flags |= flagErased
	}
	if !e.ValidTo.IsZero() {
		flags |= flagEnds
	}
	texts, earlier := e.headers(), before.headers()
	for i := range texts {
		if *texts[i] == *earlier[i] {
			same |= 1 << i
		}
	}
	w = w.Byte(flags).Byte(same).
		Int(e.RecordTime.UnixMicro() - before.RecordTime.UnixMicro()).
		Int(e.ValidFrom.UnixMicro() - before.ValidFrom.UnixMicro())
	if flags&flagEnds != 0 {
		w = w.Int(e.ValidTo.UnixMicro() - e.ValidFrom.UnixMicro())
	}
	for i, text := range texts {
		if same&(1<<i) == 0 {
			w = w.Text(*text)
		}
	}
	return w
}
