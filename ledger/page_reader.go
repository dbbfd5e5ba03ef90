package ledger

import (
	"bytes"
	"slices"

	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/binenc"
)

// page is a stored page, decoded only as far as it has been asked for.
type page struct {
	first, last uint64
	prev        Hash
	seals       []byte
	headers     section
	blocks      []section
	// filled is the size of each block according to the headers, once those have been read.
	filled [maxBlocks]uint64

	// decoded is how far all the events are decoded.
	decoded Detail
	// hasBodies says, for each block, that its events have been given their bodies.
	hasBodies [maxBlocks]bool
	pageMemory
}

// pageMemory is what a decoded page takes. Whoever keeps no event of a page may hand it to the next.
type pageMemory struct {
	events []Event
	places []place
	// unpacked has the bytes of each block.
	unpacked [][]byte
}

func openPage(pair kv.Pair) (*page, error) {
	p := &page{}
	p.last, _ = pair.Key.CutUint()
	r := binenc.NewReader(pair.Value)
	copy(p.prev[:], r.Fixed(len(p.prev)))
	count := r.Len()
	p.seals = r.Fixed(count * sealSize)
	p.headers = readSection(&r)
	blocks := make([]section, 0, maxBlocks)
	for r.Err() == nil && r.More() && len(blocks) < maxBlocks {
		blocks = append(blocks, readSection(&r))
	}
	if r.Err() != nil || r.More() || len(blocks) == 0 || count == 0 || uint64(count) > p.last {
		return nil, broken(0, "the stored page that ends at seq %d is malformed", p.last)
	}
	p.first, p.blocks = p.last-uint64(count)+1, slices.Clone(blocks)
	return p, nil
}

// isFormat1 reports whether a release that knows only store format 1 can read the page.
func (p *page) isFormat1() bool { return len(p.blocks) == 1 && p.blocks[0].codec != codecLZ4 }

// bodyBytes returns the size of all the bodies.
func (p *page) bodyBytes() (bytes uint64) {
	for _, block := range p.blocks {
		bytes += min(block.size, maxSection)
	}
	return bytes
}

// weight returns about how much memory the page takes, beside its stored bytes, as decoded so far.
func (p *page) weight() (bytes uint64) {
	if p.decoded >= Headers {
		bytes += p.headers.size + (p.last-p.first+1)*eventOverhead
	}
	for i, block := range p.blocks {
		if p.hasBodies[i] {
			bytes += block.size
		}
	}
	return bytes
}

// wholeWeight returns what weight comes to once every event is decoded.
func (p *page) wholeWeight() uint64 {
	return min(p.headers.size, maxSection) + (p.last-p.first+1)*eventOverhead + p.bodyBytes()
}

// has reports whether the event numbered seq is decoded in that detail.
func (p *page) has(seq uint64, detail Detail) bool {
	return p.decoded >= detail || p.decoded == Headers && detail == Bodies && p.hasBodies[p.places[seq-p.first].block]
}

// decode fills in the page's events up to the given detail. Its only errors
// are IntegrityErrors, at the first event that it could not fill in.
func (p *page) decode(detail Detail) error {
	for ; p.decoded < detail; p.decoded++ {
		var err error
		switch p.decoded + 1 {
		case Headers:
			err = p.undecodable(p.decodeHeaders())
		case Bodies:
			for block := 0; block < len(p.blocks) && err == nil; block++ {
				err = p.undecodable(p.decodeBlock(uint8(block)))
			}
		case Whole:
			err = p.rehash()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decodeFor is decode for a reader of one event, who needs no body from the other blocks.
func (p *page) decodeFor(seq uint64, detail Detail) error {
	if detail != Bodies {
		return p.decode(detail)
	}
	if err := p.decode(Headers); err != nil {
		return err
	}
	return p.undecodable(p.decodeBlock(p.places[seq-p.first].block))
}

func (p *page) undecodable(err error) error {
	if err == nil {
		return nil
	}
	return broken(p.first, "the stored page of seq %d to %d can't be decoded (%v)", p.first, p.last, err)
}

func (p *page) decodeHeaders() error {
	count := len(p.seals) / sealSize
	p.events, p.places = slices.Grow(p.events[:0], count)[:count], slices.Grow(p.places[:0], count)[:count]
	return p.readHeaders(func(h *headerReader) {
		h.fill(&p.events[h.seq-p.first])
		p.places[h.seq-p.first] = h.place
	})
}

func (p *page) decodeBlock(block uint8) error {
	if p.hasBodies[block] {
		return nil
	}
	for len(p.unpacked) < len(p.blocks) {
		p.unpacked = append(p.unpacked, nil)
	}
	plain, err := p.unpackBlock(block, &p.unpacked[block])
	if err != nil {
		return err
	}
	for i, at := range p.places {
		if at.block == block {
			p.events[i].setStoredBody(plain[at.start:at.end])
		}
	}
	p.hasBodies[block] = true
	return nil
}

// unpackBlock returns a block's bytes, if they are as many as the headers say.
func (p *page) unpackBlock(block uint8, space *[]byte) ([]byte, error) {
	if p.filled[block] != p.blocks[block].size {
		return nil, binenc.ErrMalformed
	}
	return p.blocks[block].unpack(space)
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
