package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/block"

	"github.com/ansdb/ansdb/internal/sys/parallel"
)

const (
	// scrubBytes ends one step of Scrub, once it has read this much.
	scrubBytes = 256 << 20
	// scrubReadBytes is how much of a table is read at a time, which the processor's cache can hold.
	scrubReadBytes = 256 << 10
)

// Scrub checks the checksums of every block of the tables numbered from or
// higher, a bounded amount at a time. It returns where to go on, or 0 when done.
func (e *Engine) Scrub(from uint64) (next uint64, err error) {
	var names []string
	err = e.use(func(db *pebble.DB) error {
		levels, err := db.SSTables()
		tables := slices.Concat(levels...)
		slices.SortFunc(tables, func(a, b pebble.SSTableInfo) int { return cmp.Compare(a.BackingSSTNum, b.BackingSSTNum) })
		var size uint64
		for _, table := range tables {
			if number := uint64(table.BackingSSTNum); number < from {
				continue
			} else if size >= scrubBytes {
				next = number
				break
			}
			names, size = append(names, table.BackingSSTNum.String()+".sst"), size+table.Size
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return next, parallel.Each(len(names), 1, func(i int) error {
		return e.use(func(*pebble.DB) error {
			// A table that is gone was compacted meanwhile.
			if err := e.scrubTable(names[i]); err != nil && (!isNotExist(err) || !e.writable) {
				return fmt.Errorf("%s: %w", names[i], err)
			}
			return nil
		})
	})
}

// scrubTable is Pebble's ValidateBlockChecksums, without a read and a decompression for each block.
func (e *Engine) scrubTable(name string) error {
	return withTable(e.fs, e.fs.PathJoin(e.dir, name), func(table *sstable.Reader) error {
		layout, err := table.Layout()
		if err != nil {
			return err
		}
		return checkBlocks(table.BlockReader(), blocksOf(layout))
	})
}

// blocksOf returns every block of a table, in the order of the file.
func blocksOf(l *sstable.Layout) []block.Handle {
	blocks := slices.Concat(l.Index, l.ValueBlock, []block.Handle{l.TopIndex, l.RangeDel, l.RangeKey, l.ValueIndex, l.Properties, l.MetaIndex, l.BlobReferenceIndex})
	for _, data := range l.Data {
		blocks = append(blocks, data.Handle)
	}
	for _, filter := range l.Filter {
		blocks = append(blocks, filter.Handle)
	}
	blocks = slices.DeleteFunc(blocks, func(h block.Handle) bool { return h.Length == 0 })
	slices.SortFunc(blocks, func(a, b block.Handle) int { return cmp.Compare(a.Offset, b.Offset) })
	return blocks
}

func checkBlocks(reader *block.Reader, blocks []block.Handle) error {
	var (
		file = reader.Readable()
		size = uint64(file.Size())
		// window has the file's bytes from start on.
		window []byte
		start  uint64
	)
	for _, h := range blocks {
		end := h.Offset + h.Length + block.TrailerLen
		if end > start+uint64(len(window)) {
			start = h.Offset
			n := int(max(end, min(start+scrubReadBytes, size)) - start)
			window = slices.Grow(window[:0], n)[:n]
			if err := file.ReadAt(context.Background(), window, int64(start)); err != nil {
				return err
			}
		}
		if err := block.ValidateChecksum(reader.ChecksumType(), window[h.Offset-start:], h); err != nil {
			return err
		}
	}
	return nil
}
