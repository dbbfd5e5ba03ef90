package fleet

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ansdb/ansdb/ledger"
)

// applyErasures replaces the segments that hold an erased body. The storage has our
// checkpoint by now, so each gap has its erase event there. before is the size of the
// checkpoint that it had until then.
func (p *pusher) applyErasures(ctx context.Context, before uint64) error {
	text, version, err := p.get(ctx, erasedName)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	// The mark only saves work, so one that makes no sense counts for nothing.
	done, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 63)
	if err != nil || done > before {
		done = 0
	} else if done == p.ours.Size {
		return nil
	}
	holders, err := p.holders(ctx, done)
	if err != nil {
		return err
	}
	for i, first := range holders {
		p.options.Progress.report(uint64(i), uint64(len(holders)))
		if err := p.replace(ctx, first); err != nil {
			return err
		}
	}
	err = p.put(ctx, erasedName, []byte(strconv.FormatUint(p.ours.Size, 10)+"\n"), version)
	if errors.Is(err, ErrConflict) {
		return nil // Another push has left its mark, which is just as true.
	}
	return err
}

// holders returns the segments that may hold a target of an erase event after seq done.
func (p *pusher) holders(ctx context.Context, done uint64) ([]uint64, error) {
	erases, err := eraseEvents(p.view, done, p.ours.Size)
	if err != nil || len(erases) == 0 {
		return nil, err
	}
	all, _, err := p.segments(ctx, 0)
	if err != nil {
		return nil, err
	}
	holders := map[uint64]bool{}
	for _, seq := range erases {
		e, err := p.view.Event(seq, ledger.Bodies)
		if err != nil {
			return nil, err
		}
		for _, target := range targetsOf(e.Body) {
			if first := all.holding(target); target < seq && !p.written[first] {
				holders[first] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(holders)), nil
}

// replace writes a segment again, unless it lacks a body that the ledger still has. The
// write is conditional, so no push can bring back a body that another has erased.
func (p *pusher) replace(ctx context.Context, first uint64) error {
	found, version, err := p.inspect(ctx, first)
	if err != nil || !found.stale {
		return err
	} else if found.ahead {
		return errAhead
	}
	data, _, err := p.pack(first, found.last, math.MaxInt)
	if err = cmp.Or(p.checkQuiet(ctx), err); err != nil {
		return err
	} else if err := p.write(ctx, segmentName(first), data, version); err != nil {
		return err
	}
	p.pushed.Replaced++
	return nil
}

// checkQuiet fails if the ledger has an erase event beyond our checkpoint. What was just
// read may then lack a body, for a reason that the checkpoint doesn't cover.
func (p *pusher) checkQuiet(ctx context.Context) error {
	view, err := p.db.View(ctx)
	if err != nil {
		return err
	}
	erases, err := eraseEvents(view, p.quiet, view.Head().Seq)
	if p.quiet = view.Head().Seq; len(erases) > 0 {
		return errErased
	}
	return err
}

// eraseEvents returns the seq of each erase event in (after, last].
func eraseEvents(view *ledger.View, after, last uint64) (seqs []uint64, err error) {
	for seq := after + 1; seq <= last; seq++ {
		e, err := view.Event(seq, ledger.Headers)
		if err != nil {
			return nil, err
		} else if e.Kind == kindErase {
			seqs = append(seqs, seq)
		}
	}
	return seqs, nil
}
