package engine

import (
	"errors"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
)

const (
	memTableSize = 8 << 20
	// Pebble takes its memtables, and batches too large for one, out of the cache.
	cacheSize = 64 << 20
	// A scratch database is open beside a store, and shares its budget.
	scratchCacheSize = 24 << 20
	blockSize        = 16 << 10
	// flushAbove is how much may stay in the WAL at Close. Every Open replays it.
	flushAbove = 256 << 10
)

func (e *Engine) options(readOnly bool) *pebble.Options {
	o := &pebble.Options{
		FS:       e.fs,
		ReadOnly: readOnly,
		// Older versions take damage in the WAL for its end. This one is named, not
		// FormatNewest, so that a new Pebble changes no store by itself.
		FormatMajorVersion: pebble.FormatValueSeparation,
		CacheSize:          cacheSize,
		MemTableSize:       memTableSize,
		// Each short-lived writer leaves a small table that spans every key family,
		// and Close waits for compactions. A small base level and a patient L0 keep
		// those compactions cheap and rare.
		LBaseMaxBytes:         1 << 20,
		L0CompactionThreshold: 16,
		L0StopWritesThreshold: 1000,
		DisableTableStats:     readOnly,
		DisableWAL:            e.scratch,
		Logger:                logger{e},
		EventListener: &pebble.EventListener{
			// The read that met the damage returns it as an error. By default this
			// would end the process.
			DataCorruption: func(pebble.DataCorruptionInfo) {},
			// Pebble retries a failed flush or compaction for ever.
			BackgroundError: func(err error) {
				// Excise cancels the compactions that it overlaps, which is no failure.
				if !readOnly && !errors.Is(err, pebble.ErrCancelledCompaction) {
					e.fs.freeze(classify(err))
				}
			},
		},
	}
	if e.scratch {
		o.CacheSize = scratchCacheSize
	}
	for i := range o.Levels {
		o.Levels[i].BlockSize = blockSize
		o.Levels[i].FilterPolicy = bloom.FilterPolicy(10)
		o.Levels[i].Compression = func() *sstable.CompressionProfile { return sstable.MinLZCompression }
	}
	o.EnsureDefaults()
	return o
}
