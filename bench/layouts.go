package main

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/ledger"
)

// layout is a way to put the log in Pebble. These models have no indexes, and run
// on one core, so that only the layout differs.
type layout struct {
	name   string
	blocks *sstable.CompressionProfile
	// page is how many bytes of events share one compressed value, or 0 for one event each.
	page  int
	codec codec
}

// codec compresses a page. Both functions may use the capacity of space.
type codec struct {
	encode func(space, plain []byte) ([]byte, error)
	decode func(space, packed []byte, size int) ([]byte, error)
}

var (
	// With constant, valid options these constructors can't fail.
	zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false))
	zstdDecoder, _ = zstd.NewReader(nil)
	lz4Compressor  = &lz4.CompressorCCompatHC{Level: lz4.CCompatLevel2}

	zstdCodec = codec{
		func(space, plain []byte) ([]byte, error) { return zstdEncoder.EncodeAll(plain, space[:0]), nil },
		func(space, packed []byte, _ int) ([]byte, error) { return zstdDecoder.DecodeAll(packed, space[:0]) },
	}
	s2Codec = codec{
		func(space, plain []byte) ([]byte, error) { return s2.Encode(space[:cap(space)], plain), nil },
		func(space, packed []byte, _ int) ([]byte, error) { return s2.Decode(space[:cap(space)], packed) },
	}
	lz4Codec = codec{
		func(space, plain []byte) ([]byte, error) {
			space = slices.Grow(space[:0], lz4.CompressBlockBound(len(plain)))
			size, err := lz4Compressor.CompressBlock(plain, space[:cap(space)])
			return space[:size], err
		},
		func(space, packed []byte, size int) ([]byte, error) {
			space = slices.Grow(space[:0], size)[:size]
			_, err := lz4.UncompressBlock(packed, space)
			return space, err
		},
	}
)

type layoutResult struct {
	Corpus  string  `json:"corpus"`
	Layout  string  `json:"layout"`
	Bytes   float64 `json:"bytes_per_event"`
	Write   float64 `json:"written_per_second"`
	Scan    float64 `json:"hashed_per_second"`
	ReadOne float64 `json:"read_one_microseconds"`
}

var candidates = []layout{
	{"an event a key, Snappy blocks", sstable.SnappyCompression, 0, codec{}},
	{"an event a key, zstd blocks", sstable.ZstdCompression, 0, codec{}},
	{"zstd pages of 16 KiB", sstable.MinLZCompression, 16 << 10, zstdCodec},
	{"zstd pages of 64 KiB", sstable.MinLZCompression, 64 << 10, zstdCodec},
	{"S2 pages of 64 KiB", sstable.MinLZCompression, 64 << 10, s2Codec},
	{"LZ4 pages of 4 KiB", sstable.MinLZCompression, 4 << 10, lz4Codec},
	{"LZ4 pages of 16 KiB", sstable.MinLZCompression, 16 << 10, lz4Codec},
	{"LZ4 pages of 64 KiB", sstable.MinLZCompression, 64 << 10, lz4Codec},
	{"LZ4 pages of 256 KiB", sstable.MinLZCompression, 256 << 10, lz4Codec},
}

func (b *bench) layouts(asJSON bool) error {
	names, corpora := []string{"synthetic"}, [][]ansdb.Entry{newGenerator(1).next(b.events)}
	if b.samples != "" {
		imported, err := b.importSamples()
		if err != nil {
			return err
		}
		names, corpora = append(names, "samples"), append(corpora, imported)
	}
	var results []layoutResult
	for i, corpus := range corpora {
		for _, l := range candidates {
			r, err := l.measure(filepath.Join(b.dir, "layout"), corpus, b.rounds)
			if err != nil {
				return err
			}
			r.Corpus = names[i]
			results = append(results, r)
		}
	}
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(results)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "corpus\tlayout\tbytes/event\twritten/s\thashed/s\tµs to read one")
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%s\t%.0f\t%.0f\t%.0f\t%.0f\n", r.Corpus, r.Layout, r.Bytes, r.Write, r.Scan, r.ReadOne)
	}
	return table.Flush()
}

