package erasure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/text/secret"
	"github.com/ansdb/ansdb/ledger"
	"github.com/ansdb/ansdb/projections/kind"
)

// One erasure with masked copies takes at most so much, which leaves room in its batch.
const (
	maxCopies    = ledger.MaxBatchEntries - 1
	maxCopyBytes = ledger.MaxBatchBytes / 4
)

// Apply carries out a plan. With mask, each target that can be revised is revised with a copy
// in which the texts are masked. That is one atomic step unless the copies are too many for a
// batch. Then each step is atomic, and the same command carries on after a crash.
func Apply(ctx context.Context, db *ansdb.DB, p *Plan, reason string, mask bool) (Outcome, error) {
	outcome := Outcome{Plan: p, Masks: mask}
	if p.texts.areInHeader(reason) || secret.Find(reason) != nil {
		return outcome, errors.New("the reason has a secret or the text that is to be erased, and a reason stays for ever")
	}
	erasure, steps := ledger.Erasure{Reason: reason}, [][]uint64{p.Seqs()}
	if len(p.texts.all) == 1 {
		erasure.Secret = p.texts.all[0].whole()
	}
	if mask {
		erasure.Mask, steps = p.texts.mask, p.steps()
	}
	for _, erasure.Seqs = range steps {
		erased, err := db.Erase(ctx, erasure)
		if err != nil && outcome.Erased > 0 {
			return outcome, fmt.Errorf("%w; %d events were erased before that, and running it again carries on", err, outcome.Erased)
		} else if err != nil {
			return outcome, err
		}
		if len(erased.Seqs) > 0 {
			outcome.Erased += len(erased.Seqs)
			outcome.Head = &erased.Head
		}
	}
	if !mask || outcome.Head == nil {
		return outcome, nil
	}
	view, err := db.View(ctx)
	if err == nil {
		outcome.Masked, err = copiesSince(view, p.head)
	}
	return outcome, err
}

// steps splits the targets into erasures. Quotations go first, since they can be found only
// while the secret that they quote can. Naming one event of a family erases all of it.
func (p *Plan) steps() [][]uint64 {
	isWhole := func(t Target) bool { return !t.Quote }
	isQuote := func(t Target) bool { return t.Quote }
	ordered := slices.Concat(slices.DeleteFunc(slices.Clone(p.Targets), isWhole), slices.DeleteFunc(slices.Clone(p.Targets), isQuote))
	steps, size := [][]uint64{nil}, 0
	taken := map[uint64]bool{}
	for _, target := range ordered {
		family := target.Seq
		if target.revises != 0 {
			family = target.revises
		}
		size += target.Bytes
		if taken[family] {
			continue
		}
		taken[family] = true
		if len(steps[len(steps)-1]) == maxCopies || size > maxCopyBytes {
			steps, size = append(steps, nil), target.Bytes
		}
		steps[len(steps)-1] = append(steps[len(steps)-1], target.Seq)
	}
	return steps
}

// copiesSince counts the masked copies after a seq, which are the rest of each erase event's batch.
func copiesSince(view *ledger.View, seq uint64) (copies int, err error) {
	inErasure := false
	for seq++; seq <= view.Head().Seq; seq++ {
		e, err := view.Event(seq, ledger.Headers)
		if err != nil {
			return 0, err
		}
		if inErasure {
			copies++
		}
		inErasure = (inErasure || e.Kind == kind.Erase) && e.Continues
	}
	return copies, nil
}
