package fleet

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"

	"github.com/klauspost/compress/zstd"

	"github.com/ansdb/ansdb/internal/text/textio"
	"github.com/ansdb/ansdb/ledger"
)

const (
	// SegmentBytes is how much text a segment holds before it ends with the current batch.
	SegmentBytes = 16 << 20
	// maxLine has room for the largest body, and headers escaped throughout.
	maxLine = ledger.MaxBodyBytes + 256<<10

	kindErase = "erase"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// exporter turns a view's events into lines and segments.
type exporter struct {
	view *ledger.View
	text bytes.Buffer
	// out is as large as the buffer that Export would otherwise make for every line.
	out    *bufio.Writer
	packer *zstd.Encoder
}

func newExporter(view *ledger.View) *exporter {
	x := &exporter{view: view}
	x.out = bufio.NewWriterSize(&x.text, 256<<10)
	return x
}

// line returns an event, and its line, which is valid until the next call.
func (x *exporter) line(seq uint64) (ledger.Event, []byte, error) {
	x.text.Reset()
	e, err := x.view.Event(seq, ledger.Whole)
	if err == nil {
		err = errors.Join(x.view.Export(x.out, seq, seq), x.out.Flush())
	}
	return e, x.text.Bytes(), err
}

// pack compresses the events from first to limit, or to the end of the batch that brings
// their text to size. It returns the last one.
func (x *exporter) pack(first, limit uint64, size int) (data []byte, last ledger.Event, err error) {
	var packed bytes.Buffer
	if x.packer == nil {
		if x.packer, err = zstd.NewWriter(nil); err != nil {
			return nil, last, err
		}
	}
	x.packer.Reset(&packed)
	for seq := first; err == nil && seq <= limit && (size > 0 || last.Continues); seq++ {
		var line []byte
		if last, line, err = x.line(seq); err == nil {
			_, err = x.packer.Write(line)
		}
		size -= len(line)
	}
	err = errors.Join(err, x.packer.Close())
	return packed.Bytes(), last, err
}

// linesOf yields a segment's lines, each valid until the next. There is at least one, or an error.
func linesOf(first uint64, data []byte) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		in, err := textio.Unpack(bytes.NewReader(data))
		if err != nil || !bytes.HasPrefix(data, []byte(zstdMagic)) {
			yield(nil, broken(first, "%s is not whole zstd data", segmentName(first)))
			return
		}
		lines := textio.NewLines(in, maxLine)
		for seq := first; ; seq++ {
			line, err := lines.Next()
			if err != nil && (seq == first || !errors.Is(err, io.EOF)) {
				yield(nil, broken(seq, "%s can't be read: %v", segmentName(first), err))
			}
			if err != nil || !yield(line.Text, nil) {
				return
			}
		}
	}
}

// claim is what a line says of itself.
type claim struct {
	Seq    uint64          `json:"seq"`
	Kind   string          `json:"kind"`
	Prev   string          `json:"prev"`
	Hash   string          `json:"hash"`
	Digest string          `json:"digest"`
	Body   json.RawMessage `json:"body"`
}

// claimOf returns the zero claim for a line that is no event.
func claimOf(line []byte) (c claim) {
	if json.Unmarshal(line, &c) != nil {
		return claim{}
	}
	return c
}

// targetsOf returns the seq of each event that the body of an erase event names.
func targetsOf(body []byte) (seqs []uint64) {
	var erase struct{ Targets []struct{ Seq uint64 } }
	_ = json.Unmarshal(body, &erase) // A malformed target names nothing.
	for _, target := range erase.Targets {
		if target.Seq > 0 {
			seqs = append(seqs, target.Seq)
		}
	}
	return seqs
}

// comparison is how a segment differs from the same events in the ledger.
type comparison struct {
	last uint64
	// ahead says that its writer had more: later events, or an erasure.
	ahead bool
	// stale says that it has a body which the ledger has erased.
	stale bool
}

// compare checks a segment against the ledger's events up to limit. Different hashes are a fork.
func (x *exporter) compare(first uint64, data []byte, limit uint64) (comparison, error) {
	c := comparison{last: first - 1}
	var e ledger.Event
	for theirs, err := range linesOf(first, data) {
		if err != nil {
			return c, err
		} else if c.last == limit {
			c.ahead = true
			return c, nil
		}
		c.last++
		var ours []byte
		if e, ours, err = x.line(c.last); err != nil {
			return c, err
		} else if bytes.Equal(theirs, bytes.TrimSpace(ours)) {
			continue
		}
		switch claimed := claimOf(theirs); {
		case claimed.Seq == e.Seq && claimed.Hash != e.Hash.String():
			return c, fork(e.Seq, "another event stands here")
		case claimed.Seq != e.Seq || e.Erased == (claimed.Digest != ""):
			return c, broken(e.Seq, "its line in %s has been changed", segmentName(first))
		case e.Erased:
			c.stale = true
		default:
			c.ahead = true
		}
	}
	if e.Continues {
		return c, broken(c.last+1, "%s ends in the middle of an atomic batch", segmentName(first))
	}
	return c, nil
}

func fork(seq uint64, evidence string) error {
	return broken(seq, "a fork: %s, so two copies of this ledger have had different events appended.\n"+
		"Keep both: push this one to another prefix, and pull the other into a new folder to compare them", evidence)
}
