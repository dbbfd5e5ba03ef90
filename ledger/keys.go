package ledger

import (
	"github.com/ansdb/ansdb/internal/kv"
	"github.com/ansdb/ansdb/internal/sys/scratch"
)

// The families of the keyspace. The log sorts last, so that new pages go beyond
// every key that is already there.
//
//	'a'                   the format version
//	'b'                   in a cache of indexes, the last event of the borrowed log
//	'c' name              an index's cursor: its version, and the last seq in it
//	'd' name 0xff key     an index's data
//	'l' u64 seq           a page of the log, keyed by its last seq
const (
	familyFormat   = 'a'
	familyBorrowed = 'b'
	familyCursor   = 'c'
	familyDerived  = 'd'
	familyLog      = 'l'
)

// The names in a store's folder, besides the socket.
const (
	lockName    = "LOCK"
	headName    = "HEAD"
	dbName      = "db"
	stagingName = "db.new"
	// successorName is a whole database that is to take the place of dbName.
	successorName = "db.next"
	// cacheName is a folder in which others may keep what they can do without. An erasure deletes it.
	cacheName = scratch.Folder
	// cachedIndexesName is the folder in cacheName that has each release's cache of indexes.
	cachedIndexesName = "indexes"
	keyName           = "signing.key"
	replicaName       = "REPLICA"
)

// space names a part of the keyspace that a client may read: the log if index
// is "", and otherwise that index, provided that it has this version and covers seq.
type space struct {
	index        string
	version, seq uint64
}

func (s space) prefix() kv.Key {
	if s.index == "" {
		return kv.Tag(familyLog)
	}
	return kv.Tag(familyDerived).Text(s.index)
}

// pageKey is a page's key within the log's space.
func pageKey(lastSeq uint64) kv.Key { return kv.Key(nil).Uint(lastSeq) }

// readerFunc adapts a function to kv.Reader.
type readerFunc func(r kv.Range, limit int) ([]kv.Pair, bool, error)

func (f readerFunc) Read(r kv.Range, limit int) ([]kv.Pair, bool, error) { return f(r, limit) }
