package ledger

import (
	"bytes"
	"slices"
	"sync"

	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/when"
)

// A page holds consecutive events of one commit, as one Pebble value. Events
// compress far better together than alone, and a page is compressed once, not
// again at each compaction. Headers are apart from bodies, so that a scan which
// needs no body decompresses none. Bodies are in blocks, sorted by kind, so that
// a read of one event or of one kind decompresses few others. Integers are varints.
//
//	page    = prev[32] ‖ count ‖ count × (check[4] ‖ salt[16]) ‖ section(headers) ‖ 1 to 16 × section(block)
//	header  = u8 flags ‖ u8 same ‖ Δrecord_time ‖ Δvalid_from ‖ [valid_to − valid_from]
//	          ‖ (size ‖ text) for each header whose bit in same is clear ‖ body size
//
// The high half of flags is the number of the block that has the body. A block
// has its bodies in seq order. A page of store format 1 is one with a single block,
// which is not in LZ4.
//
// Δ and same compare with the event before in the page. Hashes are recomputed,
// not stored: check is the start of the event's hash, and serves to name the
// first wrong event, while the next page's prev holds the whole of the last one.
// An erased event has a zero salt, and its digest in place of its body.
const (
	// Larger pages compress a little better, and cost more to read one event from.
	pageBytes  = 64 << 10
	pageEvents = 256
	// reusedBytes is the size of the largest buffer that is kept for another page.
	reusedBytes = 2 * pageBytes

	checkSize = 4
	sealSize  = checkSize + len(salt{})

	// The bits of a header's flags, after the leaf's own.
	flagErased = 1 << 2
	flagEnds   = 1 << 3
	blockShift = 4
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
	page, plain binenc.Writer
	packed      []byte
}

var scratchPages = sync.Pool{New: func() any { return new(pageScratch) }}

// release gives the scratch back, unless a huge event has made it too large to keep.
func (s *pageScratch) release() {
	if max(cap(s.page), cap(s.plain), cap(s.packed)) <= 8*reusedBytes {
		scratchPages.Put(s)
	}
}

func encodePage(events []Event) []byte { return encodeInBlocks(events, assignBlocks(events), codecLZ4) }

// encodeFormat1Page is for another process, which may be of a release that reads no other format.
func encodeFormat1Page(events []Event) []byte {
	return encodeInBlocks(events, make([]uint8, len(events)), codecS2)
}

// encodeInBlocks puts the body of events[i] in the block numbered blockOf[i].
func encodeInBlocks(events []Event, blockOf []uint8, bodies codec) []byte {
	s := scratchPages.Get().(*pageScratch)
	defer s.release()
	s.page, s.plain = s.page[:0].Fixed(events[0].Prev[:]).Len(len(events)), s.plain[:0]
	before := &Event{RecordTime: when.FromMicros(0), ValidFrom: when.FromMicros(0)}
	for i := range events {
		e := &events[i]
		s.page = s.page.Fixed(e.Hash[:checkSize]).Fixed(e.salt[:])
		s.plain = appendHeader(s.plain, e, before, blockOf[i]).Len(len(e.storedBody()))
		before = e
	}
	s.page = pack(s.plain, codecZstd, &s.packed).append(s.page)
	for block := range slices.Max(blockOf) + 1 {
		s.plain = s.plain[:0]
		for i := range events {
			if blockOf[i] == block {
				s.plain = s.plain.Fixed(events[i].storedBody())
			}
		}
		s.page = pack(s.plain, bodies, &s.packed).append(s.page)
	}
	return bytes.Clone(s.page)
}

// storedBody returns what a block holds of the event.
func (e *Event) storedBody() []byte {
	if e.Erased {
		return e.digest[:]
	}
	return e.Body
}

// setStoredBody is the reverse of storedBody.
func (e *Event) setStoredBody(stored []byte) {
	if e.Erased {
		copy(e.digest[:], stored)
	} else {
		e.Body = slices.Clip(stored)
	}
}

func appendHeader(w binenc.Writer, e, before *Event, block uint8) binenc.Writer {
	flags, same := e.flags()|block<<blockShift, byte(0)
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
