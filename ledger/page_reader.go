package ledger

import (
	"bytes"
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
	"github.com/ansdb/ansdb/internal/text/when"
)

// page is a stored page, decoded only as far as it has been asked for.
type page struct {
	first, last     uint64
	prev            Hash
	seals           []byte
	headers, bodies section

	decoded Detail
	pageMemory
}

// pageMemory is what a decoded page takes. Whoever keeps no event of a page may hand it to the next.
type pageMemory struct {
	events    []Event
	bodySizes []int
	// unpacked has the bodies.
	unpacked []byte
}

func openPage(pair kv.Pair) (*page, error) {
	p := &page{}
	p.last, _ = pair.Key.CutUint()
	r := binenc.NewReader(pair.Value)
	copy(p.prev[:], r.Fixed(len(p.prev)))
	count := r.Len()
	p.seals = r.Fixed(count * sealSize)
	p.headers, p.bodies = readSection(&r), readSection(&r)
	if r.Err() != nil || r.More() || count == 0 || uint64(count) > p.last {
		return nil, broken(0, "the stored page that ends at seq %d is malformed", p.last)
	}
	p.first = p.last - uint64(count) + 1
	return p, nil
}

// weight returns about how much more memory the page takes once it is decoded up to detail.
func (p *page) weight(detail Detail) (bytes uint64) {
	if p.decoded < Headers {
		bytes += min(p.headers.size, maxSection) + (p.last-p.first+1)*eventOverhead
	}
	if p.decoded < Bodies && detail >= Bodies {
		bytes += min(p.bodies.size, maxSection)
	}
	return bytes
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
	s := scratchPages.Get().(*pageScratch)
	defer scratchPages.Put(s)
	plain, err := p.headers.unpack(&s.packed)
	if err != nil {
		return err
	}
	count := len(p.seals) / sealSize
	p.events, p.bodySizes = slices.Grow(p.events[:0], count)[:count], slices.Grow(p.bodySizes[:0], count)[:count]
	clear(p.events)
	// Each header is a part of this one string.
	r, all := binenc.NewReader(plain), string(plain)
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
				continue
			}
			size := len(r.Bytes())
			if size > MaxHeaderBytes {
				return binenc.ErrMalformed
			}
			end := len(all) - r.Left()
			*text = all[end-size : end]
		}
		before = texts
		e.salt = salt(p.seals[i*sealSize+checkSize:])
		p.bodySizes[i] = int(min(r.Uint(), MaxBodyBytes+1))
	}
	return r.Err()
}

// unpackBodies returns the bodies together. It checks their sizes before any is filled
// in, since an event that has a body is taken to be decoded.
func (p *page) unpackBodies(space *[]byte) ([]byte, error) {
	var size uint64
	for _, bodySize := range p.bodySizes {
		size += uint64(bodySize)
	}
	if size != p.bodies.size {
		return nil, binenc.ErrMalformed
	}
	return p.bodies.unpack(space)
}

func (p *page) decodeBodies() error {
	plain, err := p.unpackBodies(&p.unpacked)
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

// pickBodies fills in only the bodies of the events at some positions, so that the
// rest take no memory. If that saves little or fails, it decodes the page as usual.
func (p *page) pickBodies(wanted []int) error {
	if err := p.decode(Headers); err != nil || p.decoded >= Bodies {
		return err
	}
	starts, size := make([]int, 1, len(p.events)+1), 0
	for i, bodySize := range p.bodySizes {
		starts = append(starts, starts[i]+bodySize)
	}
	for _, i := range wanted {
		size += p.bodySizes[i]
	}
	if p.bodies.codec == codecNone || p.bodies.size > pageBytes || uint64(size) > p.bodies.size/2 {
		return p.decode(Bodies)
	}
	s := scratchPages.Get().(*pageScratch)
	defer scratchPages.Put(s)
	plain, err := p.unpackBodies(&s.packed)
	if err != nil {
		return p.decode(Bodies)
	}
	kept := make([]byte, 0, size)
	for _, i := range wanted {
		if !p.events[i].Erased {
			kept = append(kept, plain[starts[i]:starts[i+1]]...)
			p.events[i].Body = slices.Clip(kept[len(kept)-p.bodySizes[i]:])
		}
	}
	return nil
}

// has reports whether the event numbered seq is decoded in that detail.
func (p *page) has(seq uint64, detail Detail) bool {
	return p.decoded >= detail || p.decoded == Headers && detail == Bodies && p.events[seq-p.first].Body != nil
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
