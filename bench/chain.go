package main

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/ansdb/ansdb"
)

// link is an event as the peers keep it. They hash just as ansdb does, from FORMAT.md.
type link struct {
	seq            uint64
	flags          byte
	recorded, from int64
	headers        [5][]byte
	salt, body     []byte
	prev, hash     [32]byte
}

func newLink(e *ansdb.Entry, seq uint64, prev [32]byte, recorded int64, continues bool) link {
	l := link{seq: seq, recorded: recorded, from: e.ValidFrom.UnixMicro(), salt: make([]byte, 16), body: e.Body, prev: prev}
	for i, text := range [...]string{e.Kind, e.Agent, e.Session, e.Subject, e.ID} {
		l.headers[i] = []byte(text)
	}
	if continues {
		l.flags = 2
	}
	_, _ = rand.Read(l.salt)
	l.hash = l.sum()
	return l
}

func (l *link) sum() [32]byte {
	digest := sha256.New()
	digest.Write(l.salt)
	digest.Write(l.body)
	leaf := append(make([]byte, 0, 512), 0, 1, l.flags)
	leaf = append(binary.BigEndian.AppendUint64(leaf, l.seq), l.prev[:]...)
	for _, micros := range [...]int64{l.recorded, l.from, math.MaxInt64} {
		leaf = binary.BigEndian.AppendUint64(leaf, uint64(micros))
	}
	for _, text := range l.headers {
		leaf = append(binary.BigEndian.AppendUint16(leaf, uint16(len(text))), text...)
	}
	return sha256.Sum256(digest.Sum(leaf))
}
