package format

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// ContentIDs names the records of one file that have no id of their own, by their
// content and the number of times that it has occurred.
type ContentIDs struct{ seen map[uint64]uint32 }

// Next returns the id of the next record, which has that content.
func (c *ContentIDs) Next(content []byte) string {
	if c.seen == nil {
		c.seen = map[uint64]uint32{}
	}
	sum := sha256.Sum256(content)
	key := binary.BigEndian.Uint64(sum[:])
	c.seen[key]++
	return fmt.Sprintf("%x#%d", sum[:16], c.seen[key])
}
