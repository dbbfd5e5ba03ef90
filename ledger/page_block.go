package ledger

const (
	// maxBlocks is part of the format: a header has four bits for its block.
	maxBlocks = 16
	// ownBlockFrom is how many bytes a kind must have in a page to get a block of its own.
	// The kinds that have fewer share one, since small blocks compress badly.
	ownBlockFrom = 4 << 10
)

// assignBlocks returns the number of a block for each event of a page, counting from 0
// with no gaps. If a page has more kinds than blocks, the last block takes the rest.
func assignBlocks(events []Event) []uint8 {
	bytesOfKind := map[string]int{}
	for i := range events {
		bytesOfKind[events[i].Kind] += len(events[i].storedBody())
	}
	const shared = ""
	blockOf, blockOfKind := make([]uint8, len(events)), map[string]uint8{}
	for i := range events {
		kind := events[i].Kind
		if bytesOfKind[kind] < ownBlockFrom {
			kind = shared
		}
		if _, assigned := blockOfKind[kind]; !assigned {
			blockOfKind[kind] = uint8(min(len(blockOfKind), maxBlocks-1))
		}
		blockOf[i] = blockOfKind[kind]
	}
	return blockOf
}
