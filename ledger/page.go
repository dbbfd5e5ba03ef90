package ledger

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/ansdb/ansdb/internal/binenc"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/when"
)

// A page holds consecutive events of one commit, as one Pebble value. Events
// compress far better together than alone, and a page is compressed once, not
// again at each compaction. Headers are apart from bodies, so that a scan which
// needs no body decompresses none. Integers are varints.
//
//	page    = prev[32] ‖ count ‖ count × (check[4] ‖ salt[16]) ‖ section(headers) ‖ section(bodies)
//	section = size ‖ stored size ‖ bytes      zstd, unless the two sizes are equal
//	header  = u8 flags ‖ u8 same ‖ Δrecord_time ‖ Δvalid_from ‖ [valid_to − valid_from]
//	          ‖ (size ‖ text) for each header whose bit in same is clear ‖ body size
//
// Δ and same compare with the event before in the page. Hashes are recomputed,
// not stored: check is the start of the event's hash, and serves to name the
// first wrong event, while the next page's prev holds the whole of the last one.
// An erased event has a zero salt, and its digest in place of its body.
const (
	// Larger pages compress a little better, and cost more to read one event from.
	pageBytes  = 32 << 10
	pageEvents = 256
	// maxSection is part of the format, so that pages of any size up to 1 MiB can be read.
	maxSection = MaxBodyBytes + 1<<20
	// A smaller section is left to Pebble's block compression, which also sees
	// its neighbours.
	compressFrom = 2 << 10

	checkSize = 4
	sealSize  = checkSize + len(salt{})

	// The bits of a header's flags, after the leaf's own.
	flagErased = 1 << 2
	flagEnds   = 1 << 3
)

// With constant, valid options these constructors can't fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
		return d
	})
)

// paginate splits events into the runs that make one page each.
func paginate(events []Event) (pages [][]Event) {
	start, size := 0, 0
	for i := range events {
		size += len(events[i].Body)
		for _, text := range events[i].headers() {
			size += len(*text)
		}
		if size >= pageBytes || i+1-start == pageEvents || i+1 == len(events) {
			pages = append(pages, events[start:i+1])
			start, size = i+1, 0
		}
	}
	return pages
}

var scratch = sync.Pool{New: func() any { return new([3]binenc.Writer) }}

func encodePage(events []Event) []byte {
	buffers := scratch.Get().(*[3]binenc.Writer)
	page, headers, bodies := buffers[0][:0], buffers[1][:0], buffers[2][:0]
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
	page = appendSection(appendSection(page, headers), bodies)
	if cap(bodies) > 16*pageBytes {
		return page
	}
	*buffers = [...]binenc.Writer{page, headers, bodies}
	defer scratch.Put(buffers)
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

func appendSection(w binenc.Writer, plain []byte) binenc.Writer {
	stored := plain
	if len(plain) >= compressFrom {
		if packed := compressor().EncodeAll(plain, make([]byte, 0, len(plain)/2)); len(packed) < len(plain) {
			stored = packed
		}
	}
	return w.Len(len(plain)).Bytes(stored)
}

type section struct {
	size   uint64
	stored []byte
}

func (s section) plain() ([]byte, error) {
	switch {
	case s.size == uint64(len(s.stored)):
		return s.stored, nil
	case s.size > maxSection:
		return nil, binenc.ErrMalformed
	}
	// The decoder copies faster when it may overshoot a little.
	plain, err := decompressor().DecodeAll(s.stored, make([]byte, 0, s.size+16))
	if err == nil && uint64(len(plain)) != s.size {
		err = binenc.ErrMalformed
	}
	return plain, err
}

// page is a stored page, decoded only as far as it has been asked for.
type page struct {
	first, last     uint64
	prev            Hash
	seals           []byte
	headers, bodies section

	decoded   Detail
	events    []Event
	bodySizes []int
}

func openPage(pair kv.Pair) (*page, error) {
	p := &page{}
	p.last, _ = pair.Key.CutUint()
	r := binenc.NewReader(pair.Value)
	copy(p.prev[:], r.Fixed(len(p.prev)))
	count := r.Len()
	p.seals = r.Fixed(count * sealSize)
	p.headers = section{r.Uint(), r.Bytes()}
	p.bodies = section{r.Uint(), r.Bytes()}
	if r.Err() != nil || r.More() || count == 0 || uint64(count) > p.last {
		return nil, broken(0, "the stored page that ends at seq %d is malformed", p.last)
	}
	p.first = p.last - uint64(count) + 1
	return p, nil
}

// decode fills in the page's events up to the given detail. Its only errors
// are IntegrityErrors, at the first event that it could not fill in.
func (p *page) decode(detail Detail) error {
	for ; p.decoded < detail; p.decoded++ {
		if p.decoded == Bodies {
			if err := p.rehash(); err != nil {
				return err
			}
			continue
		}
		step := p.decodeHeaders
		if p.decoded == Headers {
			step = p.decodeBodies
		}
		if err := step(); err != nil {
			return broken(p.first, "the stored page of seq %d to %d can't be decoded (%v)", p.first, p.last, err)
		}
	}
	return nil
}

func (p *page) decodeHeaders() error {
	plain, err := p.headers.plain()
	if err != nil {
		return err
	}
	count := len(p.seals) / sealSize
	p.events, p.bodySizes = make([]Event, count), make([]int, count)
	r := binenc.NewReader(plain)
	var recorded, from int64
	before := new(Event).headers()
	for i := range p.events {
		e := &p.events[i]
		flags, same := r.Byte(), r.Byte()
		if flags >= flagEnds<<1 {
			return binenc.ErrMalformed
		}
		recorded += r.Int()
		from += r.Int()
		e.Seq, e.RecordTime, e.ValidFrom = p.first+uint64(i), when.FromMicros(recorded), when.FromMicros(from)
		e.Backfilled, e.Continues, e.Erased = flags&flagBackfilled != 0, flags&flagContinues != 0, flags&flagErased != 0
		if flags&flagEnds != 0 {
			e.ValidTo = when.FromMicros(from + r.Int())
		}
		texts := e.headers()
		for j, text := range texts {
			if same&(1<<j) != 0 {
				*text = *before[j]
			} else if *text = r.Text(); len(*text) > MaxHeaderBytes {
				return binenc.ErrMalformed
			}
		}
		before = texts
		e.salt = salt(p.seals[i*sealSize+checkSize:])
		p.bodySizes[i] = int(min(r.Uint(), MaxBodyBytes+1))
	}
	return r.Err()
}

func (p *page) decodeBodies() error {
	plain, err := p.bodies.plain()
	if err != nil {
		return err
	}
	r := binenc.NewReader(plain)
	for i := range p.events {
		e := &p.events[i]
		if body := r.Fixed(p.bodySizes[i]); e.Erased {
			copy(e.digest[:], body)
		} else {
			e.Body = body
		}
	}
	return r.Err()
}

func (p *page) rehash() error {
	prev := p.prev
	for i := range p.events {
		e := &p.events[i]
		if !e.Erased {
			e.digest = digestOf(&e.salt, e.Body)
		}
		e.Prev = prev
		e.Hash = e.leafHash()
		if !bytes.HasPrefix(p.seals[i*sealSize:], e.Hash[:checkSize]) {
			return broken(e.Seq, "the stored event doesn't match its hash")
		}
		prev = e.Hash
	}
	return nil
}
