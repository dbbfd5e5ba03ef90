package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/batchrepr"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/wal"

	"github.com/ansdb/ansdb/internal/kv"
)

// Remains reads what is left of a damaged database, from each table and WAL on
// its own. Pebble merges them, so one bad file fails every read whose range it
// spans. Deletions are ignored, which suits only keys that are never deleted.
// It takes no lock, keeps no file open and changes nothing.
type Remains struct {
	fs     vfs.FS
	prefix kv.Key
	found  []remnant // in key order
}

// remnant is a key, with its value if that is in a WAL, or else its table's path.
type remnant struct {
	key   kv.Key
	age   pebble.SeqNum
	table string
	value []byte
}

// Salvage finds the keys under prefix that can still be read in dir. The
// result's keys are without the prefix.
func Salvage(fs vfs.FS, dir string, prefix kv.Key) (*Remains, error) {
	names, err := fs.List(dir)
	if err != nil {
		return nil, classify(err)
	}
	r := &Remains{fs: fs, prefix: prefix}
	// A file counts as far as it can be read.
	for _, name := range names {
		if strings.HasSuffix(name, ".sst") {
			_ = r.listTable(fs.PathJoin(dir, name))
		}
	}
	logs, _ := wal.Scan(wal.Dir{FS: fs, Dirname: dir})
	for _, log := range logs {
		_ = r.listWAL(log)
	}
	slices.SortFunc(r.found, func(a, b remnant) int { return cmp.Or(bytes.Compare(a.key, b.key), cmp.Compare(b.age, a.age)) })
	r.found = slices.CompactFunc(r.found, func(a, b remnant) bool { return bytes.Equal(a.key, b.key) })
	return r, nil
}

func (r *Remains) listTable(path string) error {
	return r.iterate(path, func(it sstable.Iterator) error {
		for pair := it.SeekGE(r.prefix, 0); pair != nil; pair = it.Next() {
			if kind := pair.Kind(); kind == pebble.InternalKeyKindSet || kind == pebble.InternalKeyKindSetWithDelete {
				r.found = append(r.found, remnant{key: bytes.Clone(pair.K.UserKey[len(r.prefix):]), age: pair.SeqNum(), table: path})
			}
		}
		return nil
	})
}

func (r *Remains) listWAL(log wal.LogicalLog) (err error) {
	defer recoverInto(&err)
	records := log.OpenForRead()
	defer func() { err = errors.Join(err, records.Close()) }()
	for {
		record, _, err := records.NextRecord()
		if err != nil {
			return err
		}
		batch, err := io.ReadAll(record)
		if err != nil {
			return err
		}
		header, _ := batchrepr.ReadHeader(batch)
		for entries := batchrepr.Read(batch); ; {
			kind, key, value, ok, _ := entries.Next()
			if !ok {
				break
			}
			if key, ok := bytes.CutPrefix(key, r.prefix); ok && kind == pebble.InternalKeyKindSet {
				r.found = append(r.found, remnant{key: key, age: header.SeqNum, value: value})
			}
		}
	}
}

func (r *Remains) iterate(path string, visit func(sstable.Iterator) error) error {
	return withTable(r.fs, path, func(table *sstable.Reader) (err error) {
		it, err := table.NewIter(sstable.NoTransforms, r.prefix, r.prefix.End(), sstable.AssertNoBlobHandles)
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(it.Close(), err) }()
		return visit(it)
	})
}

// Read implements kv.Reader.
func (r *Remains) Read(keys kv.Range, limit int) (pairs []kv.Pair, more bool, err error) {
	from, to := r.search(keys.From), len(r.found)
	if keys.To != nil {
		to = max(from, r.search(keys.To))
	}
	wanted := r.found[from:min(to, from+limit)]
	if keys.Reverse {
		wanted = slices.Clone(r.found[max(from, to-limit):to])
		slices.Reverse(wanted)
	}
	size := 0
	add := func(value []byte) {
		pairs, size = append(pairs, kv.Pair{Key: wanted[0].key, Value: bytes.Clone(value)}), size+len(value)
		wanted = wanted[1:]
	}
	for len(wanted) > 0 && size < pageBytes {
		path := wanted[0].table
		if path == "" {
			add(wanted[0].value)
			continue
		}
		err := r.iterate(path, func(it sstable.Iterator) error {
			for len(wanted) > 0 && size < pageBytes && wanted[0].table == path {
				pair := it.SeekGE(r.prefix.Bytes(wanted[0].key), 0)
				if pair == nil {
					return io.ErrUnexpectedEOF
				}
				value, _, err := pair.Value(nil)
				if err != nil {
					return err
				}
				add(value)
			}
			return nil
		})
		if err != nil {
			return nil, false, classify(err)
		}
	}
	return pairs, len(pairs) < to-from, nil
}

func (r *Remains) search(key kv.Key) int {
	i, _ := slices.BinarySearchFunc(r.found, key, func(r remnant, key kv.Key) int { return bytes.Compare(r.key, key) })
	return i
}

// withTable lends out one table, apart from any database.
func withTable(fs vfs.FS, path string, use func(*sstable.Reader) error) (err error) {
	defer recoverInto(&err)
	file, err := fs.Open(path)
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	reader, err := sstable.NewReader(context.Background(), readable, new(Engine).options(true).MakeReaderOptions())
	if err != nil {
		return errors.Join(err, readable.Close())
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	return use(reader)
}
