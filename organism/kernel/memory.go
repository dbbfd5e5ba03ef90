package kernel

import (
	"cmp"
	"context"
	"iter"

	"github.com/ansdb/ansdb/internal/projection/cognition"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections"
	"github.com/ansdb/ansdb/projections/kind"
)

// narrated is how many entries of the narrative a status has.
const narrated = 20

func first(all iter.Seq2[uint64, error], n int) (seqs []uint64, err error) {
	for seq, err := range all {
		if err != nil {
			return nil, err
		}
		seqs = append(seqs, seq)
		if len(seqs) == n {
			break
		}
	}
	return seqs, nil
}

// Status is an agent's state since its last reset.
type Status struct {
	Agent     string               `json:"agent"`
	Iteration int64                `json:"iteration"`
	CogState  projections.CogState `json:"cog_state"`
	Memory    Memory               `json:"memory"`
	// Narrative has the last 20 entries, oldest first.
	Narrative []Narrative `json:"narrative"`
	Skills    Census      `json:"skills"`
}

// Status returns the agent's state as the ledger has it now.
func (k *Kernel) Status(ctx context.Context) (*Status, error) {
	p, err := k.read(ctx)
	if err != nil {
		return nil, err
	}
	seqs, err := first(p.reader.Seqs(p.agent, cognition.Narratives, true), narrated)
	s := &Status{p.agent, p.Iteration, p.State, Memory{Total: p.Blocks}, make([]Narrative, len(seqs)), k.options.Skills.Census()}
	for i, seq := range seqs {
		entry := &s.Narrative[len(seqs)-1-i]
		err, entry.Seq = cmp.Or(err, p.load(seq, entry)), seq
	}
	return s, err
}

// MemoryDump yields every block since the last reset, oldest first. An error is the
// last thing that it yields.
func (k *Kernel) MemoryDump(ctx context.Context) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		p, err := k.read(ctx)
		if err != nil {
			yield(Block{}, err)
			return
		}
		var ofTurn Block
		for seq, err := range p.reader.Seqs(p.agent, cognition.Blocks, false) {
			if err == nil && seq != ofTurn.Seq+1 {
				ofTurn, err = p.turnBefore(seq)
			}
			var block Block
			ofTurn.Seq = seq
			if err == nil {
				err = p.load(seq, &block)
			}
			block.Seq, block.Input, block.ReferenceCount = seq, ofTurn.Input, ofTurn.ReferenceCount
			if !yield(block, err) || err != nil {
				return
			}
		}
	}
}

// turnBefore returns what the blocks that start at seq take from their turn.
func (p *past) turnBefore(seq uint64) (b Block, err error) {
	if e, err := p.view.Event(max(seq-1, 1), ledger.Headers); err != nil || e.Kind != kind.Turn {
		return b, err
	}
	var turn turnBody
	err = p.load(seq-1, &turn)
	references, countErr := p.reader.References(seq - 1)
	return Block{Input: turn.Input, ReferenceCount: references}, cmp.Or(err, countErr)
}
