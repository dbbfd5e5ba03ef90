package ansdb

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/ansdb/ansdb/internal/spool"
	"github.com/ansdb/ansdb/internal/text/rawjson"
	"github.com/ansdb/ansdb/ledger"
)

// Anchor signs a checkpoint, as [ledger.Ledger.Anchor] describes. keyFile may be "".
func (db *DB) Anchor(ctx context.Context, keyFile string) (ledger.Checkpoint, error) {
	return db.ledger.Anchor(ctx, keyFile)
}

// Attest signs a checkpoint with a statement, as [ledger.Ledger.Attest] describes.
func (db *DB) Attest(ctx context.Context, keyFile, statement string) (ledger.Checkpoint, error) {
	return db.ledger.Attest(ctx, keyFile, statement)
}

// VerifierKey returns the key that checks what Anchor signs, as [ledger.Ledger.VerifierKey] describes.
func (db *DB) VerifierKey(keyFile string) (string, error) { return db.ledger.VerifierKey(keyFile) }

// Prove returns a proof of one event, which [ledger.VerifyProof] checks with no store.
func (db *DB) Prove(ctx context.Context, seq uint64, keyFile string) ([]byte, error) {
	return db.ledger.Prove(ctx, seq, keyFile)
}

// Follow brings a replica up to a checkpoint, as [ledger.Ledger.Follow] describes.
func (db *DB) Follow(ctx context.Context, signed []byte, key string, export io.ReadSeeker) (ledger.Head, error) {
	return db.ledger.Follow(ctx, signed, key, export)
}

// Erase removes events' bodies, as [ledger.Ledger.Erase] describes. It also takes those
// events, and any that hold the secret, out of what the hook has spooled.
func (db *DB) Erase(ctx context.Context, erasure ledger.Erasure) (ledger.Erased, error) {
	erased, err := db.ledger.Erase(ctx, erasure)
	if err != nil {
		return erased, err
	}
	view, err := db.View(ctx)
	if err != nil {
		return erased, err
	}
	return erased, spool.Purge(db.dir, func(line []byte) bool {
		if erasure.Secret != "" && rawjson.Holds(line, erasure.Secret) {
			return true
		}
		if erasure.Mask != nil && !bytes.Equal(erasure.Mask(line), line) {
			return true
		}
		seq, _ := view.SeqOfID(rawjson.Value(line).Get("id").Text())
		return slices.Contains(erasure.Seqs, seq)
	})
}