func (l layout) open(dir string) (*pebble.DB, error) {
	options := &pebble.Options{FormatMajorVersion: pebble.FormatValueSeparation, MemTableSize: 16 << 20, CacheSize: 1, Logger: quiet{}}
	for i := range options.Levels {
		options.Levels[i].BlockSize, options.Levels[i].Compression = 16<<10, func() *sstable.CompressionProfile { return l.blocks }
	}
	return pebble.Open(dir, options)
}

type quiet struct{ pebble.Logger }

func (quiet) Infof(string, ...any) {}

func (l layout) measure(dir string, corpus []ansdb.Entry, rounds int) (r layoutResult, err error) {
	written, err := race(rounds, func() error { return errors.Join(os.RemoveAll(dir), l.write(dir, corpus)) })
	if err != nil {
		return r, err
	}
	db, err := l.open(dir)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	scanned, err := race(rounds, func() error { return l.read(db, 0, len(corpus)) })
	if err != nil {
		return r, err
	}
	probe := 0
	one, err := race(1001, func() error {
		probe += 104_729
		return l.read(db, probe%len(corpus), 1)
	})
	if err != nil {
		return r, err
	}
	n := float64(len(corpus))
	return layoutResult{Layout: l.name, Bytes: float64(db.Metrics().Table.Local.LiveSize) / n, Write: n / written[0], Scan: n / scanned[0], ReadOne: one[0] * 1e6}, nil
}

func (l layout) write(dir string, corpus []ansdb.Entry) error {
	db, err := l.open(dir)
	if err != nil {
		return err
	}
	var last link
	for entries := range slices.Chunk(corpus, ledger.MaxBatchEntries) {
		batch := db.NewBatch()
		var seals, plain, packed []byte
		for i := range entries {
			last = newLink(&entries[i], last.seq+1, last.hash, 0, true)
			plain = append(append(binary.AppendVarint(plain, last.from), slices.Concat(last.headers[:]...)...), last.body...)
			key := binary.BigEndian.AppendUint64(nil, last.seq)
			seals = append(append(seals, last.salt...), last.hash[:4]...)
			switch {
			case l.page == 0:
				err = errors.Join(err, batch.Set(key, slices.Concat(seals, last.hash[4:], plain), nil))
			case len(plain) >= l.page || i+1 == len(entries):
				page := append(binary.AppendUvarint(nil, uint64(len(seals))), seals...)
				page = binary.AppendUvarint(page, uint64(len(plain)))
				var encodeErr error
				packed, encodeErr = l.codec.encode(packed, plain)
				err = errors.Join(err, encodeErr, batch.Set(key, append(page, packed...), nil))
			default:
				continue
			}
			seals, plain = seals[:0], plain[:0]
		}
		err = errors.Join(err, batch.Commit(pebble.Sync))
	}
	return errors.Join(err, db.Flush(), db.Close())
}

// read decodes up to that many values after a seq, and hashes them if it is more than one.
func (l layout) read(db *pebble.DB, after, values int) error {
	it, err := db.NewIter(nil)
	if err != nil {
		return err
	}
	var buffer []byte
	valid := it.SeekGE(binary.BigEndian.AppendUint64(nil, uint64(after+1)))
	for i := 0; valid && err == nil; valid = it.Next() {
		plain := it.Value()
		if l.page > 0 {
			seals, n := binary.Uvarint(plain)
			rest := plain[n+int(seals):]
			size, n := binary.Uvarint(rest)
			buffer, err = l.codec.decode(buffer, rest[n:], int(size))
			plain = buffer
		}
		i++
		if i == values {
			break
		}
		sha256.Sum256(plain)
	}
	return errors.Join(err, it.Close())
}
