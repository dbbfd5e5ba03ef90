package format

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"github.com/ansdb/ansdb/internal/text/rawjson"
)

// ContentIDs names the records of one file that have no id of their own, by their
// content and the number of times that it has occurred.
type ContentIDs struct{ Seen map[uint64]uint32 }

// Next returns the id of the next record, which has that content.
func (c *ContentIDs) Next(content []byte) string {
	if c.Seen == nil {
		c.Seen = map[uint64]uint32{}
	}
	sum := rawjson.Fingerprint(content)
	key := binary.BigEndian.Uint64(sum[:])
	c.Seen[key]++
	return fmt.Sprintf("%x#%d", sum[:16], c.Seen[key])
}

// ContentDigest is Digest for JSON, and is the same however a file spells it.
func ContentDigest(label string, content rawjson.Value) string {
	sum := rawjson.Fingerprint(content)
	return Digest(label, string(sum[:]))
}

// Digest returns 24 hex digits that stand for the parts.
func Digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(binary.AppendUvarint(nil, uint64(len(part))))
		hash.Write([]byte(part))
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}
