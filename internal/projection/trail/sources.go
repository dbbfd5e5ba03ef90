package trail

import (
	"bytes"
	"iter"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/internal/index"
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// Origin is where an imported event came from.
type Origin struct {
	Path string
	Line int
	// Reader is the version of the format's reader that made the event.
	Reader int64
}

// Append adds the origin to a body, which it closes.
func (o Origin) Append(body rawjson.Builder) rawjson.Value {
	return body.Int("reader", o.Reader).Text("source", o.Path+":"+strconv.Itoa(o.Line)).Done()
}

// OriginOf reads what Append wrote, from the body's end. The first release wrote no
// reader, and is version 1. The Path is "" if the event was not imported.
func OriginOf(body []byte) Origin {
	const sourceKey, readerKey, longest = `"source":`, `"reader":`, 16 << 10
	tail := body[max(len(body)-longest, 0):]
	if n := len(tail); n < 3 || tail[n-3] < '0' || tail[n-3] > '9' || !bytes.HasSuffix(tail, []byte(`"}`)) {
		return Origin{}
	}
	start := bytes.LastIndex(tail, []byte(sourceKey))
	if start < 0 {
		return Origin{}
	}
	source := rawjson.Value(tail[start+len(sourceKey) : len(tail)-1]).Text()
	colon := strings.LastIndexByte(source, ':')
	line, err := strconv.Atoi(source[colon+1:])
	if colon < 0 || err != nil {
		return Origin{}
	}
	o := Origin{Path: source[:colon], Line: line, Reader: 1}
	before := bytes.TrimSuffix(tail[:start], []byte(","))
	if key := bytes.TrimRight(before, "0123456789"); bytes.HasSuffix(key, []byte(readerKey)) {
		o.Reader, _ = rawjson.Value(before[len(key):]).Int()
	}
	return o
}

func sourceKey(path string, reader int64) kv.Key {
	return kv.Tag(familySources).Uint(Hash(path)).Int(reader)
}

// noteOrigin lists an imported event under its file.
func (b *builder) noteOrigin(e *ledger.Event) {
	if e.ID == "" {
		return
	}
	o := OriginOf(e.Body)
	if o.Path == "" {
		return
	}
	if o.Path != b.origin.Path || o.Reader != b.origin.Reader {
		b.origin, b.originKey = o, sourceKey(o.Path, o.Reader)
	}
	b.Post(b.originKey, e.Seq, 0)
}

// Imported yields the events that readers of that version made of a file, in order.
func (r *Reader) Imported(path string, version int64) iter.Seq2[uint64, error] {
	return index.Seqs(r.index, sourceKey(path, version), 1, r.Seq, false)
}
