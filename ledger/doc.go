// Package ledger is an append-only log of hash-chained events, stored in Pebble.
// Most programs want package ansdb, which adds the projections and queries.
//
// An [Entry] is what a caller appends, and an [Event] is what the ledger makes
// of it. A [Ledger] is an open store, and a [View] reads it as of one head.
// FORMAT.md specifies the hashes, the export and the files.
//
// Any number of processes may open one store. The first holds its files and
// serves the others over a Unix socket in the store's folder. When it exits or
// is killed another takes over, and calls that were under way carry on: an
// append is applied exactly once.
//
// The chain shows that no event was changed, dropped or moved. By itself it
// can't show that the tail was not cut off, or rewritten from some point on.
// For that, keep a [Checkpoint] from [Ledger.Anchor] somewhere else, and verify
// with [Anchored].
package ledger

// The files are named for six concerns:
//
//	hash_*    the chain, the Merkle tree, checkpoints, proofs and verifying
//	page*     how events are packed, stored and read back
//	commit*   from an entry to a durable event, and erasure
//	share_*   the owner, its clients, and the protocol between them
//	index_*   deriving indexes, catching them up, replaying and auditing them
//	export*   the export, and the stores made from one: restored and replicas
//
// The rest are what all six use: ledger.go, view.go, event.go and errors.go for
// the API, and store.go, folder.go and keys.go for the files on disk.
